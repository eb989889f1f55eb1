"""Ways of filling each row's gaps, with weights that make them draws from p(gaps | known).

Gaps may follow the outcome, so that distribution cannot be learned from the rows that have none.

1. Chained equations complete the rows: each column is regressed in turn on the others and on the
   outcome, among the rows that have it, and its gaps are drawn from that.
2. The completed rows give each column's regression p without the outcome, and a plain Normal
   regression s of the outcome on them all.
3. Gaps are drawn from p · s, which puts them where the outcome makes them likely, and are weighted
   by 1 / s. The real model then takes the place of s, as in Kim's fractional imputation.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_softmax

from ...arrays import Array, Indices, independent_rng
from ...cohort.variable import Variable
from ...parallel import serial_blas
from .chains import Chains
from .mixture import Imputations

_FIRST_SWEEPS = 4
"""With one imputation. The others are with all."""
_SWEEPS = 2
_MORE_FOR_A_BEND = 4
"""Few of the draws from a straight model then land where the outcome makes them likely."""
_SITE_PRIOR = 2
"""A site's mean is shrunk as if so many more patients were at the cohort's."""


def impute(
    variables: Sequence[Variable],
    x: Array,
    *,
    clues: Array,
    weights: Array,
    patients: Indices,
    site: int | None,
    seed: int,
) -> Imputations:
    """`x` has NaN for a gap. `clues` are the outcome's, and `site` is a row of `x`."""
    columns = [row for row in range(len(x)) if row != site]
    with serial_blas():
        chains = Chains(
            [variables[row] for row in columns], x[columns], clues, weights, independent_rng(seed)
        )
        if site is not None:
            sites = x[site, chains.rows].astype(np.intp)
            values, is_known = chains.recorded()
            chains.add_known(
                _site_means(values, is_known * chains.weights, sites, patients[chains.rows])
            )
        for sweep in range(_FIRST_SWEEPS):
            chains.complete_with_outcome(finds_form=sweep == 1)
        more = _MORE_FOR_A_BEND if chains.outcome_bends() else 1
        chains.copy(more * _imputations_for(len(chains.incomplete)))
        for _ in range(_SWEEPS):
            chains.complete_with_outcome()

        def filled() -> Array:
            values = np.repeat(x[:, chains.incomplete, None], chains.copies, axis=2)
            values[columns] = chains.imputed.reshape(-1, *values.shape[1:])
            return values

        plain = chains.learn_without_outcome()
        chains.draw(plain, _SWEEPS)
        likely = filled()
        log_weights = log_softmax(-chains.log_chances(plain).reshape(likely.shape[1:]), axis=1)
        chains.draw(None, _SWEEPS)
        return Imputations(
            chains.incomplete, likely, log_weights, filled(), _odds(x, weights, chains.incomplete)
        )


def _imputations_for(incomplete_rows: int) -> int:
    """Their error averages out over the rows, so many rows need few each."""
    if incomplete_rows <= 250:
        return 32
    if incomplete_rows <= 1000:
        return 16
    return 8 if incomplete_rows <= 50_000 else 4


def _site_means(values: Array, weights: Array, sites: Indices, patients: Indices) -> Array:
    """For each row of `values`: its mean among the other patients of each row's site."""
    own = np.unique(patients * (sites.max() + 1) + sites, return_inverse=True)[1]

    def of_others(amounts: Array) -> Array:
        return np.bincount(sites, amounts)[sites] - np.bincount(own, amounts)[own]

    centred = values - np.average(values, axis=1, weights=weights)[:, None]
    pairs = zip(centred, weights, strict=True)
    return np.array([of_others(row * by) / (of_others(by) + _SITE_PRIOR) for row, by in pairs])


def _odds(x: Array, weights: Array, incomplete: Indices) -> Array:
    gaps = np.isnan(x)
    by_column = (gaps @ weights) / (~gaps @ weights)
    return (gaps[:, incomplete] * by_column[:, None]).max(axis=0)
