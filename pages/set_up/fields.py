"""The form's boxes, which start from the roles as they stand."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.cohort.table import Cohort
from core.study.roles import Roles

from ..shared.widgets import kept, pick


@dataclass(frozen=True)
class Form:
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
        """With `none`, choosing nothing is an option, under that name."""
        shown = [None, *options] if none else options
        return pick(label, shown, first, self.token, about, format_func=lambda name: name or none)

    def several(
        self, label: str, options: list[str], first: Sequence[str], hint: str
    ) -> tuple[str, ...]:
        opening = [name for name in first if name in options]
        keywords = kept(label, self.token, tuple(options))
        return tuple(
            st.multiselect(label, options, opening, help=hint, placeholder="None", **keywords)
        )

    def number(self, label: str, first: float | None, hint: str, about: Hashable) -> float | None:
        keywords = kept(label, self.token, about)
        return st.number_input(label, value=first, placeholder=hint, format="%g", **keywords)
