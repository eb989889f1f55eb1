"""Groups of patients who all had one outcome, or none of whom had some class or passed some grade.

The likelihood is then flat on one side and steep on the other, while Laplace's approximation is
symmetric, so an interval may reach far too high, or hardly leave the floor. But if none of n
patients differ, up to about 3 in n of later ones may (the rule of three). The Gaussian is moved,
widened and narrowed to agree with that.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import betaincinv

from ..arrays import Array, Indices, thinned
from ..intervals import TAILS, Z
from .algebra import inverse, square_root
from .layout import Problem
from .model import Model

_MOST_ROWS = 500
_MOST_SHARE = 0.5
_BY_CHANCE = 0.01
_MOST_REACH = 3.0
"""On the link's scale, from the mean to the rule of three: as from 0.15 of a patient to 3."""
_LEEWAY = 1.5
"""One patient's interval is wider than the group's, since their other values count too."""
_LEAST_STRETCH = 0.1
_MOST_STEPS = 400
_MOVE = 0.05
"""In f, at each step."""
_NARROWING = 0.25
"""The share by which each step raises the precision."""


@dataclass(frozen=True, eq=False)
class TiedGroup:
    """The patients with one value of a predictor, who are all alike in one of the estimates."""

    problem: Problem
    model: Model
    predictor: int
    rows: Indices
    estimate: int
    """Which class or cut."""
    tie: float
    distance: float
    """From the tie to the usual outcome of a patient who differs from it."""
    is_set_apart: bool = False
    """Whether the fit would be too sure of their tie, and so is widened."""
    most_share: float = _MOST_SHARE
    """Of later patients who may differ, however few these are."""

    def within_reach(self, theta: Array) -> Array:
        """θ with their mean raised off a floor, if it lies too deep in a tail to be linearised."""
        if self.model.outcome.possible_values:  # Log-odds stay near a line however deep they lie.
            return theta
        for _ in range(_MOST_STEPS):
            if self._reach(theta) < _MOST_REACH or self._own_level is None:
                break
            theta = theta + np.copysign(_MOVE, self.distance) * self._own_level
        return theta

    def lacking_error(self, theta: Array, covariance: Array) -> Array:
        """A column for the root, which takes their mean's interval as far as the rule of three."""
        gradient = self._gradient_of_mean(*self._linearised(theta))
        moves = covariance @ gradient
        if (variance := moves @ gradient) <= 0:
            return np.zeros_like(theta)
        needed = max(self._reach(theta), 0) / Z
        return moves / variance * np.sqrt(max(needed**2 - variance, 0))

    def narrowed(self, theta: Array, root: Array) -> Array:
        """The root, with their intervals ending on average near Clopper and Pearson's limit.

        For none of n that is the upper quantile of Beta(1, n). The 1 rises to as many as the fit
        expects to differ. Each step adds information in proportion to how far each
        patient's interval reaches, as the likelihood would at that end.
        """
        if self.model.outcome.possible_values and not self.model.outcome.drifts:
            return root  # Its prior keeps such a chance within a few times the limit.
        linked, gradients = self._linearised(theta)
        expected = self._patients * self._departures(linked).sum()
        limit = _LEEWAY * betaincinv(max(expected, 1), self._patients, TAILS[1])
        if not self._is_stretched(linked, gradients.T @ root):
            return root
        for _ in range(_MOST_STEPS):
            errors = gradients.T @ root
            ends = self._ends(linked, errors)
            if not ends.sum() > limit:
                break
            information = (errors.T * ends) @ errors
            precision = np.eye(len(information)) + _NARROWING * information / information.trace()
            root = root @ square_root(inverse(precision))
        return root

    def _ends(self, linked: Array, errors: Array) -> Array:
        """The `_departures` at the end of each patient's interval that is further from the tie."""
        half_widths = Z * np.linalg.norm(errors, axis=1)
        return self._departures(linked + np.copysign(half_widths, self.distance))

    def _is_stretched(self, linked: Array, errors: Array) -> bool:
        """Whether the link makes their intervals lopsided. A plain mean's need no narrowing."""
        sides = np.outer([-Z, 0, Z], np.linalg.norm(errors, axis=1))
        low, centre, high = self.model.outcome.link.inverse(linked + sides) @ self._shares
        return abs(high + low - 2 * centre) > _LEAST_STRETCH * (high - low)

    def _departures(self, linked: Array) -> Array:
        """They add up to the share who would have to differ from the tie to give these means."""
        means = self.model.outcome.unlink(linked)
        return self._shares * np.maximum((means - self.tie) / self.distance, 0)

    def _reach(self, theta: Array) -> float:
        """How far their mean is short of the rule of three, on the link's scale."""
        outcome = self.model.outcome
        furthest = self.tie + min(3 / self._patients, self.most_share) * self.distance
        linked = outcome.linked_values(self.model.eta(theta, self._design))[self.estimate]
        mean = outcome.link.average(linked, self._shares).value
        reach = outcome.link.forward(outcome.scaling.to_model(np.array(furthest))) - mean
        return float(np.sign(self.distance) * reach)

    def _linearised(self, theta: Array) -> tuple[Array, Array]:
        """Each patient's linked estimate; and its gradient, by parameter and patient."""
        eta, jacobians = self.model.linearised(theta, self._design)
        linked = self.model.outcome.linked_means(eta)
        parts = zip(jacobians, linked.slopes[:, self.estimate], strict=True)
        gradients = np.vstack([jacobian * slopes for jacobian, slopes in parts])
        return linked.values[self.estimate], gradients

    def _gradient_of_mean(self, linked: Array, gradients: Array) -> Array:
        return gradients @ self.model.outcome.link.average(linked, self._shares).slopes_in_means

    @cached_property
    def _own_level(self) -> Array | None:
        """The change in θ that adds 1 to their f and nothing to anyone else's, if there is one."""
        formula, x = self.model.formula, self.problem.x
        values, firsts = np.unique(x[self.predictor], return_index=True)
        design = formula.design(x[:, firsts])
        for term, span in zip(formula.linear_terms, formula.spans, strict=False):
            if set(term.inputs) - {self.predictor}:
                design[span] = 0
        are_theirs = values == x[self.predictor, self.rows[0]]
        change = np.linalg.lstsq(design.T, are_theirs)[0]
        is_exact = np.allclose(change @ design, are_theirs)
        return np.pad(change, (0, self.model.size - len(change))) if is_exact else None

    @cached_property
    def _patients(self) -> float:
        """A few with large sampling weights are no more than Kish's effective number."""
        weights = self.problem.weights[self.rows]
        return float(min(weights.sum(), weights.sum() ** 2 / (weights @ weights)))

    @cached_property
    def _some_rows(self) -> Indices:
        return self.rows[thinned(len(self.rows), _MOST_ROWS)]

    @cached_property
    def _shares(self) -> Array:
        weights = self.problem.weights[self._some_rows]
        return weights / weights.sum()

    @cached_property
    def _design(self) -> Array:
        return self.model.formula.design(self.problem.x[:, self._some_rows])


