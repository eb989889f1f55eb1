"""What is said and drawn of one arm or dose against the control, on the page and in the report."""

from dataclasses import dataclass

from plotly.graph_objects import Figure

from ..charts import treatment as charts
from ..evaluation.treatment.balance import Balance
from ..evaluation.treatment.effect import TreatmentEffect
from ..sentences.trust import withheld
from .small_counts import to_nearest_ten


@dataclass(frozen=True)
class TreatmentSection:
    average: list[str]
    adjustment: str
    variation: list[str]
    forest: Figure | None
    forest_note: str
    balance: Balance | None

    @classmethod
    def of(
        cls, effect: TreatmentEffect, value: float, focus: int, rounds_sizes: bool = False
    ) -> TreatmentSection:
        """Exact sizes add up to the cohort's, less any few whom no subgroup has."""
        voice = effect.fit.voice(focus)
        if reason := effect.fit.too_late_to_compare(value):
            return cls([withheld(reason)], voice.framing.adjustment, [], None, "", None)
        subgroups = None if voice.relative else effect.by_subgroup(value, focus)
        forest = None
        if subgroups is not None and len(subgroups) > 1:
            if rounds_sizes:
                subgroups.iloc[1:, 0] = to_nearest_ten(subgroups.patients.iloc[1:])
            forest = charts.subgroups(subgroups, voice)
        return cls(
            average=effect.on_average(value, focus),
            adjustment=voice.framing.adjustment,
            variation=effect.does_it_differ(value, focus),
            forest=forest,
            forest_note=_forest_note(effect, value, rounds_sizes),
            balance=effect.balance(value),
        )


def every_arm(effect: TreatmentEffect, focus: int) -> Figure | None:
    """None unless there are several to set side by side."""
    voice = effect.fit.voice(focus)
    if voice.relative or len(effect.values) < 2:
        return None
    table = effect.by_arm(focus)
    return charts.arms(table, voice) if len(table) > 1 else None


def _forest_note(effect: TreatmentEffect, value: float, is_rounded: bool) -> str:
    fit = effect.fit
    rounded = ", to the nearest ten" if is_rounded else ""
    how = "Each borrows from the others, so a chance finding is drawn back towards the rest."
    if fit.joint.regression.model.formula.is_straight:
        how = "This model gives everyone the same effect, so it cannot show who benefits."
    elif not fit.joint.regression.bayesian:
        how = ""
    return (
        f"The model's average difference for each subgroup, with {effect.words(value)} against "
        f"{fit.voice().framing.control}, and its 95% interval. The number of patients is in "
        f"brackets{rounded}, and the dotted line is everyone's average. "
        "A group is not drawn if it has under ten, or most of it could not be given a benefit. "
        f"{how}"
    ).strip()
