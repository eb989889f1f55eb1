"""`core.compare`: every model on the same rows and folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from ..arrays import Indices
from ..cohort.roles import Roles
from ..cohort.table import Cohort
from ..errors import DataError
from ..inference.fitted import Fit, Score
from ..inference.fitting import fit_sample, with_rivals
from ..inference.sample import Sample, prepare
from ..inference.settings import Settings
from ..inference.ties import tied_to_treatment
from ..models.shapes import SHAPES
from ..progress import Progress, part, silent
from .folds import HeldOut, assign_folds, cross_validate, no_model
from .scores import Judged
from .verdict import JOINT, JOINT_KNOWN, NO_MODEL, Verdict, decide, difference, model_label


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    sample: Sample
    settings: Settings
    folds: Indices
    held_out: dict[str, HeldOut] = field(default_factory=dict)
    """By model. "joint" is `auto` with the optional measurements, asked without them."""

    @classmethod
    def begin(cls, sample: Sample, settings: Settings, folds: int | None = None) -> "Comparison":
        assigned = assign_folds(sample, folds, settings.seed)
        return cls(sample, settings, assigned, {NO_MODEL: no_model(sample, assigned)})

    def __repr__(self) -> str:
        return f"<Comparison. {self.verdict}>"

    def validate(self, key: str, progress: Progress = silent) -> dict[str, HeldOut]:
        """Cross-validate one more model."""
        sample, settings = candidate(self.sample, key, self.settings)
        return dict(
            zip(
                (key, JOINT_KNOWN),
                cross_validate(sample, settings.for_refits, self.folds, progress),
                strict=False,
            )
        )

    def fit(self, model: str | None = None, progress: Progress = silent) -> Fit:
        """One model (by default the recommended one) fitted to every row, with its validation."""
        key = model or self.recommended
        sample, settings = candidate(self.sample, key, self.settings)
        return self.attach(with_rivals(fit_sample(sample, settings, progress), sample), key)

    def attach(self, fitted: Fit, key: str) -> Fit:
        return structs.replace(fitted, validation=self.scores.get(key, ()))

    def adding(self, results: dict[str, HeldOut]) -> "Comparison":
        return replace(self, held_out=self.held_out | results)

    @cached_property
    def rows(self) -> np.ndarray:
        """The rows that every model which ran at all could predict."""
        done = [~np.isnan(held.estimate[0]) for held in self.held_out.values()]
        return np.all([own for own in done if own.mean() >= 0.5], axis=0)

    @cached_property
    def judged(self) -> dict[str, Judged]:
        sample, seen = self.sample, self.sample.observed
        return {
            key: Judged.of(held, seen, bool(sample.response.classes), sample.patients).take(
                self.rows
            )
            for key, held in self.held_out.items()
            if self.rows.any() and not np.isnan(held.estimate[:, self.rows]).any()
        }

    @cached_property
    def scores(self) -> dict[str, tuple[Score, ...]]:
        scores = {key: judged.scores() for key, judged in self.judged.items()}
        # Folds' averages differ a little, but one figure for all cannot rank patients.
        flat = Score("auc", 0.5, 0.5, 0.5)
        return scores | {NO_MODEL: tuple(flat if s.name == "auc" else s for s in scores[NO_MODEL])}

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each model: each score with its 95% interval, and the folds that failed.

        `difference` is the model's loss less the recommended one's, patient by patient.
        """
        rows: dict[str, dict[str, float]] = {}
        for key, held in self.held_out.items():
            rows[key] = {}
            if key in self.judged:
                gap = difference(self.judged[key], self.judged[self.recommended])
                for s in (*self.scores[key], gap):
                    rows[key] |= {
                        s.name: s.value,
                        f"{s.name}_lower": s.lower,
                        f"{s.name}_upper": s.upper,
                    }
            rows[key]["failed_folds"] = len(held.failures)
        return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="model"))

    @property
    def recommended(self) -> str:
        return self._verdict.recommended

    @property
    def verdict(self) -> str:
        """One sentence."""
        return self._verdict.sentence

    @property
    def failures(self) -> list[str]:
        return [
            (
                f"{model_label(key)}: {len(held.failures)} of {self.folds.max() + 1} folds "
                f"failed. {held.failures[0]}"
            )
            for key, held in self.held_out.items()
            if held.failures and key != JOINT_KNOWN
        ]

    @cached_property
    def _verdict(self) -> Verdict:
        if len(self.judged) < 2:
            raise DataError(f"No model could be validated. {' '.join(self.failures[:1])}")
        sample, failed = self.sample, {key for key, held in self.held_out.items() if held.failures}
        tied = tied_to_treatment(sample.treatment, sample.x, sample.variables)
        return decide(
            self.judged, failed, any(index >= len(sample.roles.predictors) for index in tied)
        )


def candidates(sample: Sample, method: str = "laplace") -> list[str]:
    """The models to compare, quickest first."""
    keys = sorted(SHAPES, key=lambda key: (key != "linear", key == "neural"))
    keys += [JOINT] if sample.roles.optional else []
    return [key for key in keys if method != "mle" or key not in ("auto", JOINT)]


def candidate(sample: Sample, key: str, settings: Settings) -> tuple[Sample, Settings]:
    """What is fitted for one model of a comparison."""
    if key == JOINT:
        return sample, settings.for_model(settings.model)
    return sample.without_measurements(), settings.for_model(key)


def model_key(sample: Sample, settings: Settings) -> str:
    """The name that `core.fit`'s model has in a comparison."""
    return JOINT if sample.roles.optional else settings.model


def compare(
    data: Cohort | pd.DataFrame,
    outcome: str,
    predictors: Sequence[str],
    *,
    models: Sequence[str] | None = None,
    folds: int | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> Comparison:
    """Cross-validate each model. Other keywords are those of `core.fit`."""
    if keywords.get("method") == "mle":
        keywords.setdefault("model", "linear")
    return compare_sample(*set_up(data, outcome, predictors, keywords), models, folds, progress)


def set_up(
    data: Cohort | pd.DataFrame, outcome: str, predictors: Any, keywords: dict[str, Any]
) -> tuple[Sample, Settings]:
    """Sort the keywords of `core.fit` into roles and settings."""
    own = {f.name: keywords[f.name] for f in fields(Settings) if f.name in keywords}
    roles = Roles(outcome, predictors, **{k: v for k, v in keywords.items() if k not in own})
    return prepare(data, roles), Settings(**own)


def compare_sample(
    sample: Sample,
    settings: Settings,
    models: Sequence[str] | None = None,
    folds: int | None = None,
    progress: Progress = silent,
) -> Comparison:
    comparison, keys = (
        Comparison.begin(sample, settings, folds),
        models or candidates(sample, settings.method),
    )
    for index, key in enumerate(keys):
        own = part(progress, index, len(keys), model_label(key) if key in (*SHAPES, JOINT) else key)
        comparison = comparison.adding(comparison.validate(key, own))
    return comparison
