"""Which should I use? Every method on one column, on the same folds, in the column's own units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..cohort.names import counted, match_column
from ..cohort.table import Cohort
from ..errors import DataError
from ..evaluation.folds import Learner, Predicted, assign_folds, cross_validate, learn
from ..evaluation.pairs import difference
from ..outcomes.amount import Amount
from ..outcomes.choosing import families_for_bounded
from ..outcomes.normal import Normal
from ..outcomes.ordinal import Ordinal
from ..outcomes.outcome import Outcome
from ..outcomes.scoring.judged import Judged
from ..progress import Progress, silent
from ..study.family import chosen_family
from ..study.sample import Sample
from ..study.settings import Settings
from ..study.study import Study
from . import transforms
from .transforms import Bounds

type Transformation = Callable[[Array], tuple[Array, Callable[[Array], Array]]]
"""From the training scores: what to regress, and the way back before any clipping."""


_MOST_STEPS = 13
"""On a scale this short, whole grades are worth having unless they predict clearly worse."""
_WORTHWHILE = 0.02
"""A smaller share of the squared error is not worth a warning."""


class _Unbounded(Normal):
    """So that every prediction beyond a bound is counted."""

    def unlink(self, linked: Array) -> Array:
        return self.scaling.to_user(linked)


@dataclass(frozen=True)
class Advice:
    table: pd.DataFrame
    """By method: `rmse`, `mae`, `bias`, `coverage` of the 80% range, and `out_of_bounds`."""
    recommended: str
    family: str
    """The recommendation as `core.fit` names it."""
    sentence: str
    notes: tuple[str, ...]


def compare_bounded(
    data: Cohort | pd.DataFrame,
    outcome: str,
    predictors: Sequence[str],
    *,
    bounds: Bounds,
    categorical: Sequence[str] = (),
    treatment: str | None = None,
    model: str = "linear",
    epsilons: Sequence[float] = (1e-5, 1e-2),
    seed: int = 0,
    progress: Progress = silent,
    **about_rows: Any,
) -> Advice:
    """Cross-validate clipping, the ε-logit, the Beta prior and each likelihood that suits.

    The `treatment` is the predictor along which a Beta's means are checked most closely.
    Other keywords are those of `core.fit` that say what a row is, such as `patient_id`.
    """
    roles = {
        "bounds": bounds,
        "family": Amount.family,
        "treatment": False,
        "categorical": categorical,
        **about_rows,
    }
    study = Study.from_keywords(data, outcome, predictors, roles | {"model": model, "seed": seed})
    sample = study.sample()
    given = treatment and match_column(treatment, sample.roles.predictors)
    if treatment and not given:
        raise DataError(f"The treatment, '{treatment}', must be one of the predictors.")
    folds = assign_folds(sample, seed=seed)
    families = {kind.label: kind for kind in families_for_bounded(sample.y[0], bounds)}
    learners = _transforming_learners(bounds, epsilons)
    request = sample.roles.outcome_request
    for label, kind in families.items():
        learners[label] = partial(_learn_as, kind.read(sample.cohort, request))

    notes = list(sample.notes)
    if on_bound := int(np.isin(sample.y, bounds).sum()):
        notes.append(
            "Beta and Kumaraswamy are left out: "
            f"they cannot hold the {counted(on_bound, 'value')} on a bound."
        )
    judged = {}
    rows = {}
    for done, (name, learner) in enumerate(learners.items()):
        progress(done / len(learners), name)
        (held,) = cross_validate(sample, study.settings, folds, learner=learner)
        if held.failures:
            failed = counted(len(held.failures), "fold")
            notes.append(f"{name} is left out: {failed} failed. {held.failures[0]}")
            continue
        clipped = held.predicted.map(partial(transforms.clip, bounds=bounds))
        judged[name] = clipped.judged(sample)
        rows[name] = {score.name: score.value for score in judged[name].scores()}
        pulled_in = clipped.estimate.value != held.predicted.estimate.value
        rows[name]["out_of_bounds"] = int(pulled_in.sum())
    likelihoods = [name for name in families if name in judged]
    if not likelihoods:
        raise DataError(f"No model could be validated. {notes[-1]}")
    table = pd.DataFrame.from_dict(rows, "index").drop(columns="r_squared").rename_axis("method")
    favoured = _favoured(sample, list(families.values()), given or None)
    recommended, sentence = _recommend(table, judged, likelihoods, favoured)
    return Advice(table, recommended, families[recommended].family, sentence, tuple(notes))


def _transforming_learners(bounds: Bounds, epsilons: Sequence[float]) -> dict[str, Learner]:
    transformations: dict[str, Transformation] = {"Clipping": lambda y: (y, np.asarray)}
    for epsilon in epsilons:
        transformations[f"ε-logit, ε = {epsilon:g}"] = partial(_epsilon_logit, epsilon, bounds)
    transformations["Beta prior"] = partial(_beta_prior, bounds)
    return {name: partial(_learn_transformed, way) for name, way in transformations.items()}


def _epsilon_logit(
    epsilon: float, bounds: Bounds, y: Array
) -> tuple[Array, Callable[[Array], Array]]:
    back = partial(transforms.inverse_epsilon_logit, bounds=bounds)
    return transforms.epsilon_logit(y, epsilon, bounds), back


def _beta_prior(bounds: Bounds, y: Array) -> tuple[Array, Callable[[Array], Array]]:
    alpha, beta = transforms.estimate_beta_prior(y, bounds)
    back = partial(
        transforms.inverse_beta_prior_logit, alpha=alpha, beta=beta, bounds=bounds, raw=True
    )
    return transforms.beta_prior_logit(y, alpha, beta, bounds), back


def _learn_as(
    outcome: Outcome, training: Sample, settings: Settings
) -> Callable[[Array], Predicted]:
    """The mean and the range, under this outcome in place of the sample's own."""
    y = outcome.encode(pd.DataFrame({outcome.name: training.y[0]}))
    predict = learn(replace(training, outcome=outcome.tabulated(), y=y), settings)
    return lambda x: predict(x).map(lambda values: values[:1])


