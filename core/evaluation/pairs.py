"""Each model is judged on its own rows, and two models are compared on those that they share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ..intervals import Score
from ..outcomes.scoring.judged import Judged
from .candidates import NO_MODEL

_WORTHWHILE = 0.005
"""Models that nearly agree can differ consistently by a share of the loss too small to matter."""
_GROSS = 0.5
"""A few wild predictions widen the interval as much as they add to the loss, so it spans 0."""


def difference(first: Judged, second: Judged) -> Score:
    """The first's loss less the second's, on the same patients."""
    return first.score("difference", first.losses - second.losses)


@dataclass(frozen=True)
class Pairs:
    judged: Mapping[str, Judged]
    rows: Mapping[str, np.ndarray]
    """For each model and each row of the sample: whether it is among those judged."""

    def shared(self, first: str, second: str) -> np.ndarray:
        return self.rows[first] & self.rows[second]

    def gap(self, first: str, second: str) -> Score:
        if not self.shared(first, second).any():
            return Score("difference", np.nan, np.nan, np.nan)
        return difference(self._beside(first, second), self._beside(second, first))

    def beats(self, first: str, second: str) -> bool:
        gap = self.gap(first, second)
        if not gap.upper < 0:
            return False
        return second == NO_MODEL or -gap.value > _WORTHWHILE * self._beside(second, first).loss

    def any_beats_no_model(self, keys: Iterable[str]) -> bool:
        return any(self.beats(key, NO_MODEL) for key in keys if key in self.judged)

    def is_worse_than_no_model(self, key: str) -> bool:
        is_gross = self.gap(key, NO_MODEL).value > _GROSS * self._beside(NO_MODEL, key).loss
        return is_gross or self.beats(NO_MODEL, key)

    def _beside(self, key: str, other: str) -> Judged:
        kept = self.rows[other][self.rows[key]]
        return self.judged[key] if kept.all() else self.judged[key].take(kept)
