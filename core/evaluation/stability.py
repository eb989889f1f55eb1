"""Whether there were enough patients: by resampling them, and by Riley's criteria."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import DataError
from ..inference.fitted import Fit
from ..inference.sample import Sample
from ..progress import Progress, silent
from .comparison import Comparison
from .folds import predictor
from .verdict import NO_MODEL


def resampled(
    fit: Fit,
    sample: Sample,
    patient: Mapping[str, Any],
    count: int = 50,
    progress: Progress = silent,
) -> Array:
    """One patient's estimate (by refit and class) from cohorts redrawn patient by patient."""
    rng, x, estimates = np.random.default_rng(fit.settings.seed), fit.read(patient).x, []
    settings = fit.settings.for_refits
    own = np.arange(len(sample.y)) if sample.patients is None else sample.patients
    for done in range(count):
        progress(done / count, f"Refit {done + 1} of {count}")
        times = np.bincount(
            rng.integers(own.max() + 1, size=own.max() + 1), minlength=own.max() + 1
        )[own]
        rows = np.repeat(np.arange(len(own)), times)
        # Each copy of a patient is a new patient.
        copy = np.arange(len(rows)) - np.repeat(times.cumsum() - times, times)
        again = replace(
            sample.take(rows),
            patients=None if sample.patients is None else own[rows] + copy * (own.max() + 1),
        )
        with suppress(DataError):
            estimates.append(predictor(again, settings)(x)[0, :, 0])
    if not estimates:
        raise DataError("No resampled cohort could be fitted. Use the default method.")
    return np.array(estimates)


def spread_sentence(estimates: Array, tried: int) -> str:
    low, high = np.quantile(estimates, [0.05, 0.95])
    failed = f" {tried - len(estimates)} refits failed." * (len(estimates) < tried)
    return f"Nine in ten resampled cohorts give between {low:.3g} and {high:.3g}.{failed}"


@dataclass(frozen=True)
class SampleSize:
    patients: int
    parameters: float
    needed: dict[str, int]
    """The patients that each criterion asks for."""

    @property
    def sentence(self) -> str:
        most = max(self.needed.values())
        judgement = (
            "enough" if self.patients >= most else "too few, so treat the model as provisional"
        )
        return (
            f"Riley's criteria ask for {most:,} patients for a model with {self.parameters:.1f} "
            f"effective parameters. This cohort has {self.patients:,}: {judgement}."
        )


def riley_binary(parameters: float, prevalence: float, r_squared: float) -> dict[str, int]:
    """Riley and others (2019, part II). `r_squared` is Cox and Snell's."""
    most = 1 - np.exp(
        2 * (prevalence * np.log(prevalence) + (1 - prevalence) * np.log(1 - prevalence))
    )

    def for_shrinkage(kept: float) -> int:
        return int(np.ceil(parameters / ((kept - 1) * np.log(1 - r_squared / kept))))

    return {
        "Effects overstated by 10% or less": for_shrinkage(0.9),
        "Explained variation overstated by 0.05 or less": for_shrinkage(
            r_squared / (r_squared + 0.05 * most)
        ),
        "Overall rate known within 5 points": int(
            np.ceil((1.96 / 0.05) ** 2 * prevalence * (1 - prevalence))
        ),
    }


def riley_score(parameters: float, r_squared: float) -> dict[str, int]:
    """Riley and others (2019, part I), with the shrinkage criterion in its large-sample form."""
    return {
        "Effects overstated by 10% or less": int(
            np.ceil(parameters / (-0.1 * np.log(1 - r_squared / 0.9)))
        ),
        "Explained variation overstated by 0.05 or less": int(
            np.ceil(1 + parameters * (1 - r_squared) / 0.05)
        ),
        "Residual spread known within 10%": int(np.ceil(234 + parameters)),
    }


def sample_size(fit: Fit, comparison: Comparison, key: str, focus: int = 0) -> SampleSize:
    """The explained variation is the held-out one, kept between 0.01 and 0.85."""
    judged, flat = (comparison.judged[own].one_class(focus) for own in (key, NO_MODEL))
    loss, flat_loss = (own.mean("", own.losses).value for own in (judged, flat))
    link = fit.chain.outcome
    likelihood = link.model.likelihood
    parameters = max((link.degrees_of_freedom - likelihood.channels) / likelihood.outputs, 1.0)
    explained = 1 - np.exp(2 * (loss - flat_loss)) if judged.classes else 1 - loss / flat_loss
    explained = float(np.clip(explained, 0.01, 0.85))
    if not judged.classes:
        return SampleSize(fit.source.patients, parameters, riley_score(parameters, explained))
    prevalence = float(np.clip(judged.mean("", judged.observed[0]).value, 1e-6, 1 - 1e-6))
    return SampleSize(
        fit.source.patients, parameters, riley_binary(parameters, prevalence, explained)
    )
