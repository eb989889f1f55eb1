"""The report's section on what the model found: each predictor's effect, and the treatment's."""

from dataclasses import replace
from typing import Any

from ..applicability.groups import is_small
from ..charts import models as model_charts
from ..charts import treatment as treatment_charts
from ..evaluation.missing_outcomes import missing_outcomes
from ..evaluation.surfaces import surface
from ..evaluation.treatment.effect import TreatmentEffect
from ..posterior.fit import Fit
from ..study.harm import prepare_harm
from ..study.sample import Sample
from . import effects, tables
from .figures import FULL_WIDTH, drawn
from .flow import unseen_by_arm
from .small_counts import to_nearest_ten, without_counts
from .treatment import TreatmentSection, every_arm

_MOST_EFFECT_CHARTS = 12
_MOST_ARMS = 4


def section(fit: Fit, sample: Sample, fitted: Sample) -> dict[str, Any]:
    """`sample` has any rows with gaps that `fitted` leaves out."""
    focus = fit.outcome.usual_class
    shrinkage = effects.shrinkage_note(fit)
    return {
        "coefficients": effects.coefficients(fit),
        "notes": effects.coefficient_notes(fit),
        "shrinkage": shrinkage,
        "textbook": shrinkage and _textbook(fit, sample),
        "reference_note": tables.reference_note(fit) if fit.voice().relative else "",
        "curves": _curves(fit, focus),
        "treatments": _treatments(fit, fitted, focus),
        "missing": _missing(fit, sample, focus),
    }


def _textbook(fit: Fit, sample: Sample) -> effects.Textbook:
    """Its exact size would count the rows with gaps."""
    found = effects.textbook(fit, sample)
    if found.table is not None and (size := sample.complete().size) < fit.n:
        rows = f"the rows with no gap: about {to_nearest_ten(size):,}"
        return replace(found, sentence=effects.textbook_sentence(rows))
    return replace(found, sentence=without_counts([found.sentence], [fit.source.patients])[0])


def _curves(fit: Fit, focus: int) -> list[str]:
    voice = fit.voice(focus)
    names = [name for name in fit.roles.predictors if name != fit.roles.site]
    curves = [surface(fit, [name], focus) for name in names[:_MOST_EFFECT_CHARTS]]
    return [drawn(model_charts.effect({"": curve}, voice.measure, voice.scale)) for curve in curves]


def _treatments(fit: Fit, sample: Sample, focus: int) -> dict[str, Any] | None:
    """All side by side; and then each of the first few arms, or a usual dose, in detail."""
    if fit.treatment is None or not (effect := TreatmentEffect(fit, sample)).values:
        return None
    values = [effect.usual_value] if fit.treatment.is_dose else effect.values[:_MOST_ARMS]
    details = []
    for value in values:
        said = TreatmentSection.of(effect, value, focus, rounds_sizes=True)
        details.append(
            {
                "words": effect.words(value),
                "said": said,
                "harm": _harm(fit, sample, value),
                "forest": said.forest and drawn(said.forest, FULL_WIDTH),
                "balance": said.balance
                and [
                    drawn(treatment_charts.balance(said.balance)),
                    drawn(treatment_charts.overlap(said.balance)),
                ],
            }
        )
    side_by_side = every_arm(effect, focus)
    return {
        "framing": fit.voice().framing,
        "arms": side_by_side and drawn(side_by_side, FULL_WIDTH),
        "details": details,
    }


def _harm(fit: Fit, sample: Sample, value: float) -> list[str]:
    """Nothing if the side effect's rows lack an arm, so that its model numbers them otherwise."""
    harm = fit.harm
    if harm is None or fit.roles.harm is None:
        return []
    if harm.variables[harm.treatment_row].levels != fit.variables[fit.treatment_row].levels:
        return []
    effect = TreatmentEffect(harm, prepare_harm(sample, fit.roles.harm))
    return effect.on_average(value, harm.outcome.usual_class)


def _missing(fit: Fit, sample: Sample, focus: int) -> dict[str, Any] | None:
    """Its extremes give each arm's share with no outcome, so a small count has only the gist."""
    found, by_arm = missing_outcomes(fit, sample, focus), sample.arms()
    if found is None or by_arm is None:
        return None
    counts = unseen_by_arm(by_arm)
    if is_small(counts.sum()):
        withheld = "So few are missing that this check would count them. The dashboard shows it."
        return {"sentences": [withheld], "table": None}
    if is_small(counts).any():
        return {"sentences": found.worded(with_extremes=False), "table": None}
    return {"sentences": found.sentences, "table": found.table, "explanation": found.explanation}
