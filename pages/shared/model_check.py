"""Whether the Patient page's model passed validation. It is tested while the page is in use."""

from dataclasses import replace

import streamlit as st

from core.evaluation.analysis import Findings
from core.posterior.fit import Fit
from core.progress import Progress, silent

from . import sessions
from .jobs import Job
from .text import say
from .visit import Visit, current_visit, opening_model

_TESTING = "Still testing this model on patients that it has not seen…"
_UNFINISHED = "When this was made, the model was still being tested on patients it had not seen."


def show(visit: Visit) -> None:
    """At the foot of the window, so that it is in sight and moves no control when it comes."""
    with st.container(key="model-check", gap="xsmall"):
        found = _known(visit)
        if found is None:
            _watch()
            return
        in_panel = for_panel(visit).warnings
        if new := [warning for warning in found.warnings if warning not in in_panel]:
            say(" ".join(new), "error")
            if st.button("I have read this"):
                visit.has_read_warnings = True
                st.rerun()


def for_panel(visit: Visit) -> Fit:
    """A new warning waits until it has been read. Caveats end the panel, and so move nothing."""
    found = _known(visit) or Findings()
    return _adding(visit.fit, found if visit.has_read_warnings else Findings((), found.caveats))


def for_handout(visit: Visit) -> Fit:
    """At once, since the patient on the screen may soon be another."""
    return _adding(visit.fit, _known(visit) or Findings((_UNFINISHED,)))


def when_tested(visit: Visit, progress: Progress = silent) -> Fit:
    """However long that takes."""
    if _known(visit) is None:
        _started(visit).wait(progress)
    return for_handout(visit)


def _adding(fit: Fit, found: Findings) -> Fit:
    return replace(
        fit,
        warnings=tuple(dict.fromkeys([*fit.warnings, *found.warnings])),
        caveats=tuple(dict.fromkeys([*fit.caveats, *found.caveats])),
    )


def _known(visit: Visit) -> Findings | None:
    """A saved model cannot be tested again, and the demonstration's is the same for everyone."""
    if visit.analysis is None or visit.model is opening_model():
        return Findings()
    if (job := visit.validation) and not job.is_running:
        if job.problem:
            return Findings((f"This model could not be tested. {job.problem}",))
        return job.result
    return visit.analysis.findings() if visit.analysis.has_findings_ready else None


def _started(visit: Visit) -> Job[Findings]:
    assert visit.analysis
    visit.validation = visit.validation or Job(visit.analysis.findings)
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
