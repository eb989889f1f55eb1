"""Each site's own effect on f(x), and the allowance for a site that the model has not seen.

The effects share a learned scale, so a small site borrows from the rest. What that shrinkage leaves
of a site's effect would pass for the treatment's, wherever better sites treat more. A slope on the
site's mean treatment takes it up instead (Mundlak 1978).

Where the shape has interactions, the treatment's slope may differ by site too, in the same way.

In the fit, `x` numbers the sites that will be named, then "another site", then those too small to
name. Afterwards only the first two are left, so no one can read off a tiny site's outcomes.
"""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array, contrasts
from ..intervals import student_factor
from ..terms.bases import SiteBasis
from ..terms.formula import Formula
from ..terms.priors import FLEXIBLE, SITE_SLOPES, SITES
from ..terms.shapes import Shape
from ..terms.terms import GroupEffect, Interaction, LinearTerm
from .model import Rows

_LEAST_WITHIN = 0.02
"""With less of its variance within sites, a treatment can only be compared between them."""
_LEAST_FREEDOM = 5
_MOST_SLOPES = 120


class Sites(NamedTuple):
    row: int
    """Of `x`."""
    named: int
    confound: bool
    """Whether a site's choice of treatment may have gone with its results."""


def with_site_effects(
    formula: Formula, rows: Rows, sites: Sites, shape: Shape, treatment_interacts: bool
) -> Formula:
    """With no prior, each site's effect is free, and so needs no slope beside it."""
    treatment, penalised = shape.treatment, shape.penalised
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
    terms: list[LinearTerm] = [
        GroupEffect(sites.row, len(means), first=0, prior=FLEXIBLE.slope),
        GroupEffect(sites.row, len(indicators), first=len(means), prior=SITES),
    ]
    if treatment_interacts and treatment is not None and len(seen) > 1:
        products = _products(range(len(means), len(table)), formula.bases[treatment].straight)
        if len(products) <= _MOST_SLOPES:
            terms.append(Interaction(sites.row, treatment, products, prior=SITE_SLOPES))
    return _with_terms(formula, sites.row, table, [term for term in terms if term.size])


class NamedSites(NamedTuple):
    """From the fitted coefficients to one for each named site, and one for any other.

    Each is a departure from the sites' average, which joins the intercept or the treatment's slope.
    The last is 0, give or take the sites' spread.
    """

    formula: Formula
    conversion: Array
    """Of one linear predictor's coefficients."""
    departures: dict[int, Array]
    """By the place of each of another site's coefficients: the seen sites', by fitted one."""

    @classmethod
    def of(cls, fitted: Formula, rows: Rows, sites: Sites) -> NamedSites:
        others = tuple(term for term in fitted.linear_terms if sites.row not in term.inputs)
        start, count = sum(term.size for term in others), sites.named + 1
        kept = np.eye(fitted.size)
        of_named, departures = [], {}
        for average, effects in _effects(fitted, sites).items():
            kept[average] += effects[sites.named]
            effects = effects - effects[sites.named]
            of_named.append(effects[:count])
            departures[start + count * len(of_named) - 1] = effects[_seen(rows, sites)]
        terms: list[LinearTerm] = [GroupEffect(sites.row, count, first=0)]
        if isinstance(slopes := fitted.linear_terms[-1], Interaction) and len(of_named) > 1:
            terms.append(replace(slopes, products=_products(range(count), len(of_named) - 1)))
        formula = _with_terms(replace(fitted, linear_terms=others), sites.row, np.eye(count), terms)
        return cls(formula, np.vstack([kept[:start], *of_named, kept[fitted.width :]]), departures)


def another_sites_deviation(departures: Array, coefficients: Array, root: Array) -> float:
    """As a t-interval predicts one more of a sample.

    Shrunken effects spread less than the true ones, by the variance that `root` gives them.
    """
    count = len(departures)
    if count < 2:
        return 2 * SITES.median
    squares = ((departures @ np.column_stack([coefficients, root])) ** 2).sum()
    variance = squares / (count - 1) * (1 + 1 / count)
    return float(np.sqrt(variance)) * student_factor(max(count - 1, _LEAST_FREEDOM))


def _effects(fitted: Formula, sites: Sites) -> dict[int, Array]:
    """By the coefficient that they add to: each site's effects, by fitted coefficient."""
    table = _table(fitted, sites)
    effects: dict[int, Array] = defaultdict(lambda: np.zeros((table.shape[1], fitted.size)))
    effects[0] = np.zeros((table.shape[1], fitted.size))
    for term, span in zip(fitted.linear_terms, fitted.spans, strict=False):
        if isinstance(term, GroupEffect):
            effects[0][:, span] = table[term.first : term.first + term.size].T
        elif isinstance(term, Interaction) and term.first == sites.row:
            slopes = fitted.slope_spans[term.second]
            for column, (site, function) in enumerate(term.products, span.start):
                effects[slopes.start + function][:, column] = table[site]
    return effects


def _products(sites: range, slopes: int) -> tuple[tuple[int, int], ...]:
    return tuple((site, slope) for slope in range(slopes) for site in sites)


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


def _with_terms(formula: Formula, site: int, table: Array, terms: list[LinearTerm]) -> Formula:
    bases = (*formula.bases[:site], SiteBasis(table), *formula.bases[site + 1 :])
    return replace(formula, bases=bases, linear_terms=(*formula.linear_terms, *terms))
