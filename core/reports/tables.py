"""Results as tables of text, the same on the page and in the report."""

import numpy as np
import pandas as pd

from ..evaluation.calibration import Calibration
from ..evaluation.comparison import Comparison
from ..evaluation.decisions import SHARES, at_thresholds
from ..evaluation.scores import LABELS, Judged
from ..evaluation.verdict import JOINT, model_label
from ..inference.fitted import Fit, Score
from ..inference.settings import METHODS


def number(value: float) -> str:
    if np.isnan(value):
        return "–"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e7 else f"{value:#.3g}"


def interval(value: float, lower: float, upper: float) -> str:
    return (
        number(value) if lower == upper else f"{number(value)} ({number(lower)} to {number(upper)})"
    )


def scores(own: tuple[Score, ...]) -> dict[str, str]:
    return {LABELS[s.name]: interval(s.value, s.lower, s.upper) for s in own}


def comparison_table(comparison: Comparison) -> pd.DataFrame:
    rows = [
        {"Model": model_label(key)}
        | scores(comparison.scores.get(key, ()))
        | ({"Failed folds": str(len(held.failures))} if comparison.failures else {})
        for key, held in comparison.held_out.items()
    ]
    return pd.DataFrame(rows).fillna("–")


def model_name(fit: Fit) -> str:
    own = fit.settings
    size = {"polynomial": f" of degree {own.degree}", "neural": f" of {own.hidden} units"}
    name = model_label(JOINT if fit.roles.optional else own.model) + size.get(own.model, "")
    return name if own.method == "laplace" else f"{name} ({METHODS[own.method]})"


def coefficients(fit: Fit) -> pd.DataFrame:
    table, real = fit.coefficients, fit.response.support == "real"
    change = f"Change in {fit.outcome.name}" if real else "Change in log-odds"
    columns = {change: ["estimate", "lower", "upper"]}
    if not real:
        columns["Odds ratio"] = ["odds_ratio", "odds_ratio_lower", "odds_ratio_upper"]
    units = {v.name: f"{v.name}, each 1 {v.unit}".strip() + " more" for v in fit.variables}
    spelled = {
        name: [interval(*row) for row in table[own].to_numpy()] for name, own in columns.items()
    }
    terms = [units.get(term, term) for term in table.index]
    if fit.classes:
        terms = [f"{term.removesuffix(']')} rather than {fit.classes[0]}]" for term in terms]
    return pd.DataFrame({"Term": terms} | spelled)


def calibration(result: Calibration) -> str:
    slope, intercept = (
        "not estimable" if own is None else interval(own.value, own.lower, own.upper)
        for own in (result.slope, result.intercept)
    )
    return (
        f"Calibration slope {slope}: 1 is ideal, and less means too extreme. "
        f"Intercept {intercept}: 0 is ideal, and more means too low."
    )


def threshold(judged: Judged, level: float) -> pd.DataFrame:
    row = at_thresholds(judged, [level]).iloc[0]
    spelled = []
    for name, meaning in SHARES.items():
        value, lower, upper = (100 * row[name + end] for end in ("", " lower", " upper"))
        text = "–" if np.isnan(value) else f"{value:.0f}% ({lower:.0f} to {upper:.0f})"
        spelled.append((name.capitalize(), meaning, text))
    return pd.DataFrame(spelled, columns=["Measure", "Meaning", "Value"])


def numeric(table: pd.DataFrame) -> pd.DataFrame:
    """Any table, with its figures rounded and its scores under their labels."""
    spelled = table.apply(lambda own: own.map(number) if own.dtype.kind == "f" else own)
    return spelled.rename(
        columns=lambda name: LABELS.get(name, name[:1].upper() + name[1:].replace("_", " "))
    )


def roles(fit: Fit) -> pd.DataFrame:
    own = fit.roles
    outcome = own.outcome + ("" if own.event is None else f", with the event “{own.event}”")
    outcome += "" if own.bounds is None else ", from {:g} to {:g}".format(*own.bounds)
    named = {
        "Outcome": outcome,
        "Predictors": ", ".join(own.predictors),
        "Treatment": own.treatment,
        "Optional measurements": ", ".join(own.optional),
        "Baseline": own.baseline,
        "Harm": own.harm,
        "Patient ID": own.patient_id,
        "Design": own.design,
    }
    return pd.DataFrame([pair for pair in named.items() if pair[1]], columns=["Role", "Column"])
