"""What a model keeps of one variable: its rounded range, scale and bands."""

import numpy as np
from msgspec import Struct

from ..arrays import Array, round_step, thinned
from .groups import FEWEST_IN_GROUP

_MOST_ROWS = 20_000
_MISMATCH = 2.0
"""How many standard deviations apart two different categories are."""


class Axis(Struct, frozen=True):
    """One variable's rounded range, scale and bands. A category's values are its level numbers."""

    low: float
    high: float
    step: float
    """The precision that a control for it needs."""
    typical: float
    scale: float
    edges: np.ndarray
    levels: int
    values: tuple[float, ...]
    """The values of a number that has only a few."""
    means: tuple[float, ...]
    """A number's mean; or each category's share, which is 0 for one with under five patients."""

    @property
    def middle(self) -> tuple[float, float]:
        """About the lower and upper quartiles."""
        if len(self.values) > 1 or len(self.edges) < 2:
            return self.low, self.high
        return float(self.edges[len(self.edges) // 4]), float(self.edges[-1 - len(self.edges) // 4])

    @classmethod
    def learn(cls, x: Array, levels: int, bands: int, strict: bool) -> "Axis":
        if levels:
            counts = np.bincount(x.astype(np.intp), minlength=levels)
            shares = np.where(counts < FEWEST_IN_GROUP, 0, counts / len(x)).round(2)
            edges = np.arange(levels - 1) + 0.5
            return cls(
                0.0,
                levels - 1.0,
                1.0,
                float(counts.argmax()),
                1.0,
                edges,
                levels,
                (),
                tuple(shares.tolist()),
            )
        low, high, ordered = (
            float(x.min()),
            float(x.max()),
            np.sort(x[thinned(len(x), _MOST_ROWS)]),
        )
        firsts = np.flatnonzero(np.concatenate([[True], ordered[1:] > ordered[:-1]]))
        distinct, counts = ordered[firsts], np.diff(firsts, append=len(ordered))
        few = np.isin(distinct, (0, 1, 2)).all() and len(distinct) < 3
        few = few or (len(distinct) <= 12 and counts.min() >= FEWEST_IN_GROUP)
        values = (
            tuple(distinct.tolist()) if few and (low, high) == (distinct[0], distinct[-1]) else ()
        )
        span = high - low or abs(high) or 1.0
        step, coarse = round_step(span / 70), round_step(span / (30 if strict else 12))
        if (distinct == np.rint(distinct)).all():
            step, coarse = max(step, 1.0), max(coarse, 1.0)
        typical = float(ordered[len(ordered) // 2])
        edges = (distinct[1:] + distinct[:-1]) / 2
        if not values:
            # Rounding must not make it seem that some patients went untreated.
            down = step if strict and low < coarse else coarse
            low, high = np.floor(low / down + 1e-9) * down, np.ceil(high / coarse - 1e-9) * coarse
            typical, fine = round(typical / step) * step, round_step(ordered.std() / 10 or step)
            edges = np.unique(
                np.rint(ordered[len(ordered) * np.arange(1, bands) // bands] / fine) * fine
            )
            edges = edges[(edges > distinct[0]) & (edges <= distinct[-1])]
        scale = span / _MISMATCH if len(distinct) <= 2 else float(f"{ordered.std():.2g}")
        low, high, step, typical = (float(f"{v:.12g}") for v in (low, high, step, typical))
        return cls(
            low,
            high,
            step,
            typical,
            scale,
            edges,
            0,
            values,
            (float(f"{x.mean():.4g}"),),
        )

    def grid(self, most: int = 200) -> Array:
        """Round values across the range, at most about `most`, with a number's few values."""
        span = self.high - self.low
        step = max(self.step, round_step(2 * span / most))
        if self.values:
            unit = round_step(span / 1e4)
            common = (
                np.gcd.reduce(np.rint((np.array(self.values) - self.low) / unit).astype(int)) * unit
            )
            step = common / max(1, int(common / step)) if span / common <= most else step
        count = int(np.ceil(span / step - 1e-9))
        return np.array([float(f"{self.low + index * step:.10g}") for index in range(count + 1)])

    def band(self, x: Array) -> np.ndarray:
        """How many edges lie at or below each value. Counting beats searching so few."""
        return np.add.reduce(np.less_equal.outer(self.edges, x), axis=0, dtype=np.int16)

    def coordinates(self, x: Array) -> Array:
        """Rows in which straight-line distance means standard deviations. Unknown stays NaN."""
        if len(self.values) > 2:  # Doses of 0, 5, 50 and 200 are each one step apart.
            steps = np.arange(len(self.values))
            return np.interp(x, self.values, steps / steps.std())[None]
        if not self.levels:
            return (x[None] - self.typical) / self.scale
        indicators = (x == np.arange(self.levels)[:, None]) * (_MISMATCH / np.sqrt(2))
        return np.where(np.isnan(x), np.nan, indicators)
