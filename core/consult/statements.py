"""Answers to sentences. The screen and the handout both show these, so they agree to the person."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array, Indices
from ..cohort.name_hints import evident_no_harm
from ..inference.support import FEWEST_SIMILAR, OUTSIDE, SPARSE
from .answers import Answers, gives_odds
from .wording import Wording, capital, people

_DISAGREEMENT = 0.1
"""Of 1 for a chance, and of the range for a score."""


@dataclass(frozen=True)
class Said:
    """A text for each patient and treatment, each distinct one stored once."""

    texts: list[str]
    codes: Indices

    def at(self, patient: int, treatment: int) -> str:
        return self.texts[self.codes[patient, treatment]]


def say(sentence: Callable[..., str], *parts: np.ndarray, when: np.ndarray) -> Said:
    """Write the sentence once for each distinct combination of parts, and nothing unless `when`."""
    columns = [np.broadcast_to(part, when.shape)[when] for part in parts]
    key = np.zeros(int(when.sum()), np.intp)
    for column in columns:
        own, distinct = pd.factorize(column, use_na_sentinel=False)
        key = pd.factorize(key * len(distinct) + own)[0]
    firsts = np.unique(key, return_index=True)[1]
    codes = np.zeros(when.shape, np.intp)
    codes[when] = key + 1
    return Said(
        ["", *(sentence(*row) for row in zip(*(c[firsts].tolist() for c in columns), strict=True))],
        codes,
    )


def shown(wording: Wording, values: Array) -> Array:
    """Values as they are spoken: people out of 100, a rounded score, or an odds ratio."""
    if gives_odds(wording.fit):
        return np.where(values < 10, values.round(2), values.round())
    return (
        np.rint(100 * values) + 0.0
        if wording.fit.response.classes
        else values.round(wording.decimals) + 0.0
    )


def statements(wording: Wording, answers: Answers, before: Array) -> dict[str, Said]:
    """Everything that is said, by its place on the page."""
    fit, known = wording.fit, answers.verdicts != OUTSIDE
    main = _odds if gives_odds(fit) else _chance if fit.response.classes else _score
    said = main(wording, answers, before[:, None]) | _trust(wording, answers)
    said["withheld"] = say(
        lambda reason: f"No number can be given. {reason}", answers.reasons, when=~known
    )
    if wording.treatment is not None:
        unmatched = known & np.isnan(answers.base[wording.focus])
        said["unmatched"] = say(lambda _: wording.unmatched, unmatched, when=unmatched)
    if fit.classes and not gives_odds(fit):
        said["classes"] = say(
            _class_list(fit.classes),
            *shown(wording, answers.interval).swapaxes(0, 1).reshape(-1, *known.shape),
            when=known,
        )
    if fit.harm is not None and answers.harm is not None:
        said["harm"] = _harm(Wording(fit.harm), answers.harm, known)
    return said


def _compared(wording: Wording, answers: Answers) -> np.ndarray:
    """Where both treatments have a number, and are not one and the same."""
    same = np.ptp(answers.gain[:, wording.focus], axis=0) < 1e-12
    return (answers.verdicts != OUTSIDE) & ~np.isnan(answers.base[wording.focus]) & ~same


def _clear(wording: Wording, answers: Answers) -> np.ndarray:
    _, least, most = answers.gain[:, wording.focus]
    return least * most > 0


def _judgement(wording: Wording, change: float, clear: bool) -> str:
    if change and not clear:
        return ", though that could be chance"
    if wording.good is None or change == 0:
        return ""
    return ", a gain" if (change > 0) == wording.good else ", a loss"


def icon_groups(wording: Wording, answers: Answers) -> dict[str, Array]:
    """100 people: with the event either way, only with treatment, only without, and neither."""
    count, base = (
        shown(wording, own[wording.focus]) for own in (answers.interval[0], answers.base)
    )
    base = np.where(_compared(wording, answers), base, count)
    fewer, more = np.minimum(count, base), np.maximum(count, base)
    return {"always": fewer, "gained": count - fewer, "lost": base - fewer, "never": 100 - more}


def _chance(w: Wording, answers: Answers, before: Array) -> dict[str, Said]:
    known, compared = answers.verdicts != OUTSIDE, _compared(w, answers)
    count, lower, upper = shown(w, answers.interval[:, w.focus])
    base, (_, least, most) = shown(w, answers.base[w.focus]), shown(w, answers.gain[:, w.focus])

    def interval(count: float, lower: float, upper: float) -> str:
        span = people(lower) if lower == upper else f"{people(lower)} to {people(upper)}"
        return (
            f"{capital(people(100 - count))} of 100 do not. "
            f"The true number who do is probably {span} (95% interval)."
        )

    def benefit(count: float, base: float, clear: bool) -> str:
        change, without = count - base, f"With {w.control}, {people(base)} of 100 do."
        if change == 0:
            return f"{without} That is about the same."
        size = f"{abs(change):.0f} {'more' if change > 0 else 'fewer'}"
        cause = f"because of {w.this}" if w.causal else f"among patients who took {w.this}"
        return f"{without} That is {size} {cause}{_judgement(w, change, clear)}."

    def spread(least: float, most: float) -> str:
        ends = (
            f"{abs(end):.0f} {'fewer' if end < 0 else 'more'}" if end else "none"
            for end in (least, most)
        )
        return (
            ""
            if least == most == 0
            else f"The difference is probably between {' and '.join(ends)} (95% interval)."
        )

    groups = icon_groups(w, answers)
    always, never, change = groups["always"], groups["never"], groups["gained"] - groups["lost"]
    both = "either way" if w.causal else "in either group"

    def changed(change: float) -> str:
        cause = f"because of {w.this}" if w.causal else f"among those who took {w.this}"
        return f"{abs(change):.0f} {'more' if change > 0 else 'fewer'} do {cause}"

    return {
        "figure": say(lambda count: f"{capital(people(count))} of 100", count, when=known),
        "headline": say(
            lambda before: f"patients like this {w.phrase(before)}", before, when=known
        ),
        "interval": say(interval, count, lower, upper, when=known),
        "benefit": say(benefit, count, base, _clear(w, answers), when=compared),
        "spread": say(spread, least, most, when=compared),
        "always": say(
            lambda n, two: f"{people(n)} do {both * two}".strip(), always, change != 0, when=known
        ),
        "changed": say(changed, change, when=compared & (change != 0)),
        "never": say(
            lambda n, two: f"{people(n)} do not {both * two}".strip(),
            never,
            change != 0,
            when=known,
        ),
        "brief": say(
            lambda n, a, b: f"{people(n)} of 100" + f" ({people(a)} to {people(b)})" * (a != b),
            count,
            lower,
            upper,
            when=known,
        ),
        "gain": say(
            lambda *ends: "{:+.0f} ({:+.0f} to {:+.0f})".format(*ends).replace("+0", "0"),
            change,
            least,
            most,
            when=compared,
        ),
    }


def _score(w: Wording, answers: Answers, before: Array) -> dict[str, Said]:
    known, compared, outcome = answers.verdicts != OUTSIDE, _compared(w, answers), w.fit.outcome
    mean, lower, upper = shown(w, answers.interval[:, 0])
    base, (_, least, most), (low, high) = (
        shown(w, answers.base[0]),
        shown(w, answers.gain[:, 0]),
        shown(w, answers.ends[:, 0]),
    )
    n, signed = f"{{:,.{w.decimals}f}}".format, f"{{:+,.{w.decimals}f}}".format

    def benefit(mean: float, base: float, clear: bool) -> str:
        cause = f"because of {w.this}" if w.causal else f"among patients who took {w.this}"
        change = (
            "about the same"
            if mean == base
            else f"{n(abs(mean - base))} {'higher' if mean > base else 'lower'} {cause}"
        )
        return (
            f"With {w.control}, it is {n(base)}. "
            f"That is {change}{_judgement(w, mean - base, clear)}."
        )

    return {
        "figure": say(lambda mean: f"{n(mean)} {outcome.unit}".strip(), mean, when=known),
        "headline": say(
            lambda _: f"is the expected {outcome.name} for patients like this", known, when=known
        ),
        "interval": say(
            lambda a, b: f"The true average is probably {n(a)} to {n(b)} (95% interval).",
            lower,
            upper,
            when=known,
        ),
        "range": say(
            lambda a, b: f"80 of 100 such patients fall between {n(a)} and {n(b)}.",
            low,
            high,
            when=known,
        ),
        "benefit": say(benefit, mean, base, _clear(w, answers), when=compared),
        "spread": say(
            lambda a, b: (
                f"The difference is probably between {signed(a)} and {signed(b)} (95% interval)."
            ),
            least,
            most,
            when=compared & (least != most),
        ),
        "brief": say(
            lambda *ends: "{} ({} to {})".format(*map(n, ends)), mean, lower, upper, when=known
        ),
        "gain": say(
            lambda *ends: "{} ({} to {})".format(*map(signed, ends)),
            mean - base,
            least,
            most,
            when=compared,
        ),
    }


def _odds(w: Wording, answers: Answers, before: Array) -> dict[str, Said]:
    known, compared = answers.verdicts != OUTSIDE, _compared(w, answers)
    ratio, gain = (shown(w, own[:, w.focus]) for own in (answers.interval, answers.gain))

    def n(value: float) -> str:
        return "under 0.01" if value == 0 else "over 1,000" if value > 1000 else f"{value:g}"

    def brief(*ends: float) -> str:
        return "{} ({} to {})".format(*map(n, ends))

    reference = "a typical patient of the study" + (f" with {w.control}" if w.treatment else "")
    return {
        "figure": say(lambda ratio: f"Odds ratio {n(ratio)}", ratio[0], when=known),
        "headline": say(lambda _: f"to {w.phrase()}, against {reference}", known, when=known),
        "interval": say(
            lambda a, b: f"The true odds ratio is probably {n(a)} to {n(b)} (95% interval).",
            *ratio[1:],
            when=known,
        ),
        "benefit": say(
            lambda *ends: (
                f"Against the same patient with {w.control}, the odds ratio is {brief(*ends)}."
            ),
            *gain,
            when=compared,
        ),
        "brief": say(brief, *ratio, when=known),
        "gain": say(brief, *gain, when=compared),
    }


def _class_list(classes: tuple[str, ...]) -> Callable[..., str]:
    def sentence(*counts: float) -> str:
        triples = (map(people, counts[3 * index : 3 * index + 3]) for index in range(len(classes)))
        parts = (
            f"“{name}” " + "{} ({} to {})".format(*triple)
            for name, triple in zip(classes, triples, strict=True)
        )
        return f"Of 100, each rounded: {'; '.join(parts)}."

    return sentence


def _harm(w: Wording, answers: Answers, known: np.ndarray) -> Said:
    """Side effects in the form of the benefit: with this treatment, and with the control."""
    fit = w.fit
    kept = [
        index for index, name in enumerate(fit.classes) if name != evident_no_harm(fit.classes)
    ] or [0]
    n, scale = (people, " of 100") if fit.response.classes else ("{:g}".format, "")
    phrases = [
        Wording(fit, index).phrase()
        if fit.response.classes
        else f"is the expected {fit.outcome.name}"
        for index in kept
    ]

    def sentence(*values: float) -> str:
        if np.isnan(values[0]):
            return "Side effects: too few similar patients have them recorded."
        lines = []
        for phrase, (count, lower, upper, base) in zip(
            phrases, np.reshape(values, (-1, 4)), strict=True
        ):
            against = "" if np.isnan(base) else f", against {n(base)} with {w.control}"
            lines.append(f"{n(count)}{scale} {phrase} (probably {n(lower)} to {n(upper)}){against}")
        return f"Side effects: {'; '.join(lines)}."

    parts = shown(w, np.concatenate([answers.interval, answers.base[None]]))[:, kept]
    return say(sentence, *parts.swapaxes(0, 1).reshape(-1, *known.shape), when=known)


def _trust(w: Wording, answers: Answers) -> dict[str, Said]:
    known, classes, odds = (
        answers.verdicts != OUTSIDE,
        bool(w.fit.response.classes),
        gives_odds(w.fit),
    )
    n = (lambda count: f"{people(count)} of 100") if classes else f"{{:,.{w.decimals}f}}".format
    count = np.where(answers.similar < 100, answers.similar, answers.similar.round(-1))

    def similar(count: float, fared: float) -> str:
        result = (
            f"{fared:.0f}% of them had this outcome" if classes else f"their average was {n(fared)}"
        )
        return f"The cohort has about {count:,.0f} similar patients" + (
            "." if odds else f"; {result}."
        )

    sparse = answers.verdicts == SPARSE
    few = (
        f"The cohort has fewer than {FEWEST_SIMILAR} similar patients, "
        "so this rests more on the model than on experience."
    )
    said = {
        "similar": say(
            similar, count, shown(w, answers.fared[w.focus]) * (not odds), when=known & ~sparse
        ),
        "sparse": say(lambda _: few, sparse, when=sparse),
    }
    if len(answers.rivals) == 2 and not odds:
        line, curve = (answers.rivals[name][w.focus] for name in ("linear", "spline"))
        scale = (
            1 if classes else w.fit.response.width * (4 if w.fit.response.support == "real" else 1)
        )
        apart = np.abs(line - curve) > _DISAGREEMENT * scale

        def rivals(apart: bool, line: float, curve: float) -> str:
            if not apart:
                return "A straight-line model and a flexible one agree here."
            return (
                f"The models disagree here: a straight line gives {n(line)}, "
                f"a flexible one {n(curve)}."
            )

        said["rivals"] = say(
            rivals, apart, shown(w, line) * apart, shown(w, curve) * apart, when=known
        )
    return said
