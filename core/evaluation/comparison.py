"""Several models' held-out predictions on the same folds, with their scores."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Indices
from ..cohort.names import listed
from ..errors import DataError
from ..intervals import Score
from ..outcomes.scoring.cases import scores_that_hold
from ..outcomes.scoring.judged import Judged
from ..posterior.fit import Fit
from ..posterior.fitting import fit_sample, with_rivals
from ..progress import Progress, silent
from ..study.imbalance import confounding_measurements, imbalanced_inputs
from ..study.sample import Sample
from ..study.settings import Settings
from .candidates import (
    JOINT,
    JOINT_KNOWN,
    NO_MODEL,
    candidate_sample,
    candidate_settings,
    model_label,
    model_words,
)
from .folds import HeldOut
from .pairs import Pairs
from .sites import site_results
from .verdict import Verdict, decide

_LEAST_SHARE = 0.5
"""A model that could predict fewer of the rows is given no scores."""
_NO_BETTER = (
    "In testing, this model was not clearly better than the average at telling how one patient "
    "will do."
)
_NOT_OF_BENEFIT = "An average effect of treatment may still be real."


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
        if key == NO_MODEL:
            raise DataError(" ".join([self.verdict, *self.failures[:1]]))
        sample = candidate_sample(self.sample, key)
        fitted = fit_sample(sample, candidate_settings(self.settings, key), progress)
        return self.attach(with_rivals(fitted, sample), key)

    def by_site(
        self, model: str | None = None, focus: int | None = None, fewest: int = 0
    ) -> pd.DataFrame:
        """For each site with ten rows or more: what happened beside what was predicted.

        A case-control study has only the AUC. Each site has `fewest` with the event and without.
        """
        key = model or self.recommended
        if self.sample.site is None or key not in self.judged:
            raise DataError(f"Results by site need a site, and scores for the model '{key}'.")
        names = self.sample.variables[self.sample.site].spoken_levels
        sites = self.sample.x[self.sample.site, self.rows[key]]
        focus = self.sample.outcome.usual_class if focus is None else focus
        return site_results(self.judged[key].one_class(focus), sites, names[:-1], fewest)

    def attach(self, fitted: Fit, key: str) -> Fit:
        """With its scores, and a note of whatever limits them."""
        notes = dict.fromkeys([*fitted.notes, *self.cautions(key)])
        return replace(self.scoring(fitted, key), notes=tuple(notes))

    def scoring(self, fitted: Fit, key: str) -> Fit:
        """With its scores, and what they show that whoever uses it must be told."""
        return replace(
            fitted,
            validation=self.scores.get(key, ()),
            warnings=self.warnings(key),
            caveats=self.caveats(key),
        )

    def warnings(self, key: str) -> tuple[str, ...]:
        """Why this model should not advise a patient, if there is a reason."""
        return tuple(filter(None, [self.fault(key), self.confounding(key)]))

    def caveats(self, key: str) -> tuple[str, ...]:
        """A model that does no better than the average may still measure a treatment soundly."""
        if key not in self.judged or self.warnings(key):
            return ()
        tested = (JOINT, JOINT_KNOWN) if key == JOINT else (key,)
        if self._pairs.any_beats_no_model(tested):
            return ()
        return (_NO_BETTER if self.sample.treatment is None else f"{_NO_BETTER} {_NOT_OF_BENEFIT}",)

    def adding(self, results: dict[str, HeldOut]) -> Comparison:
        return replace(self, held_out=self.held_out | results)

    @property
    def fold_count(self) -> int:
        return int(self.folds.max()) + 1

    @cached_property
    def rows(self) -> dict[str, np.ndarray]:
        """For each model that has scores: whether it could predict each row."""
        successes = {key: held.succeeded for key, held in self.held_out.items()}
        return {key: rows for key, rows in successes.items() if rows.mean() >= _LEAST_SHARE}

    @cached_property
    def judged(self) -> dict[str, Judged]:
        """Each model on its own rows."""
        return {
            key: self.held_out[key].predicted.judged(self.sample).take(rows)
            for key, rows in self.rows.items()
        }

    @cached_property
    def patients(self) -> dict[str, int]:
        """How many each model is judged on."""
        return {key: self._patients_in(rows) for key, rows in self.rows.items()}

    @cached_property
    def scores(self) -> dict[str, tuple[Score, ...]]:
        """Those that the study's design supports."""
        return {
            key: scores_that_hold(scores, self.is_by_site) if self.is_relative else scores
            for key, scores in self._every_score.items()
        }

    @property
    def is_relative(self) -> bool:
        return self.judged[NO_MODEL].is_relative

    @cached_property
    def _every_score(self) -> dict[str, tuple[Score, ...]]:
        return {
            key: judged.scores_of_the_average() if key == NO_MODEL else judged.scores()
            for key, judged in self.judged.items()
        }

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each model: each score with its 95% interval, and the folds that failed.

        Scores are on the model's own `patients`. `difference` is its loss less the recommended
        one's, on the `paired_patients` whom both could predict.
        """
        lines = []
        for key, held in self.held_out.items():
            line = {}
            paired = 0
            if key in self.judged:
                paired = self._patients_in(self._pairs.shared(key, self.recommended))
                for score in (*self._every_score[key], self._pairs.gap(key, self.recommended)):
                    line[score.name] = score.value
                    line[f"{score.name}_lower"] = score.lower
                    line[f"{score.name}_upper"] = score.upper
            counts = {
                "failed_folds": len(held.failures),
                "patients": self.patients.get(key, 0),
                "paired_patients": paired,
            }
            lines.append(line | counts)
        return pd.DataFrame(lines, pd.Index(list(self.held_out), name="model"))

    @property
    def recommended(self) -> str:
        """A model's key; or "no model", if none is fit for use."""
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

    def fault(self, key: str) -> str:
        """Why a model that has scores must not advise a patient. Empty text if it may."""
        fault = self._verdict.faults.get(key)
        return (
            f"{model_words(key).capitalize()} {fault}, so it is not fit for use." if fault else ""
        )

    def confounding(self, key: str) -> str:
        """Why a model's benefit is not to be believed. Empty text if it may be."""
        if key == JOINT or not self._confounding_measurements:
            return ""
        titles = listed(list(map(self.sample.cohort.title, self._confounding_measurements)), "or")
        return (
            "Only the joint model, by the default method, can give a benefit. The others do not "
            f"adjust for {titles}, which went with the treatment."
        )

    def shortfall(self, key: str) -> str:
        """How many patients a model is judged on. Empty text if that is all of them."""
        if key not in self.rows or self.rows[key].all():
            return ""
        counted = f"{self.patients[key]:,} of {self.sample.patient_count:,} patients"
        if self.patients[key] == self.sample.patient_count:
            counted = f"{self.rows[key].sum():,} of {self.sample.size:,} rows"
        return (
            f"{model_words(key).capitalize()} is judged on {counted}, since cross-validation gave "
            "it no prediction for the others."
        )

    def cautions(self, key: str) -> list[str]:
        """To be read beside any of this model's figures."""
        return list(filter(None, [self.fault(key), self.confounding(key), self.shortfall(key)]))

    @cached_property
    def _confounding_measurements(self) -> list[str]:
        return confounding_measurements(self.sample)

    def _patients_in(self, rows: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(self.sample.patient_numbers[rows])))

    @cached_property
    def _pairs(self) -> Pairs:
        return Pairs(self.judged, self.rows)

    @cached_property
    def _verdict(self) -> Verdict:
        first_measurement = len(self.sample.roles.predictors)
        return decide(
            self._pairs,
            failed={key for key, held in self.held_out.items() if held.failures},
            is_mle=self.settings.method == "mle",
            is_treated=self.sample.treatment is not None,
            confounded=bool(self._confounding_measurements)
            or any(row >= first_measurement for row in imbalanced_inputs(self.sample)),
        )
