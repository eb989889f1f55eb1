"""Worksheets from a patient's values to what a regression says of them."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from ...applicability.ranges import StudiedRange
from ...arrays import Array
from ...engine.regression import Regression
from ...outcomes.outcome import Outcome
from ...posterior.measurements import Measurement
from ...posterior.particles import LATTICE_POINTS
from ...terms.bases import Basis, Contrasts
from ...worksheet.blanks import blanks
from ...worksheet.from_jax import written_out
from ...worksheet.gradients import gradient
from ...worksheet.packing import as_text, pack
from ...worksheet.steps import Worksheet
from ...worksheet.tables import look_up_row, tabulate

_BEYOND = np.array([0.25, 1, 4])
"""Tables go on for these multiples of a range, since an unknown value may be drawn beyond it."""
_LINEAR_PREDICTORS = np.linspace(-32, 32, 33)
_SCORES = np.linspace(-4, 4, 81)
"""The Normal scores of the levels at which an inner part is tabulated."""


def mean_sheet(
    regression: Regression, ranges: tuple[StudiedRange, ...], with_slopes: bool
) -> dict[str, Any]:
    """Each class's mean. With weights for the classes, the gradient of their sum in θ too."""
    sheet, outcome = Worksheet(), regression.outcome
    x = blanks(sheet, "x", len(ranges), 1)
    time = blanks(sheet, "time", 1)
    theta = blanks(sheet, "theta", len(regression.theta))
    eta = regression.model.eta(theta, _design(regression, ranges, x))
    is_in_jax = type(outcome).linked_means is Outcome.linked_means
    linked = written_out(outcome.linked_mean, eta) if is_in_jax else outcome.linked_by(eta, time)
    means = outcome.link.inverse(linked)
    numbers = {"eta": eta, "linked": linked, "mean": means}
    if with_slopes:
        numbers["mean's slope"] = gradient(means, 1, linked)
        numbers["f's slope"] = gradient(linked[0], 1, eta[0])
        numbers["gradient"] = gradient(linked, blanks(sheet, "classes", *linked.shape), theta)
    return pack(sheet, numbers)


def link_sheet(outcome: Outcome) -> dict[str, Any]:
    """From an average of means back to the link's scale; and from that to the user's units."""
    sheet = Worksheet()
    mean = blanks(sheet, "mean", 1)
    given = blanks(sheet, "linked", 1)
    lowest, highest = outcome.link.inverse(np.array([-1e300, 1e300]))
    linked = outcome.link.forward(mean.clip(lowest + 1e-300, highest * (1 - 1e-15)))
    numbers = {"linked": linked, "slope": gradient(linked, 1, mean), "value": outcome.unlink(given)}
    return pack(sheet, numbers)


def measurement_sheets(
    measurement: Measurement, ranges: tuple[StudiedRange, ...]
) -> dict[str, Any]:
    """Its value at each level of the lattice; and any value's log-density, with its gradient."""
    regression = measurement.regression
    outcome = regression.outcome
    sheet = Worksheet()
    theta = blanks(sheet, "theta", len(regression.theta))
    x = blanks(sheet, "x", len(ranges), 1)
    level = blanks(sheet, "level", 1)
    value = blanks(sheet, "value", 1, 1)
    inputs = list(measurement.inputs)
    design = _design(regression, tuple(ranges[row] for row in inputs), x[inputs])
    eta = regression.model.eta(theta, design)
    y = outcome.nearest_possible(outcome.to_model(value))

    if count := outcome.possible_values:
        each = np.concatenate([_log_density(outcome, eta, np.full(1, k)) for k in range(count)])
        log_density = each[np.rint(y[0]).clip(0, count - 1)]
        below = np.exp(each).cumsum(axis=0)[:-1]
        drawn = (below < (level + 0.5) / LATTICE_POINTS).sum(axis=0)
    else:
        log_density = written_out(lambda eta, y: outcome.distribution(eta).log_prob(y[0]), eta, y)
        levels = (np.arange(LATTICE_POINTS, dtype=float) + 0.5) / LATTICE_POINTS
        studied = ranges[measurement.row]
        span = np.ptp(outcome.scaling.to_model(np.array([studied.low, studied.high])))
        drawn = _quantile(regression, eta, levels, level, min(span, 1) or 1)
    numbers = {
        "drawn": outcome.scaling.to_user(drawn),
        "log-density": log_density,
        "gradient": gradient(log_density, 1, theta),
    }
    return posterior(regression) | {
        "row": measurement.row,
        "inputs": inputs,
        "isPredictor": measurement.is_predictor,
        "listed": outcome.scaling.to_user(np.arange(count, dtype=float)).tolist(),
        "sheet": pack(sheet, numbers),
    }


