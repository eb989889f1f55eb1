"""`ihh-dashboard calculator`."""

import click

from . import inputs
from .job import Job
from .terminal import note


@click.command(cls=Job)
@click.argument("model")
@click.option("--out", metavar="FILE", required=True, help="Where to write it, such as risk.html.")
@click.option("--at", type=float, help="By when, for an event; or over how long, for a count.")
def calculator(model: str, out: str, at: float | None) -> None:
    """Write the saved MODEL, or a saved study's, as one HTML file that needs no server."""
    inputs.check_outputs({"--out": out}, model)
    from ..posterior.fit import load
    from ..reports.calculator.page import calculator, unexplained_codes
    from ..saving.model_file import write_atomically

    fit = load(model)
    write_atomically(out, calculator(fit, at).encode())
    if codes := unexplained_codes(fit):
        note(f"{codes} To show words, fit it again with --value-labels COLUMN VALUE WORDS.")
