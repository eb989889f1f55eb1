"""Outcomes that are one of a few classes, so that what is estimated is a chance."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, Indices
from ..cohort.table import Cohort
from ..errors import DataError
from ..intervals import Range
from ..sentences.chances import ChanceVoice
from ..sentences.framing import Framing
from ..sentences.odds import OddsVoice
from ..sentences.voice import Voice
from .links import LOGIT
from .outcome import FEWEST_EVENTS, Outcome, Request, classes_have_no_scale, constant_outcome
from .scoring.chances import JudgedChances
from .scoring.judged import Judged
from .summaries import Share, Summary

MOST_CLASSES = 12


class ChanceOutcome(Outcome):
    link = LOGIT

    @staticmethod
    def read_levels(cohort: Cohort, request: Request) -> tuple[str, ...]:
        name = request.column
        if request.bounds is not None:
            raise classes_have_no_scale(name)
        levels = cohort.levels(name, MOST_CLASSES)
        if len(levels) == 1:
            raise constant_outcome(name, levels[0])
        if not levels:
            raise DataError(
                f"'{name}' does not have between 2 and {MOST_CLASSES} different values, so it "
                "cannot be modelled as classes. Group its values, or choose another outcome."
            )
        return levels

    def check_enough(self, y: Array, patients: Indices | None) -> None:
        commonest = int(np.bincount(y[0].astype(np.intp)).argmax())
        is_event = y[0] != commonest
        if patients is None:
            events = int(is_event.sum())
            total = len(is_event)
        else:
            events = len(np.unique(patients[is_event]))
            total = len(np.unique(patients))
        if events < FEWEST_EVENTS:
            raise DataError(
                f"There are too few events to fit or validate a model: only {events} of "
                f"{total:,} patients have '{self.name}' other than "
                f"'{self.variable.levels[commonest]}'. At least {FEWEST_EVENTS} are needed, "
                "and about 100 for a dependable model. Add more patients."
            )

    @property
    def possible_values(self) -> int:
        return len(self.variable.levels)

    def runs_away(self, last_move: float) -> bool:
        """A small gradient proves nothing, since it also vanishes under separation.

        But if Newton's step moves no row's log-odds by 1, the weights that it implies solve the
        score equations, so a maximum exists. Under separation it stays at 1 or more for ever.
        """
        return last_move >= 0.5

    def point_estimate(self, median: Array, find_mean: Callable[[], Array]) -> Array:
        """A chance is its posterior mean: the rate to expect among such patients."""
        return np.minimum(find_mean(), 1)

    def plain_average(self, y: Array, weights: Array) -> Array:
        """A class that no row has is given half a patient, since a chance of 0 has no log."""
        counts = np.bincount(y[0].astype(np.intp), weights, self.possible_values)
        every_class = np.arange(self.possible_values, dtype=float)[None]
        return super().plain_average(every_class, np.where(counts > 0, counts, 0.5))

    def summaries(self, y: Array) -> list[Summary]:
        shares = np.where(np.isnan(y), np.nan, self.observed(y))
        levels = [self.variable.shown(level) for level in self.classes or self.variable.levels[1:]]
        return [
            Share(level, f"% with {self.variable.title} “{level}”", values)
            for level, values in zip(levels, shares, strict=True)
        ]

    def judge(
        self, predicted: Array, ranges: Range | None, y: Array, patients: Indices | None
    ) -> Judged:
        return JudgedChances(predicted, self.observed(y), patients)

    def voice(self, framing: Framing, focus: int) -> Voice:
        """A case-control study's share of cases was chosen, so it gives no absolute chance."""
        voice = OddsVoice if framing.case_control else ChanceVoice
        return voice(self.variable, framing, self.classes, focus)
