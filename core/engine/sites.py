"""Each site's own effect on f(x), and the allowance for a site that the model has not seen.

The effects share a learned scale, so a small site borrows from the rest. What that shrinkage leaves
of a site's effect would pass for the treatment's, wherever better sites treat more. A slope on the
site's mean treatment takes it up instead (Mundlak 1978).

In the fit, `x` numbers the sites that will be named, then "another site", then those too small to
name. Afterwards only the first two are left, so no one can read off a tiny site's outcomes.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array, contrasts
from ..intervals import student_factor
from ..terms.bases import SiteBasis
from ..terms.formula import Formula
from ..terms.priors import FLEXIBLE, SITES
from ..terms.terms import GroupEffect
from .model import Rows

_LEAST_WITHIN = 0.02
"""With less of its variance within sites, a treatment can only be compared between them."""
_LEAST_FREEDOM = 5


class Sites(NamedTuple):
    row: int
    """Of `x`."""
    named: int
    confound: bool
    """Whether a site's choice of treatment may have gone with its results."""


def with_site_effects(
    formula: Formula, rows: Rows, sites: Sites, treatment: int | None, penalised: bool
) -> Formula:
    """With no prior, each site's effect is free, and so needs no slope beside it."""
    levels = _table(formula, sites).shape[1]
    codes = rows.x[sites.row].astype(np.intp)
    seen = _seen(rows, sites)
    means = np.zeros((0, levels))
    if penalised and sites.confound and treatment is not None:
        straight = formula.bases[treatment]
        given = straight(rows.x[treatment])[: straight.straight]
        means = _mean_treatments(given, codes, rows.weights, levels)
    indicators = np.eye(len(seen)) if penalised else contrasts(max(len(seen), 1)).T
    table = np.zeros((len(means) + len(indicators), levels))
    table[:, seen] = np.vstack([means[:, seen], indicators])
    unseen = np.setdiff1d(np.arange(table.shape[1]), seen)
    table[:, unseen] = table[:, seen].sum(axis=1, keepdims=True) / max(len(seen), 1)
    terms = (
        GroupEffect(sites.row, len(means), first=0, prior=FLEXIBLE.slope),
        GroupEffect(sites.row, len(indicators), first=len(means), prior=SITES),
    )
    return _with_terms(formula, sites.row, table, [term for term in terms if term.size])


class NamedSites(NamedTuple):
    """From the fitted coefficients to one for each named site, and one for any other.

    Each is a departure from the sites' average, which joins the intercept. The last is 0, give or
    take the sites' spread.
    """

    formula: Formula
    conversion: Array
    """Of one linear predictor's coefficients."""
    departures: Array
    """Of every site that was seen, by fitted coefficient."""

    @classmethod
    def of(cls, fitted: Formula, rows: Rows, sites: Sites) -> NamedSites:
        table = _table(fitted, sites)
        start, stop = fitted.width - len(table), fitted.width
        effects = np.zeros((table.shape[1], fitted.size))
        effects[:, start:stop] = table.T
        departures = effects - effects[sites.named]
        kept = np.eye(fitted.size)
        kept[0] += effects[sites.named]
        conversion = np.vstack([kept[:start], departures[: sites.named + 1], kept[stop:]])
        others = tuple(term for term in fitted.linear_terms if not isinstance(term, GroupEffect))
        term = GroupEffect(sites.row, sites.named + 1, first=0)
        formula = _with_terms(
            replace(fitted, linear_terms=others), sites.row, np.eye(term.size), [term]
        )
        return cls(formula, conversion, departures[_seen(rows, sites)])

    def deviation(self, coefficients: Array, root: Array) -> float:
        """Of another site, as a t-interval predicts one more of a sample.

        Shrunken effects spread less than the true ones, by the variance that `root` gives them.
        """
        count = len(self.departures)
        if count < 2:
            return 2 * SITES.median
        squares = ((self.departures @ np.column_stack([coefficients, root])) ** 2).sum()
        variance = squares / (count - 1) * (1 + 1 / count)
        return float(np.sqrt(variance)) * student_factor(max(count - 1, _LEAST_FREEDOM))


def _table(formula: Formula, sites: Sites) -> Array:
    basis = formula.bases[sites.row]
    assert isinstance(basis, SiteBasis)
    return basis.table


def _seen(rows: Rows, sites: Sites) -> np.ndarray:
    seen = np.flatnonzero(np.bincount(rows.x[sites.row].astype(np.intp)))
    return seen[seen != sites.named]


def _mean_treatments(given: Array, codes: np.ndarray, weights: Array, levels: int) -> Array:
    """By function of the treatment and by site; or none, if sites settled the treatment."""
    sizes = np.maximum(np.bincount(codes, weights, levels), 1e-300)
    given = given - np.average(given, axis=1, weights=weights)[:, None]
    means = np.array([np.bincount(codes, weights * row, levels) / sizes for row in given])
    within = ((given - means[:, codes]) ** 2 @ weights).sum()
    if not len(given) or within <= _LEAST_WITHIN * (given**2 @ weights).sum():
        return np.zeros((0, levels))
    return means.round(3)


def _with_terms(formula: Formula, site: int, table: Array, terms: list[GroupEffect]) -> Formula:
    bases = (*formula.bases[:site], SiteBasis(table), *formula.bases[site + 1 :])
    return replace(formula, bases=bases, linear_terms=(*formula.linear_terms, *terms))
