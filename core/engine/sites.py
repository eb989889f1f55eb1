"""Each site's own effect on f(x), and the allowance for a site that the model has not seen.

The effects share a learned scale, so a small site borrows from the rest. What that shrinkage leaves
of a site's effect would pass for the treatment's, wherever better sites treat more. A slope on the
site's mean treatment takes it up instead (Mundlak 1978).

The site's last level stands for any other site.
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
    confound: bool
    """Whether a site's choice of treatment may have gone with its results."""


def with_site_effects(
    formula: Formula, rows: Rows, sites: Sites, treatment: int | None, penalised: bool
) -> Formula:
    """With no prior, each site's effect is free, and so needs no slope beside it."""
    levels = _table(formula, sites).shape[1]
    codes = rows.x[sites.row].astype(np.intp)
    seen = _seen(rows, sites, levels)
    means = np.zeros((0, levels))
    if penalised and sites.confound and treatment is not None:
        straight = formula.bases[treatment]
        given = straight(rows.x[treatment])[: straight.straight]
        means = _mean_treatments(given, codes, rows.weights, levels)
    own = np.eye(len(seen)) if penalised else contrasts(max(len(seen), 1)).T
    table = np.zeros((len(means) + len(own), levels))
    table[:, seen] = np.vstack([means[:, seen], own])
    unseen = np.setdiff1d(np.arange(table.shape[1]), seen)
    table[:, unseen] = table[:, seen].sum(axis=1, keepdims=True) / max(len(seen), 1)
    terms = (
        GroupEffect(sites.row, len(means), first=0, prior=FLEXIBLE.slope),
        GroupEffect(sites.row, len(own), first=len(means), prior=SITES),
    )
    return _with_terms(formula, sites.row, table, [term for term in terms if term.size])


class NewSites(NamedTuple):
    """One more coefficient, for sites that were not seen. It is 0, give or take their spread."""

    formula: Formula
    departures: Array
    """Of each site that was seen from their average, by function of the basis that was fitted."""

    @classmethod
    def added_to(cls, formula: Formula, rows: Rows, sites: Sites) -> NewSites:
        table = _table(formula, sites)
        seen = _seen(rows, sites, table.shape[1])
        is_new = ~np.isin(np.arange(table.shape[1]), seen)
        term = GroupEffect(sites.row, 1, first=len(table))
        longer = _with_terms(formula, sites.row, np.vstack([table, is_new]), [term])
        return cls(longer, table[:, seen] - table[:, -1:])

    def deviation(self, coefficients: Array, root: Array) -> float:
        """As a t-interval predicts one more of a sample.

        Shrunken effects spread less than the true ones, by the variance that `root` gives them.
        """
        count = self.departures.shape[1]
        if count < 2:
            return 2 * SITES.median
        squares = ((np.vstack([coefficients, root.T]) @ self.departures) ** 2).sum()
        variance = squares / (count - 1) * (1 + 1 / count)
        return float(np.sqrt(variance)) * student_factor(max(count - 1, _LEAST_FREEDOM))


def _table(formula: Formula, sites: Sites) -> Array:
    basis = formula.bases[sites.row]
    assert isinstance(basis, SiteBasis)
    return basis.table


def _seen(rows: Rows, sites: Sites, levels: int) -> np.ndarray:
    counts = np.bincount(rows.x[sites.row].astype(np.intp), minlength=levels)
    return np.flatnonzero(counts[:-1])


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
