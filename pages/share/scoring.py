"""A list of new patients: their estimates, and the model against any outcomes they have."""

import streamlit as st

from core.charts import validation as charts
from core.cohort.names import counted
from core.cohort.question import Question
from core.cohort.variable import Variable
from core.errors import DataError
from core.evaluation.external import External, validate_externally
from core.evaluation.later import external_questions, has_outcomes, suits_cases
from core.posterior.fit import Fit
from core.posterior.patients import list_questions
from core.reports import tables
from core.reports.scoring import score, summary
from core.reports.spreadsheets import MOST_WORKBOOK_ROWS, to_csv, to_workbook
from core.study.proposal import propose_roles
from core.study.roles import Design
from core.study.study import Source

from ..shared import intake, model_check, navigation, questions, receipt
from ..shared.text import bullets, say
from ..shared.visit import Asked, Draft, ListToScore, ModelInUse, Visit, current_visit
from ..shared.widgets import chart, download, kept, pick, rows, table, view, working
from . import recalibration

_MOST_ROWS = 500
_BENEFIT = (
    "benefit: the estimate less the same patient's under compared_with, so below 0 means less of "
    "the outcome, whether that is good or bad; it is 0 for a patient who is listed with that very "
    "treatment. "
)
_ODDS_BENEFIT = "treatment_odds_ratio: against the same patient under compared_with. "


def show(visit: Visit) -> None:
    fit = visit.fit
    needed = ", ".join(map(_named, fit.required))
    outcomes = " and ".join(map(_named, fit.outcome.columns))
    others = ", ".join(
        _named(variable) for variable in fit.variables if variable not in fit.required
    )
    say(
        (f"The list needs {needed}. " if needed else "")
        + (f"It may have {others}, with or without gaps. " if others else "")
        + f"If it also has {outcomes}, the model is checked against it."
    )
    with st.columns(2)[0]:
        upload = intake.uploader("Upload a list to score", "list")
    if upload:
        intake.take_list(upload)
    to_score = visit.to_score
    if to_score is None:
        return
    source = to_score.source
    receipt.show(source.cohort)
    if st.button("Change how this list is read"):
        visit.draft = Draft(source, propose_roles(source.cohort), "list")
        navigation.go(navigation.SET_UP)
    if _ask(to_score, to_score.asked, list_questions(source.cohort, fit.variables)):
        return
    at = _ask_time(visit.model)
    _scored_list(visit.model, source, at, _ask_cut(visit.model))
    if has_outcomes(fit, source.cohort):
        _external_validation(visit.model, to_score, at)


def _named(variable: Variable) -> str:
    """A list may use either."""
    return f"{variable.label} ({variable.name})" if variable.label else variable.name


def _ask(to_score: ListToScore, asked: Asked, still_open: list[Question]) -> bool:
    """Returns whether anything is still open."""
    if answer := questions.ask(asked, still_open, to_score.source.token):
        if answer.reading:
            with working("Reading the list again"):
                to_score.source = to_score.source.answering(answer.reading)
        to_score.about_rows |= answer.roles
        st.rerun()
    return bool(still_open)


def _ask_cut(model: ModelInUse) -> dict[str, str]:
    """As keywords of `score`. None at all gives every grade."""
    fit = model.fit
    scale = fit.voice().grade_scale
    if scale is None:
        return {}
    choices = {
        f"The chance of {words}": cut for words, cut in zip(scale.words, scale.cuts, strict=True)
    }
    usual = list(choices)[scale.cuts.index(fit.outcome.usual_class)]
    chosen = pick("Give", [*choices, "The chance of every grade"], usual, model.token, width=290)
    if chosen not in choices:
        return {}
    cut = choices[chosen]
    is_downward = scale.cuts[0] == 0
    return {"at_most": fit.classes[cut]} if is_downward else {"at_least": fit.classes[cut + 1]}


def _ask_time(model: ModelInUse) -> float | None:
    outcome = model.fit.outcome
    clock, label = outcome.clock, "Chances by this time"
    if outcome.period_clock:
        clock, label = outcome.period_clock, "Counts over this long"
    if clock is None:
        return None
    shown = st.number_input(
        f"{label} ({clock.unit or 'in the unit of the cohort'})",
        value=clock.shown(clock.horizon),
        step=1.0,
        format="%g",
        width=290,
        **kept("at", model.token),
    )
    if shown <= 0:
        raise DataError("Give a time above 0.")
    return clock.time(shown)


