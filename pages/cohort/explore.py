"""Pictures of the outcome among the patients who are shown."""

import streamlit as st

from core.charts import cohort as charts
from core.errors import DataError
from core.exploration import rates
from core.exploration.odds import odds_by_band
from core.outcomes.scoring.cases import NO_CHANCES
from core.outcomes.summaries import Summary
from core.reports import tables
from core.sentences.events import outcome_noun
from core.study.proposal import evident_baseline

from ..shared.text import say
from ..shared.widgets import chart, pick, side_by_side, table
from .filters import Shown


def overview(shown: Shown) -> None:
    cohort = shown.cohort
    outcome = shown.roles.outcome
    baseline = shown.roles.baseline or evident_baseline(cohort, outcome)
    has_rates = not (shown.outcome.clock or shown.is_case_control)
    if baseline and (event := shown.outcome.event) and has_rates:
        _who_changed(shown, baseline, event)
    first, second = _opening_columns(shown)
    third = outcome
    if shown.outcome.has_mean and not (baseline or shown.outcome.variable.levels):
        second, third = outcome, second  # A number is easier to read as a height than a colour.
    places = st.columns(3)
    with places[0]:
        x = shown.pick("Across", shown.columns, first)
    with places[1]:
        y = shown.pick("Up", shown.columns, second)
    with places[2]:
        colour = shown.pick("Colour", shown.columns, third)
    colours = {"": colour}
    if baseline and colour == outcome:
        colours = {
            f"Before: {cohort.title(baseline)}": baseline,
            f"After: {cohort.title(outcome)}": outcome,
        }
    views = {title: (cohort, name) for title, name in colours.items()}
    order = shown.outcome.variable.shown_levels() if colour == outcome else []
    figures = shown.view(
        ("scatter", x, y, colour), lambda: charts.scatter(views, x, y, order=order)
    )
    side_by_side(figures, "Patients by two columns")
    if len(cohort.frame) > charts.MOST_POINTS:
        say(
            f"A random {charts.MOST_POINTS:,} of {len(cohort.frame):,} rows are "
            "drawn. Every count uses all.",
            "note",
        )


def by_group(shown: Shown) -> None:
    cohort = shown.cohort
    outcome = shown.outcome
    summaries = shown.view("summaries", lambda: outcome.summaries(outcome.encode(cohort.frame)))
    summary = summaries[0]
    if len(summaries) > 1:
        named = {summary.name: summary for summary in summaries}
        summary = named[pick("Value to count", list(named), None, shown.token)]
    first, second = _opening_columns(shown)
    places = st.columns(3)
    with places[0]:
        x = shown.pick("Bands of", shown.columns, first)
    with places[1]:
        y = shown.pick("And of", [*shown.columns, None], second)
    names = list(dict.fromkeys(filter(None, (x, y))))
    if any(cohort.kinds[name] == "category" and not cohort.levels(name, 20) for name in names):
        raise DataError(
            "That column has too many categories to draw. Choose another, or filter it."
        )
    if shown.is_case_control:
        _cases_and_controls(shown, summary, names)
        return
    say(f"{summary.title}, with its 95% interval. A small disc means few patients.")
    found = shown.view(
        ("bands", summary.name, *names), lambda: rates.by_band(cohort, summary, names)
    )
    if found.rows.any() and found["mean"].isna().all():
        raise DataError("Too few patients in these groups were followed that long. Choose others.")
    if not found.rows.any():
        raise DataError("No row has the outcome and both of these columns. Choose others.")
    figure = charts.rates(found, list(map(cohort.title, names)), summary.title, summary.scale)
    with st.container(key="wide-chart"):
        chart(figure, "The outcome by band")


def _cases_and_controls(shown: Shown, summary: Summary, names: list[str]) -> None:
    cohort = shown.cohort
    found = shown.view(("odds", summary.name, *names), lambda: odds_by_band(cohort, summary, names))
    if found.empty:
        raise DataError("No row has the outcome and both of these columns. Choose others.")
    say(
        f"{NO_CHANCES} So each group has an odds ratio against the largest, with its 95% interval "
        f"and adjusted for nothing. Cases have {shown.outcome.variable.title} “{summary.name}”."
    )
    table(tables.odds_by_band(found, list(map(cohort.title, names))), "Odds ratios by band")
    if found.odds_ratio.isna().any():
        say("A group with no cases, or no controls, has no odds ratio.", "note")


def _opening_columns(shown: Shown) -> tuple[str, str]:
    """A predictor and the treatment; failing those, other columns, and then the outcome."""
    outcome = shown.roles.outcome
    others = [name for name in shown.columns if name != outcome]
    predictors = [name for name in shown.roles.predictors if name != shown.roles.site]
    if (treatment := shown.roles.treatment) in predictors[2:]:
        predictors.insert(1, treatment)
    first, second, *_ = [*dict.fromkeys([*predictors, *others]), outcome, outcome]
    return first, second


def _who_changed(shown: Shown, baseline: str, event: str) -> None:
    cohort = shown.cohort
    outcome = shown.roles.outcome
    changes = shown.view("changes", lambda: rates.changes(cohort, outcome, event, baseline))
    if changes is None:
        return
    variable = shown.outcome.variable
    noun = None if variable.label else outcome_noun(outcome, event, variable.levels)
    noun = noun or f"{variable.title} “{variable.shown(event)}”"
    gained = "regained" if noun == "control" else "gained"
    words, picture = st.columns(2, vertical_alignment="center")
    with words:
        say(
            f"{changes.regained:,} of {changes.lacked:,} patients without {noun} "
            f"before treatment {gained} it ({changes.regained / max(changes.lacked, 1):.1%}). "
            f"{changes.lost:,} of {changes.had:,} who had it lost it.",
            "lead",
        )
        if cohort.patients < len(cohort.frame):
            say("Each patient's first row is set against their last, in the file's order.", "note")
    sizes = {
        gained.capitalize(): changes.regained,
        "Kept": changes.kept,
        "Lost": changes.lost,
        "Never had": changes.never,
    }
    with picture:
        chart(charts.counts(sizes), "Who changed")
