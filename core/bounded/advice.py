"""Which should I use? Every method on one column, on the same folds, in the column's own units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from msgspec import structs

from ..arrays import Array, Indices
from ..cohort.table import Cohort
from ..errors import DataError
from ..evaluation.comparison import set_up
from ..evaluation.folds import HeldOut, assign_folds, cross_validate, predictor
from ..evaluation.scores import Judged
from ..evaluation.verdict import difference
from ..inference.sample import Sample
from ..inference.settings import Settings
from ..models.likelihoods import LIKELIHOODS
from ..models.variables import Response
from ..progress import Progress, silent
from . import transforms
from .transforms import Bounds

Transformation = Callable[[Array, Bounds], tuple[Array, Callable[[Array], Array]]]
"""From the training scores: what to regress, and the way back before any clipping."""


@dataclass(frozen=True)
class Advice:
    table: pd.DataFrame
    """By method: `rmse`, `mae`, `bias`, `coverage` of the 80% range, and `out_of_bounds`."""
    recommended: str
    sentence: str
    notes: tuple[str, ...]

    @property
    def family(self) -> str | None:
        """The recommendation as `core.fit` names it, unless it is a transformation."""
        return next(
            (own.name for own in LIKELIHOODS.values() if own.label == self.recommended), None
        )


def compare_bounded(
    data: Cohort | pd.DataFrame,
    outcome: str,
    predictors: Sequence[str],
    *,
    bounds: Bounds,
    categorical: Sequence[str] = (),
    patient_id: str | None = None,
    model: str = "linear",
    epsilons: Sequence[float] = (1e-5, 1e-2),
    seed: int = 0,
    progress: Progress = silent,
) -> Advice:
    """Cross-validate clipping, the ε-logit, the Beta prior and each likelihood that suits."""
    keywords = {"bounds": bounds, "categorical": categorical, "patient_id": patient_id}
    sample, settings = set_up(data, outcome, predictors, keywords | {"model": model, "seed": seed})
    folds, notes = assign_folds(sample, seed=seed), list(sample.notes)
    tricks: dict[str, Transformation] = {"Clipping": lambda y, _: (y, lambda z: z)}
    tricks |= {f"ε-logit, ε = {epsilon:g}": partial(_epsilon, epsilon) for epsilon in epsilons}
    tricks["Beta prior"] = _beta_prior
    runs = {name: partial(_transformed, sample, trick) for name, trick in tricks.items()}
    for family in LIKELIHOODS.values():
        if family.support == sample.response.support:
            runs[family.label] = partial(
                _likelihood,
                replace(sample, response=structs.replace(sample.response, family=family.name)),
            )
    if on_bound := int(np.isin(sample.y, bounds).sum()):
        notes.append(
            "Beta and Kumaraswamy are left out: "
            f"they cannot hold the {on_bound:,} values on a bound."
        )
    judged, escapes = {}, {}
    for done, (name, run) in enumerate(runs.items()):
        progress(done / len(runs), name)
        held = run(settings, folds)
        if held.failures:
            notes.append(
                f"{name} is left out: {len(held.failures)} fold(s) failed. {held.failures[0]}"
            )
            continue
        escapes[name] = int(((held.estimate < bounds[0]) | (held.estimate > bounds[1])).sum())
        inside = {
            part: transforms.clip(getattr(held, part), bounds)
            for part in ("estimate", "low", "high")
        }
        judged[name] = Judged.of(replace(held, **inside), sample.y[None], False, sample.patients)  # type: ignore[arg-type]
    if not judged:
        raise DataError(f"No method could be validated. {notes[-1]}")
    table = pd.DataFrame(
        {name: {s.name: s.value for s in own.scores()} for name, own in judged.items()}
    ).T
    table = (
        table.drop(columns="r_squared")
        .assign(out_of_bounds=pd.Series(escapes))
        .rename_axis("method")
    )
    return Advice(table, *_recommend(table, judged, set(tricks)), tuple(notes))


def _epsilon(epsilon: float, y: Array, bounds: Bounds) -> tuple[Array, Callable[[Array], Array]]:
    return transforms.epsilon_logit(y, epsilon, bounds), partial(
        transforms.inverse_epsilon_logit, bounds=bounds
    )


def _beta_prior(y: Array, bounds: Bounds) -> tuple[Array, Callable[[Array], Array]]:
    alpha, beta = transforms.estimate_beta_prior(y, bounds)
    back = partial(
        transforms.inverse_beta_prior_logit, alpha=alpha, beta=beta, bounds=bounds, raw=True
    )
    return transforms.beta_prior_logit(y, alpha, beta, bounds), back


def _likelihood(sample: Sample, settings: Settings, folds: Indices) -> HeldOut:
    return cross_validate(sample, settings, folds)[0]


def _transformed(
    sample: Sample, transformation: Transformation, settings: Settings, folds: Indices
) -> HeldOut:
    """A Normal regression of the transformed score. Both are learned inside the fold."""
    assert sample.roles.bounds is not None
    bounds = sample.roles.bounds

    def learn(training: Sample, settings: Settings) -> Callable[[Array], Array]:
        z, back = transformation(training.y, bounds)
        predict = predictor(replace(training, y=z, response=Response("normal")), settings)
        return lambda x: back(predict(x))

    return cross_validate(sample, settings, folds, learn=learn)[0]


def _recommend(table: pd.DataFrame, judged: dict[str, Judged], tricks: set[str]) -> tuple[str, str]:
    """A likelihood, unless a transformation is clearly closer."""
    best = table.rmse.idxmin()
    if proper := [name for name in judged if name not in tricks]:
        chosen = table.rmse[proper].idxmin()
        if difference(judged[best], judged[chosen]).upper >= 0:
            rank = "the smallest" if chosen == best else "not clearly larger than the best"
            return chosen, (
                f"Use {chosen} regression: its typical error, {table.rmse[chosen]:.3g}, is {rank}, "
                "it needs no ε, and it never leaves the bounds."
            )
    pulled = table.out_of_bounds[best]
    caveat = f", though {pulled:,} of its predictions had to be pulled in" if pulled else ""
    return (
        best,
        f"Use {best}: its typical error, {table.rmse[best]:.3g}, is clearly the smallest{caveat}.",
    )
