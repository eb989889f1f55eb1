"""What the command line prints besides its results."""

import re
import sys
import time

import click


def printable(text: str) -> str:
    """One line, in which users' text cannot steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def note(text: str) -> None:
    click.echo(printable(text), err=True)


class ProgressLine:
    """A `Progress` on standard error: redrawn on a terminal, and once a second in a log."""

    def __init__(self) -> None:
        self.live = sys.stderr.isatty()
        self.last_shown = 0.0

    def __call__(self, share: float, doing: str) -> None:
        interval = 0.1 if self.live else 1
        if time.monotonic() - self.last_shown > interval:
            self.last_shown = time.monotonic()
            ending = "\r" if self.live else "\n"
            click.echo(f"{share:4.0%} {doing}".ljust(50) + ending, err=True, nl=False)
