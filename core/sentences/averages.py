"""The treatment's effect over a whole cohort, and whether it differs between patients."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ..cohort.names import counted
from ..intervals import Interval
from .voice import Voice

_CLEAR = 0.01
_POSSIBLE = 0.05


class Arm(NamedTuple):
    words: str
    """To follow "with"."""
    mean: float
    control_mean: float


def p_words(p_value: float) -> str:
    if p_value > 0.99:
        return "p > 0.99"
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{2 + (p_value < 0.1)}f}"


def with_interval(voice: Voice, benefit: Interval) -> str:
    return "{} ({} to {})".format(*(voice.finely(float(end), signed=True) for end in benefit))


def average_sentences(voice: Voice, arm: Arm, benefit: Interval) -> list[str]:
    """The two means, their difference, and for a chance the number needed to treat."""
    change, lower, upper = (float(end) for end in benefit)
    judgement = voice.judgement(change, clear=lower > 0 or upper < 0)
    sentences = [
        f"Over the whole cohort, {voice.of_a_group(arm.mean)} with {arm.words}, against "
        f"{voice.finely(arm.control_mean)} with {voice.framing.control}.",
        f"The difference is {with_interval(voice, benefit)}{judgement}.",
    ]
    if voice.picture.icons:
        sentences.append(_number_needed(voice, change, lower, upper))
    return sentences


def odds_ratio_sentences(voice: Voice, arm: str, ratio: Interval) -> list[str]:
    spelled = "{} ({} to {})".format(
        *(voice.figure(float(end)) for end in ratio.map(voice.rounded))
    )
    return [
        f"For a typical patient, the odds ratio with {arm} against {voice.framing.control} is "
        f"{spelled}.",
        "A case-control study cannot say how many patients benefit, so there is no average benefit "
        "and no number needed to treat.",
    ]


def unmatched_sentence(share: float) -> str:
    return (
        f"For {share:.0%} of the patients, no one like them had one of these two treatments, so "
        "their part in the average rests on the model alone."
    )


def as_given_sentence(voice: Voice, benefit: Interval) -> str:
    spelled = with_interval(voice, benefit)
    return f"At the doses that the treated really had, the difference is {spelled}."


def _number_needed(voice: Voice, change: float, lower: float, upper: float) -> str:
    if lower <= 0 <= upper:
        return "There is no number needed to treat, since the difference could go either way."
    is_harm = voice.judges_a_change and (change > 0) != voice.good
    name = "The number needed to harm" if is_harm else "The number needed to treat"
    if not voice.judges_a_change:
        name += ", or to harm if that is the worse result,"
    count, *ends = (math.ceil(round(1 / abs(end), 2)) for end in (change, lower, upper))
    proviso = "" if voice.framing.randomised else ", if the treatment is the cause"
    span = f" ({min(ends):,} to {max(ends):,})" if min(ends) < max(ends) else ""
    return (
        f"{name} is {count:,}{span}: for every {counted(count, 'patient')} "
        f"treated, one {'more' if change > 0 else 'fewer'} has this outcome{proviso}."
    )


def variation_sentences(
    voice: Voice,
    fifths: tuple[Interval, Interval] | None,
    p_value: float | None,
    likeliest: str | None,
    named: Mapping[str, float],
) -> list[str]:
    """`fifths` has the benefit of the patients for whom the model has it lowest, and highest.

    The p-values are for the treatment's own effect, on f(x): any difference in it, and that with
    each `named` modifier.
    """
    sentences = []
    are_apart = fifths is not None and bool(fifths[0].upper < fifths[1].lower)
    if fifths is not None:
        verdict = "These data do not show that the benefit differs between patients"
        if are_apart or (p_value is not None and p_value < _CLEAR):
            verdict = "The benefit clearly differs between patients"
        elif p_value is not None and p_value < _POSSIBLE:
            verdict = "The benefit may differ between patients"
        lowest, highest = (with_interval(voice, fifth) for fifth in fifths)
        sentences.append(
            f"{verdict}. By this model, the difference is {lowest} for the fifth of "
            f"patients in whom it is lowest, and {highest} for the fifth in whom it is highest."
        )
    if p_value is None:
        sentences.append("Whether the treatment acts more strongly on some could not be tested.")
    elif p_value < _POSSIBLE:
        acts = "clearly acts" if p_value < _CLEAR else "may act"
        sentences.append(
            f"The treatment {acts} more strongly on some than on others ({p_words(p_value)}), and "
            f"the evidence is strongest for {likeliest}."
        )
    elif are_apart:
        sentences.append(
            "Their different outlooks without treatment are enough to explain that, with no clear "
            f"sign that it acts more strongly on some ({p_words(p_value)})."
        )
    else:
        sentences.append(
            "There is no clear sign that the treatment acts more strongly on some "
            f"({p_words(p_value)}), though a study can easily miss that."
        )
    return sentences + [
        f"{name} was named as a modifier, and taken alone has {p_words(own)}."
        for name, own in named.items()
    ]
