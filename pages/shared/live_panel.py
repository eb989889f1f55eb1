"""The Patient page's panel. Python computes every number and sentence; `live/` looks them up."""

import base64
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from core.charts.theme import SEQUENTIAL
from core.consult import panel
from core.consult.panel import Consultation, Slice
from core.inference.fitted import Fit
from core.reports.handout import handout_for

from .study import Study
from .visit import Visit

_LIVE = Path(__file__).parent / "live"
_SOURCE = {
    kind: "\n".join(path.read_text("utf-8") for path in sorted(_LIVE.glob(f"*.{kind}")))
    for kind in ("html", "css", "js")
}


def show(here: Visit) -> None:
    study, key = here.study, f"panel-{here.study.token}"

    def remember() -> None:
        here.entered = st.session_state[key]["entered"]

    state = Consultation.of(study.fit, here.entered)
    controls = panel.controls(study.fit, state)
    here.slices = _slices(study, state, controls, opening_slices(study) | here.slices)
    data = panel.describe(study.fit, state) | {
        "study": study.token,
        "state": asdict(state),
        "controls": controls,
        "slices": list(here.slices.values()),
        "colours": SEQUENTIAL,
    }
    if ticket := (here.entered or {}).get("ticket"):
        data["handout"] = {"ticket": ticket, "page": handout_for(study.fit, state)}
    component = st.components.v2.component("patient_panel", **_SOURCE)  # type: ignore[arg-type]
    component(key=key, data=data, on_entered_change=remember)


def opening_slices(study: Study) -> dict[str, Any]:
    """For the typical patient, so they may be shared wherever the study is."""
    state = Consultation.of(study.fit)
    return study.memo.get(
        "slices", lambda: _slices(study, state, panel.controls(study.fit, state), {})
    )


def _slices(
    study: Study, state: Consultation, controls: list[dict[str, Any]], known: dict[str, Any]
) -> dict[str, Any]:
    """A slice for each control that can move, keyed by all that it depends on."""
    swept, slices = controls[panel.across(study.fit)], {}
    moving = [own for own in controls if own is not swept and len(own["values"]) > 1]
    for own in moving or [{"name": None, "values": [None]}]:
        fixed = {k: v for k, v in state.values.items() if k not in (own["name"], swept["name"])}
        about = {"name": own["name"], "rows": own["values"], "columns": swept["values"]}
        about |= {"fixed": list(fixed.items()), "focus": state.focus, "target": state.target}
        key = repr((study.token, about))
        slices[key] = known.get(key) or about | _packed(_take(study.fit, state, about))
    return slices


def _take(fit: Fit, state: Consultation, about: dict[str, Any]) -> Slice:
    return panel.take_slice(fit, state, about["name"], about["rows"], about["columns"])


def _packed(own: Slice) -> dict[str, Any]:
    said = {
        key: {"texts": said.texts, "codes": _bytes(said.codes, "<u2")}
        for key, said in own.said.items()
    }
    return {"said": said, "numbers": {k: _bytes(v, "<f4") for k, v in own.numbers.items()}}


def _bytes(values: np.ndarray, kind: str) -> str:
    return base64.b64encode(np.ascontiguousarray(values, kind).tobytes()).decode()
