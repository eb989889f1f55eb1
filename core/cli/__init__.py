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
        from ..inference.saving import load

        load(model).check_converged()
        os.environ["IHH_DASHBOARD_MODEL"] = str(Path(model).resolve())
    sys.argv = ["streamlit", "run", str(Path(__file__).parents[2] / "app.py")]
    sys.argv += [f"--server.port={port}"] * bool(port) + ["--server.headless=true"] * no_browser
    runpy.run_module("streamlit", run_name="__main__")


def _read(file: str, given: dict[str, Any], *also: str) -> "Cohort":
    from ..cohort.reader import read_cohort

    if given.get("out") and Path(given["out"]).resolve() in (
        Path(own).resolve() for own in (file, *also)
    ):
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
    from ..evaluation.comparison import compare_sample, model_key, set_up
    from ..inference.fitting import fit_sample, with_rivals
    from ..reports.tables import scores

    out, folds, progress = given.pop("out"), given.pop("folds"), ProgressLine()
    sample, settings = set_up(
        cohort, given.pop("outcome"), given.pop("predictors"), options.stated(given)
    )
    progress(0, "Fitting")
    fitted = with_rivals(fit_sample(sample, settings, progress), sample)
    if not fitted.converged:
        raise DataError(f"Nothing was saved. {fitted.status}")
    if not no_validation:
        key = model_key(sample, settings)
        comparison = compare_sample(sample, settings, [key], folds, progress)
        fitted = comparison.attach(fitted, key)
        for failure in comparison.failures:
            note(failure)
    fitted.save(out)
    lines = [f"Fitted to {fitted.n:,} rows, with log-likelihood {fitted.log_likelihood:.6f}."]
    lines += [fitted.status, *cohort.skipped, *fitted.notes]
    lines += [f"Cross-validated {name}: {text}" for name, text in scores(fitted.validation).items()]
    click.echo("\n".join(printable(line).ljust(50 * progress.live) for line in lines))


@main.command()
@click.argument("model")
@click.argument("file")
@click.option("--out", metavar="FILE", help="A .csv or .xlsx file, in place of standard output.")
@options.reading
def predict(model: str, file: str, **given: Any) -> None:
    """Score the patients in FILE with the saved MODEL, as CSV."""
    patients, out = _read(file, given, model), given["out"]
    from ..inference.saving import load, write_atomically
    from ..reports.scoring import score, summary
    from ..reports.spreadsheets import to_csv, to_workbook

    scored = score(load(model), patients)
    if out:
        write_atomically(out, (to_workbook if out.lower().endswith(".xlsx") else to_csv)(scored))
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
    cohort, out = _read(file, given), given.pop("out")
    from ..inference.saving import write_atomically
    from ..reports.report import report

    page = report(cohort, progress=ProgressLine(), **options.stated(given)).encode()
    if out:
        write_atomically(out, page)
    else:
        click.echo(page, nl=False)
