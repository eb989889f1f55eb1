"""Linear or not? Fit, compare and validate."""

from core.evaluation.verdict import JOINT
from core.reports import tables
from pages.sections import comparison, fit_views, gallery, joint, sampling, validation
from pages.shared import visit
from pages.shared.widgets import bullets, say, table, tabs


def show(here: visit.Visit) -> None:
    if fitting := here.study.fitting:
        bench = comparison.verdict(fitting, here.study.key)
        sections = {
            "Compare": lambda: comparison.scores(bench, here),
            "Shapes": lambda: fit_views.shapes(bench),
            "One fit": lambda: fit_views.one_fit(bench),
            "For whom": lambda: validation.for_whom(bench),
            "Validation": lambda: validation.checks(bench),
            "Enough patients?": lambda: validation.enough(bench, here),
            "Joint model": lambda: joint.show(bench),
            "Full sampling": lambda: sampling.show(bench, here),
            "Gallery": gallery.show,
        }
        if JOINT not in bench.keys:
            del sections["Joint model"]
        tabs(sections, "models-tab")
    else:
        fit = here.study.fit
        say("A saved model holds no patients. Upload a cohort to fit and compare models.", "lead")
        say(f"This model: {tables.model_name(fit)}. {fit.status}")
        bullets(
            f"Cross-validated {name}: {text}"
            for name, text in tables.scores(fit.validation).items()
        )
        table(tables.coefficients(fit), "Coefficients")


show(visit.current())
