"""Every number that a consultation needs, for some patients at each of several treatments."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from msgspec import structs

from ..arrays import Array, Indices
from ..evaluation.folds import RANGE_LEVEL
from ..inference.belief import Belief
from ..inference.chain import Chain
from ..inference.fitted import Fit
from ..inference.patients import Patients, explain
from ..inference.support import OUTSIDE


@dataclass(frozen=True)
class Answers:
    """Arrays end in (patient, treatment). A triple is an estimate and its two bounds."""

    interval: Array
    """By statistic and class. For a case-control study, odds ratios against the typical patient."""
    base: Array
    """By class, the estimate under the control treatment; NaN where that has no support."""
    gain: Array
    """By statistic and class, less `base`. For a case-control study, over it."""
    ends: Array
    """For a score, the range that holds most patients."""
    verdicts: Indices
    reasons: np.ndarray
    similar: Array
    fared: Array
    rivals: dict[str, Array]
    harm: "Answers | None"


def answer(
    fit: Fit, patients: pd.DataFrame, across: str, values: list[float] | list[str]
) -> Answers:
    """Give each patient each of `values` for the predictor `across`: the treatment, if any."""
    column = fit.roles.predictors.index(across)
    tried = fit.variables[column].encode(pd.Series(values))
    if np.isnan(tried).any():  # A harm's model may never have seen one of the arms.
        tried = np.where(np.isnan(tried), -1, tried)
    read = fit.read(
        patients.assign(**{across: fit.variables[column].decode(fit.typical[column])[0]})
    )
    x = np.where(read.usable, read.x, fit.typical)
    shape = x.shape[1], len(tried)
    cells = np.repeat(x, len(tried), axis=1)
    cells[column] = np.tile(tried, x.shape[1])
    coverage = fit.support.assess(cells)
    verdicts = np.where(read.usable[:, None], coverage.verdicts.reshape(shape), OUTSIDE)
    plain = Patients(
        pd.RangeIndex(cells.shape[1]), cells, np.zeros_like(cells, bool), [None] * len(cells)
    )
    reasons = explain(plain, fit.variables, fit.support).reshape(shape)
    reasons[~read.usable] = explain(read, fit.variables, fit.support)[~read.usable, None]
    treated = fit.chain.treatment is not None
    safe = np.maximum(tried, 0) if fit.variables[column].levels else tried

    def over(chain: Chain, summary: Callable[[Belief], Array]) -> Array:
        if treated:
            return chain.summarise(summary, x, np.tile([fit.control, *safe], (x.shape[1], 1)))
        flat = np.where(np.arange(len(x))[:, None] == column, np.tile(safe, x.shape[1]), cells)
        found = chain.summarise(summary, flat).reshape(-1, max(len(fit.classes), 1), *shape)
        return np.concatenate([np.full_like(found[..., :1], np.nan), found], axis=-1)

    numbers = over(fit.chain, spoken(fit))
    base = numbers[0, :, :, :1].copy()
    if treated:
        base[:, fit.support.assess(fit.untreated(x)).verdicts == OUTSIDE] = np.nan
    numbers = np.where(verdicts == OUTSIDE, np.nan, numbers[..., 1:])
    rivals = {
        name: over(structs.replace(fit.chain, outcome=link), Belief.at_peak)[0, ..., 1:]
        for name, link in fit.rivals.items()
    }
    return Answers(
        numbers[:3],
        np.broadcast_to(base, numbers[0].shape),
        numbers[3:6],
        numbers[6:],
        verdicts,
        reasons,
        coverage.similar.reshape(shape),
        coverage.fared.reshape(-1, *shape),
        rivals,
        answer(fit.harm, patients, across, values) if fit.harm and not gives_odds(fit) else None,
    )


def gives_odds(fit: Fit) -> bool:
    """A case-control study's share of cases was chosen, so it gives no absolute chance."""
    return fit.roles.design == "case-control" and bool(fit.response.classes)


def reference_patient(fit: Fit) -> Array:
    """Whom odds ratios are against: the typical patient, under the control treatment."""
    return fit.typical if fit.chain.treatment is None else fit.untreated(fit.typical)


def spoken(fit: Fit) -> Callable[[Belief], Array]:
    """The estimate's triple, the benefit's, and for a score its range."""
    if gives_odds(fit):
        base = fit.chain.belief(reference_patient(fit))
        return lambda belief: np.exp(
            np.concatenate([belief.log_odds_ratio(base), belief.log_odds_ratio()]).clip(-50, 50)
        )
    if fit.response.classes:
        return lambda belief: np.concatenate([belief.interval(), belief.difference()])
    return lambda belief: np.concatenate(
        [belief.interval(), belief.difference(), belief.outcome_range(RANGE_LEVEL)]
    )
