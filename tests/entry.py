"""The app as AppTest needs it: a script that does not sit beside `pages/`."""

from app import main

main()