def posterior(regression: Regression) -> dict[str, Any]:
    """θ, and its root a column at a time."""
    return {"theta": regression.theta.tolist(), "root": as_text(regression.root.T, "<f4")}


def with_tabulated_quantiles(regression: Regression) -> Outcome:
    """Its outcome, with a `quantile` that takes blanks."""

    def quantile(eta: Array, levels: Array) -> Array:
        return _quantile(regression, eta, levels, row=0)

    outcome = copy(regression.outcome)
    object.__setattr__(outcome, "quantile", quantile)
    return outcome


def _log_density(outcome: Outcome, eta: Any, y: Array) -> Any:
    return written_out(lambda eta: outcome.distribution(eta).log_prob(y.astype(float)), eta)


def _quantile(regression: Regression, eta: Any, levels: Array, row: Any, unit: float = 1) -> Any:
    """At one of these levels. An inner part's level may be any, and lies between two rows."""
    shared = regression.theta[regression.model.coefficient_count :]
    inner = regression.outcome.inner_part(eta, np.interp(row, np.arange(len(levels)), levels))
    if inner is None:
        return look_up_row(row, eta[0], *_quantiles(regression.outcome, shared, levels, unit))
    outcome, level = inner
    table = _quantiles(outcome, shared, np.r_[0, ndtr(_SCORES[1:-1]), 1], unit)
    place = np.interp(ndtri(level), _SCORES, np.arange(len(_SCORES), dtype=float))
    below = np.minimum(np.floor(place), len(_SCORES) - 2)
    low, high = (look_up_row(below + step, eta[0], *table) for step in (0, 1))
    return (below + 1 - place) * low + (place - below) * high


def _quantiles(outcome: Outcome, shared: Array, levels: Array, unit: float) -> tuple[Array, Array]:
    """Along f, with these shared parameters: a row for each level."""

    def at(f: Array) -> Array:
        eta = np.vstack([np.tile(f, len(levels)), np.outer(shared, np.ones(len(levels) * len(f)))])
        return outcome.quantile(eta, np.repeat(levels, len(f))).reshape(-1, len(f))

    return tabulate(at, _LINEAR_PREDICTORS, unit)


def _design(regression: Regression, ranges: tuple[StudiedRange, ...], x: Any) -> Any:
    formula = regression.model.formula
    bases = tuple(map(_Tabulated.of, formula.bases, ranges, strict=True))
    return replace(formula, bases=bases).design(x, out=x.like(np.zeros((formula.width, 1))))


@dataclass(frozen=True, eq=False)
class _Tabulated(Basis):
    knots: Array
    values: Array

    @classmethod
    def of(cls, basis: Basis, studied: StudiedRange) -> _Tabulated:
        if isinstance(basis, Contrasts):
            return cls(np.arange(basis.table.shape[1], dtype=float), basis.table)
        low, high = studied.low - studied.margins[0], studied.high + studied.margins[1]
        beyond = _BEYOND * (high - low or 1)
        inner = np.linspace(low, high, 2 if basis.size == 1 else 17)
        return cls(*tabulate(basis, np.unique([*(low - beyond), *inner, *(high + beyond)])))

    @property
    def size(self) -> int:
        return len(self.values)

    def __call__(self, x: Array) -> Array:
        rows = [np.interp(x, self.knots, row) for row in self.values]
        return np.stack(rows) if rows else np.empty((0, len(x)))  # One category has no contrast.
