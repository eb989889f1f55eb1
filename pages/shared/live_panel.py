"""The Patient page's panel. Python computes every number and sentence; `live/` looks them up."""

from dataclasses import asdict
from functools import partial
from typing import Any

from core.charts.theme import SEQUENTIAL
from core.consult.consultation import Consultation, swept_predictor
from core.consult.controls import controls, describe
from core.consult.course import Course, shows_every_arm, take_course
from core.consult.slices import Slice, take_every_cut, take_slice
from core.reports.handout import handout_for
from core.reports.tables import model_name
from core.worksheet.packing import as_text

from . import model_check
from .panel_view import OPENING, PanelView
from .visit import ModelInUse, Visit, opening_model

_MOST_CHOICES = 30


def show(visit: Visit) -> None:
    token = visit.model.token
    model = OPENING if token == opening_model().token else token
    view(visit).show(model, visit.token, partial(setattr, visit, "entered"))


def view(visit: Visit) -> PanelView:
    model = visit.model
    state = Consultation.of(model.fit, visit.entered)
    described = controls(model.fit, state)
    visit.slices = _slices(model, state, described, known=opening_slices(model) | visit.slices)
    data = describe(model_check.for_panel(visit), state) | {
        "state": asdict(state),
        "controls": described,
        "slices": [taken for taken in visit.slices.values() if "said" in taken],
        "courses": [taken for taken in visit.slices.values() if "times" in taken],
        "colours": SEQUENTIAL,
    }
    if ticket := (visit.entered or {}).get("ticket"):
        data["handout"] = {
            "ticket": ticket,
            "page": handout_for(model_check.for_handout(visit), state),
        }
    missing = model.missing_outcomes
    notes = [*model.fit.notes, *(missing.sentences if missing else ())]
    return PanelView(data, f"Model: {model_name(model.fit)}.", notes)


def opening_slices(model: ModelInUse) -> dict[str, Any]:
    """For the typical patient, so they may be shared wherever the model is."""

    def compute() -> dict[str, Any]:
        state = Consultation.of(model.fit)
        return _slices(model, state, controls(model.fit, state), known={})

    return model.memo.get("slices", compute)


def _slices(
    model: ModelInUse, state: Consultation, described: list[dict[str, Any]], known: dict[str, Any]
) -> dict[str, Any]:
    """A slice for each control that can move, keyed by all that it depends on."""
    swept = described[swept_predictor(model.fit)]
    moving = [other for other in described if other is not swept and _is_tabulated(other)]
    slices = {}
    for control in moving or [{"name": None, "values": [None]}]:
        varying = (control["name"], swept["name"])
        about = {
            "name": control["name"],
            "rows": control["values"],
            "columns": swept["values"],
            "fixed": [(name, value) for name, value in state.values.items() if name not in varying],
            "focus": state.focus,
            "target": state.target,
        }
        key = repr((model.token, about))
        if key in known:
            slices[key] = known[key]
        else:
            taken = take_slice(model.fit, state, about["name"], about["rows"], about["columns"])
            slices[key] = about | _packed(taken)
    if model.fit.voice().grade_scale:
        fixed = [pair for pair in state.values.items() if pair[0] != swept["name"]]
        about = about | {"name": None, "rows": None, "fixed": fixed, "focus": None}
        key = repr((model.token, about))
        slices[key] = known.get(key) or about | _packed(
            take_every_cut(model.fit, state, about["columns"])
        )
    if model.fit.horizon is not None:
        slices |= _courses(model, state, described[:-1], known)
    return slices


def _is_tabulated(control: dict[str, Any]) -> bool:
    """A choice from a long list, as of sites, waits for Python."""
    return len(control["values"]) > 1 and len(control.get("choices", ())) <= _MOST_CHOICES


def _courses(
    model: ModelInUse, state: Consultation, described: list[dict[str, Any]], known: dict[str, Any]
) -> dict[str, Any]:
    """The curves over time, for each control that can move them."""
    fit = model.fit
    ignored = fit.roles.treatment if shows_every_arm(fit) else None
    moving = [other for other in described if other["name"] != ignored and _is_tabulated(other)]
    courses = {}
    for control in moving or [{"name": None, "values": [None]}]:
        patient = state.patient(fit).items()
        about = {
            "name": control["name"],
            "rows": control["values"],
            "fixed": [pair for pair in patient if pair[0] not in (control["name"], ignored)],
            "pins": None if ignored else state.pins,
        }
        key = repr((model.token, about))
        courses[key] = known.get(key) or about | _packed_course(
            take_course(fit, state, about["name"], about["rows"])
        )
    return courses


def _packed_course(course: Course) -> dict[str, Any]:
    parts = zip(("estimate", "lower", "upper"), course.chances, strict=True)
    numbers = {name: as_text(values, "<f4") for name, values in parts}
    return {"times": course.times.tolist(), "names": course.names, "numbers": numbers}


def _packed(taken: Slice) -> dict[str, Any]:
    said = {
        place: {"texts": said.texts, "codes": as_text(said.codes, "<u2")}
        for place, said in taken.said.items()
    }
    numbers = {name: as_text(values, "<f4") for name, values in taken.numbers.items()}
    return {"said": said, "numbers": numbers}
