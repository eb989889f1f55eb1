"""Who benefits, who gets a number and which dose: against known truths, and their speed."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import core
from core.evaluation.analysis import Analysis
from core.evaluation.treatment.effect import TreatmentEffect
from core.reports.treatment import TreatmentSection
from core.study.study import Study

from .advice_truths import (
    LOG_ODDS_RATIOS,
    PREDICTORS,
    confounded,
    glm_benefits,
    marker_trial,
    ordinary_patients,
)
from .dashboard import Visitor, chromium, serve
from .measure import Row, error, once, timed
from .python import SEED
from .truths import trial

_COHORTS = 100
_TRIAL = {"treatment": "Drug", "design": "randomised"}


def who_benefits() -> Iterator[Row]:
    for truth in LOG_ODDS_RATIOS:
        found = []
        for seed in range(_COHORTS):
            data = marker_trial(truth, 800, SEED + seed)
            said = core.fit(data, "y", PREDICTORS, **_TRIAL).benefit(data.assign(Drug=1))
            covered = data.benefit.between(said.lower, said.upper)
            peer = glm_benefits(data, interacts=truth != "constant")
            errors = error(said.estimate, data.benefit), error(peer, data.benefit)
            found.append([*errors, covered.mean(), covered[data.benefit == 0].mean()])
        ours, theirs, everyone, non_responders = np.mean(found, axis=0)
        note = f"coverage {everyone:.0%}"
        note += "" if np.isnan(non_responders) else f", and of non-responders {non_responders:.0%}"
        name = f"GLM with {'no' if truth == 'constant' else 'every'} interaction"
        yield Row(f"Error of the benefit: {truth}", ours, name, theirs, note, "points")
    for kind in ("by site", "by 40 columns", "by a curve"):
        cohorts = (confounded(kind, 600, SEED + seed) for seed in range(2 * _COHORTS))
        averages = pd.concat(
            core.fit(data, "y", list(data)[:-2], treatment="Drug").average_benefit
            for data in cohorts
        )
        false = 100 * ((averages.lower > 0) | (averages.upper < 0)).mean()
        note = f"bias {100 * averages.estimate.mean():+.1f} points"
        yield Row(f"False effects, confounded {kind}", false, note=note, unit="%")


def refusals() -> Iterator[Row]:
    for kind in ("normal", "skewed and correlated", "mixed"):
        for rows in (200, 1000):
            shares = {count: _refused(kind, rows, count) for count in (2, 22, 42, 100)}
            note = ", ".join(f"{share:.1f} with {count}" for count, share in shares.items())
            work = f"Most refused by number of predictors: {kind}, {rows:,} rows"
            yield Row(work, max(shares.values()), note=note, unit="%")
    for rows in (200, 2000):
        advised = 0
        for seed in range(_COHORTS):
            fit = core.fit(trial("no effect", rows, SEED + seed), "y", ["Age", "Dose"], good=True)
            choices = (core.lowest_dose(fit, {"Age": 50}, n / 100) for n in range(30, 60, 2))
            advised += any(choice.dose for choice in choices)
        work = f"A useless drug gets a dose for any of 15 targets, {rows:,} rows"
        yield Row(work, 100 * advised / _COHORTS, unit="%")


def _refused(kind: str, rows: int, predictors: int) -> float:
    shares = []
    for seed in range(8):
        data = ordinary_patients(kind, rows + 1000, predictors, SEED + seed)
        extremes = {name: [values.max()] for name, values in data[:rows].items()}
        cohort = core.read_cohort(data[:rows], keep=extremes)
        fit = core.fit(cohort, "y", list(data)[:-1], model="linear")
        shares.append((fit.predict(data[rows:]).support == "outside").mean())
    return 100 * float(np.mean(shares))


def advice_interfaces() -> Iterator[Row]:
    for rows in (2000, 200_000):
        data = marker_trial("only with the marker", rows, SEED).drop(columns="benefit")
        analysis = Analysis.of(Study.from_keywords(data, "y", PREDICTORS, {"treatment": "Drug"}))
        fit = analysis.fit("auto", analysis.study.settings)

        def section(fit: core.Fit, analysis: Analysis) -> TreatmentSection:
            return TreatmentSection.of(TreatmentEffect(fit, analysis.sample), 1.0, 0)

        work = f"The treatment's effect, subgroups and balance, {rows:,} × 6"
        yield Row(work, timed(partial(section, fit, analysis))[0])
    fit = core.fit(trial("saturating", 2000, SEED), "y", ["Age", "Dose"])
    yield Row("`lowest_dose`", timed(partial(core.lowest_dose, fit, {"Age": 50}, 0.6))[0])
    with chromium() as browser, serve() as server:
        visitor = Visitor(browser, server.url)
        visitor.headline()
        visitor.go("Models")
        opening = partial(visitor.press, "Treatment effect", "tab")
        yield Row("Opening “Treatment effect” on the demonstration", once(opening)[0])
