"""Which effects may be learned by comparing a patient's rows with each other.

What a year does to one patient need not be what sets the old apart from the young, and a new
patient's answer needs the latter. So only the treatment is compared, and predictors that hardly
differ between patients, as a visit's number. Any other that changes is adjusted for, and so is the
order of the visits if that is known, since patients may get better anyway.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...arrays import Array, Indices
from ..model import Model
from .patients import Chunk, Visits

_LEAST_CHANGE = 0.05
"""An outcome that changes within patients less than this, against between them, was copied."""
_MOST_BETWEEN = 0.2
"""Of a compared predictor's variance."""
_FEWEST_PATIENTS = 4.5
_SAME_AS_ORDER = 0.8
_TREATED_ALIKE = 0.97
"""These two are shares of the variance within patients that the order of visits explains."""


@dataclass(frozen=True, eq=False)
class Plan:
    columns: Indices
    """Of the design, that change within patients. It is empty if nothing is compared."""
    are_compared: np.ndarray
    """For each of those. The others are only adjusted for."""
    orders: int
    """How many `visit_orders` are adjusted for too: all or none."""
    treatment: int | None
    """If it is compared."""
    informing: float
    """About how many patients the comparisons rest on."""
    is_even: bool = False
    """Whether a patient counts just the same in them with two rows as with many, and not half."""

    @classmethod
    def of(cls, model: Model, visits: Visits, whole: Chunk, treatment: int | None) -> Self:
        x = visits.x[:, whole.rows]
        changes = changing(x, whole)
        deviations = {index: whole.centred(x[index]) for index in np.flatnonzero(changes).tolist()}
        informing = {
            index: _patients_informing(values, whole)
            for index, values in deviations.items()
            if index == treatment or _is_of_the_visit(values, x[index], whole)
        }
        compared = {index for index, count in informing.items() if count >= _FEWEST_PATIENTS}
        formula = model.formula
        columns: list[int] = []
        are_compared: list[bool] = []
        for term, span in zip(formula.linear_terms, formula.spans, strict=False):
            if compared and formula.is_linear and changes[list(term.inputs)].any():
                columns += range(span.start, span.stop)
                are_compared += [not compared.isdisjoint(term.inputs)] * term.size
        orders = 0
        if columns and treatment in compared:
            order = whole.centred(visit_orders(visits, whole))
            limits = dict.fromkeys(compared, _SAME_AS_ORDER) | {treatment: _TREATED_ALIKE}
            if all(_explained(deviations[index], order) < limits[index] for index in compared):
                orders = len(order)
        return cls(
            columns=np.array(columns, np.intp),
            are_compared=np.array(are_compared, bool),
            orders=orders,
            treatment=treatment if columns and treatment in compared else None,
            informing=min((informing[index] for index in compared), default=np.inf),
        )

    def comparing_nothing(self) -> Self:
        """The part between patients is still adjusted for the order."""
        are_compared = np.zeros_like(self.are_compared)
        return replace(self, are_compared=are_compared, treatment=None, informing=np.inf)

    def placing(self, are_chosen: np.ndarray, model: Model) -> Array:
        """From some of its columns, in each linear predictor, to θ."""
        places = [span.start + self.columns[are_chosen] for span in model.coefficient_spans]
        return 1.0 * (np.arange(model.size)[:, None] == np.concatenate(places))

    def among_residuals(self, are_chosen: np.ndarray, model: Model) -> np.ndarray:
        """Some of its columns, among them all and the orders: by linear predictor, then column."""
        chosen = np.append(are_chosen, np.zeros(self.orders, bool))
        return np.tile(chosen, model.outcome.linear_predictors)


def visit_orders(visits: Visits, chunk: Chunk) -> Array:
    """Which occasion each row is; or, where there are many, some curves in its time and place."""
    if visits.occasions is not None:
        return 1.0 * (visits.occasions[chunk.rows] == np.arange(visits.occasions.max())[:, None])
    if visits.times is None:
        return np.zeros((0, len(chunk.rows)))
    times, places = visits.times[chunk.rows], chunk.places
    elapsed = times - chunk.to_rows(times[chunk.starts])
    return np.array([places == 0, np.log1p(places), elapsed, np.log1p(elapsed)])


def changing(x: Array, whole: Chunk) -> np.ndarray:
    """For each predictor, whether it does within any patient. `x` is in the order of `whole`."""
    return (np.diff(x) != 0)[:, whole.places[1:] > 0].any(axis=1)


def is_copied(outcomes: Array, whole: Chunk) -> bool:
    """Whether a patient has one outcome, written on each row. A few slips do not change that."""
    differs = np.diff(outcomes[whole.rows]) != 0
    is_same_patient = whole.places[1:] > 0
    if not is_same_patient.any():
        return True
    shares = np.unique(outcomes, return_counts=True)[1] / len(outcomes)
    return bool(differs[is_same_patient].mean() <= _LEAST_CHANGE * (1 - shares @ shares))


def _is_of_the_visit(deviations: Array, values: Array, whole: Chunk) -> bool:
    within = deviations @ deviations / (len(values) - len(whole.sizes))
    return bool(within > (1 - _MOST_BETWEEN) * values.var())


def _patients_informing(deviations: Array, whole: Chunk) -> float:
    variances = whole.sums(deviations**2) / whole.sizes
    return float(variances.sum() ** 2 / (variances @ variances))


def _explained(deviations: Array, order: Array) -> float:
    sums = order @ deviations
    return float(sums @ np.linalg.pinv(order @ order.T) @ sums / (deviations @ deviations))
