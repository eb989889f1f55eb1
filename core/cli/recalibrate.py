"""`ihh-dashboard recalibrate`."""

from typing import Any

import click
from click import option

from . import inputs, options
from .job import Job
from .terminal import ProgressLine, printable

_COLUMNS = {
    "outcome": "the outcome",
    "patient-id": "the patient's ID",
    "counts": "a count of patients",
    "out-of": "the outcome's total",
    "weights": "a sampling weight",
    "time": "follow-up",
    "exposure": "the time that a count covers",
}
_MAY_BE_RULED_OUT = ("patient-id", "counts", "out-of", "weights", "time", "entry", "id-within")


def _columns(command: Any) -> Any:
    for role in reversed(_MAY_BE_RULED_OUT):
        words = f"No column is {_COLUMNS[role]}." if role in _COLUMNS else "As for fit."
        command = option(f"--no-{role}", is_flag=True, help=words)(command)
    for role, words in reversed(_COLUMNS.items()):
        command = option(f"--{role}", metavar="COLUMN", help=f"FILE's column of {words}.")(command)
    return command


@click.command(cls=Job)
@click.argument("model")
@click.argument("file")
@option("--out", metavar="FILE", required=True, help="Where to save the new model.")
@option("--method", metavar="NAME", help="auto (default), none, level, slope or refit.")
@option("--design", metavar="NAME", help="Of FILE: observational, randomised or case-control.")
@option("--seed", type=int, help="The same input and seed give the same result.")
@_columns
@option("--id-within", metavar="COLUMN", multiple=True, help="What tells apart a shared ID.")
@option("--time-unit", metavar="UNIT", help="Of FILE's follow-up or exposure.")
@option("--event", metavar="VALUE", help="FILE's status for the event, if it is not the model's.")
@option("--censored", metavar="VALUE", multiple=True, help="Its status for no event yet.")
@options.reading
def recalibrate(model: str, file: str, out: str, **given: Any) -> None:
    """Correct the saved MODEL for the patients in FILE, and save it."""
    inputs.check_outputs({"--out": out}, model, file)
    cohort = inputs.source(file, given).cohort
    from ..evaluation.recalibration import recalibration
    from ..posterior.fit import load
    from ..reports.before_and_after import score_table, verdicts

    roles = (role.replace("-", "_") for role in _MAY_BE_RULED_OUT)
    ruled_out: dict[str, Any] = {role: False for role in roles if given.pop(f"no_{role}")}
    keywords = {name: value for name, value in given.items() if value not in (None, ())}
    progress = ProgressLine()
    found = recalibration(load(model), cohort, progress=progress, **keywords | ruled_out)
    lines = [*found.notes, *cohort.skipped, *verdicts(found)]
    for name, before, after in score_table(found).itertuples(index=False):
        lines.append(f"{name}: {before} before, {after} after")
    found.fit.save(out)
    width = 50 if progress.live else 0  # To cover the line of progress.
    click.echo("\n".join(printable(line).ljust(width) for line in lines))
