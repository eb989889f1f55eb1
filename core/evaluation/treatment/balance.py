"""How alike the treated and the untreated were, where nobody was assigned at random."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from ...arrays import Array
from ...cohort.names import listed
from ...cohort.variable import Variable
from ...engine.layout import Problem
from ...engine.regression import regress
from ...outcomes.bernoulli import Bernoulli
from ...posterior.fit import Fit
from ...study.imbalance import imbalanced_and_left_out
from ...study.sample import Sample
from ...study.settings import Settings
from ...study.variables import variable_for
from ...terms.shapes import Lean

NOTABLE = 0.1
"""The usual limit on a standardised difference."""
_NEARLY_SURE = 0.05
_FEWEST_IN_ARM = 5
_FEWEST_UNTREATED = 0.1
_BINS = np.linspace(0, 1, 11)


@dataclass(frozen=True)
class Balance:
    groups: tuple[str, str]
    """The treated, then those whom they are compared with."""
    differences: pd.DataFrame
    """By column, largest first: the standardised `difference`, and whether it is `adjusted` for."""
    overlap: pd.DataFrame
    """By the middle of each band of the propensity score: each group's share of its patients."""
    unmatched: float
    """The share of patients whose group was nearly sure."""

    @property
    def balance_sentence(self) -> str:
        notable = self.differences[
            (self.differences.difference > NOTABLE) | ~self.differences.adjusted
        ]
        if notable.empty:
            return "The groups were much alike in every column that the model adjusts for."
        sentence = f"The groups differed in {listed(list(notable.index))}."
        if notable.adjusted.all():
            return f"{sentence} The model adjusts for that."
        left = listed(list(notable.index[~notable.adjusted]), "or")
        return f"{sentence} The model does not adjust for {left}."

    @property
    def note(self) -> str:
        return (
            "Patients with {} against those with {}, before any adjustment. Up to the dotted line, "
            "a difference is usually taken as small."
        ).format(*self.groups)

    @property
    def overlap_sentence(self) -> str:
        if self.unmatched < 0.005:
            return "The groups overlap well: nearly every patient could have been in either."
        return (
            f"For {self.unmatched:.0%} of patients, the group was nearly a foregone conclusion "
            f"(over {1 - _NEARLY_SURE:.0%} sure). Their part in the comparison rests on the model, "
            "and not on like patients in the other group."
        )


def balance(fit: Fit, sample: Sample, problem: Problem, value: float | None) -> Balance | None:
    """One arm against the control. With None, any dose against none; or high against low."""
    groups, is_treated, is_control = _split(fit, sample.x[fit.treatment_row], value)
    columns = {
        variable: (row, True)
        for variable, row in zip(sample.variables, sample.x, strict=True)
        if variable.name != fit.roles.treatment
    }
    for name in imbalanced_and_left_out(sample):
        variable = variable_for(sample.cohort, name, sample.roles)
        columns[variable] = variable.encode(sample.cohort.frame[name].iloc[sample.rows]), False
    if not columns or min(is_treated.sum(), is_control.sum()) < _FEWEST_IN_ARM:
        return None
    weights = sample.weights * is_treated, sample.weights * is_control
    differences = pd.DataFrame(
        [(_difference(variable, row, weights), used) for variable, (row, used) in columns.items()],
        [variable.title for variable in columns],
        ["difference", "adjusted"],
    )
    compared = is_treated | is_control
    scores = _propensities(problem, is_treated, compared)
    shares = [
        np.histogram(scores, _BINS, weights=part[compared])[0] / part.sum() for part in weights
    ]
    is_sure = np.minimum(scores, 1 - scores) < _NEARLY_SURE
    return Balance(
        groups=groups,
        differences=differences.sort_values("difference", ascending=False),
        overlap=pd.DataFrame(np.transpose(shares), (_BINS[1:] + _BINS[:-1]) / 2),
        unmatched=float(np.average(is_sure, weights=sample.weights[compared])),
    )


def _split(
    fit: Fit, given: Array, value: float | None
) -> tuple[tuple[str, str], np.ndarray, np.ndarray]:
    treatment = fit.treatment
    assert treatment
    is_control = given == treatment.control
    if value is not None:
        return (treatment.words(value), treatment.control_words), given == value, is_control
    if is_control.mean() >= _FEWEST_UNTREATED:
        return ("any other dose", treatment.control_words), ~is_control, is_control
    middle = fit.support.ranges[fit.treatment_row].typical
    words = treatment.words(middle)
    return (f"more than {words}", f"{words} or less"), given > middle, given <= middle


def _difference(variable: Variable, values: Array, weights: tuple[Array, Array]) -> float:
    """Between the means, over the root of the mean variance; for a category, its largest.

    Groups that a column splits perfectly have no variance, so there is a floor on it.
    """
    known = ~np.isnan(values)
    rows = values[None, known]
    if variable.levels:
        rows = (rows == np.arange(len(variable.levels))[:, None]).astype(float)
    means, variances = [], []
    for part in weights:
        shares = part[known] / max(part[known].sum(), 1e-300)
        means.append(rows @ shares)
        variances.append((rows - means[-1][:, None]) ** 2 @ shares)
    pooled = np.mean(variances, axis=0)
    least = rows.var(axis=1) / 25
    pooled = np.maximum(pooled, least)
    deviations = np.sqrt(pooled)
    return float((np.abs(means[0] - means[1]) / np.maximum(deviations, 1e-300)).max())


def _propensities(problem: Problem, is_treated: np.ndarray, compared: np.ndarray) -> Array:
    """Each compared row's chance of being among the treated, from what the model adjusts for."""
    others = [row for row in range(len(problem.x)) if row != problem.treatment]
    x, y = problem.x[others][:, compared], is_treated[None, compared].astype(float)
    if not others:
        return np.full(x.shape[1], y.mean())
    of_treatment = Problem(
        outcome=Bernoulli((Variable("treated", levels=("0", "1")),)),
        variables=[problem.variables[row] for row in others],
        x=x,
        y=y,
        weights=problem.weights[compared],
        shape=Lean,
    )
    return expit(regress(of_treatment, Settings()).eta(x)[0])
