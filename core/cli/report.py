"""`ihh-dashboard report`."""

from typing import Any

import click

from . import inputs, options
from .terminal import ProgressLine


@click.command()
@click.argument("file")
@click.option("--out", metavar="FILE", help="Where to write it, in place of standard output.")
@options.modelling
@options.reading
@options.like
def report(file: str, out: str | None, **given: Any) -> None:
    """Compare models of the patients in FILE, and write the report as HTML.

    If FILE is a saved study, its model is reported unless an option changes the study.
    """
    inputs.check_outputs({"--out": out}, file, given["like"])
    folds = given.pop("folds")
    analysis = inputs.analysis(file, given)
    from ..reports.report import report_for
    from ..saving.model_file import write_atomically

    progress = ProgressLine()
    page = report_for(analysis, analysis.compare_for_report(folds, progress), progress).encode()
    if out:
        write_atomically(out, page)
    else:
        click.echo(page, nl=False)
