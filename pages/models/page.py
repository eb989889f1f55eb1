"""Linear or not? Fit, compare and validate."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from core.evaluation.analysis import Analysis
from core.evaluation.candidates import JOINT
from core.posterior.fit import Fit
from core.reports import effects, tables
from pages.models import (
    comparison,
    gallery,
    joint,
    one_fit,
    sampling,
    settings,
    shapes,
    sites,
    treatment,
    validation,
)
from pages.models.bench import Bench
from pages.models.verdict import Verdict
from pages.shared import confounders
from pages.shared.text import bullets, say
from pages.shared.visit import Visit, current_visit
from pages.shared.widgets import Sections, table, tabs

type Section = Callable[[Bench], None]


def show(visit: Visit) -> None:
    if visit.analysis:
        show_candidates(visit, visit.analysis)
    else:
        show_saved_model(visit.fit)


def show_candidates(visit: Visit, analysis: Analysis) -> None:
    """The verdict's place is held at the top, so that the first picture need not wait for it."""
    st.html(Path(__file__).with_suffix(".css"))
    top = st.container(key="verdict").empty()
    verdict = Verdict(analysis, settings.ask(analysis), top)
    verdict.announce()
    tabs(_sections(visit, Bench(verdict)), "models-tab")
    verdict.reach()


def _sections(visit: Visit, bench: Bench) -> Sections:
    def settled(section: Callable[[], None]) -> Callable[[], None]:
        """For those that give the benefit away."""
        return partial(confounders.ask, visit) if visit.model.unsettled else section

    def validated(section: Section) -> Callable[[], None]:
        return lambda: section(bench) if bench.has_models else say(bench.comparison.verdict)

    checks = {
        "Overall": validated(validation.checks),
        "For whom": validated(validation.for_whom),
        "At other sites": validated(sites.show),
        "Enough patients?": validated(partial(validation.enough, visit=visit)),
    }
    details = {
        "Each predictor": settled(validated(one_fit.show)),
        "Joint model": validated(joint.show),
        "Full sampling": settled(validated(partial(sampling.show, visit=visit))),
        "Made-up examples": gallery.show,
    }
    sections: dict[str, Callable[[], None]] = {
        "Linear or not?": settled(partial(shapes.show, bench)),
        "Compare and choose": partial(comparison.show, bench, visit),
        "Treatment effect": settled(validated(treatment.show)),
    }
    if bench.sample.treatment is None:
        del sections["Treatment effect"]
    if bench.sample.site is None:
        del checks["At other sites"]
    if JOINT not in bench.candidates:
        del details["Joint model"]
    return {**sections, "Validation": checks, "Details": details}


def show_saved_model(fit: Fit) -> None:
    say("A saved model holds no patients. Upload a cohort to fit and compare models.", "lead")
    say(f"This model: {tables.model_name(fit)}.")
    bullets(fit.notes, "note")
    if fit.average:
        table(effects.average_benefits(fit), "Average benefit")
    scores = tables.validation(fit)
    where = f" in {fit.recalibrations[-1].cohort.name}" if fit.recalibrations else ""
    bullets(f"Cross-validated {name}{where}: {text}" for name, text in scores.items())
    bullets(filter(None, [effects.shrinkage_note(fit), *effects.coefficient_notes(fit)]), "note")
    table(effects.coefficients(fit), "Coefficients")


show(current_visit())
