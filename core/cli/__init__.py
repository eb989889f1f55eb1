"""The `ihh-dashboard` command. Each job imports what it needs, so that help answers at once."""

import io
import os
import runpy
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import DataError
from ..version import VERSION
from . import options
from .terminal import ProgressLine, note, printable

if TYPE_CHECKING:
    from ..cohort.table import Cohort


class _Commands(click.Group):
    def main(self, *arguments: Any, **keywords: Any) -> Any:
        """Every refusal is one line, and a non-zero exit code."""
        keywords["standalone_mode"] = False
        if isinstance(sys.stdout, io.TextIOWrapper):  # A Windows pipe cannot hold every alphabet.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().main(*arguments, **keywords)
        except click.ClickException as error:
            note(f"Error: {error.format_message()} See --help.")
            sys.exit(error.exit_code)
        except DataError as error:
            note(f"Error: {error}")
            sys.exit(1)
        except click.Abort:
            sys.exit(130)


@click.group(
    cls=_Commands, invoke_without_command=True, context_settings={"max_content_width": 100}
)
@click.version_option(VERSION)
@click.option("--model", metavar="FILE", help="Start with this saved model, and no cohort.")
@click.option("--port", type=int, help="8501 by default.")
@click.option("--no-browser", is_flag=True, help="Serve the dashboard without opening it.")
@click.pass_context
def main(context: click.Context, model: str | None, port: int | None, no_browser: bool) -> None:
    """Open the dashboard, or do one job with no browser."""
    if context.invoked_subcommand:
        return
    if model:
        from ..posterior.fit import load

        load(model).check_converged()
        os.environ["IHH_DASHBOARD_MODEL"] = str(Path(model).resolve())
    sys.argv = ["streamlit", "run", str(Path(__file__).parents[2] / "app.py")]
    if port:
        sys.argv.append(f"--server.port={port}")
    if no_browser:
        sys.argv.append("--server.headless=true")
    runpy.run_module("streamlit", run_name="__main__")


def _read(file: str, given: dict[str, Any], *other_inputs: str) -> Cohort:
    from ..cohort.reader import read_cohort

    inputs = {Path(path).resolve() for path in (file, *other_inputs)}
    if given.get("out") and Path(given["out"]).resolve() in inputs:
        raise DataError("--out names a file that this job reads. Choose another name.")
    return read_cohort(file, **options.take_reading(given))


@main.command()
@click.argument("file")
@options.reading
def inspect(file: str, **given: Any) -> None:
    """Print what is understood of FILE."""
    click.echo("\n".join(map(printable, _read(file, given).notes)))


@main.command()
@click.argument("file")
@click.option("--out", metavar="FILE", required=True, help="Where to save the model.")
@options.modelling
@click.option(
    "--no-validation", is_flag=True, help="Skip cross-validation, which is most of the work."
)
@options.reading
def fit(file: str, no_validation: bool, **given: Any) -> None:
    """Fit and validate a model of the patients in FILE, and save it."""
    cohort = _read(file, given)
    from ..evaluation.analysis import Analysis
    from ..reports.tables import scores
    from ..study.study import Study

    out = given.pop("out")
    folds = given.pop("folds")
    outcome = given.pop("outcome")
    study = Study.from_keywords(cohort, outcome, given.pop("predictors"), options.stated(given))
    analysis = Analysis.of(study)
    progress = ProgressLine()
    progress(0, "Fitting")
    fitted = analysis.chosen_fit(progress)
    if not fitted.converged:
        raise DataError(f"Nothing was saved. {fitted.status}")
    if not no_validation:
        comparison = analysis.compare(study.settings, [analysis.chosen], folds, progress)
        fitted = comparison.attach(fitted, analysis.chosen)
        for failure in comparison.failures:
            note(failure)
    fitted.save(out)
    lines = [f"Fitted to {fitted.n:,} rows, with log-likelihood {fitted.log_likelihood:.6f}."]
    lines += [fitted.status, *cohort.skipped, *fitted.notes]
    if clock := fitted.outcome.clock:
        lines.append(f"Chances and scores are {clock.by(clock.horizon)}.")
    if fitted.left_out.confounders:
        lines.append(fitted.voice().framing.adjustment)
    if fitted.voice().relative:
        lines += fitted.voice().design_caveats
    lines += [f"Cross-validated {name}: {text}" for name, text in scores(fitted.validation).items()]
    width = 50 if progress.live else 0  # To cover the line of progress.
    click.echo("\n".join(printable(line).ljust(width) for line in lines))


@main.command()
@click.argument("model")
@click.argument("file")
@click.option("--out", metavar="FILE", help="A .csv or .xlsx file, in place of standard output.")
@click.option("--at", type=float, help="By when, for an event; or over how long, for a count.")
@click.option(
    "--at-least", metavar="GRADE", help="Give the chance of this grade or count, or more."
)
@click.option("--at-most", metavar="GRADE", help="Give the chance of this grade or count, or less.")
@options.reading
def predict(model: str, file: str, at: float | None, **given: Any) -> None:
    """Score the patients in FILE with the saved MODEL, as CSV."""
    patients = _read(file, given, model)
    out = given["out"]
    from ..posterior.fit import load
    from ..reports.scoring import score, summary
    from ..reports.spreadsheets import to_csv, to_workbook
    from ..saving.model_file import write_atomically

    scored = score(load(model), patients, at, at_least=given["at_least"], at_most=given["at_most"])
    if out:
        export = to_workbook if out.lower().endswith(".xlsx") else to_csv
        write_atomically(out, export(scored))
    else:
        click.echo(to_csv(scored), nl=False)
    note(" ".join([summary(scored), *patients.skipped]))


@main.command()
@click.argument("file")
@click.option("--out", metavar="FILE", help="Where to write it, in place of standard output.")
@options.modelling
@options.reading
def report(file: str, **given: Any) -> None:
    """Compare models of the patients in FILE, and write the report as HTML."""
    cohort = _read(file, given)
    out = given.pop("out")
    from ..reports.report import report
    from ..saving.model_file import write_atomically

    page = report(cohort, progress=ProgressLine(), **options.stated(given)).encode()
    if out:
        write_atomically(out, page)
    else:
        click.echo(page, nl=False)
