"""`ihh-dashboard fit`."""

from typing import TYPE_CHECKING, Any

import click

from ..errors import DataError
from . import inputs, options
from .job import Job
from .terminal import ProgressLine, note, printable

if TYPE_CHECKING:
    from ..cohort.table import Cohort
    from ..posterior.fit import Fit


@click.command(cls=Job)
@click.argument("file")
@click.option("--out", metavar="FILE", help="Where to save the model.")
@click.option(
    "--save-study", metavar="FILE", help="Where to save the whole study. It holds patient data."
)
@options.modelling
@click.option(
    "--no-validation", is_flag=True, help="Skip cross-validation, which is most of the work."
)
@options.reading
@options.like
def fit(
    file: str, out: str | None, save_study: str | None, no_validation: bool, **given: Any
) -> None:
    """Fit and validate a model of the patients in FILE, and save it.

    If FILE is a saved study, its model is kept unless an option changes the study.
    """
    if not (out or save_study):
        raise click.UsageError("Missing option '--out' or '--save-study'.")
    inputs.check_outputs({"--out": out, "--save-study": save_study}, file, given["like"])
    folds = given.pop("folds")
    analysis = inputs.analysis(file, given)
    from ..evaluation.saved_study import SavedStudy

    progress = ProgressLine()
    progress(0, "Fitting")
    fitted = analysis.chosen_fit(progress)
    if not fitted.converged:
        raise DataError(f"Nothing was saved. {fitted.status}")
    if not no_validation:
        comparison = analysis.compare(analysis.study.settings, [analysis.chosen], folds, progress)
        fitted = comparison.attach(fitted, analysis.chosen)
        for failure in comparison.failures:
            note(failure)
    lines = _summary(fitted, analysis.study.cohort)
    if out:
        fitted.save(out)
    if save_study:
        SavedStudy.of(analysis, fitted).save(save_study)
        lines.append(f"'{save_study}' holds patient data. Store it as you would the cohort's file.")
    width = 50 if progress.live else 0  # To cover the line of progress.
    click.echo("\n".join(printable(line).ljust(width) for line in lines))


def _summary(fitted: Fit, cohort: Cohort) -> list[str]:
    from ..reports.tables import scores

    lines = [f"Fitted to {fitted.n:,} rows, with log-likelihood {fitted.log_likelihood:.6f}."]
    lines += [fitted.status, *cohort.skipped, *fitted.notes, *fitted.caveats]
    if clock := fitted.outcome.clock:
        lines.append(f"Chances and scores are {clock.by(clock.horizon)}.")
    if fitted.left_out.confounders:
        lines.append(fitted.voice().framing.adjustment)
    if fitted.voice().relative:
        lines += fitted.voice().design_caveats
    lines += [f"Cross-validated {name}: {text}" for name, text in scores(fitted.validation).items()]
    return lines
