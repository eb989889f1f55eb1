"""`ihh-dashboard report`."""

from typing import Any

import click

from . import inputs, options
from .job import Job
from .terminal import ProgressLine


@click.command(cls=Job)
@click.argument("file")
@click.option("--out", metavar="FILE", help="Where to write it, in place of standard output.")
@click.option(
    "--account",
    metavar="TOPIC TEXT",
    multiple=True,
    nargs=2,
    help="Your own words on a topic, such as setting, ethics or funding. May be repeated.",
)
@options.modelling
@options.reading
@options.like
def report(file: str, out: str | None, **given: Any) -> None:
    """Compare models of the patients in FILE, and write the report as HTML.

    If FILE is a saved study, its model is reported unless an option changes the study.
    """
    inputs.check_outputs({"--out": out}, file, given["like"])
    folds = given.pop("folds")
    account = dict(given.pop("account"))
    analysis = inputs.analysis(file, given)
    from ..reports.account import with_account
    from ..reports.report import report_for
    from ..saving.model_file import write_atomically

    analysis = with_account(analysis, account)
    progress = ProgressLine()
    page = report_for(analysis, analysis.compare_for_report(folds, progress), progress).encode()
    if out:
        write_atomically(out, page)
    else:
        click.echo(page, nl=False)
