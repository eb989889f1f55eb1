"""What the product gives for every family and shape, so that no change to it goes unnoticed.

After a change that is meant, `python -m tests.pinned` writes the two JSON files here again.
"""

import html
import json
import re
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import expit

import core
from benchmarks.truths import trial

FOLDER = Path(__file__).parent
RELEASED = FOLDER.parent / "saved" / "version-1-every-kind.zip"
FAMILIES = ("bernoulli", "categorical", "normal", "beta", "kumaraswamy", "ordered-beta")
SHAPES = ("linear", "polynomial", "spline", "auto", "neural")

CASES = {
    f"{family} {shape}": {"family": family, "model": shape}
    for family in FAMILIES
    for shape in SHAPES
}
CASES |= {
    f"{family} mle": {"family": family, "model": "linear", "method": "mle"} for family in FAMILIES
}
CASES |= {
    "joint": {"family": "bernoulli", "optional": ["X3", "Site", "Lab"], "design": "randomised"},
    "joint score": {"family": "normal", "optional": ["X3", "Site"], "good": True},
    "joint classes": {"family": "categorical", "optional": ["X3"], "model": "neural"},
    "case-control": {"family": "bernoulli", "design": "case-control"},
    "side effect": {"family": "bernoulli", "harm": "Rash", "good": False, "phrase": "relapse"},
    "arms": {"family": "beta", "predictors": ["Age", "Arm"], "harm": "X4"},
    "no treatment": {"family": "bernoulli", "predictors": ["Age", "X3", "Site"]},
}
PATIENTS = pd.DataFrame(
    {
        "Age": [40, 55, 68, 140],
        "Dose": [0.1, 0.5, 0.9, 0.5],
        "Arm": ["drug", "placebo", "drug", "drug"],
        "Site": ["A", None, "B", "A"],
        "X3": [0.5, None, None, 0.0],
        "Lab": [None, None, 2.0, None],
    }
)


def cohort(family, rows=240, seed=0):
    data, rng = trial("saturating", rows, seed, 4), np.random.default_rng([seed, 3])
    share = expit(3 * data.p + 0.6 * data.X3 - 1.5 + 0.5 * rng.normal(size=rows))
    outcomes = {
        "bernoulli": data.y,
        "categorical": np.array(["low", "mid", "high"])[data.y + (data.X3 > 0)],
        "normal": 20 + 90 * share,
        "ordered-beta": (1.3 * share - 0.15).clip(0, 1),
    }
    return data.assign(
        y=outcomes.get(family, share),
        Site=np.array(["A", "B", "C"])[data.index % 3],
        Arm=np.where(data.Dose > 0.3, "drug", "placebo"),
        Lab=np.exp(data.X3 + rng.normal(size=rows)),
        Rash=(data.X4 + data.Dose > 1).astype(int),
    )


def keywords(case):
    return {"outcome": "y", "predictors": ["Age", "Dose"]} | CASES[case]


def released_models():
    """Each case's model as the first release saved it, and the numbers that it then gave."""
    with zipfile.ZipFile(RELEASED) as archive, TemporaryDirectory() as folder:
        archive.extractall(folder)
        expected = json.loads(Path(folder, "numbers.json").read_text())
        return {
            name: (core.load(Path(folder, f"{name}.json")), expected[name]) for name in expected
        }


def numbers(fit):
    """Every number that a model gives through the public names."""
    tables = {
        "predict": fit.predict(PATIENTS),
        "score": core.score(fit, PATIENTS).drop(columns=list(PATIENTS)),
        "coefficients": fit.coefficients,
    }
    if fit.roles.treatment:
        tables["benefit"] = fit.benefit(PATIENTS)
    if fit.family not in ("bernoulli", "categorical"):
        tables["range"] = fit.outcome_range(PATIENTS, 0.9)
    found = {
        f"{name}: {column}": values.tolist()
        for name, table in tables.items()
        for column, values in table.select_dtypes("number").items()
    }
    found |= {name: [value] for name, value in fit.shared_parameters.items()}
    return found | {"log-likelihood": [fit.log_likelihood]}


def fitted(case):
    """A fresh fit's estimates and benefits, and its scores on other patients."""
    family = CASES[case]["family"]
    fit = core.fit(cohort(family), **keywords(case))
    found = {
        name: values[:3]
        for name, values in numbers(fit).items()
        if name.startswith(("predict", "benefit", "range"))
    }
    external = core.validate_externally(fit, core.read_cohort(cohort(family, seed=1)))
    return found | {f"external: {score.name}": [score.value] for score in external.scores}


def sentences(fit):
    """The handout's paragraphs, for an ordinary patient and for one who is refused."""
    dosed = fit.roles.treatment == "Dose" and fit.roles.design != "case-control"
    target = (80 if fit.family == "normal" else 0.6) if dosed else None
    lines = []
    for patient in PATIENTS.assign(Site=["A", "B", "B", "A"]).iloc[[0, 3]].to_dict("records"):
        page = core.handout(fit, patient, target).split("<main>")[1].split("</main>")[0]
        text = html.unescape(re.sub(r"<[^>]+>", "", page))
        lines += [line.strip() for line in text.splitlines() if line.strip()]
    return list(dict.fromkeys(lines))


def read(name):
    return json.loads((FOLDER / f"{name}.json").read_text("utf-8"))
