"""What a model keeps of one variable: its rounded range, scale and bands."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, round_step, thinned
from .groups import FEWEST_IN_GROUP
from .tails import margin

_MOST_ROWS = 20_000
_MOST_LISTED_VALUES = 12
_BESIDE_A_HOLE = 10
_LEAST_HOLE = 0.2
"""Of the range."""
_MISMATCH = 2.0
"""How many standard deviations apart two different categories are."""


@dataclass(frozen=True, eq=False)
class StudiedRange:
    """A category's values are its level numbers."""

    low: float
    high: float
    step: float
    """The precision that a control for it needs."""
    typical: float
    scale: float
    edges: Array
    """Between its bands."""
    means: tuple[float, ...]
    """A number's mean; or each category's share, which is 0 for one with under five patients."""
    levels: int = 0
    values: tuple[float, ...] = ()
    """The values of a number that has only a few."""
    is_site: bool = False
    """No patient is more or less like another for their site."""
    margins: tuple[float, float] = (0.0, 0.0)
    """How far below `low`, and above `high`, a thin tail is taken to go on."""
    hole: tuple[float, float] | None = None
    """A wide stretch that no one was in, as between no dose and the least that is ever given."""

    @classmethod
    def of_category(cls, codes: Array, levels: int) -> StudiedRange:
        counts = np.bincount(codes.astype(np.intp), minlength=levels)
        shares = np.where(counts < FEWEST_IN_GROUP, 0, counts / len(codes)).round(2)
        return cls(
            low=0.0,
            high=levels - 1.0,
            step=1.0,
            typical=float(counts.argmax()),
            scale=1.0,
            edges=np.arange(0.5, levels - 1, dtype=np.float64),
            means=tuple(shares.tolist()),
            levels=levels,
        )

    @classmethod
    def of_sites(cls, codes: Array, levels: int) -> StudiedRange:
        """The typical patient is at the last, which is any other site."""
        studied = cls.of_category(codes, levels)
        return replace(studied, typical=levels - 1.0, edges=np.zeros(0), is_site=True)

    @classmethod
    def of_number(cls, x: Array, bands: int, chance: float) -> StudiedRange:
        """About that `chance` of ordinary patients lie beyond each margin."""
        low = float(x.min())
        high = float(x.max())
        ordered = np.sort(x[thinned(len(x), _MOST_ROWS)])
        rises = ordered[1:] > ordered[:-1]
        is_first = np.concatenate([[True], rises])
        firsts = np.flatnonzero(is_first)
        distinct = ordered[firsts]
        values = _listed_values(distinct, np.diff(firsts, append=len(ordered)), low, high)

        span = high - low or abs(high) or 1.0
        step = round_step(span / 70)
        least_step = 1.0 if (distinct == np.rint(distinct)).all() else 0.0
        step = max(step, least_step)

        typical = float(ordered[len(ordered) // 2])
        margins, hole = (0.0, 0.0), None
        if values:
            edges = (distinct[1:] + distinct[:-1]) / 2
        else:
            lowest, highest = low - margin(-x, chance), high + margin(x, chance)
            if low >= 0:  # No dose at all is not a small one, and an amount is never negative.
                lowest = max(lowest, min(low, step) / 2)
            low = np.floor(low / step + 1e-9) * step
            high = np.ceil(high / step - 1e-9) * step
            margins = _significant(max(low - lowest, 0), 2), _significant(max(highest - high, 0), 2)
            hole = _widest_hole(x, ordered, step)
            typical = _round_median(ordered, step, least_step)
            edges = _quantile_edges(ordered, bands, round_step(ordered.std() / 10 or step))
        return cls(
            low=_significant(low, 12),
            high=_significant(high, 12),
            step=_significant(step, 12),
            typical=_significant(typical, 12),
            scale=span / _MISMATCH if len(distinct) <= 2 else _significant(ordered.std(), 2),
            edges=edges,
            means=(_significant(x.mean(), 4),),
            values=values,
            margins=margins,
            hole=hole,
        )

    def typical_of(self, x: Array) -> StudiedRange:
        """With the `typical` value of some of its patients."""
        ordered = np.sort(x[~np.isnan(x)])
        if not self.is_continuous or len(ordered) < FEWEST_IN_GROUP:
            return self
        least_step = 1.0 if (ordered == np.rint(ordered)).all() else 0.0
        return replace(
            self, typical=_significant(_round_median(ordered, self.step, least_step), 12)
        )

    def weighted(self, x: Array, weights: Array) -> StudiedRange:
        """With the means of those whom these rows stand for."""
        known = ~np.isnan(x)
        x, weights = x[known], weights[known] / weights[known].sum()
        if not self.levels:
            return replace(self, means=(_significant(x @ weights, 4),))
        shares = np.bincount(x.astype(np.intp), weights, self.levels).round(2)
        return replace(self, means=tuple(np.where(self.means, shares, 0).tolist()))

    def has_rare(self, rows: int) -> bool:
        """As far as its rounded `means` tell, whether under five of the rows have some value."""
        if self.levels:
            return 0 in self.means
        if len(self.values) != 2:
            return False
        share = (self.means[0] - self.low) / (self.high - self.low)
        return min(share, 1 - share) * rows < FEWEST_IN_GROUP - 0.5

    @property
    def quartiles(self) -> tuple[float, float]:
        """Roughly; or the ends, for a number with few values."""
        if len(self.values) > 1 or len(self.edges) < 2:
            return self.low, self.high
        quarter = len(self.edges) // 4
        return float(self.edges[quarter]), float(self.edges[-1 - quarter])

    @property
    def is_continuous(self) -> bool:
        return not (self.levels or self.values)

    @property
    def width(self) -> int:
        """How many `coordinates` it has."""
        return 1 if self.is_site else max(self.levels, 1)

    def grid(self, most: int = 200) -> Array:
        """Its ends, and up to about `most` round values between, with a number's few values."""
        return self.steps(most).clip(self.low, self.high)

    def steps(self, most: int) -> Array:
        """The same evenly spaced, so that the first and last may lie beyond its ends."""
        span = self.high - self.low
        step = max(self.step, round_step(2 * span / most or self.step))
        start = np.floor(self.low / step + 1e-4) * step
        if len(self.values) > 1:
            unit = round_step(span / 1e4)
            multiples = np.rint((np.array(self.values) - self.low) / unit).astype(int)
            common = np.gcd.reduce(multiples) * unit
            if span / common <= most:
                start, step = self.low, common / max(1, int(common / step))
        count = int(np.ceil((self.high - start) / step - 1e-4))
        return np.array([_significant(start + index * step, 10) for index in range(count + 1)])

    def excess(self, x: Array) -> Array:
        """Above 0 beyond its ends; and above 1 beyond their margins too, or in its hole."""
        below, above = (allowed + self._slack for allowed in self.margins)
        excess = np.maximum(
            (self.low - self._slack - x) / below, (x - self.high - self._slack) / above
        )
        return np.where(self.is_in_hole(x), np.inf, excess) if self.hole else excess

    def is_in_hole(self, x: Array) -> np.ndarray:
        start, end = self.hole or (0, 0)
        return (start + self._slack < x) & (x < end - self._slack)

    @property
    def _slack(self) -> float:
        """What 32-bit floats lose."""
        return 1e-7 * max(abs(self.low), abs(self.high), 1e-30)

    def band(self, x: Array) -> np.ndarray:
        """How many edges lie at or below each value. Counting beats searching so few."""
        return np.add.reduce(np.less_equal.outer(self.edges, x), axis=0, dtype=np.int16)

    def coordinates(self, x: Array) -> Array:
        """Rows in which straight-line distance means standard deviations. Unknown stays NaN."""
        if self.is_site:
            return np.zeros_like(x[None])
        if len(self.values) > 2:  # Doses of 0, 5, 50 and 200 are each one step apart.
            steps = np.arange(len(self.values))
            return np.interp(x, self.values, steps / steps.std())[None]
        if not self.levels:
            return (x[None] - self.typical) / self.scale
        indicators = np.where(x == np.arange(self.levels)[:, None], _MISMATCH / np.sqrt(2), 0)
        return np.where(np.isnan(x), np.nan, indicators)


def _listed_values(
    distinct: Array, counts: np.ndarray, low: float, high: float
) -> tuple[float, ...]:
    """A number's values, if there are few and none could point to a patient."""
    is_code = len(distinct) < 3 and np.isin(distinct, (0, 1, 2)).all()
    are_common = len(distinct) <= _MOST_LISTED_VALUES and counts.min() >= FEWEST_IN_GROUP
    are_all_seen = (low, high) == (distinct[0], distinct[-1])
    return tuple(distinct.tolist()) if (is_code or are_common) and are_all_seen else ()


def _round_median(ordered: Array, step: float, least_step: float) -> float:
    """More finely than `step` where a long tail has made that coarse."""
    lower, median, upper = ordered[len(ordered) * np.arange(1, 4) // 4]
    precision = max(min(step, round_step((upper - lower) / 10 or step)), least_step)
    return round(median / precision) * precision


def _widest_hole(x: Array, ordered: Array, step: float) -> tuple[float, float] | None:
    """With its ends rounded into it. It needs patients enough on both sides to be no accident."""
    inner = ordered[_BESIDE_A_HOLE - 1 : 1 - _BESIDE_A_HOLE]
    if len(inner) < 2:
        return None
    place = np.diff(inner).argmax()
    before, after = inner[place : place + 2]
    spread_out = int(np.sum((ordered != before) & (ordered != after)))
    least = max(_LEAST_HOLE, _BESIDE_A_HOLE / max(spread_out, 1)) * (ordered[-1] - ordered[0])
    start = _significant(np.ceil(before / step - 1e-9) * step, 12)
    end = _significant(np.floor(after / step + 1e-9) * step, 12)
    is_a_hole = end - start > max(least, step) and not ((before < x) & (x < after)).any()
    return (start, end) if is_a_hole else None


def _quantile_edges(ordered: Array, bands: int, precision: float) -> Array:
    quantiles = ordered[len(ordered) * np.arange(1, bands) // bands]
    edges = np.unique(np.rint(quantiles / precision) * precision)
    return edges[(edges > ordered[0]) & (edges <= ordered[-1])]


def _significant(value: float, digits: int) -> float:
    return float(f"{value:z.{digits}g}")
