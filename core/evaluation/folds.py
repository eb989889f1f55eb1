"""Cross-validation: every prediction comes from a model that never saw that patient."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ..arrays import Array, Indices
from ..errors import DataError
from ..intervals import RANGE_LEVEL, Interval, Range
from ..outcomes.scoring.cases import JudgedCases
from ..outcomes.scoring.judged import Judged
from ..posterior.fitting import fit_joint_model
from ..posterior.joint_model import JointModel
from ..progress import Progress, silent
from ..study.gaps import patients_firsts
from ..study.sample import Sample
from ..study.settings import Settings
from ..trees import map_leaves

type Folds = int | Literal["site"] | None
"""How many; or one for each site; or as many as usual."""
_MOST_SITE_FOLDS = 30


class Predicted(NamedTuple):
    """By class and row."""

    estimate: Interval
    ranges: Range | None

    @classmethod
    def by(cls, joint: JointModel, x: Array) -> Predicted:
        found = joint.answer(lambda said: cls(said.estimate.interval, said.range()), x)
        return found.map(lambda values: values[:, :, 0])

    @classmethod
    def blank(cls, sample: Sample) -> Predicted:
        """NaN for every row."""
        value, lower, upper, low, high = np.full((5, *sample.observed.shape), np.nan)
        ranges = Range(low, high) if sample.outcome.has_range else None
        return cls(Interval(value, lower, upper), ranges)

    def map(self, function: Callable[[Array], Array]) -> Predicted:
        return map_leaves(function, self)

    def put(self, rows: np.ndarray, part: Predicted) -> None:
        def fill(target: Array, values: Array) -> None:
            target[:, rows] = values

        map_leaves(fill, self, part)

    def judged(self, sample: Sample) -> Judged:
        judged = sample.outcome.judge(self.estimate.value, self.ranges, sample.y, sample.patients)
        judged = replace(judged, sampling=sample.sampling)
        return JudgedCases.of(judged) if sample.roles.design == "case-control" else judged


@dataclass(frozen=True)
class HeldOut:
    predicted: Predicted
    """NaN for the rows of a fold that failed."""
    failures: tuple[str, ...] = ()

    @property
    def succeeded(self) -> np.ndarray:
        """For each row."""
        return ~np.isnan(self.predicted.estimate.value.sum(axis=0))


type Learner = Callable[[Sample, Settings], Callable[[Array], Predicted]]
"""From the training rows to the function that predicts from `x`."""


def assign_folds(sample: Sample, count: Folds = None, seed: int = 0) -> Indices:
    """Each row's fold. Patients are dealt out whole, in order of outcome, so folds are alike."""
    if count == "site":
        return _by_site(sample)
    outcomes = np.bincount(sample.patient_numbers, sample.weights * sample.y[0])
    patients = len(outcomes)
    if count is None:
        count = min(patients, _usual_folds(sample.size))
    if isinstance(count, str) or not 2 <= count <= patients:
        raise DataError(f"folds is {count}. Give a number from 2 to {patients:,}, or 'site'.")
    order = np.lexsort([np.random.default_rng(seed).uniform(size=patients), outcomes])
    folds = np.empty(patients, np.intp)
    folds[order] = np.arange(patients) % count
    return folds[sample.patient_numbers]


def _by_site(sample: Sample) -> Indices:
    """A fold for each site. Very many are dealt out whole, in order of size.

    A patient who moved goes, with all their rows, with the site of their first.
    """
    if sample.sites is None:
        raise DataError("Leaving out a site at a time needs a site.", "Name its column with site=.")
    firsts = patients_firsts(sample.sites[None].astype(float), sample.patient_numbers)[0]
    _, sites, sizes = np.unique(firsts, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise DataError("There is only one site, so none can be left out.")
    return (np.argsort(np.argsort(-sizes, kind="stable")) % _MOST_SITE_FOLDS)[sites]


def refit(training: Sample, settings: Settings) -> JointModel:
    joint = fit_joint_model(training, settings)
    for regression in joint.regressions:
        if not regression.status.converged:
            raise DataError(f"The fit did not converge: {regression.status.value}.")
    return joint


def learn(training: Sample, settings: Settings) -> Callable[[Array], Predicted]:
    joint = refit(training, settings)
    return lambda x: Predicted.by(joint, x)


def cross_validate(
    sample: Sample,
    settings: Settings,
    folds: Indices,
    progress: Progress = silent,
    learner: Learner = learn,
) -> list[HeldOut]:
    """Predictions from the predictors alone and, for a joint model, with the measurements too."""
    inputs = [sample.x]
    if sample.roles.optional:
        inputs.insert(0, sample.x_without_measurements)
    results = [Predicted.blank(sample) for _ in inputs]
    failures = []
    count = int(folds.max()) + 1
    for fold in range(count):
        progress(fold / count, f"fold {fold + 1} of {count}")
        held = folds == fold
        try:
            predict = learner(sample.take(np.flatnonzero(~held)), settings)
        except DataError as error:
            failures.append(f"Fold {fold + 1}: {error.plain}")
            continue
        for result, x in zip(results, inputs, strict=True):
            result.put(held, predict(x[:, held]))
    return [HeldOut(result, tuple(failures)) for result in results]


def learn_average(training: Sample, settings: Settings) -> Callable[[Array], Predicted]:
    """No model: every patient gets the training rows' average, and their range."""
    observed = training.observed
    mean = training.outcome.plain_average(training.y, training.weights)[:, None]
    ranges = None
    if training.outcome.has_range:
        levels = [0.5 - RANGE_LEVEL / 2, 0.5 + RANGE_LEVEL / 2]
        weighting: dict[str, Any] = {}
        if training.sampling is not None:
            weighting = {"weights": training.weights, "method": "inverted_cdf"}
        ranges = Range(*np.quantile(observed, levels, axis=1, keepdims=True, **weighting))
    return lambda x: Predicted(Interval(mean, mean, mean), ranges)


def _usual_folds(rows: int) -> int:
    if rows <= 20_000:
        return 10
    return 5 if rows <= 200_000 else 3