def _learn_transformed(
    transformation: Transformation, training: Sample, settings: Settings
) -> Callable[[Array], Predicted]:
    """A Normal regression of the transformed score. Both are learned inside the fold."""
    transformed, back = transformation(training.y[0])
    predict = _learn_as(
        _Unbounded(training.outcome.columns), replace(training, y=transformed[None]), settings
    )
    return lambda x: predict(x).map(back)


def _favoured(sample: Sample, kinds: list[type[Outcome]], treatment: str | None) -> str:
    """The ordinal model, on a short scale or where a Beta would bias the means.

    Such a bias can make a benefit out of nothing, and yet barely show in a patient's error.
    """
    *betas, ordinal = kinds
    is_a_scale = ordinal is Ordinal and sample.cohort.levels(sample.roles.outcome, _MOST_STEPS)
    roles = replace(sample.roles, family=None, treatment=treatment)
    unasked = chosen_family(sample.cohort, roles).kind
    return ordinal.label if is_a_scale or unasked not in betas else ""


def _recommend(
    table: pd.DataFrame, judged: dict[str, Judged], likelihoods: list[str], favoured: str
) -> tuple[str, str]:
    """The best model that the dashboard can use, and a word on any trick that is clearly closer."""
    best = table.rmse.idxmin()
    chosen = table.rmse[likelihoods].idxmin()
    if favoured in judged and not _is_clearly_closer(judged[chosen], judged[favoured]):
        chosen = favoured
    error = f"{table.rmse[chosen]:.3g}"
    if not _is_clearly_closer(judged[best], judged[chosen]):
        is_tied = sum(f"{rmse:.3g}" == error for rmse in table.rmse) > 1
        rank = "the smallest" if chosen == best and not is_tied else "about as small as any"
        return chosen, (
            f"Use “{chosen}”: its typical error, {error}, is {rank}, it needs no ε, and it never "
            "leaves the bounds."
        )
    return chosen, (
        f"Use “{chosen}”: it is the best of the models that cannot leave the bounds, with a "
        f"typical error of {error}. {best} comes closer, at {table.rmse[best]:.3g}, but needs its "
        "predictions pulled back inside wherever they stray."
    )


def _is_clearly_closer(first: Judged, second: Judged) -> bool:
    gap = difference(first, second)
    return gap.upper < 0 and -gap.value >= _WORTHWHILE * second.loss
