"""Whether the Patient page's model passed validation. It is tested while the page is in use."""

from dataclasses import replace

import streamlit as st

from core.posterior.fit import Fit

from . import sessions
from .jobs import Job
from .text import say
from .visit import Visit, current_visit, opening_model

_TESTING = "Still testing this model on patients that it has not seen…"


def show(visit: Visit) -> None:
    """At the foot of the window, so that it is in sight and moves no control when it comes."""
    with st.container(key="model-check", gap="xsmall"):
        found = _known(visit)
        if found is None:
            _watch()
        for warning in found or ():
            if warning not in visit.fit.warnings:  # The panel has those that were saved with it.
                say(warning, "error")


def warned(visit: Visit) -> Fit:
    """The model with all its warnings, however long the test takes."""
    if _known(visit) is None:
        _started(visit).wait()
    warnings = dict.fromkeys([*visit.fit.warnings, *(_known(visit) or ())])
    return replace(visit.fit, warnings=tuple(warnings))


def _known(visit: Visit) -> tuple[str, ...] | None:
    """A saved model cannot be tested again, and the demonstration's is the same for everyone."""
    if visit.analysis is None or visit.model is opening_model():
        return ()
    if (job := visit.validation) and not job.is_running:
        return (f"This model could not be tested. {job.problem}",) if job.problem else job.result
    return visit.analysis.warnings() if visit.analysis.has_warnings_ready else None


def _started(visit: Visit) -> Job[tuple[str, ...]]:
    assert visit.analysis
    visit.validation = visit.validation or Job(visit.analysis.warnings)
    return visit.validation


@st.fragment(run_every=1)
def _watch() -> None:
    """The test starts at the first tick, which leaves the processor to the first answer."""
    if sessions.runs_a_fragment():
        visit = current_visit()
        if _known(visit) is not None:
            st.rerun()
        _started(visit)
    say(_TESTING, "note")
