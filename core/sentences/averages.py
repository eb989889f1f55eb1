"""The treatment's effect over a whole cohort, and whether it differs between patients."""

import math
from collections.abc import Mapping
from typing import NamedTuple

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
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{2 + (p_value < 0.1)}f}"


def average_sentences(voice: Voice, who: str, arm: Arm, benefit: Interval) -> list[str]:
    """The two means, their difference, and for a chance the number needed to treat."""
    change, lower, upper = (float(end) for end in benefit)
    signed = [voice.finely(end, signed=True) for end in (change, lower, upper)]
    is_clear = lower > 0 or upper < 0
    sentences = [
        f"Over {who}, {voice.of_a_group(arm.mean)} with {arm.words}, against "
        f"{voice.finely(arm.control_mean)} with {voice.framing.control}.",
        "The difference is {} (95% interval {} to {}){}.".format(
            *signed, voice.judgement(change, is_clear)
        ),
    ]
    if voice.picture.icons:
        sentences.append(_number_needed(voice, change, lower, upper))
    return sentences


def _number_needed(voice: Voice, change: float, lower: float, upper: float) -> str:
    if lower <= 0 <= upper:
        return "There is no number needed to treat, since the difference could go either way."
    is_harm = voice.good is not None and (change > 0) != voice.good
    name = "The number needed to harm" if is_harm else "The number needed to treat"
    count, *ends = (math.ceil(round(1 / abs(end), 2)) for end in (change, lower, upper))
    proviso = "" if voice.framing.randomised else ", if the treatment is the cause"
    return (
        f"{name} is {count:,} ({min(ends):,} to {max(ends):,}): for every {count:,} patients "
        f"treated, one {'more' if change > 0 else 'fewer'} has this outcome{proviso}."
    )


def variation_sentences(
    voice: Voice,
    p_value: float | None,
    likeliest: str | None,
    named: Mapping[str, float],
    usual_benefits: tuple[float, float] | None,
) -> list[str]:
    """`named` has the p-value of each modifier that the user named."""
    if p_value is None:
        sentences = ["These data cannot test whether the treatment works better for some patients."]
    elif p_value < _POSSIBLE:
        works = "clearly works" if p_value < _CLEAR else "may work"
        sentences = [
            f"The treatment {works} differently for different patients ({p_words(p_value)}). "
            f"The evidence is strongest for {likeliest}."
        ]
    else:
        sentences = [
            "There is no clear sign that the treatment works differently for different patients "
            f"({p_words(p_value)}), though a study can easily miss that."
        ]
    sentences += [
        f"{name} was named as a modifier, and taken alone has {p_words(own)}."
        for name, own in named.items()
    ]
    if usual_benefits:
        low, high = (voice.finely(end, signed=True) for end in usual_benefits)
        if low != high:
            sentences.append(
                f"For eight in ten patients, the model's difference is {low} to {high}."
            )
        if low != high and voice.picture.icons:
            sentences[-1] += (
                " Even a treatment that works alike for all makes most difference to those "
                "whose outcome is most in doubt."
            )
    return sentences
