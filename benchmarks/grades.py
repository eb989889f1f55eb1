"""Grades, counts and amounts: speed beside R, and intervals and ranges against known truths."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import core
from core.arrays import Array
from core.reports.spreadsheets import to_csv

from .dashboard import ROOT, Visitor, chromium, serve
from .graded_truths import TRUTHS, graded_trial, outcomes, patients, repeated
from .interfaces import INPUT_TO_PAINT, upload
from .measure import Row, once, peak, timed
from .peers import in_r
from .python import SEED

ROLES = {"outcome": "Outcome", "treatment": "Drug"}
_SIX = ["Age", "Marker", "Drug", "X4", "X5", "X6"]
_SMOOTHS = " + ".join(name if name == "Drug" else f"s({name})" for name in _SIX)
_PEERS = {
    "0 to 6": ("ocat", f"gam(Outcome + 1 ~ {_SMOOTHS}, ocat(R=7), d)$aic"),
    "counts": ("bam", f"bam(Outcome ~ {_SMOOTHS}, nb(), d, discrete=TRUE)$aic"),
    "log-Normal costs": ("bam", f"bam(Outcome ~ {_SMOOTHS}, Gamma(log), d, discrete=TRUE)$aic"),
}


def grades() -> Iterator[Row]:
    """No family is named, so each time includes choosing it."""
    for truth, (peer, work) in _PEERS.items():
        for rows in (200, 2000, 20_000):
            data = graded_trial(truth, rows, SEED, noise=3)
            ours, fit = timed(partial(core.fit, data, predictors=_SIX, **ROLES))
            yield Row(f"Auto {fit.family}, {rows:,} × 6", ours, peer, in_r([data], work)[0])
        data = graded_trial(truth, 1_000_000, SEED, noise=3)
        seconds, fit = once(fitting := partial(core.fit, data, predictors=_SIX, **ROLES))
        yield Row(f"Auto {fit.family}, 1,000,000 × 6", seconds, note=peak(fitting))
        yield Row(f"Score 1,000,000, {fit.family}", once(partial(core.score, fit, data))[0])
        comparing = partial(core.compare, data[:2000], predictors=_SIX, **ROLES)
        yield Row(f"Ten-fold comparison, {fit.family}, 2,000 × 6", once(comparing)[0])


def grade_interfaces() -> Iterator[Row]:
    with TemporaryDirectory() as folder, chromium() as browser, serve() as server:
        visitor = Visitor(browser, server.url)
        visitor.headline()
        for (number, truth), rows in product(enumerate(_PEERS), (2000, 200_000)):
            data = graded_trial(truth, rows, SEED).rename(columns={"Drug": "Dose"})
            (path := Path(folder, f"graded-{number}-{rows}.csv")).write_bytes(to_csv(data))
            command = [sys.executable, "-m", "core", "fit", path, "--out", Path(folder, "model")]
            command += ["--outcome", "Outcome", "--predictors", "Age,Marker,Dose"]
            run = partial(subprocess.run, command, cwd=ROOT, check=True, capture_output=True)
            about = f"{truth}, {rows:,} rows"
            yield Row(f"Command: fit and validate, {about}", once(run)[0])
            yield Row(f"Upload to answer, {about}", upload(visitor, path, needs_set_up=True))
            times = visitor.page.get_by_role("slider").first.evaluate(INPUT_TO_PAINT)
            yield Row(f"First slider to paint, {about}", median(times))


def grade_truths() -> Iterator[Row]:
    for (rows, count), truth in product(((200, 300), (1500, 100)), TRUTHS):
        found = against_truth(truth, rows, count).mean()
        note = (
            f"coverage {found['mean']:.1%}, of the benefit {found.benefit:.1%}; "
            f"false effects {found.false:.1%}; ranges hold {found.held:.1%}"
        )
        if "cut" in found:
            note += f"; benefit at each cut {found.cut:.1%}"
        yield Row(f"Error in the mean: {truth}, {rows:,} rows", found.error, note=note, unit="sd")


def against_truth(truth: str, rows: int, count: int, first_seed: int = SEED) -> pd.DataFrame:
    """A row for each simulated trial, judged on 40 treated patients."""
    treated = patients(truth, 40, SEED).assign(Drug=1)
    with_drug, without = (repeated(truth, treated.assign(Drug=drug)) for drug in (1, 0))
    means = with_drug.mean(axis=1)
    trials = []
    for seed in first_seed * rows + np.arange(count):
        tables = (graded_trial(truth, rows, seed, works) for works in (True, False))
        fit, useless = (
            core.fit(core.read_cohort(table, keep=[0]), predictors=_SIX[:3], **ROLES)
            for table in tables
        )
        new = patients(truth, 500, seed + count)
        ranges = fit.outcome_range(new)
        predicted = fit.predict(treated)
        trial = {
            "error": np.sqrt(np.mean((predicted.estimate - means) ** 2)) / without.std(),
            "mean": _covered(predicted, means),
            "benefit": _covered(fit.benefit(treated), means - without.mean(axis=1)),
            "false": 1 - _covered(useless.benefit(treated), np.zeros_like(means)),
            "held": pd.Series(outcomes(truth, new, seed + count))
            .between(ranges.low, ranges.high)
            .mean(),
        }
        if cuts := list(map(float, fit.classes[:-1])):
            cut = cuts[seed % len(cuts)]
            gains = (with_drug <= cut).mean(axis=1) - (without <= cut).mean(axis=1)
            trial["cut"] = _covered(fit.benefit(treated, at_most=cut), gains)
        trials.append(trial)
    return pd.DataFrame(trials)


def _covered(table: pd.DataFrame, truths: Array) -> float:
    return float(np.mean((table.lower <= truths) & (truths <= table.upper)))
