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


def as_given_sentence(voice: Voice, benefit: Interval) -> str:
    spelled = with_interval(voice, benefit)
    return f"At the doses that the treated really had, the difference is {spelled}."


def _number_needed(voice: Voice, change: float, lower: float, upper: float) -> str:
    if lower <= 0 <= upper:
        return "There is no number needed to treat, since the difference could go either way."
    is_harm = voice.good is not None and (change > 0) != voice.good
    name = "The number needed to harm" if is_harm else "The number needed to treat"
    count, *ends = (math.ceil(round(1 / abs(end), 2)) for end in (change, lower, upper))
    proviso = "" if voice.framing.randomised else ", if the treatment is the cause"
    span = f" ({min(ends):,} to {max(ends):,})" if min(ends) < max(ends) else ""
    return (
        f"{name} is {count:,}{span}: for every {count:,} patients "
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
        verdict = "may well be much the same for all"
        if are_apart or (p_value is not None and p_value < _CLEAR):
            verdict = "clearly differs between patients"
        elif p_value is not None and p_value < _POSSIBLE:
            verdict = "may differ between patients"
        lowest, highest = (with_interval(voice, fifth) for fifth in fifths)
        sentences.append(
            f"The benefit {verdict}. By this model, the difference is {lowest} for the fifth of "
            f"patients in whom it is lowest, and {highest} for the fifth in whom it is highest."
        )
    if p_value is None:
        sentences.append("These data cannot test whether the treatment itself works differently.")
    elif p_value < _POSSIBLE:
        works = "clearly works" if p_value < _CLEAR else "may work"
        sentences.append(
            f"The treatment itself {works} differently for some ({p_words(p_value)}), and the "
            f"evidence is strongest for {likeliest}."
        )
    else:
        sentences.append(
            "There is no clear sign that the treatment itself works differently for some "
            f"({p_words(p_value)}), though a study can easily miss that."
        )
        if are_apart:
            sentences.append("Their different outlooks without it are enough to explain the gap.")
    return sentences + [
        f"{name} was named as a modifier, and taken alone has {p_words(own)}."
        for name, own in named.items()
    ]
