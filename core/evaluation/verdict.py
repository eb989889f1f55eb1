"""Which model to use, from paired differences in held-out loss."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..intervals import Score
from ..outcomes.scoring.judged import Judged
from .candidates import JOINT, JOINT_KNOWN, NO_MODEL, model_label

_WORTHWHILE = 0.005
"""Models that nearly agree can differ consistently by a share of the loss too small to matter."""


@dataclass(frozen=True)
class Verdict:
    recommended: str
    sentence: str


def difference(first: Judged, second: Judged) -> Score:
    """The first's loss less the second's, on the same patients."""
    return first.score("difference", first.losses - second.losses)


def decide(judged: Mapping[str, Judged], failed: set[str], confounded: bool) -> Verdict:
    """Keep the default unless another model is clearly better.

    Where the treatment followed the measurements, a model blind to them scores well by mistaking
    who was treated for what treatment does, so no score displaces the joint model.
    """
    models = [key for key in judged if key not in (NO_MODEL, JOINT_KNOWN)]
    models = [key for key in models if key not in failed] or models
    default = next((key for key in (JOINT, "auto", "linear") if key in models), models[0])
    if default == JOINT and confounded:
        reason = "the treatment went with the optional measurements, and only it adjusts for them"
        return _use(JOINT, reason)
    better = [key for key in models if _beats(judged, key, default)]
    chosen = min(better, key=lambda key: judged[key].loss, default=default)
    tested = [key for key in (chosen, "linear", JOINT_KNOWN) if key in judged]
    if not any(_beats(judged, key, NO_MODEL) for key in tested):
        return Verdict(chosen, _nothing_predicts(judged[chosen]))
    return _use(chosen, _line_or_curves(judged, models, chosen))


def _beats(judged: Mapping[str, Judged], first: str, second: str) -> bool:
    gap = difference(judged[first], judged[second])
    is_worthwhile = second == NO_MODEL or -gap.value > _WORTHWHILE * judged[second].loss
    return gap.upper < 0 and is_worthwhile


def _use(key: str, reason: str) -> Verdict:
    return Verdict(key, f"Use the {model_label(key).lower()} model: {reason}.")


def _nothing_predicts(judged: Judged) -> str:
    return (
        f"No model predicts new patients clearly better than the average does{judged.ranking_words}"
        ", so these data cannot tell them apart; an average effect of treatment may still be real."
    )


def _line_or_curves(judged: Mapping[str, Judged], models: list[str], chosen: str) -> str:
    curved = [key for key in models if key not in ("linear", JOINT)]
    if "linear" not in models or not curved:
        return "it predicts new patients as well as any that was tried"
    best_curve = min(curved, key=lambda key: judged[key].loss)
    flexible = next(key for key in (chosen, "auto", best_curve) if key in curved)
    if _beats(judged, flexible, "linear"):
        return "curves predict new patients clearly better than a straight line does"
    if _beats(judged, "linear", flexible):
        return "a straight line predicts new patients better than curves do"
    return (
        "a straight line and curves predict about equally well, "
        "and these data cannot tell them apart"
    )
