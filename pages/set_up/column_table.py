"""The table of columns. Python decides all that it shows; `table/` draws it and reports edits."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import streamlit as st

from core.cohort.labels import Labels
from core.cohort.table import Cohort
from core.exploration.leaks import giveaways, restating
from core.exploration.sketches import sketch
from core.memo import new_token
from core.study import editing
from core.study.imbalance import changed_by_treatment
from core.study.roles import Roles

from ..shared.visit import Draft
from ..shared.widgets import component_source, view

_SOURCE = component_source(Path(__file__).parent / "table")
_MOST_LABELLED_VALUES = 12


def show(draft: Draft) -> None:
    cohort = draft.source.cohort
    token = draft.source.token
    key = f"columns-{token}"

    def carry_out() -> None:
        for edit in st.session_state[key]["edits"] or ():
            if edit["id"] not in draft.edits and edit["name"] in cohort.kinds:
                draft.edits.add(edit["id"])
                draft.change(_edited(cohort, draft.roles, edit))
        draft.token = new_token()

    sketches = view(("sketches", token), lambda: [sketch(cohort, name) for name in cohort.kinds])
    markable = view(("markable", token, draft.roles), lambda: _markable(cohort, draft.roles))
    labels = draft.roles.labels.over(cohort.labels)
    rows = [
        asdict(drawn) | _row(cohort, draft.roles, labels, name) | {"markable": name in markable}
        for name, drawn in zip(cohort.kinds, sketches, strict=True)
    ]
    data = {
        "file": token,
        "rows": rows,
        "words": editing.ROLE_WORDS,
        "last": editing.last_before_any_later(cohort, draft.roles, markable),
        "done": list(draft.edits),
    }
    component = st.components.v2.component("column_table", **_SOURCE)  # type: ignore[arg-type]
    component(key=key, data=data, on_edits_change=carry_out)


def _row(cohort: Cohort, roles: Roles, labels: Labels, name: str) -> dict[str, Any]:
    kind = cohort.kinds[name]
    levels = cohort.levels(name, _MOST_LABELLED_VALUES) if kind in ("number", "category") else ()
    words = labels.of_values(name)
    may_be_categories = name in roles.categorical or editing.may_be_codes(cohort, name)
    return {
        "name": name,
        "label": dict(labels.columns).get(name, ""),
        "role": editing.role_of(roles, name),
        "roles": editing.possible_roles(cohort, name),
        "categorical": name in roles.categorical if may_be_categories else None,
        "values": [(level, words.get(level, "")) for level in levels],
    }


def _markable(cohort: Cohort, roles: Roles) -> set[str]:
    names = editing.may_be_from_before(cohort, roles)
    of_outcome = giveaways(cohort, roles.outcome, names) if roles.outcome else []
    of_treatment = restating(cohort, roles.treatment, names) if roles.treatment else []
    return set(names) - {*of_outcome, *of_treatment, *changed_by_treatment(cohort, roles, names)}


def _edited(cohort: Cohort, roles: Roles, edit: dict[str, Any]) -> Roles:
    name = edit["name"]
    if edit.get("role") in editing.possible_roles(cohort, name):
        return editing.with_role(cohort, roles, name, edit["role"])
    if "categorical" in edit:
        return editing.as_categories(roles, name, bool(edit["categorical"]))
    if "label" in edit:
        words = {edit["value"]: edit["label"]} if "value" in edit else edit["label"]
        return replace(roles, labels=Labels.of({name: words}, cohort.kinds).over(roles.labels))
    return roles
