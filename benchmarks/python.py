"""Each feature through Python, beside its peers."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from statsmodels.othermod.betareg import BetaModel

import core
from core.reports.spreadsheets import to_csv

from .measure import Row, error, once, peak, timed
from .peers import in_r, smooths
from .truths import trial

SIZES = (200, 2000, 20_000, 1_000_000)
SEED = 2027
"""Priors and settings were searched for on cohorts from other seeds."""


def _cohorts() -> Iterator[tuple[str, pd.DataFrame, list[str]]]:
    for predictors in (2, 20):
        for rows in SIZES:
            data = trial("saturating", rows, SEED, predictors)
            yield f"{rows:,} × {predictors}", data, list(data)[:predictors]


def reading() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "cohort.csv")
        for rows in SIZES:
            path.write_bytes(to_csv(core.simulate_cohort(rows, SEED)))
            ours, theirs = (
                timed(partial(read, path))[0] for read in (core.read_cohort, pd.read_csv)
            )
            yield Row(f"Read {rows:,} rows", ours, "pandas", theirs)


def _logit(data: pd.DataFrame, names: list[str]) -> object:
    return sm.Logit(data.y, sm.add_constant(data[names])).fit(disp=0).conf_int()


def linear() -> Iterator[Row]:
    for size, data, names in _cohorts():
        work = partial(core.fit, data, "y", names, model="linear", method="mle")
        peers = {
            "glm": in_r([data], f"confint.default(glm(y ~ {'+'.join(names)}, binomial, d))")[0],
            "statsmodels": timed(partial(_logit, data, names))[0],
        }
        slower, faster = sorted(peers, key=peers.get, reverse=True)
        note = f"{slower} {1000 * peers[slower]:,.1f} ms; {peak(work)}"
        yield Row(f"Linear fit, {size}", timed(work)[0], faster, peers[faster], note)


def splines() -> Iterator[Row]:
    for size, data, names in _cohorts():
        threads = 1 + (len(data) > 20_000)
        bam = f"bam({smooths(names)}, binomial, d, discrete=TRUE, nthreads={threads})"
        theirs, chances = in_r([data], bam)
        for model in ("spline", "auto"):
            ours, fit = timed(work := partial(core.fit, data, "y", names, model=model))
            errors = (
                error(fit.predict(data[:20_000]).estimate, data.p[:20_000]),
                error(chances[0][:20_000], data.p[:20_000]),
            )
            note = "error {:.2f} against {:.2f}; ".format(*errors) + peak(work)
            yield Row(f"{model.capitalize()} fit, {size}", ours, "bam", theirs, note)


def scikit_learn_peers() -> dict[str, object]:
    warnings.filterwarnings("ignore", module="sklearn")
    return {
        "linear": make_pipeline(StandardScaler(), LogisticRegression()),
        "polynomial": make_pipeline(StandardScaler(), PolynomialFeatures(4), LogisticRegression()),
        "neural": make_pipeline(StandardScaler(), MLPClassifier(random_state=0)),
    }


def other_shapes() -> Iterator[Row]:
    for size, data, names in _cohorts():
        for model in ("polynomial", "neural"):
            if len(data) > 20_000 and len(names) > 2:
                continue  # The peers would need 80 GB, or an hour.
            ours, fit = timed(partial(core.fit, data, "y", names, model=model))
            note = f"error {error(fit.predict(data[:20_000]).estimate, data.p[:20_000]):.2f}"
            if model == "polynomial" and len(names) > 2 and len(data) > 2000:
                yield Row(f"Polynomial fit, {size}", ours, note=note)
                continue
            theirs, peer = timed(partial(scikit_learn_peers()[model].fit, data[names], data.y))
            note += (
                " against "
                f"{error(peer.predict_proba(data[names][:20_000])[:, 1], data.p[:20_000]):.2f}"
            )
            yield Row(f"{model.capitalize()} fit, {size}", ours, "scikit-learn", theirs, note)


def families() -> Iterator[Row]:
    for rows in (2000, 100_000):
        data, rng = trial("straight", rows, SEED), np.random.default_rng([SEED, 5])
        unit, design = (
            rng.beta(20 * data.p, 20 * (1 - data.p)),
            sm.add_constant(data[["Age", "Dose"]]),
        )
        outcomes = {
            "categorical": data.y + rng.binomial(1, data.p),
            "normal": 9 * unit,
            "beta": unit,
            "kumaraswamy": unit,
            "ordered-beta": expit(8 * unit - 4).round(1),
        }
        peers = {"beta": BetaModel, "categorical": sm.MNLogit, "normal": sm.OLS}
        for family, y in outcomes.items():
            work = partial(
                core.fit,
                data.assign(y=y),
                "y",
                ["Age", "Dose"],
                family=family,
                model="linear",
                method="mle",
            )
            first, peer = once(work)[0], peers.get(family)
            theirs = peer and timed(lambda: peer(y, design).fit(disp=0).bse)[0]  # noqa: B023
            note = f"first use {first:.2f} s" * (rows == 2000)
            yield Row(
                f"Linear {family}, {rows:,} rows", timed(work)[0], "statsmodels", theirs, note
            )


def workflows() -> Iterator[Row]:
    data, names = trial("saturating", 2000, SEED), ["Age", "Dose"]
    fold = f"gam({smooths(names)}, binomial, d[!out, ], method='REML'), d[out, ], se.fit=TRUE"
    folds = f"for (k in 0:9) {{ out <- seq_len(nrow(d)) %% 10 == k; predict({fold}) }}"

    def scikit_learn() -> None:
        for fold in range(10):
            training, held = data[data.index % 10 != fold], data[data.index % 10 == fold]
            for peer in scikit_learn_peers().values():
                peer.fit(training[names], training.y).predict_proba(held[names])

    theirs = in_r([data], folds, repeat=False)[0] + once(scikit_learn)[0]
    yield Row(
        "Ten-fold comparison, 2,000 rows",
        timed(lambda: core.compare(data, "y", names).table)[0],
        "scikit-learn + mgcv",
        theirs,
        "five models against four",
    )
    yield Row("Report, 2,000 rows", timed(lambda: core.report(data, "y", names))[0])
    for model in ("linear", "spline"):
        seconds, fit = once(partial(core.fit, data, "y", names, model=model, method="nuts"))
        yield Row(f"NUTS, {model}, 2,000 rows", seconds, note=fit.status)
    optional = ["Glow", "Telekinetic-Ability", "Control-Before"]
    for rows in SIZES:
        work = partial(
            core.fit, core.simulate_cohort(rows, SEED), "Control-After", names, optional=optional
        )
        yield Row(f"Joint model, {rows:,} rows", timed(work)[0], note=peak(work))
    fit, many = core.fit(data, "y", names, model="spline"), trial("saturating", 1_000_000, SEED + 1)
    model = f"m <- gam({smooths(names)}, binomial, d[1:2000, ], method='REML')"
    theirs = in_r([many], "predict(m, d, se.fit=TRUE)", model)[0]
    for name, work in (
        ("Predict", fit.predict),
        ("Score, with benefit,", partial(core.score, fit)),
    ):
        yield Row(
            f"{name} 1,000,000 patients",
            timed(partial(work, many))[0],
            "mgcv",
            theirs,
            peak(partial(work, many)),
        )


def growth() -> Iterator[Row]:
    small, large = (trial("saturating", rows, SEED) for rows in (100_000, 1_000_000))
    for model in ("linear", "auto"):
        works = [
            partial(core.fit, cohort, "y", ["Age", "Dose"], model=model)
            for cohort in (small, large)
        ]
        first, second = (timed(work)[0] for work in works)
        yield Row(
            f"Ten times the rows, {model}",
            second / first,
            note=" to ".join(map(peak, works)),
            unit="× the time",
        )


def many_predictors() -> Iterator[Row]:
    """The algebra is rows × parameters² for each pass, and parameters³ for each step."""
    for model in ("linear", "auto"):
        seconds, algebra = [], []
        for count in (20, 200):
            data = trial("saturating", 2000, SEED, count)
            took, fit = timed(partial(core.fit, data, "y", list(data)[:count], model=model))
            design = np.random.default_rng(0).normal(size=(fit.joint.regression.model.size, 2000))
            seconds.append(took)
            algebra.append(timed(partial(_one_step, design))[0])
        yield Row(
            f"Ten times the predictors, {model}",
            seconds[1] / seconds[0],
            "one Newton step",
            algebra[1] / algebra[0],
            "{:.2f} s to {:.2f} s".format(*seconds),
            unit="× the time",
        )
    data = trial("saturating", 2000, SEED, 1992)

    def refused() -> None:
        with suppress(core.DataError):
            core.fit(data, "y", list(data)[:1992])

    yield Row("Refusing 1,992 predictors", timed(refused)[0])


def _one_step(design: np.ndarray) -> np.ndarray:
    return np.linalg.inv(design @ design.T + np.eye(len(design)))
