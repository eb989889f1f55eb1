"""Gaps, visits and sites: speed beside mice and lme4, and error against known truths."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import core
from core.reports.spreadsheets import to_csv

from .dashboard import ROOT, Visitor, chromium, serve
from .interfaces import INPUT_TO_PAINT
from .measure import Row, error, once, peak, timed
from .patchy_truths import PREDICTORS, gappy, multicentre, visited
from .peers import in_r
from .python import SEED

_LINE = "y ~ " + " + ".join(PREDICTORS)
_SMOOTH = "y ~ " + " + ".join(name if name == "Smoker" else f"s({name})" for name in PREDICTORS)
_SCALED = "y ~ " + " + ".join(f"scale({name})" for name in PREDICTORS)
_LOADED = "{loadNamespace('mice'); loadNamespace('lme4')}"
_AT_SITES = {"outcome": "y", "predictors": ["Age"], "treatment": "Drug", "site": "Site"}


def _a_fifth_missing(rows: int) -> pd.DataFrame:
    data = gappy(rows, SEED)[1].drop(columns="p")
    gaps = np.random.default_rng(SEED).random((rows, 5)) < 0.2
    return data.assign(**data[PREDICTORS[:5]].mask(gaps))


def _five_visits(rows: int) -> pd.DataFrame:
    data = visited(rows // 5, SEED).drop(columns=["p", "control"])
    return data.rename(columns={"Patient ID": "id"})


def registries() -> Iterator[Row]:
    mice = f"{{mice::pool(with(mice::mice(d, 20, printFlag=FALSE), glm({_LINE}, binomial))); 0}}"
    glmer = f"{{lme4::glmer({_SCALED} + (1 | id), d, binomial); 0}}"
    jobs = {"gaps": (_a_fifth_missing, "mice", mice), "visits": (_five_visits, "glmer", glmer)}
    for name, (make, peer, work) in jobs.items():
        for rows in (2000, 20_000):
            data = make(rows)
            ours = timed(partial(core.fit, data, "y", PREDICTORS))[0]
            yield Row(f"Auto with {name}, {rows:,} × 6", ours, peer, in_r([data], work, _LOADED)[0])
        data = make(500_000)
        seconds, fit = once(fitting := partial(core.fit, data, "y", PREDICTORS))
        yield Row(f"Auto with {name}, 500,000 × 6", seconds, note=peak(fitting))
        yield Row(f"Score 20,000 with {name}", once(partial(core.score, fit, data[:20_000]))[0])
        comparing = partial(core.compare, data[:2000], "y", PREDICTORS)
        yield Row(f"Ten-fold comparison with {name}, 2,000 × 6", once(comparing)[0])
    for rows, sites in ((2000, 50), (20_000, 500)):
        data = multicentre(rows, sites, SEED)
        ours = timed(partial(core.fit, data, **_AT_SITES))[0]
        given = data.assign(Site=pd.factorize(data.Site)[0])
        work = "{lme4::glmer(y ~ scale(Age) + Drug + (1 | Site), d, binomial); 0}"
        yield Row(
            f"Auto with {sites} sites, {rows:,} rows",
            ours,
            "glmer",
            in_r([given], work, _LOADED)[0],
        )


def registry_interfaces() -> Iterator[Row]:
    cohorts = {"gaps": _a_fifth_missing(2000), "visits": _five_visits(2000)}
    with TemporaryDirectory() as folder, chromium() as browser, serve() as server:
        for name, data in cohorts.items():
            path = Path(folder, f"{name}.csv")
            path.write_bytes(to_csv(data.rename(columns={"y": "Cured"}).round(2)))
            command = [sys.executable, "-m", "core", "fit", path, "--out", Path(folder, "model")]
            command += ["--outcome", "Cured", "--predictors", ",".join(PREDICTORS)]
            run = partial(subprocess.run, command, cwd=ROOT, check=True, capture_output=True)
            yield Row(f"Command: fit and validate with {name}, 2,000 × 6", once(run)[0])

            visitor = Visitor(browser, server.url)
            visitor.headline()
            visitor.upload(path)
            visitor.press("Mark")
            visitor.press("By choice")
            yield Row(f"“Fit the model” to an answer, with {name}", once(visitor.fit)[0])
            if name == "gaps":
                visitor.page.get_by_label("Marker is not known").check()
                yield Row("“Not known” to an answer", once(visitor.headline)[0])
            times = visitor.page.get_by_role("slider").first.evaluate(INPUT_TO_PAINT)
            yield Row(f"First slider to paint, with {name}", median(times))


def registry_truths() -> Iterator[Row]:
    for curved in (False, True):
        yield _with_gaps(curved)
    for kind, slopes in (("normal", 0), ("normal", 1.5), ("binary", 0)):
        yield _with_visits(kind, slopes)
    for sites in (8, 60):
        yield _with_sites(sites)


def _with_gaps(curved: bool) -> Row:
    """Both are judged on the cohort's own patients, with nothing missing."""
    pairs = [gappy(600, SEED + seed, curved=curved) for seed in range(30)]
    found = []
    for recorded, whole in pairs:
        said = core.fit(recorded, "y", PREDICTORS).predict(whole)
        covered = whole.p.between(said.lower, said.upper).mean()
        found.append([error(said.estimate, whole.p), (said.estimate - whole.p).mean(), covered])
    ours, bias, coverage = np.mean(found, axis=0)
    work = (
        "{set.seed(1); imputed <- mice::mice(d[1:600, ], 10, printFlag=FALSE); "
        f"plogis(rowMeans(sapply(1:10, function(m) predict(gam({_SMOOTH}, binomial, "
        "mice::complete(imputed, m), method='REML'), d[601:1200, ]))))}"
    )
    stacked = [pd.concat(pair).drop(columns="p") for pair in pairs]
    chances = in_r(stacked, work, repeat=False)[1]
    theirs = np.mean([error(row, whole.p) for row, (_, whole) in zip(chances, pairs, strict=True)])
    note = f"bias {100 * bias:+.1f}, coverage {coverage:.1%}"
    about = f"Error with gaps, {'a U-shaped' if curved else 'a straight'} effect, 600 rows"
    return Row(about, ours, "mice and mgcv", float(theirs), note, "points")