def _scored_list(model: ModelInUse, source: Source, at: float | None, cut: dict[str, str]) -> None:
    cohort = source.cohort
    visit = current_visit()
    with working("First testing the model on patients that it has not seen") as progress:
        tested = model_check.when_tested(visit, progress)
    with working("Scoring"):
        about = ("scored", model.token, source.token, at, repr(cut))
        scored = visit.views.get(about, lambda: score(tested, cohort, at, **cut))
    say(f"{cohort.name}. {summary(scored)}", "lead")
    bullets(cohort.skipped, "note")
    given = len(cohort.kinds)
    results_first = [0, *range(given, scored.shape[1]), *range(1, given)]
    rows(scored.iloc[:_MOST_ROWS, results_first], "The scored list")
    has_unknown = "unknown" in scored.columns[given:]
    unknown = " unknown: what the answer was averaged over." if has_unknown else ""
    asked = model.fit.asked(at, cut.get("at_least"), cut.get("at_most")).tabulated()
    say(_key(asked) + unknown, "note")
    with st.container(horizontal=True):
        if len(scored) <= MOST_WORKBOOK_ROWS:
            download("Scored list as a workbook", lambda: to_workbook(scored), "scored.xlsx")
        download("Scored list as CSV", lambda: to_csv(scored), "scored.csv")


def _key(fit: Fit) -> str:
    """What the added columns mean."""
    outcome = fit.outcome
    if fit.voice().relative:
        estimate, benefit, figure = tables.reference_note(fit), _ODDS_BENEFIT, "odds"
    else:
        mean = f"the expected {outcome.variable.title} {outcome.per}".strip()
        estimate = f"estimate: {mean if outcome.has_mean else 'the chance, from 0 to 1'};"
        benefit, figure = _BENEFIT, "chance"
    by_class = (
        f" Those with brackets are for the {figure} of that value." if outcome.classes else ""
    )
    return (
        f"{estimate} lower and upper: its 95% interval. {benefit if fit.treatment else ''}"
        f"support: ok, sparse (few similar patients) or outside.{by_class}"
    )


def _ask_design(fit: Fit, to_score: ListToScore) -> Design:
    """A model of a case-control study is checked alike, whoever these patients are."""
    may_matter = suits_cases(fit) and not fit.voice().relative
    label = "These patients were picked by their outcome (a case-control study)"
    is_picked = may_matter and st.checkbox(label, **kept("picked", to_score.source.token))
    return "case-control" if is_picked else "observational"


def _external_validation(model: ModelInUse, to_score: ListToScore, at: float | None) -> None:
    fit = model.fit.at(at)
    cohort = to_score.source.cohort
    keywords = to_score.about_rows
    about = (model.token, to_score.source.token, repr(keywords), at)
    st.header("The model on these patients (external validation)")
    still_open = view(("asked", *about), lambda: external_questions(fit, cohort, keywords))
    if _ask(to_score, to_score.asked_of_outcomes, still_open):
        return
    design = _ask_design(fit, to_score)
    result = view(
        ("external", *about, design),
        lambda: validate_externally(fit, cohort, design=design, **keywords),
    )
    say(result.verdict, "lead")
    left, right = st.columns(2, gap="large")
    with left:
        rows = counted(result.rows, "row")
        say(f"On the {rows} with an outcome and an estimate, with 95% intervals:")
        bullets(f"{name}: {text}" for name, text in tables.scores(result.scores).items())
        if (clock := fit.outcome.clock) and clock.column.unit:
            say(f"Follow-up that names no unit is taken to be in {clock.column.unit}.", "note")
        table(tables.differences(result.differences), "How these patients differ")
    with right:
        index = fit.outcome.usual_class
        if names := fit.spoken_classes:
            places = list(range(len(names)))
            index = pick("Outcome", places, index, model.token, format_func=names.__getitem__)
        _pictures(result, index, fit.outcome.variable)
    if result.is_miscalibrated:
        recalibration.show(model, to_score, at, design, index)


def _pictures(result: External, index: int, outcome: Variable) -> None:
    calibration = result.calibrations[index]
    if calibration.is_relative:
        chart(charts.roc({"This model": result.events[index]}), "ROC curve")
    else:
        chart(charts.calibration(calibration, outcome), "Calibration")
    say(tables.calibration(calibration), "note")
    if result.events and not calibration.is_relative:
        chart(charts.decision_curve({"This model": result.events[index]}), "Decision curve")
        say("The model helps at thresholds where its curve lies above both grey lines.", "note")
