"""The least-squares line through a score's Beta-prior log-odds, for any α and β at once.

The log-odds split into a part for each parameter:

    z = log(α / β) + log(1 + u / α) - log(1 + (1 - u) / β)

The line's level and slope are weighted sums of z over the rows, and each such sum equals one over
about 75 nodes. So the work does not grow with the cohort, and α and β may be `Blanks`.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander
from scipy.special import logit

from ..arrays import Array
from ..errors import DataError
from ..parallel import serial_blas
from . import transforms
from .explorer import Data
from .transforms import Bounds

_LEAST = 1e-6
_ROUNDING = 1e-11
"""As a share of the range. A prediction so near a bound is on it."""
_MOST_DISTINCT = 2000
_GROUPS = 500
_CHUNK = 8192


class _Nodes(NamedTuple):
    values: Array
    weights: Array
    """A row for the line's level, and one for its slope."""

    @classmethod
    def of(cls, unit: Array, weights: Array, least: float) -> _Nodes:
        """Chebyshev interpolation in s = log(u + least), to 1e-11 or better.

        For any α of `least` or more, log(1 + u / α) is analytic within π of the real s axis,
        which sets the number of nodes.
        """
        start = np.log(least)
        half = (np.log1p(least) - start) / 2
        degree = int(33 / np.arcsinh(np.pi / half))
        places = (np.log(unit + least) - start) / half - 1
        moments = sum(
            weights[:, row : row + _CHUNK] @ chebvander(places[row : row + _CHUNK], degree)
            for row in range(0, len(places), _CHUNK)
        )
        nodes = chebpts1(degree + 1)
        at_nodes = np.linalg.solve(chebvander(nodes, degree).T, np.transpose(moments)).T
        return cls(np.exp(start + half * (nodes + 1)) - least, at_nodes)

    def sums(self, parameter: Any) -> Any:
        return self.weights @ np.log1p(self.values / parameter)


class Groups(NamedTuple):
    """Rows that are neighbours in x: each group's lowest and highest x, and its size."""

    lowest: Array
    highest: Array
    sizes: Array

    @classmethod
    def of_each(cls, x: Array) -> Groups:
        return cls(x, x, np.ones(len(x)))

    @classmethod
    def few(cls, x: Array) -> Groups:
        """One for each distinct value, unless those are too many to send to a browser."""
        values, counts = np.unique(x, return_counts=True)
        if len(values) <= _MOST_DISTINCT:
            return cls(values, values, counts.astype(float))
        edges = np.linspace(0, len(values), _GROUPS + 1).astype(int)
        sizes = np.add.reduceat(counts, edges[:-1]).astype(float)
        return cls(values[edges[:-1]], values[edges[1:] - 1], sizes)


@dataclass(frozen=True)
class PriorLine:
    alpha: Any
    beta: Any
    level: Any
    slope: Any
    bounds: Bounds

    def raw(self, x: Array) -> Any:
        """The predictions at some centred x, before they are pulled in."""
        z = self.level + self.slope * x
        unit: Any = transforms.inverse_beta_prior_logit(z, self.alpha, self.beta, raw=True)
        for end in transforms.UNIT:
            unit = np.where(abs(unit - end) < _ROUNDING, end, unit)
        return transforms.from_unit(unit, self.bounds)

    def pulled_in(self, groups: Groups) -> tuple[Any, Any]:
        """The fewest and the most predictions that can lie beyond the bounds."""
        ends = logit(transforms.regularise(transforms.UNIT, self.alpha, self.beta))
        ends = ends + (ends[1] - ends[0]) * np.array([-_ROUNDING, _ROUNDING])
        with np.errstate(divide="ignore"):  # A flat line meets the bounds at infinity.
            crossings = (ends - self.level) / self.slope
        left, right = crossings.min(axis=0), crossings.max(axis=0)
        lowest, highest, sizes = groups
        fewest = (highest < left) @ sizes + (lowest > right) @ sizes
        most = np.maximum(lowest < left, highest > right) @ sizes
        return fewest, most


class PriorLines:
    def __init__(self, data: Data) -> None:
        self.bounds = data.bounds
        self.estimated = transforms.estimate_beta_prior(data.y, data.bounds)
        self.least = min(_LEAST, *self.estimated)
        """The smallest α or β that can be asked about."""
        if self.least < 1e-12:
            raise DataError(
                f"'{data.name}' lies almost wholly on its bounds, so no Beta prior can be "
                "estimated. Model it as a yes-or-no outcome."
            )
        unit = transforms.to_unit(data.y, data.bounds)
        weights = np.stack([np.full(len(unit), 1 / len(unit)), data.slope_weights])
        with serial_blas():
            self._successes = _Nodes.of(unit, weights, self.least)
            self._failures = _Nodes.of(1 - unit, weights, self.least)

    def at(self, alpha: Any, beta: Any) -> PriorLine:
        level, slope = self._successes.sums(alpha) - self._failures.sums(beta)
        return PriorLine(alpha, beta, np.log(alpha / beta) + level, slope, self.bounds)
