"""The command that repeats a result."""

import shlex
from dataclasses import asdict

from ..cohort.ihh import DEMONSTRATION_FILE, DEMONSTRATION_NAME
from ..cohort.keywords import as_options
from ..study.study import Description


def report_command(study: Description, folds: int | str) -> str:
    file = DEMONSTRATION_FILE.name if study.file == DEMONSTRATION_NAME else study.file
    if study.fictional:
        file = f"data/{file}"
    words = ["ihh-dashboard", "report", f"./{file}" if file.startswith("-") else file]
    words += as_options(study.reading | study.roles.keywords | asdict(study.settings))
    return shlex.join([*words, "--folds", str(folds), "--out", "report.html"])
