"""The command that repeats a result."""

import csv
import io
import shlex
from dataclasses import asdict

from ..cohort.reader import by_column
from ..cohort.roles import Roles
from ..cohort.table import Cohort
from ..inference.settings import Settings


def report_command(cohort: Cohort, roles: Roles, settings: Settings, folds: int) -> str:
    words = ["ihh-dashboard", "report"]
    for name, value in (cohort.options | asdict(roles) | asdict(settings)).items():
        option = "--" + name.replace("_", "-")
        if name in ("missing", "keep"):
            for column, values in by_column(value).items():
                for own in values:
                    words += [option, own] if column == "*" else [f"{option}-in", column, own]
        elif value is None or value == ():
            continue
        elif name == "good":
            words.append("--good" if value else "--bad")
        elif name == "bounds":
            words += [option, *map(repr, roles.bounds or ())]
        else:
            words += [option, _listed(value) if isinstance(value, tuple) else str(value)]
    file = "data/ihh-demonstration.csv" if cohort.fictional else cohort.name
    file = f"./{file}" if file.startswith("-") else file
    words[2:2] = [file]
    return shlex.join([*words, "--folds", str(folds), "--out", "report.html"])


def _listed(names: tuple[str, ...]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()
