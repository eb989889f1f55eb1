"""R's answer to the same job. It needs Rscript and mgcv (Debian: r-cran-mgcv)."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

_SCRIPT = Path(__file__).with_name("peer.R")


def in_r(
    cohorts: list[pd.DataFrame], work: str, before: str = "NULL", repeat: bool = True
) -> tuple[float, np.ndarray]:
    """Evaluate `work` with each cohort as `d`: the median time, and a row for each cohort.

    The row holds a model's fitted chances, or the numbers that `work` returned.
    """
    with TemporaryDirectory() as folder:
        given, answers = Path(folder, "given"), Path(folder, "answers")
        np.stack([cohort.to_numpy(float).T for cohort in cohorts]).tofile(given)
        about = [len(cohorts), len(cohorts[0]), ",".join(cohorts[0]), work, before, repeat]
        command = ["Rscript", _SCRIPT, given, answers, *map(str, about)]
        seconds = float(subprocess.check_output(command))
        return seconds, np.fromfile(answers).reshape(len(cohorts), -1)


def smooths(predictors: list[str]) -> str:
    return "y ~ " + " + ".join(f"s({name})" for name in predictors)
