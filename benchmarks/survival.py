"""The time to an event: speed beside R, and intervals against known truths."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

import core
from core.reports.spreadsheets import to_csv

from .dashboard import ROOT, Visitor, chromium, serve
from .followed_truths import CENSORING, TRUTHS, followed_trial, true_risk
from .interfaces import INPUT_TO_PAINT, open_page, upload
from .measure import Row, error, once, peak, timed
from .peers import in_r
from .python import SEED

ROLES = {"outcome": "Status", "time": "Years", "event": 1, "censored": 0, "treatment": "Drug"}
_SIX = ["Age", "Marker", "Drug", "X4", "X5", "X6"]
_HORIZONS = (1, 3, 5)


def _in_r(smooth: str) -> str:
    return " + ".join(name if name == "Drug" else f"{smooth}({name})" for name in _SIX)


def hazards() -> Iterator[Row]:
    for rows in (200, 2000, 20_000):
        data = followed_trial("proportional", rows, SEED, noise=3)
        works = {
            "coxph": f"coxph(Surv(Years, Status) ~ {_in_r('pspline')}, d)$iter",
            "mgcv": f"gam(Years ~ {_in_r('s')}, cox.ph, d, weights=Status)$aic",
        }
        peers = {name: in_r([data], work, "library(survival)")[0] for name, work in works.items()}
        faster, slower = sorted(peers, key=peers.__getitem__)
        for model in ("auto", "spline"):
            ours = timed(partial(core.fit, data, predictors=_SIX, model=model, **ROLES))[0]
            note = f"{slower} {peers[slower]:.3g} s"
            yield Row(
                f"{model.capitalize()} hazards, {rows:,} × 6", ours, faster, peers[faster], note
            )
    for truth in ("proportional", "competing"):
        data = followed_trial(truth, 1_000_000, SEED, noise=3)
        seconds, fit = once(work := partial(core.fit, data, predictors=_SIX, **ROLES))
        yield Row(f"Auto hazards, {truth}, 1,000,000 × 6", seconds, note=peak(work))
        yield Row(f"Score 1,000,000 patients, {truth}", once(partial(core.score, fit, data))[0])
    data = followed_trial("competing", 2000, SEED, noise=3)
    work = partial(core.compare, data, predictors=_SIX, **ROLES)
    yield Row("Ten-fold comparison, competing, 2,000 × 6", once(lambda: work().table)[0])


def hazard_interfaces() -> Iterator[Row]:
    with TemporaryDirectory() as folder, chromium() as browser, serve() as server:
        visitor = Visitor(browser, server.url)
        visitor.headline()
        for rows in (2000, 200_000):
            data = followed_trial("proportional", rows, SEED).rename(columns={"Drug": "Dose"})
            (path := Path(folder, f"followed-{rows}.csv")).write_bytes(to_csv(data))
            command = [sys.executable, "-m", "core", "fit", path, "--out", Path(folder, "model")]
            command += ["--outcome", "Status", "--time", "Years", "--predictors", "Age,Marker,Dose"]
            run = partial(subprocess.run, command, cwd=ROOT, check=True, capture_output=True)
            yield Row(f"Command: fit and validate, {rows:,} rows", once(run)[0])
            yield Row(f"Upload to chance, {rows:,} rows", upload(visitor, path, needs_set_up=True))
            for name in ("Years from the start", "Age"):
                times = visitor.page.get_by_role("slider", name=name).evaluate(INPUT_TO_PAINT)
                note = f"slowest {1000 * max(times):.0f} ms"
                yield Row(f"Slider to paint: {name}, {rows:,} rows", median(times), note=note)
            yield Row(
                f"First draw of the curves, {rows:,} rows", open_page(visitor.settle(), "Cohort")
            )
            visitor.go("Patient")


def hazard_truths() -> Iterator[Row]:
    """Censoring is at random, by arm and by age in turn. Each figure is over three horizons."""
    for (rows, count), (number, truth) in product(((300, 240), (2000, 90)), enumerate(TRUTHS)):
        new = followed_trial(truth, 100, SEED)
        treated = new.assign(Drug=1)
        risks = np.array([true_risk(truth, new, by) for by in _HORIZONS])
        benefits = np.array(
            [
                true_risk(truth, treated, by) - true_risk(truth, new.assign(Drug=0), by)
                for by in _HORIZONS
            ]
        )
        found = []
        for index in range(count):
            seed = SEED * rows + 1000 * number + index
            draw = partial(followed_trial, truth, rows, seed, CENSORING[index % 3])
            fit, useless = (
                core.fit(draw(works), predictors=_SIX[:3], **ROLES) for works in (True, False)
            )
            for by, risk, benefit in zip(_HORIZONS, risks, benefits, strict=True):
                chance = fit.predict(new, at=by)
                gain = fit.benefit(treated, at=by)
                found.append(
                    [
                        error(chance.estimate, risk),
                        np.mean((chance.lower <= risk) & (risk <= chance.upper)),
                        np.mean((gain.lower <= benefit) & (benefit <= gain.upper)),
                        np.mean(useless.benefit(treated, at=by).eval("upper < 0 or lower > 0")),
                    ]
                )
        mean_error, *shares = np.mean(found, axis=0)
        note = "coverage {:.1%}, of the benefit {:.1%}; false effects {:.1%}".format(*shares)
        yield Row(f"Error of auto: {truth}, {rows:,} rows", mean_error, note=note, unit="points")