def tied_groups(problem: Problem, model: Model) -> Iterator[TiedGroup]:
    outcome = problem.outcome
    if outcome.spread_exponent and not outcome.possible_values:
        yield from _tied_in_a_score(problem, model)
    elif outcome.possible_values and (outcome.drifts or problem.is_weighted):
        yield from _tied_in_a_chance(problem, model)


def _tied_in_a_chance(problem: Problem, model: Model) -> Iterator[TiedGroup]:
    """With sampling weights the variance is measured from the scatter, of which a tie has none."""
    for predictor, rows in problem.groups():
        seen = np.unique(problem.y[0, rows])
        for estimate, observed in enumerate(problem.outcome.observed(seen[None])):
            if observed.min() == observed.max():
                tie = float(observed[0])
                group = TiedGroup(problem, model, predictor, rows, estimate, tie, 1 - 2 * tie)
                yield _set_apart(group) if problem.is_weighted else group


def _set_apart(group: TiedGroup) -> TiedGroup:
    """They need not seem likelier to differ than the other patients are."""
    problem = group.problem
    differs = problem.outcome.observed(problem.y)[group.estimate] != group.tie
    if not differs.any():
        return group
    share = problem.weights @ differs / np.delete(problem.weights, group.rows).sum()
    return replace(group, is_set_apart=True, most_share=min(float(share), _MOST_SHARE))


def _tied_in_a_score(problem: Problem, model: Model) -> Iterator[TiedGroup]:
    """Only an arm has a spread of its own, so any other group must be on a floor or a ceiling.

    It is set apart only if it has too many patients to be there by chance.
    """
    for predictor, rows in problem.groups():
        is_arm = predictor == problem.treatment
        if np.ptp(problem.y[0, rows]) or not (is_arm or problem.is_on_an_end(rows)):
            continue
        scores = problem.outcome.observed(problem.y)[0]
        tie = float(scores[rows[0]])
        distances = scores[scores != tie] - tie
        if not len(distances):
            continue
        distance = float(np.copysign(np.abs(distances).mean(), distances.sum()))
        chance = (1 - len(distances) / len(scores)) ** problem.weights[rows].sum()
        is_set_apart = is_arm or bool(chance < _BY_CHANCE)
        yield TiedGroup(problem, model, predictor, rows, 0, tie, distance, is_set_apart)
