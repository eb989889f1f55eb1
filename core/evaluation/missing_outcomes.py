"""How far the benefit would move, had those with no outcome done better or worse.

The model takes them to have done as similar patients did. If they were δ above that, their arm's
mean is higher by δ times their share of it, and the benefit moves by the difference between arms.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array, Indices, thinned
from ..posterior.fit import Fit
from ..study.no_outcome import Arms
from ..study.sample import Sample

_MOST_ROWS = 1000
_ODDS = 2
_DEVIATIONS = 0.5
type Shift = Callable[[Array], Array]


@dataclass(frozen=True)
class MissingOutcomes:
    counted: str
    moderate: pd.DataFrame
    """The average benefit as it is spoken, by supposition and by arm. The first is the model's."""
    extreme: pd.DataFrame
    """The same at the very worst and best, which only a chance has."""
    measure: str

    @property
    def sentences(self) -> list[str]:
        return self.worded(with_extremes=True)

    def worded(self, with_extremes: bool) -> list[str]:
        unit = "" if self.extreme.empty else " in 100"
        sentences = []
        for arm, benefits in self.moderate.items():
            sentence = (
                f"On average over the cohort, the difference for {arm} is "
                f"{self._spelled(benefits.iloc[0])}{unit}. If those with no outcome had "
                f"{self._shift}, it would be {self._span(benefits)}"
            )
            if with_extremes and not self.extreme.empty:
                sentence += f", and at the very extremes {self._span(self.extreme[arm])}"
            sentences.append(f"{sentence}. The play of chance comes on top of that.")
        return sentences

    @property
    def table(self) -> pd.DataFrame:
        spelled = pd.concat([self.moderate, self.extreme]).map(self._spelled)
        return (
            spelled.add_prefix("Difference: ").rename_axis("If those with no outcome").reset_index()
        )

    @property
    def explanation(self) -> str:
        return (
            f"The measure is “{self.measure}”. The data cannot show how those with no "
            f"outcome did, so the table supposes {self._shift}."
        )

    @property
    def _shift(self) -> str:
        if self.extreme.empty:
            return "half a standard deviation more or less than similar patients"
        return "twice or half the odds of similar patients"

    def _span(self, benefits: pd.Series) -> str:
        return f"{self._spelled(benefits.min())} to {self._spelled(benefits.max())}"

    def _spelled(self, benefit: float) -> str:
        largest = self.moderate.abs().max(axis=None)
        decimals = max(2 - int(np.floor(np.log10(largest or 1))), 0) if self.extreme.empty else 1
        return f"{benefit:+,.{decimals}f}"


def missing_outcomes(fit: Fit, sample: Sample, focus: int) -> MissingOutcomes | None:
    """None if there is no benefit to speak of, or every row has an outcome."""
    voice = fit.voice(focus)
    arms = None if voice.relative else sample.arms()
    if arms is None or not arms.is_unseen.any() or len(arms.names) < 2:
        return None
    is_chance = voice.scale == 100
    means = _shifted_means(fit, sample, arms, focus, _shifts(is_chance, sample.observed[focus]))
    control = 0 if arms.is_split else int(np.abs(arms.treatments - fit.control).argmin())
    others = [arm for arm in range(len(arms.names)) if arm != control]

    def benefits(suppositions: dict[str, tuple[str, str]]) -> pd.DataFrame:
        rows = [
            means[treated][others] - means[untreated][control]
            for treated, untreated in suppositions.values()
        ]
        names = [f"{arms.names[arm]} against {arms.names[control]}" for arm in others]
        return voice.scale * pd.DataFrame(rows, list(suppositions), names)

    return MissingOutcomes(
        counted=arms.sentence,
        moderate=benefits(_moderate(voice.good, is_chance)),
        extreme=benefits(_EXTREMES if is_chance else {}),
        measure=voice.measure,
    )


def _shifted_means(
    fit: Fit, sample: Sample, arms: Arms, focus: int, shifts: dict[str, Shift]
) -> dict[str, Array]:
    """For each shift: the cohort's mean under each arm's treatment, had its unseen been shifted."""

    def expected(among: np.ndarray, treatment: float) -> tuple[Array, Array]:
        chosen = np.flatnonzero(among)
        chosen = chosen[thinned(len(chosen), _MOST_ROWS)]
        x = _inputs(fit, sample, arms.rows[chosen])
        x[fit.joint.treatment] = treatment
        values = fit.joint.answer(lambda said: said.fitted_value, x)[focus, :, 0]
        return values, arms.weights[chosen]

    means = {name: np.zeros(len(arms.names)) for name in shifts}
    for arm, treatment in enumerate(arms.treatments):
        values, weights = expected(np.ones(len(arms.rows), bool), treatment)
        for mean in means.values():
            mean[arm] = np.average(values, weights=weights)
        members = arms.arms == arm
        if share := np.average(arms.is_unseen[members], weights=arms.weights[members]):
            values, weights = expected(members & arms.is_unseen, treatment)
            for name, shift in shifts.items():
                means[name][arm] += share * np.average(shift(values) - values, weights=weights)
    return means


def _inputs(fit: Fit, sample: Sample, rows: Indices) -> Array:
    """A gap that the model cannot average over takes the typical value."""
    frame, own = sample.cohort.frame.iloc[rows], sample.variables[: len(fit.variables)]
    x = np.stack([variable.encode(frame[variable.name]) for variable in own])
    is_required = np.array([[variable in fit.required] for variable in fit.variables])
    return np.where(np.isnan(x) & is_required, fit.typical, x)


def _shifts(is_chance: bool, observed: Array) -> dict[str, Shift]:
    if is_chance:
        return {
            "same": np.asarray,
            "up": lambda p: _ODDS * p / (1 - p + _ODDS * p),
            "down": lambda p: p / (p + _ODDS * (1 - p)),
            "all": np.ones_like,
            "none": np.zeros_like,
        }
    step = _DEVIATIONS * observed.std()

    def up(means: Array) -> Array:
        limits = np.maximum(means, observed.max())
        return np.minimum(means + step, limits)

    def down(means: Array) -> Array:
        limits = np.minimum(means, observed.min())
        return np.maximum(means - step, limits)

    return {"same": np.asarray, "up": up, "down": down}


_EXTREMES = {
    "all had it with treatment, and none with the control": ("all", "none"),
    "all had it with the control, and none with treatment": ("none", "all"),
}


def _moderate(good: bool | None, is_chance: bool) -> dict[str, tuple[str, str]]:
    """In words, with the shift under treatment and that under the control."""
    verb, up, down = ("did", "better", "worse") if good else ("did", "worse", "better")
    if good is None:
        verb, up, down = (
            ("had it", "more often", "less often") if is_chance else ("were", "higher", "lower")
        )
    return {
        "did as similar patients did": ("same", "same"),
        f"{verb} {up} in both groups": ("up", "up"),
        f"{verb} {down} in both groups": ("down", "down"),
        f"{verb} {up} with treatment, and {down} with the control": ("up", "down"),
        f"{verb} {down} with treatment, and {up} with the control": ("down", "up"),
    }
