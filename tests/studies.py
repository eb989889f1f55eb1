"""A fictional clinic's export, and a study of it that uses most of what can be saved."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from core.evaluation.analysis import Analysis
from core.evaluation.saved_study import SavedStudy
from core.study.study import Source, Study

READING = {
    "missing": {"Age": [999]},
    "derive": {"Systolic": ("part", "BP", 1), "High": ("at least", "Systolic", 140)},
}
KEYWORDS = {
    "event": 2,
    "good": False,
    "treatment": "Arm",
    "control": "Usual",
    "after_treatment": ["Visits"],
    "labels": {"Status": ["Relapse", {1: "No", 2: "Yes"}], "Age": "Age in years"},
    "model": "polynomial",
    "degree": 2,
}
ACCOUNT = {"setting": "A fictional clinic in Zürich", "funding": "<b>None</b>"}


def export(seed=0, rows=160):
    rng = np.random.default_rng(seed)
    age, systolic = rng.integers(30, 86, rows), rng.integers(110, 170, rows)
    is_new = rng.random(rows) < 0.5
    relapse = rng.random(rows) < expit((age - 58) / 15 - is_new)
    columns = {
        "Patient ID": 1000 * (seed + 1) + np.arange(rows),
        "Age": np.where(np.arange(rows) < 3, 999, age),
        "BP": [f"{top}/80" for top in systolic],
        "Arm": np.where(is_new, "New", "Usual"),
        "Visits": rng.integers(1, 6, rows) + 3 * is_new,
        "Status": 1 + relapse,
    }
    return pd.DataFrame(columns)


def as_csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def study_of(content, name="january.csv", reading=READING, inputs=("Age", "High"), **keywords):
    source = Source.read(content, name, **reading)
    study = Study.from_keywords(source.cohort, "Status", inputs, KEYWORDS | keywords)
    return replace(study, source=source, answered=frozenset({"design"}), account=ACCOUNT)


def fitted(study):
    analysis = Analysis.of(study)
    return SavedStudy.of(analysis, analysis.chosen_fit())


@cache
def january():
    return fitted(study_of(as_csv(export())))
