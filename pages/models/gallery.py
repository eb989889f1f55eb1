"""Three made-up patterns under three models."""

import pandas as pd
import streamlit as st

from core.charts import models as charts
from core.evaluation import gallery
from core.evaluation.candidates import model_label

from ..shared.text import say
from ..shared.widgets import kept, side_by_side, working


def show() -> None:
    say(
        "Made-up patients. Being right often (accuracy) and being sure "
        "(certainty) are different things."
    )
    name = st.radio("Pattern", gallery.PATTERNS, horizontal=True, **kept("pattern"))
    pattern = gallery.PATTERNS[name]
    say(pattern.lesson, "lead")
    with working("Fitting three models"):
        exhibits = {model_label(key): gallery.exhibit(name, key) for key in gallery.MODELS}
    surfaces = {
        f"{model}: {exhibit.accuracy:.0%} right, {exhibit.certainty:.0%} sure": exhibit.surface
        for model, exhibit in exhibits.items()
    }
    x, y, classes = pattern.points().to_numpy().T
    points = x, y, pd.Categorical.from_codes(classes.astype(int), ["Did not improve", "Improved"])
    figures = charts.surfaces(surfaces, 100, points)
    say("Colour: Of 100, how many improve.")
    side_by_side(figures, "Three models of one pattern")
