"""Which model to use, from paired differences in held-out loss."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..inference.fitted import Score
from ..models.shapes import SHAPES
from .scores import Judged

NO_MODEL, JOINT, JOINT_KNOWN = "no model", "joint", "joint, measurements known"
_NAMES = {NO_MODEL: "No model", JOINT: "Joint", JOINT_KNOWN: "Joint, measurements known"}
_WORTHWHILE = 0.005
"""Models that nearly agree can differ consistently by a share of the loss too small to matter."""


def model_label(key: str) -> str:
    return SHAPES[key].label if key in SHAPES else _NAMES[key]


@dataclass(frozen=True)
class Verdict:
    recommended: str
    sentence: str


def difference(first: Judged, second: Judged) -> Score:
    """The first's loss less the second's, on the same patients."""
    return first.mean("difference", first.losses - second.losses)


def decide(judged: Mapping[str, Judged], failed: set[str], confounded: bool) -> Verdict:
    """Keep the default unless another model is clearly better.

    Where the treatment followed the measurements, a model blind to them scores well by mistaking
    who was treated for what treatment does, so no score displaces the joint model.
    """

    def beats(first: str, second: str) -> bool:
        gap = difference(judged[first], judged[second])
        return gap.upper < 0 and (second == NO_MODEL or -gap.value > _WORTHWHILE * loss(second))

    def loss(key: str) -> float:
        return judged[key].mean("", judged[key].losses).value

    models = [key for key in judged if key not in (NO_MODEL, JOINT_KNOWN)]
    models = [key for key in models if key not in failed] or models
    chosen = next((key for key in (JOINT, "auto", "linear") if key in models), models[0])
    adjusted = chosen == JOINT and confounded
    if not adjusted and (better := [key for key in models if beats(key, chosen)]):
        chosen = min(better, key=loss)
    advice = f"Use the {model_label(chosen).lower()} model"
    if adjusted:
        return Verdict(
            chosen,
            f"{advice}: the treatment went with the optional measurements, "
            "and only it adjusts for them.",
        )
    if not any(beats(key, NO_MODEL) for key in judged if key in (chosen, "linear", JOINT_KNOWN)):
        auc = next((own.value for own in judged[chosen].scores() if own.name == "auc"), None)
        ranking = "" if auc is None else f" (AUC {auc:.2f}, where 0.5 is chance)"
        return Verdict(
            chosen,
            f"No model predicts new patients clearly better than the average does{ranking}, so "
            "these data cannot tell them apart; an average effect of treatment may still be real.",
        )
    curved = [key for key in models if key not in ("linear", JOINT)]
    if "linear" not in models or not curved:
        return Verdict(chosen, f"{advice}: it predicts new patients as well as any that was tried.")
    flexible = chosen if chosen in curved else "auto" if "auto" in curved else min(curved, key=loss)
    if beats(flexible, "linear"):
        return Verdict(
            chosen,
            f"{advice}: curves predict new patients clearly better than a straight line does.",
        )
    if beats("linear", flexible):
        return Verdict(
            chosen, f"{advice}: a straight line predicts new patients better than curves do."
        )
    return Verdict(
        chosen,
        f"{advice}: a straight line and curves predict about equally well, "
        "and these data cannot tell them apart.",
    )
