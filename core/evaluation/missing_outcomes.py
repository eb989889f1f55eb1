"""How far the benefit would move, had the patients with no outcome done better or worse.

The model takes them to have done as similar patients did. If they were δ above that, their arm's
mean is higher by δ times their share of it, and the benefit moves by the difference between arms.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array, thinned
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
    benefits: pd.DataFrame
    """The average benefit as it is spoken, by supposition and by arm but the control."""
    measure: str
    explanation: str

    @property
    def sentences(self) -> list[str]:
        """For each arm, over the moderate suppositions."""
        sentences = []
        for arm, benefits in self.benefits.iloc[:5].items():
            expected, low, high = map(
                self.spelled, (benefits.iloc[0], benefits.min(), benefits.max())
            )
            sentences.append(
                f"For {arm}, the average difference is {expected}{self.measure}. Had those with "
                f"no outcome done somewhat better or worse, it would lie between {low} and {high}."
            )
        return sentences

    def spelled(self, benefit: float) -> str:
        largest = self.benefits.abs().max(axis=None)
        decimals = 1 if self.measure else max(2 - int(np.floor(np.log10(largest or 1))), 0)
        return f"{benefit:+,.{decimals}f}"

    @property
    def table(self) -> pd.DataFrame:
        spelled = self.benefits.map(self.spelled).add_prefix(f"Difference{self.measure}: ")
        return spelled.rename_axis("If those with no outcome").reset_index()


def missing_outcomes(fit: Fit, sample: Sample, focus: int) -> MissingOutcomes | None:
    """None if there is no benefit to speak of, or everyone has an outcome."""
    voice = fit.voice(focus)
    cohort = sample.cohort
    if fit.treatment is None or voice.relative or sample.size == len(cohort.frame):
        return None
    has_outcome = ~np.isnan(sample.outcome.encode(cohort.frame)).any(axis=0)
    arms = Arms.of(cohort, has_outcome, fit.treatment.variable)
    if not arms.is_unseen.any() or len(arms.names) < 2:
        return None

    def expected(among: np.ndarray, treatment: float | None = None) -> tuple[Array, Array]:
        chosen = np.flatnonzero(among)
        chosen = chosen[thinned(len(chosen), _MOST_ROWS)]
        x = _inputs(fit, cohort.frame.iloc[arms.rows[chosen]])
        if treatment is not None:
            x[fit.joint.treatment] = treatment
        return fit.joint.answer(lambda said: said.fitted_value, x)[focus, :, 0], arms.weights[
            chosen
        ]

    everyone = np.ones(len(arms.rows), bool)
    under_each = (expected(everyone, given) for given in arms.treatments)
    means = np.array([np.average(values, weights=weights) for values, weights in under_each])
    is_chance = voice.scale == 100
    shifts = _shifts(is_chance, sample.observed[focus])
    moves = {name: np.zeros(len(means)) for name in shifts}
    for arm in np.unique(arms.arms[arms.is_unseen]):
        members = arms.arms == arm
        values, weights = expected(members & arms.is_unseen)
        share = np.average(arms.is_unseen[members], weights=arms.weights[members])
        for name, shift in shifts.items():
            moves[name][arm] = share * np.average(shift(values) - values, weights=weights)

    control = int(np.abs(arms.treatments - fit.control).argmin())
    others = [arm for arm in range(len(means)) if arm != control]
    benefits = {
        words: voice.scale
        * ((means + moves[treated])[others] - (means + moves[untreated])[control])
        for words, (treated, untreated) in _suppositions(voice.good, is_chance).items()
    }
    names = [f"{arms.names[arm]} against {arms.names[control]}" for arm in others]
    by = "twice or half the odds" if is_chance else "half a standard deviation more or less"
    return MissingOutcomes(
        counted=arms.sentence,
        benefits=pd.DataFrame.from_dict(benefits, "index", columns=names),
        measure=" in 100" if is_chance else "",
        explanation=f"{voice.measure}: the difference, on average over the cohort. The data cannot "
        f"show how those patients did. Each shift is to {by} than similar patients had.",
    )


def _inputs(fit: Fit, frame: pd.DataFrame) -> Array:
    """A gap that the model cannot average over takes the typical value."""
    x = np.stack([variable.encode(frame[variable.name]) for variable in fit.variables])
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
    return {
        "same": np.asarray,
        "up": lambda means: np.minimum(means + step, np.maximum(means, observed.max())),
        "down": lambda means: np.maximum(means - step, np.minimum(means, observed.min())),
    }


def _suppositions(good: bool | None, is_chance: bool) -> dict[str, tuple[str, str]]:
    """In words, with the shift under treatment and that under the control. The moderate first."""
    up, down = {None: ("higher", "lower"), True: ("better", "worse"), False: ("worse", "better")}[
        good
    ]
    verb = "were" if good is None else "did"
    suppositions = {
        "did as similar patients did": ("same", "same"),
        f"{verb} {up} in both groups": ("up", "up"),
        f"{verb} {down} in both groups": ("down", "down"),
        f"{verb} {up} with treatment, and {down} with the control": ("up", "down"),
        f"{verb} {down} with treatment, and {up} with the control": ("down", "up"),
    }
    if is_chance:
        suppositions["all had it with treatment, and none with the control"] = "all", "none"
        suppositions["all had it with the control, and none with treatment"] = "none", "all"
    return suppositions