def _with_visits(kind: str, slopes: float) -> Row:
    """A mixed model's log-odds are for one patient, so each error is relative to its estimate."""
    cohorts = [visited(150, SEED + seed, kind, 2.0, slopes) for seed in range(100)]
    family = {"family": "normal"} if kind == "normal" else {}
    found = []
    for data in cohorts:
        fit = core.fit(data, "y", PREDICTORS, model="linear", **family)
        benefit, slope = fit.benefit(data), fit.coefficients.loc["Dose"]
        covered = (data.p - data.control).between(benefit.lower, benefit.upper).mean()
        found.append([slope.estimate, slope.se, covered])
    formula = f"{_LINE} + ({'Dose' if slopes else '1'} | id)"
    model = f"lmer({formula}, d)" if family else f"glmer({formula}, d, binomial, nAGQ=0)"
    given = [data.rename(columns={"Patient ID": "id"}) for data in cohorts]
    work = f"coef(summary(suppressMessages(lme4::{model})))['Dose', 1:2]"
    theirs, their_error = in_r(given, work, repeat=False)[1].mean(axis=0)
    ours, our_error, coverage = np.mean(found, axis=0)
    about = f"Relative error of a dose within patients: {kind}{', slopes differ' if slopes else ''}"
    note = f"coverage of the benefit {coverage:.1%}"
    return Row(about, our_error / ours, "lme4", their_error / theirs, note, unit="")


def _with_sites(sites: int) -> Row:
    """Better sites treat more, with a drug that does nothing."""
    found = []
    for seed in range(SEED, SEED + 200):
        data = multicentre(1500, sites, seed, effect=0, confounding=2)
        elsewhere = multicentre(200, 200, seed + 200, effect=0).drop(columns="Site")
        fit = core.fit(data, **_AT_SITES)
        here, there = fit.predict(data), fit.predict(elsewhere)
        benefit = fit.benefit({"Age": 55, "Drug": 1}).iloc[0]
        found.append(
            [
                100 * benefit.estimate,
                not benefit.lower <= 0 <= benefit.upper,
                data.p.between(here.lower, here.upper).mean(),
                elsewhere.p.between(there.lower, there.upper).mean(),
            ]
        )
    bias, false, known, new = np.mean(found, axis=0)
    note = f"false effects {false:.1%}; coverage {known:.1%}, and at a new site {new:.1%}"
    return Row(
        f"Benefit of a useless drug, {sites} confounded sites", bias, note=note, unit="points"
    )
