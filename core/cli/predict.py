"""`ihh-dashboard predict`."""

from typing import TYPE_CHECKING, Any

import click

from ..saving.study_file import holds_study
from . import inputs, options
from .job import Job
from .terminal import note

if TYPE_CHECKING:
    from ..cohort.table import Cohort


@click.command(cls=Job)
@click.argument("model")
@click.argument("file")
@click.option("--out", metavar="FILE", help="A .csv or .xlsx file, in place of standard output.")
@click.option("--at", type=float, help="By when, for an event; or over how long, for a count.")
@click.option(
    "--at-least", metavar="GRADE", help="Give the chance of this grade or count, or more."
)
@click.option("--at-most", metavar="GRADE", help="Give the chance of this grade or count, or less.")
@options.reading
def predict(model: str, file: str, out: str | None, at: float | None, **given: Any) -> None:
    """Score the patients in FILE with the saved MODEL, or a saved study's, as CSV."""
    inputs.check_outputs({"--out": out}, file, model)
    patients = _patients(model, file, given)
    from ..posterior.fit import load
    from ..reports.scoring import score, summary
    from ..reports.spreadsheets import to_csv, to_workbook
    from ..saving.model_file import write_atomically

    scored = score(load(model), patients, at, at_least=given["at_least"], at_most=given["at_most"])
    if out:
        export = to_workbook if out.lower().endswith(".xlsx") else to_csv
        write_atomically(out, export(scored))
    else:
        click.echo(to_csv(scored, for_excel=False), nl=False)
    note(" ".join([summary(scored), *patients.skipped]))


def _patients(model: str, file: str, given: dict[str, Any]) -> Cohort:
    """A study also knows how its columns are read and derived."""
    source = inputs.source(file, given)
    if not holds_study(model):
        return source.cohort
    from ..evaluation.saved_study import open_study
    from ..study.intake import read_like

    return read_like(source, open_study(model).study).cohort
