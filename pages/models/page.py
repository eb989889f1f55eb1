"""Linear or not? Fit, compare and validate."""

from core.evaluation.analysis import Analysis
from core.evaluation.candidates import JOINT
from core.posterior.fit import Fit
from core.reports import effects, tables
from pages.models import (
    comparison,
    fit_views,
    gallery,
    joint,
    sampling,
    sites,
    treatment,
    validation,
)
from pages.shared import confounders
from pages.shared.visit import Visit, current_visit
from pages.shared.widgets import bullets, say, table, tabs


def show(visit: Visit) -> None:
    if visit.analysis:
        show_candidates(visit, visit.analysis)
    else:
        show_saved_model(visit.fit)


def show_candidates(visit: Visit, analysis: Analysis) -> None:
    bench = comparison.verdict(analysis)
    sections = {
        "Compare": lambda: comparison.scores(bench, visit),
        "Treatment effect": lambda: treatment.show(bench),
        "Shapes": lambda: fit_views.shapes(bench),
        "One fit": lambda: fit_views.one_fit(bench),
        "For whom": lambda: validation.for_whom(bench),
        "Validation": lambda: validation.checks(bench),
        "Sites": lambda: sites.show(bench),
        "Enough patients?": lambda: validation.enough(bench, visit),
        "Joint model": lambda: joint.show(bench),
        "Full sampling": lambda: sampling.show(bench, visit),
        "Gallery": gallery.show,
    }
    if visit.model.unsettled:
        for name in ("Treatment effect", "Shapes", "One fit", "Full sampling"):
            sections[name] = lambda: confounders.ask(visit)
    if analysis.sample.treatment is None:
        del sections["Treatment effect"]
    if JOINT not in bench.keys:
        del sections["Joint model"]
    if analysis.sample.site is None:
        del sections["Sites"]
    is_mle = bench.comparison.settings.method == "mle"
    if not bench.keys or (is_mle and all(map(bench.comparison.fault, bench.keys))):
        sections = {name: sections[name] for name in ("Compare", "Gallery")}
    tabs(sections, "models-tab")


def show_saved_model(fit: Fit) -> None:
    say("A saved model holds no patients. Upload a cohort to fit and compare models.", "lead")
    say(f"This model: {tables.model_name(fit)}. {fit.status}")
    bullets(fit.notes, "note")
    if fit.average:
        table(effects.average_benefits(fit), "Average benefit")
    scores = tables.validation(fit)
    where = f" in {fit.recalibrations[-1].cohort.name}" if fit.recalibrations else ""
    bullets(f"Cross-validated {name}{where}: {text}" for name, text in scores.items())
    bullets(filter(None, [effects.shrinkage_note(fit), *effects.coefficient_notes(fit)]), "note")
    table(effects.coefficients(fit), "Coefficients")


show(current_visit())
