"""The command that repeats a result."""

import csv
import io
import shlex
from dataclasses import asdict
from typing import Any

from ..cohort.reader import by_column
from ..study.study import Description


def report_command(study: Description, folds: int) -> str:
    file = "data/ihh-demonstration.csv" if study.fictional else study.file
    words = ["ihh-dashboard", "report", f"./{file}" if file.startswith("-") else file]
    for keyword, value in (study.reading | asdict(study.roles) | asdict(study.settings)).items():
        if value is not None and value != ():
            words += _option(keyword, value)
    return shlex.join([*words, "--folds", str(folds), "--out", "report.html"])


def _option(keyword: str, value: Any) -> list[str]:
    flag = "--" + keyword.replace("_", "-")
    if keyword in ("missing", "keep"):
        words = []
        for column, codes in by_column(value).items():
            for code in codes:
                words += [flag, code] if column == "*" else [f"{flag}-in", column, code]
        return words
    if keyword == "good":
        return ["--good" if value else "--bad"]
    if keyword == "bounds":
        return [flag, *map(repr, value)]
    return [flag, _listed(value) if isinstance(value, tuple) else str(value)]


def _listed(names: tuple[str, ...]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()
