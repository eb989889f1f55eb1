"""The form for a file's roles."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.cohort.name_hints import evident_control, evident_event, evident_good
from core.cohort.proposal import evident_baseline, evident_bounds, usable_columns
from core.cohort.roles import Roles
from core.cohort.table import Cohort
from core.inference.outcome import looks_like_classes
from core.models.likelihoods import LIKELIHOODS

from ..shared.visit import Draft
from ..shared.widgets import kept, pick

_DESIGNS = {
    "observational": "Not at random (observational)",
    "randomised": "At random (randomised trial)",
    "case-control": "Picked by outcome (case-control)",
}
_WANTED = {None: "Not stated", True: "Good for the patient", False: "Bad for the patient"}


def design(first: str, *about: Hashable) -> Any:
    label = "How was treatment assigned?"
    return pick(label, list(_DESIGNS), first, *about, format_func=_DESIGNS.get)


def wanted(first: bool | None, event: bool, *about: Hashable) -> bool | None:
    label = "The event is" if event else "A higher score is"
    return pick(label, list(_WANTED), first, *about, format_func=_WANTED.get, width=220)


def phrase(first: str | None, *about: Hashable) -> str | None:
    label, example = "“12 of 100 patients like this …”", "get pancreatitis"
    said = st.text_input(
        label, first or "", placeholder=f"such as: {example}", **kept(label, *about)
    )
    return said.strip() or None


def ask(draft: Draft) -> Roles:
    form = _Form(draft.file.cohort, draft.roles, draft.token)
    if not (usable := usable_columns(form.cohort)):
        return Roles("", ())
    first, second, third = st.columns(3)
    with first:
        outcome = form.one("Outcome to predict", usable, form.given.outcome)
        chosen = form.outcome(outcome)
    others = [name for name in usable if name != outcome]
    with second:
        treatment = form.one("Treatment or dose", others, form.given.treatment, "None")
        chosen |= {"treatment": treatment, "control": form.control(treatment)}
        chosen["design"] = design(form.given.design, form.token)
    others = [name for name in others if name != treatment]
    with third:
        predictors = form.many(
            "Other predictors, known before treatment",
            others,
            form.given.predictors,
            "Anything measured after treatment began would hide its benefit.",
        )
        chosen["optional"] = form.many(
            "Optional measurements, also from before",
            [name for name in others if name not in predictors],
            form.given.optional,
            "They sharpen the answer when known, and are averaged over when not.",
        )
    with st.expander("More roles: baseline, side effect, patient ID, categories"):
        chosen |= form.more(outcome, others, (*predictors, *chosen["optional"]))
    return Roles(outcome, (*predictors, *filter(None, [treatment])), **chosen)


@dataclass(frozen=True)
class _Form:
    """Widgets that start from the roles as they stand."""

    cohort: Cohort
    given: Roles
    token: str

    def one(
        self,
        label: str,
        options: Sequence[Any],
        first: object,
        none: str = "",
        about: Hashable = "",
    ) -> Any:
        shown = [None, *options] if none else options
        return pick(label, shown, first, self.token, about, format_func=lambda own: own or none)

    def many(self, label: str, options: list[str], first: Sequence[str], hint: str) -> tuple:
        start = [name for name in first if name in options]
        keywords = kept(label, self.token, tuple(options))
        return tuple(
            st.multiselect(label, options, start, help=hint, placeholder="None", **keywords)
        )

    def outcome(self, name: str) -> dict[str, Any]:
        given = self.given if self.given.outcome == name else Roles(name, ())
        levels, classes = self.cohort.levels(name), looks_like_classes(self.cohort, name)
        if len(levels) > 2 and self.cohort.kinds[name] == "number":
            classes = given.family == "categorical" or (
                classes and not (given.family or given.bounds)
            )
            kind = self.one(
                "Its values are", ["A score", "Classes"], "Classes" * classes, about=name
            )
            classes = kind == "Classes"
        chosen = self._classes(given, levels) if classes else self._score(given)
        event = chosen.get("event")
        if event is not None or not classes:
            stated = given.good is not None and given.event in (None, event)
            first = given.good if stated else evident_good(name, event)
            chosen["good"] = wanted(first, classes, self.token, name, event)
        if event is not None:
            chosen["phrase"] = phrase(given.phrase, self.token, name, event)
        return chosen

    def _classes(self, given: Roles, levels: tuple[str, ...]) -> dict[str, Any]:
        two = len(levels) == 2
        first = given.event or (evident_event(levels) if two else None)
        none = "Choose one" if two else "Every class"
        event = self.one(
            "Value whose chance is wanted (the event)", levels, first, none, given.outcome
        )
        return {"event": event, "family": None if two or event else "categorical"}

    def _score(self, given: Roles) -> dict[str, Any]:
        start = given.bounds or evident_bounds(self.cohort, given.outcome) or (None, None)
        ends, labels = [], ("Lowest possible", "Highest possible")
        for place, label, end in zip(st.columns(2), labels, start, strict=True):
            keywords = kept(label, self.token, given.outcome)
            ends.append(
                place.number_input(
                    label, value=end, placeholder="No limit", format="%g", **keywords
                )
            )
        if ends.count(None) == 1:
            st.caption("Bounds apply once both are given.")
        if None in ends:
            return {"family": "normal" if looks_like_classes(self.cohort, given.outcome) else None}
        families = {
            own.label: name
            for name, own in LIKELIHOODS.items()
            if own.support in ("open", "closed")
        }
        first = next((label for label, name in families.items() if name == given.family), None)
        label = self.one(
            "Its distribution", list(families), first, "Whatever suits it", given.outcome
        )
        return {"bounds": tuple(ends), "family": families.get(label)}

    def control(self, treatment: str | None) -> str | float | None:
        given = self.given.control if treatment == self.given.treatment else None
        if treatment is None:
            return None
        if self.cohort.kinds[treatment] == "category":
            levels = self.cohort.levels(treatment, 100)
            return self.one(
                "Compared with", levels, given or evident_control(levels), about=treatment
            )
        keywords = kept("control", self.token, treatment)
        hint = "No treatment, or the lowest dose"
        start = given if isinstance(given, float) else None
        return st.number_input(
            "Compared with", value=start, placeholder=hint, format="%g", **keywords
        )

    def more(self, outcome: str, others: list[str], inputs: tuple[str, ...]) -> dict[str, Any]:
        given, kinds = self.given, self.cohort.kinds
        numbers = [name for name, kind in kinds.items() if kind == "number" and name != outcome]
        first, second = st.columns(2)
        with first:
            before = given.baseline or evident_baseline(self.cohort, outcome)
            baseline = self.one(
                "Which predictor is the outcome before treatment?", inputs, before, "None"
            )
            harm = self.one(
                "Side effect", [n for n in others if n not in inputs], given.harm, "None"
            )
        with second:
            identifier = self.one(
                "Patient ID", list(kinds), given.patient_id, "None, or an evident ID"
            )
            hint = "Such as a site coded 1, 2, 3."
            categorical = self.many(
                "Numbers that are really categories", numbers, given.categorical, hint
            )
        return {
            "baseline": baseline,
            "harm": harm,
            "patient_id": identifier,
            "categorical": categorical,
        }
