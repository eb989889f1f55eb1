"""`ihh-dashboard inspect`."""

from typing import Any

import click

from . import inputs, options
from .job import Job
from .terminal import printable


@click.command(cls=Job)
@click.argument("file")
@options.reading
@options.like
def inspect(file: str, **given: Any) -> None:
    """Print what is understood of FILE, which may be a saved study."""
    click.echo("\n".join(map(printable, inputs.source(file, given).cohort.notes)))
