"""Several models' held-out predictions on the same rows and folds, with their scores."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Indices
from ..errors import DataError
from ..intervals import Score
from ..outcomes.scoring.judged import Judged
from ..posterior.fit import Fit
from ..posterior.fitting import fit_sample, with_rivals
from ..progress import Progress, silent
from ..study.imbalance import imbalanced_inputs
from ..study.sample import Sample
from ..study.settings import Settings
from .candidates import JOINT_KNOWN, NO_MODEL, candidate_sample, candidate_settings, model_label
from .folds import HeldOut
from .sites import site_results
from .verdict import Verdict, decide, difference


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    sample: Sample
    settings: Settings
    folds: Indices
    held_out: dict[str, HeldOut]
    is_by_site: bool = False
    """Whether each patient was predicted by a model that had not seen their site."""

    def __repr__(self) -> str:
        return f"<Comparison. {self.verdict}>"

    def fit(self, model: str | None = None, progress: Progress = silent) -> Fit:
        """One model (by default the recommended one) fitted to every row, with its validation."""
        key = model or self.recommended
        sample = candidate_sample(self.sample, key)
        fitted = fit_sample(sample, candidate_settings(self.settings, key), progress)
        return self.attach(with_rivals(fitted, sample), key)

    def by_site(self, model: str | None = None, focus: int | None = None) -> pd.DataFrame:
        """For each site with ten rows or more: what happened beside what was predicted."""
        key = model or self.recommended
        if self.sample.site is None or key not in self.judged:
            raise DataError(f"Results by site need a site, and scores for the model '{key}'.")
        names = self.sample.variables[self.sample.site].spoken_levels
        sites = self.sample.x[self.sample.site, self.rows]
        focus = self.sample.outcome.usual_class if focus is None else focus
        return site_results(self.judged[key].one_class(focus), sites, names[:-1])

    def attach(self, fitted: Fit, key: str) -> Fit:
        return replace(fitted, validation=self.scores.get(key, ()))

    def adding(self, results: dict[str, HeldOut]) -> Comparison:
        return replace(self, held_out=self.held_out | results)

    @property
    def fold_count(self) -> int:
        return int(self.folds.max()) + 1

    @cached_property
    def rows(self) -> np.ndarray:
        """The rows that every model which ran at all could predict."""
        successes = [held.succeeded for held in self.held_out.values()]
        return np.all([rows for rows in successes if rows.mean() >= 0.5], axis=0)

    @cached_property
    def judged(self) -> dict[str, Judged]:
        return {
            key: held.predicted.judged(self.sample).take(self.rows)
            for key, held in self.held_out.items()
            if self.rows.any() and held.succeeded[self.rows].all()
        }

    @cached_property
    def scores(self) -> dict[str, tuple[Score, ...]]:
        return {
            key: judged.scores_of_the_average() if key == NO_MODEL else judged.scores()
            for key, judged in self.judged.items()
        }

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each model: each score with its 95% interval, and the folds that failed.

        `difference` is the model's loss less the recommended one's, patient by patient.
        """
        rows = []
        for key, held in self.held_out.items():
            row = {}
            if key in self.judged:
                gap = difference(self.judged[key], self.judged[self.recommended])
                for score in (*self.scores[key], gap):
                    row[score.name] = score.value
                    row[f"{score.name}_lower"] = score.lower
                    row[f"{score.name}_upper"] = score.upper
            rows.append(row | {"failed_folds": len(held.failures)})
        return pd.DataFrame(rows, pd.Index(list(self.held_out), name="model"))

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
            f"{model_label(key)}: {len(held.failures)} of {self.fold_count} folds failed. "
            f"{held.failures[0]}"
            for key, held in self.held_out.items()
            if held.failures and key != JOINT_KNOWN
        ]

    @cached_property
    def _verdict(self) -> Verdict:
        if len(self.judged) < 2:
            raise DataError(f"No model could be validated. {' '.join(self.failures[:1])}")
        first_measurement = len(self.sample.roles.predictors)
        return decide(
            self.judged,
            failed={key for key, held in self.held_out.items() if held.failures},
            confounded=any(row >= first_measurement for row in imbalanced_inputs(self.sample)),
        )
