"""Which model to use, from paired differences in held-out loss."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from .candidates import JOINT, JOINT_KNOWN, NO_MODEL, model_words
from .pairs import Pairs

_DEFAULTS = (JOINT, "auto", "linear")
_WORSE = "predicts new patients clearly worse than no model at all"


@dataclass(frozen=True)
class Verdict:
    recommended: str
    """`NO_MODEL` if none is fit for use."""
    sentence: str
    faults: dict[str, str] = field(default_factory=dict)
    """For each model that has scores and must not be used: why, in words that follow its name."""


def decide(
    pairs: Pairs, failed: Collection[str], *, is_mle: bool, is_treated: bool, confounded: bool
) -> Verdict:
    """Keep the default unless another model is clearly better, or no model at all is.

    Where the treatment followed the measurements, a model blind to them scores well by mistaking
    who was treated for what treatment does. So no score displaces the joint model, and it is held
    against no model with those measurements known.
    """
    models = [key for key in pairs.judged if key not in (NO_MODEL, JOINT_KNOWN)]
    if is_mle and (not models or ("linear" in failed and "linear" not in models)):
        return _cannot_fit(models, has_line="linear" in failed)
    if not models:
        return Verdict(NO_MODEL, "No model could be validated, so none is recommended.")
    needs_joint = confounded and JOINT in models
    faults = {
        key: _WORSE
        for key in models
        if pairs.is_worse_than_no_model(JOINT_KNOWN if key == JOINT and needs_joint else key)
    }
    usable = [key for key in models if key not in faults]
    if needs_joint:
        verdict = _joint_or_none(is_usable=JOINT in usable)
    elif usable:
        verdict = _best(pairs, models, usable, failed, is_treated)
    else:
        verdict = Verdict(NO_MODEL, f"No model is recommended: each that was validated {_WORSE}.")
    if confounded and not needs_joint and usable:
        proviso = "It does not adjust for the optional measurements, so take no benefit from it."
        verdict = replace(verdict, sentence=f"{verdict.sentence} {proviso}")
    return replace(verdict, faults=faults)


def _cannot_fit(models: list[str], has_line: bool) -> Verdict:
    """Every shape holds the line, so none has a maximum if the line has none.

    A network's climb merely stops somewhere, which is why it still has scores.
    """
    which = "even the linear model" if has_line else "each model tried"
    sentence = (
        f"Maximum likelihood cannot fit these data: {which} failed in most folds, so no model is "
        "recommended until you use the default method."
    )
    fault = "has no maximum-likelihood fit, since the straight line within it has none"
    return Verdict(NO_MODEL, sentence, dict.fromkeys(models, fault))


def _joint_or_none(is_usable: bool) -> Verdict:
    reason = "the treatment went with the optional measurements, and only {} adjusts for them"
    if is_usable:
        return _use(JOINT, reason.format("it"))
    reason = reason.format(model_words(JOINT))
    return Verdict(NO_MODEL, f"No model is recommended: {reason}, but it {_WORSE}.")


def _best(
    pairs: Pairs, models: list[str], usable: list[str], failed: Collection[str], is_treated: bool
) -> Verdict:
    """A model that failed in some fold displaces none that never did."""
    sound = [key for key in usable if key not in failed] or usable
    defaults = [key for among in (sound, usable) for key in _DEFAULTS if key in among]
    default = (defaults or sound)[0]
    better = [key for key in sound if pairs.beats(key, default)]
    chosen = min(better, key=lambda key: pairs.gap(key, default).value, default=default)
    if not pairs.any_beats_no_model([chosen, "linear", JOINT_KNOWN]):
        return _nothing_predicts(pairs, chosen, is_treated)
    rivals = [key for key in models if key == chosen or key not in failed]
    return _use(chosen, _line_or_curves(pairs, rivals, chosen))


def _use(key: str, reason: str) -> Verdict:
    return Verdict(key, f"Use {model_words(key)}: {reason}.")


def _nothing_predicts(pairs: Pairs, key: str, is_treated: bool) -> Verdict:
    aside = "; an average effect of treatment may still be real" if is_treated else ""
    sentence = (
        "No model predicts new patients clearly better than the average does, so use "
        f"{model_words(key)}{pairs.judged[key].ranking_words} with caution{aside}."
    )
    return Verdict(key, sentence)


def _line_or_curves(pairs: Pairs, models: list[str], chosen: str) -> str:
    curved = [key for key in models if key not in ("linear", JOINT)]
    if "linear" not in models or not curved:
        return "it predicts new patients as well as any that was tried"
    best_curve = min(curved, key=lambda key: pairs.gap(key, "linear").value)
    flexible = next(key for key in (chosen, "auto", best_curve) if key in curved)
    if pairs.beats(flexible, "linear"):
        return "curves predict new patients clearly better than a straight line does"
    if pairs.beats("linear", flexible):
        return "a straight line predicts new patients better than curves do"
    alike = "a straight line and curves predict about equally well"
    gap = pairs.gap(flexible, "linear")
    if gap.lower > 0:
        return f"{alike}, and the line's lead is too small to matter"
    if gap.upper < 0:
        return f"{alike}, and the curves' lead is too small to matter"
    return f"{alike}, and these data cannot tell them apart"
