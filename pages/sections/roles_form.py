"""The form for a file's roles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.cohort.meanings import evident_control, evident_event, evident_good
from core.cohort.proposal import evident_baseline, usable_columns
from core.cohort.roles import Roles
from core.inference.outcome import looks_like_classes
from core.models.likelihoods import LIKELIHOODS

from ..shared.visit import Draft
from ..shared.widgets import kept, pick

DESIGNS = {
    "observational": "By clinicians' choice (observational)",
    "randomised": "At random (randomised trial)",
    "case-control": "Patients were picked by outcome (case-control)",
}
WANTED = {None: "Not stated", True: "Good for the patient", False: "Bad for the patient"}


@dataclass(frozen=True)
class _Fields:
    """Widgets that start from a draft's roles."""

    draft: Draft

    def one(self, label: str, options: Sequence[Any], first: object, none: str = "") -> Any:
        shown = [None, *options] if none else options
        return pick(
            label, shown, first, self.draft.token, format_func=lambda v: none if v is None else v
        )

    def many(self, label: str, options: list[str], first: Sequence[str], hint: str) -> tuple:
        start = [name for name in first if name in options]
        keywords = kept(label, self.draft.token, tuple(options))
        return tuple(
            st.multiselect(label, options, start, help=hint, placeholder="None", **keywords)
        )


def ask(draft: Draft) -> Roles:
    cohort, given, fields = draft.file.cohort, draft.roles, _Fields(draft)
    usable = usable_columns(cohort)
    if not usable:
        return Roles("", ())
    first, second, third = st.columns(3)
    with first:
        outcome = fields.one("Outcome to predict", usable, given.outcome)
        about = _outcome(fields, outcome)
    others = [name for name in usable if name != outcome]
    with second:
        treatment = fields.one("Treatment or dose", others, given.treatment, "None")
        control = _control(fields, treatment)
        design = pick(
            "How was treatment assigned?",
            list(DESIGNS),
            given.design,
            draft.token,
            format_func=DESIGNS.get,
        )
    others = [name for name in others if name != treatment]
    with third:
        predictors = fields.many(
            "Other predictors, known before treatment",
            others,
            given.predictors,
            "Anything measured after treatment began would hide its benefit.",
        )
        others = [name for name in others if name not in predictors]
        optional = fields.many(
            "Optional measurements, also from before",
            others,
            given.optional,
            "They sharpen the answer when known, and are averaged over when not.",
        )
    with st.expander("More roles"):
        more = _more(fields, outcome, [*predictors, *others], optional, treatment)
    about["family"] = more.pop("family") or about.get("family")
    inputs = (*predictors, *filter(None, [treatment]))
    return Roles(
        outcome,
        inputs,
        optional=optional,
        treatment=treatment,
        control=control,
        design=design,
        **about,
        **more,
    )  # type: ignore[arg-type]


def _outcome(fields: _Fields, outcome: str) -> dict[str, Any]:
    draft, about = fields.draft, {}
    cohort, token = draft.file.cohort, (draft.token, outcome)
    given = draft.roles if draft.roles.outcome == outcome else Roles(outcome, ())
    levels = cohort.levels(outcome)
    classes = looks_like_classes(cohort, outcome)
    if len(levels) > 2 and cohort.kinds[outcome] == "number":
        classes = classes and given.bounds is None and given.family in (None, "categorical")
        classes = (
            pick(
                "Its values are", ["Classes", "A score"], "Classes" if classes else "A score", token
            )
            == "Classes"
        )
        about["family"] = (
            None
            if classes == looks_like_classes(cohort, outcome)
            else "categorical"
            if classes
            else "normal"
        )
    if classes and len(levels) > 1:
        first = given.event or (evident_event(levels) if len(levels) == 2 else None)
        none = "Choose one" if len(levels) == 2 else "Every class"
        about["event"] = pick(
            "Value whose chance is wanted (the event)",
            [None, *levels],
            first,
            token,
            format_func=lambda value: none if value is None else value,
        )
    elif not classes:
        ends = [
            column.number_input(
                label, value=value, placeholder="No limit", format="%g", **kept(label, token)
            )
            for column, label, value in zip(
                st.columns(2),
                ("Lowest possible", "Highest possible"),
                given.bounds or (None, None),
                strict=True,
            )
        ]
        about["bounds"] = None if None in ends else tuple(ends)
        if ends.count(None) == 1:
            st.caption("Bounds apply once both are given.")
    if about.get("event") is not None or about.get("bounds"):
        about["family"] = None
    if not classes or about.get("event") is not None:
        same = given.good is not None and given.event == about.get("event")
        good = given.good if same else evident_good(outcome, about.get("event"))
        about["good"] = pick(
            "That event is" if classes else "A higher score is",
            list(WANTED),
            good,
            token,
            about.get("event"),
            format_func=WANTED.get,
        )
    return about


def _control(fields: _Fields, treatment: str | None) -> str | float | None:
    cohort, given = fields.draft.file.cohort, fields.draft.roles
    if treatment is None or cohort.kinds[treatment] != "category":
        return given.control if treatment == given.treatment else None
    levels = cohort.levels(treatment, 100)
    first = given.control if given.control in levels else evident_control(levels)
    return fields.one("Compared with", levels, first) if levels else None


def _more(
    fields: _Fields,
    outcome: str,
    others: list[str],
    optional: tuple[str, ...],
    treatment: str | None,
) -> dict[str, Any]:
    cohort, given = fields.draft.file.cohort, fields.draft.roles
    first, second, third = st.columns(3)
    before = evident_baseline(cohort, outcome)
    numbers = [
        n for n in filter(None, [outcome, treatment, *others]) if cohort.kinds[n] == "number"
    ]
    with first:
        baseline = given.baseline or (before if before in optional else None)
        more = {
            "baseline": fields.one(
                "The outcome as it was before treatment", others, baseline, "None"
            ),
            "harm": fields.one("Side effect", others, given.harm, "None"),
        }
    with second:
        more["patient_id"] = fields.one(
            "Patient ID", list(cohort.kinds), given.patient_id, "None, or an evident ID"
        )
        more["categorical"] = fields.many(
            "Numbers that are really categories",
            numbers,
            given.categorical,
            "Such as a site coded 1, 2, 3.",
        )
    with third:
        phrase = st.text_input(
            "Words for the event",
            given.phrase or "",
            placeholder="get pancreatitis",
            help="To follow “12 of 100 patients like this”.",
            **kept("phrase", fields.draft.token, outcome),
        )
        more["phrase"] = phrase.strip() or None
        more["family"] = pick(
            "Distribution of the outcome",
            [None, *LIKELIHOODS],
            None if fields.draft.asked else given.family,
            fields.draft.token,
            outcome,
            format_func=lambda name: LIKELIHOODS[name].label if name else "Whatever suits it",
        )
    return more
