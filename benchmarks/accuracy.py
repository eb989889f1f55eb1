"""Error against known truths, beside mgcv on the same cohorts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import core
from core.cohort.ihh import true_probability

from .measure import Row, error, interval_score
from .peers import in_r
from .python import SEED, scikit_learn_peers
from .truths import TRUTHS, trial

_ADDITIVE, _INTERACTING = "s(Age) + s(Dose)", "te(Age, Dose)"


def _mgcv(cohorts: list[pd.DataFrame], terms: str) -> float:
    given = [cohort[["Age", "Dose", "y"]] for cohort in cohorts]
    chances = in_r(given, f"gam(y ~ {terms}, binomial, d, method='REML')", repeat=False)[1]
    return float(
        np.mean([error(row, cohort.p) for row, cohort in zip(chances, cohorts, strict=True)])
    )


def _ours(cohorts: list[pd.DataFrame], **keywords: object) -> tuple[float, str]:
    found = []
    for cohort in cohorts:
        said = core.fit(cohort, "y", ["Age", "Dose"], **keywords).predict(cohort[["Age", "Dose"]])
        found.append(
            [error(said.estimate, cohort.p), cohort.p.between(said.lower, said.upper).mean()]
        )
    mean, coverage = np.mean(found, axis=0)
    return mean, f"coverage {coverage:.1%}"


def truths() -> Iterator[Row]:
    ratios = []
    for rows, count in ((200, 50), (2000, 12)):
        for truth in TRUTHS:
            cohorts = [trial(truth, rows, SEED + seed) for seed in range(count)]
            theirs, terms = min(
                (_mgcv(cohorts, terms), terms) for terms in (_ADDITIVE, _INTERACTING)
            )
            ours, note = _ours(cohorts)
            ratios.append(ours / theirs)
            yield Row(f"Error of auto: {truth}, {rows:,} rows", ours, terms, theirs, note, "points")
    yield Row("Error of auto over the better mgcv's, on average", float(np.mean(ratios)), unit="")


def _mgcv_interval_score(cohorts: list[pd.DataFrame], terms: str) -> float:
    work = (
        f"with(predict(gam(y ~ {terms}, binomial, d, method='REML'), se.fit=TRUE), "
        "plogis(c(fit - 1.96 * se.fit, fit + 1.96 * se.fit)))"
    )
    ends = in_r([cohort[["Age", "Dose", "y"]] for cohort in cohorts], work, repeat=False)[1]
    scores = [
        interval_score(*np.split(row, 2), cohort.p)
        for row, cohort in zip(ends, cohorts, strict=True)
    ]
    return float(np.mean(scores))


def intervals() -> Iterator[Row]:
    ratios = []
    for rows, count in ((300, 60), (2000, 30)):
        for truth in TRUTHS:
            cohorts = [trial(truth, rows, SEED + seed) for seed in range(count)]
            theirs, terms = min(
                (_mgcv_interval_score(cohorts, terms), terms) for terms in (_ADDITIVE, _INTERACTING)
            )
            scores, covered = [], []
            for cohort in cohorts:
                said = core.fit(cohort, "y", ["Age", "Dose"]).predict(cohort)
                scores.append(interval_score(said.lower, said.upper, cohort.p))
                covered.append(cohort.p.between(said.lower, said.upper).mean())
            ours, note = float(np.mean(scores)), f"coverage {np.mean(covered):.1%}"
            ratios.append(ours / theirs)
            yield Row(
                f"Interval score: {truth}, {rows:,} rows", ours, terms, theirs, note, "points"
            )
    yield Row("Interval score over the better mgcv's, on average", float(np.mean(ratios)), unit="")


def shapes() -> Iterator[Row]:
    cohorts = [trial(truth, 2000, SEED + seed) for truth in TRUTHS for seed in range(6)]
    names = ["Age", "Dose"]
    bam = f"bam(y ~ {_ADDITIVE}, binomial, d, discrete=TRUE)"
    networks = (
        scikit_learn_peers()["neural"].fit(cohort[names], cohort.y).predict_proba(cohort[names])
        for cohort in cohorts
    )
    peers = {
        "spline": (
            "bam",
            in_r([cohort[[*names, "y"]] for cohort in cohorts], bam, repeat=False)[1],
        ),
        "neural": ("scikit-learn", [chances[:, 1] for chances in networks]),
    }
    for model, (peer, chances) in peers.items():
        theirs = np.mean(
            [error(row, cohort.p) for row, cohort in zip(chances, cohorts, strict=True)]
        )
        ours, note = _ours(cohorts, model=model)
        yield Row(f"Error of {model}: five truths, 2,000 rows", ours, peer, theirs, note, "points")


def joint() -> Iterator[Row]:
    cohorts = [
        core.simulate_cohort(2000, SEED + seed).assign(
            y=lambda d: d["Control-After"], p=lambda d: true_probability(d.Age, d.Dose)
        )
        for seed in range(48)
    ]
    ours, note = _ours(cohorts, optional=["Glow", "Telekinetic-Ability", "Control-Before"])
    yield Row(
        "Error of the joint model, 48 IHH cohorts",
        ours,
        _ADDITIVE,
        _mgcv(cohorts, _ADDITIVE),
        note,
        "points",
    )
    rng = np.random.default_rng([SEED, 9])
    noisy = [cohort.assign(**{name: rng.normal(size=2000) for name in "ABC"}) for cohort in cohorts]
    ours, note = _ours(noisy, optional=list("ABC"))[0], ""
    yield Row(
        "Error with three optional columns of noise",
        ours,
        "without them",
        _ours(cohorts)[0],
        note,
        "points",
    )
