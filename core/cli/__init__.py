"""The `ihh-dashboard` command, with a file for each job.

A job imports what it needs only once it runs, so that help answers at once.
"""

import gc
import io
import os
import runpy
import sys
from pathlib import Path
from typing import Any

import click

from ..errors import DataError
from ..version import VERSION
from . import calculator, fit, inspect, predict, recalibrate, report
from .terminal import note


class _Commands(click.Group):
    def main(self, *arguments: Any, **keywords: Any) -> Any:
        """Every refusal is one line, and a non-zero exit code."""
        keywords["standalone_mode"] = False
        keywords["windows_expand_args"] = False  # A column's name may hold *, $ or %.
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
@click.option(
    "--model",
    metavar="FILE",
    help="Start with this saved model, or a saved study's, and no cohort.",
)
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
    gc.disable()  # While Streamlit is imported. The server's start turns it on again.
    runpy.run_module("streamlit", run_name="__main__")


main.add_command(inspect.inspect)
main.add_command(fit.fit)
main.add_command(predict.predict)
main.add_command(report.report)
main.add_command(calculator.calculator)
main.add_command(recalibrate.recalibrate)
