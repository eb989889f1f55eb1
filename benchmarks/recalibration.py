"""Recalibration against known truths, and its speed."""

import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import core

from .dashboard import ROOT, Visitor, chromium, serve
from .measure import Row, error, once, timed
from .recalibration_truths import KEYWORDS, PREDICTORS, TRUTHS, hospital

_COHORTS = 20
_OLD_PATIENTS = 2000
_FORCED = ("none", "level", "slope", "refit")


def _old_model(seed: int, family: str = "bernoulli") -> core.Fit:
    data, _ = hospital("no change", _OLD_PATIENTS, seed, family)
    return core.fit(data, "y", PREDICTORS, family=family, treatment="Drug", **KEYWORDS[family])


def recalibration_truths() -> Iterator[Row]:
    """Each method's error, and its intervals' coverage, beside a new model of the new patients."""
    models = [_old_model(1000 + seed) for seed in range(_COHORTS)]
    for truth, rows in product(TRUTHS, (100, 500, 5000)):
        test, chances = hospital(truth, 300, 0)
        found, chosen = defaultdict(list), Counter[str]()
        for seed, old in enumerate(models, 1):
            data, _ = hospital(truth, rows, seed)
            fits = {name: core.recalibrate(old, data, method=name) for name in ("auto", *_FORCED)}
            fits["new"] = core.fit(data, "y", PREDICTORS, treatment="Drug")
            chosen[fits["auto"].recalibrations[0].method] += 1
            for name, fit in fits.items():
                said = fit.predict(test)
                covered = (said.lower <= chances) & (chances <= said.upper)
                found[name].append([error(said.estimate, chances), covered.mean()])
        errors, coverages = (
            {name: np.mean(figures, axis=0)[column] for name, figures in found.items()}
            for column in range(2)
        )
        method, count = chosen.most_common(1)[0]
        forced = ", ".join(f"{name} {errors[name]:.1f} ({coverages[name]:.0%})" for name in _FORCED)
        note = f"coverage {coverages['auto']:.0%}; {method} in {count} of {_COHORTS}; {forced}"
        work = f"{truth.capitalize()}, {rows:,} patients"
        yield Row(work, errors["auto"], "A new model", errors["new"], note, "points")


def recalibration_interfaces() -> Iterator[Row]:
    for family, rows in product(("bernoulli", "time-to-event"), (2000, 50_000)):
        data, _ = hospital("a slope of 0.6", rows, 1, family)
        work = partial(core.recalibrate, _old_model(0, family), data)
        yield Row(f"`recalibrate`, {family}, {rows:,} × 4", timed(work)[0])
    with TemporaryDirectory() as folder:
        old, file, out = (Path(folder, name) for name in ("old.json", "later.csv", "new.json"))
        _old_model(0).save(old)
        hospital("a slope of 0.6", 2000, 1)[0].to_csv(file, index=False)
        command = [sys.executable, "-m", "core", "recalibrate", old, file, "--out", out]
        run = partial(subprocess.run, command, cwd=ROOT, check=True, capture_output=True)
        yield Row("`ihh-dashboard recalibrate`, 2,000 × 4", once(run)[0])
        dashboard = [sys.executable, "-m", "core", f"--model={old}"]
        with chromium() as browser, serve(dashboard) as server:
            visitor = Visitor(browser, server.url)
            visitor.headline()
            visitor.go("Score and share")
            visitor.page.locator("input[type=file]").last.set_input_files(file)
            visitor.page.get_by_role("button", name="Recalibrate", exact=True).wait_for()
            visitor.settle()
            yield Row("“Recalibrate” on the page", once(partial(visitor.press, "Recalibrate"))[0])
