"""What more must be said about the outcome. Each kind of outcome names the keywords to ask."""

from typing import Any

import streamlit as st

from core.cohort.name_hints import evident_event, evident_good
from core.outcomes import choosing
from core.outcomes.bernoulli import Bernoulli
from core.outcomes.score import ScoreOutcome
from core.study.proposal import evident_bounds
from core.study.roles import Roles

from ..shared import wording_fields
from .fields import Form


def ask(form: Form, name: str) -> dict[str, Any]:
    given = form.given if form.given.outcome == name else Roles(name, ())
    readings = choosing.possible_readings(form.cohort, given.outcome_request)
    kind = readings[0]
    if len(readings) > 1:
        named = {reading.reading_name: reading for reading in readings}
        kind = named[form.one("Its values are", sorted(named), kind.reading_name, about=name)]
    answers: dict[str, Any] = {}
    for keyword in kind.keywords:
        answers |= _QUESTIONS[keyword](form, given)
    return answers


def _event(form: Form, given: Roles) -> dict[str, Any]:
    name = given.outcome
    levels = form.cohort.levels(name)
    has_two = len(levels) == 2
    first = given.event or (evident_event(levels) if has_two else None)
    none = "Choose one" if has_two else "Every class"
    event = form.one("Value whose chance is wanted (the event)", levels, first, none, name)
    if event is None:
        return {"family": choosing.family_for_every_class(levels)}
    return {
        "event": event,
        "good": _wanted(form, given, Bernoulli.wanted_question, event),
        "phrase": wording_fields.phrase(given.phrase, form.token, name, event),
    }


def _bounds(form: Form, given: Roles) -> dict[str, Any]:
    name = given.outcome
    first_low, first_high = given.bounds or evident_bounds(form.cohort, name) or (None, None)
    left, right = st.columns(2)
    with left:
        low = form.number("Lowest possible", first_low, "No limit", name)
    with right:
        high = form.number("Highest possible", first_high, "No limit", name)
    if (low is None) != (high is None):
        st.caption("Bounds apply once both are given.")
    answers: dict[str, Any]
    if low is None or high is None:
        answers = {"family": choosing.family_without_bounds(form.cohort, name)}
    else:
        answers = {"bounds": (low, high), "family": _bounded_family(form, given)}
    return answers | {"good": _wanted(form, given, ScoreOutcome.wanted_question, event=None)}


def _bounded_family(form: Form, given: Roles) -> str | None:
    families = {kind.label: kind.family for kind in choosing.bounded_families()}
    labels = {family: label for label, family in families.items()}
    first = labels.get(given.family or "")
    label = form.one("Its distribution", list(families), first, "Whatever suits it", given.outcome)
    return families.get(label)


def _wanted(form: Form, given: Roles, question: str, event: str | None) -> bool | None:
    is_stated = given.good is not None and given.event in (None, event)
    first = given.good if is_stated else evident_good(given.outcome, event)
    return wording_fields.wanted(question, first, event, form.token, given.outcome)


_QUESTIONS = {"event": _event, "bounds": _bounds}
