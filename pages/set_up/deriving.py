"""Columns that are worked out from others: those that the file calls for, and any other."""

from collections.abc import Callable
from datetime import date

import streamlit as st

from core.cohort import offers
from core.cohort.question import Answer
from core.cohort.table import Cohort

from ..shared import questions
from ..shared.text import say
from ..shared.visit import Draft
from ..shared.widgets import pick, view
from . import actions

type Recipe = tuple[str, tuple[str, ...]]
"""A name for the new column, and how `read_cohort` is to derive it."""
_A_FIXED_DAY = "A fixed day"
_NOTHING = "Nothing"


def offered(draft: Draft) -> None:
    cohort = draft.source.cohort
    found = view(("offers", draft.source.token), lambda: offers.offers(cohort))
    birth = offers.birth_date(cohort)
    if not (found or birth):
        return
    say("These columns can be made from the file's:")
    actions.take(draft, questions.offer(found[:6], f"offers-{draft.token}"))
    if birth:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            day = _day("Age, from the date of birth, on", draft.token)
            if st.button("Add the age"):
                actions.take(draft, offers.age_at(birth, day))


def form(draft: Draft) -> None:
    cohort = draft.source.cohort
    with st.expander("Add a column: a time from two dates, a threshold, merged categories"):
        with st.container(horizontal=True):
            kind = pick("Kind", list(_KINDS), None, draft.token, width=260)
            made = _KINDS[kind](cohort, draft.token)
        if made is None:
            return
        suggested, recipe = made
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Its name", suggested, key=f"name-{hash(made)}", width=420)
            if st.button("Add it", disabled=not name.strip()):
                actions.take(draft, Answer("", {"derive": {" ".join(name.split()): recipe}}))


def _threshold(cohort: Cohort, token: str) -> Recipe | None:
    names = [name for name, kind in cohort.kinds.items() if kind == "number"]
    if not _has(names, "numbers"):
        return None
    source = pick("Of", names, None, token, width=260)
    side = pick("Yes if it is", ["at least", "below"], None, token, width=140)
    value = st.number_input("Threshold", value=None, format="%g", key=f"at-{token}", width=140)
    return (
        None
        if value is None
        else (f"{source} {side} {value:.12g}", (side, source, f"{value:.12g}"))
    )


def _time(cohort: Cohort, token: str) -> Recipe | None:
    names = offers.dates(cohort)
    if not _has(names, "dates"):
        return None
    start = pick("From", names, None, token, width=220)
    end = pick(
        "To", [*(name for name in names if name != start), _A_FIXED_DAY], None, token, width=220
    )
    ends = [_day("That day", token) if end == _A_FIXED_DAY else end]
    others = [name for name in names if name not in (start, end)]
    if end != _A_FIXED_DAY and others and cohort.frame[end].isna().any():
        choices = [_NOTHING, *others]
        if (
            otherwise := pick("Or, if that is blank, to", choices, None, token, width=220)
        ) != _NOTHING:
            ends.append(otherwise)
    unit = pick("In", ["years", "months", "days"], None, token, width=120)
    return f"{unit.capitalize()} from {start} to {ends[0]}", (unit, start, *ends)


def _recorded(cohort: Cohort, token: str) -> Recipe | None:
    names = offers.dates(cohort)
    if not _has(names, "dates"):
        return None
    source = pick("Yes if there is a date in", names, None, token, width=260)
    return f"{source} recorded", ("recorded", source)


def _merged(cohort: Cohort, token: str) -> Recipe | None:
    names = [name for name in cohort.kinds if len(cohort.levels(name, 100)) > 2]
    if not _has(names, "three or more categories"):
        return None
    source = pick("In", names, None, token, width=260)
    key = f"merge-{hash(source)}-{token}"
    members = st.multiselect("Merge", cohort.levels(source, 100), key=key, width=320)
    if len(members) < 2:
        return None
    merged = st.text_input(
        "Into", " or ".join(members), key=f"{key}-{hash(tuple(members))}", width=260
    )
    return f"{source}, merged", ("merge", source, merged.strip() or " or ".join(members), *members)


def _has(names: list[str], what: str) -> bool:
    if not names:
        say(f"This file has no column of {what}.")
    return bool(names)


def _day(label: str, token: str) -> str:
    day = st.date_input(
        label, "today", date(1900, 1, 1), key=f"{label}-{token}", format="YYYY-MM-DD", width=230
    )
    return day.isoformat()


_KINDS: dict[str, Callable[[Cohort, str], Recipe | None]] = {
    "Yes or no, from a threshold": _threshold,
    "Age or follow-up, from two dates": _time,
    "Yes or no, from an event's date": _recorded,
    "Merged categories": _merged,
}
