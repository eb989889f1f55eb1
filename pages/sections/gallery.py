"""Three made-up patterns under three models."""

import pandas as pd
import streamlit as st

from core.charts import models as charts
from core.evaluation import gallery
from core.evaluation.verdict import model_label

from ..shared.widgets import chart, kept, say, working


def show() -> None:
    say(
        "Made-up patients. Being right often (accuracy) and being sure "
        "(certainty) are different things."
    )
    pattern = st.radio("Pattern", gallery.PATTERNS, horizontal=True, **kept("pattern"))
    say(gallery.PATTERNS[pattern], "lead")
    with working("Fitting three models"):
        shown = {model_label(key): gallery.exhibit(pattern, key) for key in gallery.MODELS}
    titles = {
        f"{name}: {own.accuracy:.0%} right, {own.certainty:.0%} sure": own.surface
        for name, own in shown.items()
    }
    x, y, side = gallery.points(pattern).to_numpy().T
    points = x, y, pd.Categorical.from_codes(side.astype(int), ["Class 0", "Class 1"])
    chart(
        charts.surfaces(titles, "Chance of class 1, of 100", 100, points),
        "Three models of one pattern",
    )
