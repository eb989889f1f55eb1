"""`python -m core` is `ihh-dashboard` in a checkout."""

from .cli import main

main(prog_name="ihh-dashboard")
