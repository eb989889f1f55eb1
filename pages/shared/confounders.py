"""Did each column that went with the treatment come before it? No benefit is shown until then."""

from dataclasses import replace

import streamlit as st

from core.errors import DataError
from core.exploration.leaks import look_later
from core.study.questions import open_questions
from core.study.study import Study

from . import navigation
from .text import say
from .visit import Draft, ModelInUse, Visit
from .widgets import kept, working

_BEFORE = "Before"
_AFTER = "After"
_FEW = 3


def ask(visit: Visit) -> None:
    analysis, names = visit.analysis, visit.model.unsettled
    if analysis is None or not names:
        return
    with st.container(border=True):
        say(
            "No benefit is shown yet. These columns went with the treatment. Was each one known "
            "before the treatment was chosen, or did it come after?",
            "warning",
        )
        say(
            "What came before is adjusted for, since it could pass for an effect of the treatment. "
            "What came after is left out, since adjusting for it could hide a real one.",
            "note",
        )
        doubts = analysis.memo.get("look later", lambda: look_later(analysis.sample, names))
        answers = {}
        for place, name in enumerate(names):
            with st.container(horizontal=True, vertical_alignment="center"):
                answers[name] = st.segmented_control(
                    f"Column {place + 1}",
                    (_BEFORE, _AFTER),
                    label_visibility="collapsed",
                    **kept("when", analysis.token, name),
                )
                title = analysis.sample.cohort.title(name)
                say(f"{title} (it {doubts[name]})" if name in doubts else title)
        before = [name for name in names if answers[name] == _BEFORE]
        rest = [name for name in names if answers[name] is None]
        with st.container(horizontal=True):
            confirmed = st.button("Use these answers", type="primary", disabled=bool(rest))
            if len(rest) > _FEW:
                waits = [name for name in rest if name in doubts]
                hint = "First answer those with a remark in brackets." if waits else None
                if st.button("The rest came before", help=hint, disabled=bool(waits)):
                    confirmed, before = True, before + rest
                confirmed |= st.button("The rest came after")
    if confirmed:
        _refit(visit, analysis.study, before)


def _refit(visit: Visit, study: Study, before: list[str]) -> None:
    """A column that cannot be used as it stands is taken to Set-up, which asks about it."""
    later = (name for name in visit.model.unsettled if name not in before)
    roles = replace(
        study.roles,
        predictors=(*study.roles.predictors, *before),
        after_treatment=(*study.roles.after_treatment, *later),
    )
    try:
        with working("Fitting the model") as progress:
            visit.use(ModelInUse.of(study.revised(study.source, roles), progress))
    except DataError as error:
        is_asked = any(one.kind != "design" for one in open_questions(study.cohort, roles))
        problem = "" if is_asked else error.plain
        visit.draft = Draft(study.source, roles, knows_design=True, problem=problem)
        navigation.go(navigation.SET_UP)
    st.rerun()
