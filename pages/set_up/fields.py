"""Boxes that show a role as it stands, and change it as soon as they are changed."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from ..shared.visit import Draft

type Change = Callable[[Any], dict[str, Any]]
"""From a box's value to the fields of `Roles` that it sets."""
_WIDTH = 290


@dataclass(frozen=True)
class Form:
    draft: Draft

    def select(
        self,
        label: str,
        choices: Mapping[Any, str],
        now: object,
        change: Change,
        about: Hashable = None,
    ) -> None:
        """`about` is whatever else decides the choices, or which of them stands."""
        values = list(choices)
        st.selectbox(
            label,
            range(len(values)),
            values.index(now) if now in values else 0,
            lambda index: choices[values[index]],
            width=_WIDTH,
            **self._changing(label, lambda index: change(values[index]), (about, *values)),
        )

    def several(self, label: str, choices: list[str], now: Sequence[str], change: Change) -> None:
        keywords = self._changing(label, change, (*choices, *now))
        st.multiselect(label, choices, list(now), width=_WIDTH, **keywords)

    def tick(self, label: str, now: bool, change: Change) -> None:
        st.checkbox(label, now, **self._changing(label, change))

    def text(self, label: str, now: str | None, example: str, change: Change) -> None:
        keywords = self._changing(label, change, self.draft.roles.event)
        st.text_input(label, now or "", placeholder=example, width=_WIDTH, **keywords)

    def number(self, label: str, now: float | None, if_empty: str, change: Change) -> None:
        _number(label, now, if_empty, self._changing(label, change))

    def pair(
        self, labels: tuple[str, str], now: tuple[float, float] | None, change: Change
    ) -> None:
        """Two numbers that count only together."""
        about = self.draft.roles.family

        def both(_: object) -> dict[str, Any]:
            values = tuple(st.session_state[self._key(label, about)] for label in labels)
            return change(None if None in values else values)

        for label, value in zip(labels, now or (None, None), strict=True):
            _number(label, value, "No limit", self._changing(label, both, about), width=140)

    def _changing(self, label: str, change: Change, about: Hashable = None) -> dict[str, Any]:
        key = self._key(label, about)

        def on_change() -> None:
            self.draft.change(replace(self.draft.roles, **change(st.session_state[key])))

        return {"key": key, "on_change": on_change}

    def _key(self, label: str, about: Hashable) -> str:
        return f"{label}-{hash(about)}-{self.draft.token}"


def _number(
    label: str, now: float | None, if_empty: str, keywords: dict[str, Any], width: int = _WIDTH
) -> None:
    # A box that starts with a number could not be emptied.
    st.session_state.setdefault(keywords["key"], now)
    st.number_input(
        label, value=None, placeholder=if_empty, format="%g", step=1.0, width=width, **keywords
    )
