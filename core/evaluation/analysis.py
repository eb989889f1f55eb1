"""A study, and every model that is fitted to it or validated on it. Each is computed once."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from ..arrays import Indices
from ..cohort.table import Cohort
from ..errors import DataError
from ..memo import Memo, new_token
from ..posterior.fit import Fit
from ..posterior.fitting import fit_sample, with_rivals
from ..progress import Progress, part, silent
from ..study.imbalance import imbalanced_and_left_out
from ..study.preparing import prepare
from ..study.sample import Sample
from ..study.settings import Settings
from ..study.size import check_at_a_glance
from ..study.study import Study
from .candidates import (
    JOINT,
    JOINT_KNOWN,
    NO_MODEL,
    candidate_sample,
    candidate_settings,
    candidates,
    model_label,
    refit_settings,
)
from .comparison import Comparison
from .folds import Folds, HeldOut, assign_folds, cross_validate, learn_average

_UNTESTED = "This model could not be tested on patients that it had not seen, so it may mislead."


class Findings(NamedTuple):
    """As a `Fit` holds them."""

    warnings: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()


def compare(
    data: Cohort | pd.DataFrame,
    outcome: str,
    predictors: Sequence[str],
    *,
    models: Sequence[str] | None = None,
    folds: Folds = None,
    progress: Progress = silent,
    **keywords: Any,
) -> Comparison:
    """Cross-validate each model. Other keywords are those of `core.fit`."""
    if models or keywords.get("method") == "mle":  # The automatic model may not be possible.
        keywords.setdefault("model", "linear")
    study = Study.from_keywords(data, outcome, predictors, keywords)
    return Analysis.of(study).compare(study.settings, models, folds, progress)


@dataclass(frozen=True, eq=False)
class Analysis:
    study: Study
    sample: Sample
    memo: Memo = field(default_factory=lambda: Memo(100))
    token: str = field(default_factory=new_token)
    """Stands for the sample, wherever a result is remembered."""
    keeps_gaps: bool = True
    """Whether the sample has the rows that lack a predictor. It stays so for any later choice."""
    kept: dict[tuple[str, Settings], Fit] = field(default_factory=dict)
    """Models that were fitted elsewhere, and so are never forgotten or fitted again."""

    @classmethod
    def of(cls, study: Study, keeps_gaps: bool | None = None) -> Analysis:
        check_at_a_glance(study.cohort, study.roles, study.settings)
        keeps_gaps = study.settings.keeps_gaps if keeps_gaps is None else keeps_gaps
        return cls(study, prepare(study.cohort, study.roles, keeps_gaps), keeps_gaps=keeps_gaps)

    @property
    def chosen(self) -> str:
        """The key of the study's own model."""
        is_joint = self.sample.roles.optional and self.study.uses_measurements
        return JOINT if is_joint else self.study.settings.model

    @property
    def unsettled(self) -> list[str]:
        """Columns that went with the treatment, and may have come before it or after."""
        return self.memo.get("unsettled", partial(imbalanced_and_left_out, self.sample))

    def choosing(self, key: str, settings: Settings) -> Analysis:
        """With another model as the study's own, and nothing computed again."""
        study = replace(
            self.study,
            settings=candidate_settings(settings, key),
            uses_measurements=key == JOINT or not self.sample.roles.optional,
        )
        return replace(self, study=study)

    def chosen_fit(self, progress: Progress = silent) -> Fit:
        """The study's own model, ready to advise a patient."""
        fitted = self.fit(self.chosen, self.study.settings, progress)
        if fitted.rivals:
            return fitted
        return with_rivals(fitted, candidate_sample(self.sample, self.chosen))

    def keep(self, fitted: Fit) -> None:
        """Take this as the study's own model. It must have been fitted to this very sample."""
        self.kept[self.chosen, candidate_settings(self.study.settings, self.chosen)] = fitted

    def keeping(self, fitted: Fit) -> Analysis:
        """As `keep`, in a copy, so that nobody who shares this analysis gets the model."""
        own = replace(self, kept=dict(self.kept))
        own.keep(fitted)
        return own

    def fit(self, key: str, settings: Settings, progress: Progress = silent) -> Fit:
        settings = candidate_settings(settings, key)
        if (key, settings) in self.kept:
            return self.kept[key, settings]
        compute = partial(self.fit_afresh, key, settings, progress)
        return self.memo.get(("fit", key, settings), compute)

    def fit_afresh(self, key: str, settings: Settings, progress: Progress = silent) -> Fit:
        """The result is the caller's alone."""
        sample = candidate_sample(self.sample, key)
        return fit_sample(sample, candidate_settings(settings, key), progress)

    def compare(
        self,
        settings: Settings,
        models: Sequence[str] | None = None,
        folds: Folds = None,
        progress: Progress = silent,
        so_far: Callable[[Comparison], object] = id,
    ) -> Comparison:
        """By default of every candidate. `so_far` is shown the comparison after each model."""
        keys = tuple(models or candidates(self.sample, settings.method))

        def compute() -> Comparison:
            assigned, no_model = self.memo.get(
                ("folds", folds, settings.seed), lambda: self._folds(settings, folds)
            )
            comparison = Comparison(
                self.sample, settings, assigned, {NO_MODEL: no_model}, is_by_site=folds == "site"
            )
            for index, key in enumerate(keys):
                step = part(progress, index, len(keys), model_label(key))
                validate = partial(self._validate, key, settings, assigned, step)
                comparison = comparison.adding(
                    self.memo.get(_held_out_key(key, settings, folds), validate)
                )
                so_far(comparison)
            return comparison

        return self.memo.get(_comparison_key(settings, keys, folds), compute)

    def findings(self, progress: Progress = silent) -> Findings:
        """What validation says of the study's own model."""

        def compute() -> Findings:
            try:
                comparison = self.compare(self.study.settings, self._keys_to_test, None, progress)
            except DataError:
                return Findings((_UNTESTED,))
            if self.chosen not in comparison.judged:
                return Findings((_UNTESTED,))
            return Findings(comparison.warnings(self.chosen), comparison.caveats(self.chosen))

        return self.memo.get(self._findings_key, compute)

    @property
    def has_findings_ready(self) -> bool:
        """Whether `findings` needs no more fitting."""
        return self._findings_key in self.memo or all(
            _held_out_key(key, self.study.settings) in self.memo for key in self._keys_to_test
        )

    @property
    def _findings_key(self) -> Hashable:
        return "findings", self.chosen, self.study.settings

    @property
    def _keys_to_test(self) -> list[str]:
        """The other candidates have no bearing; but maximum likelihood fails with the line."""
        needs_line = self.study.settings.method == "mle" and self.chosen != "linear"
        return [self.chosen, "linear"] if needs_line else [self.chosen]

    def has_compared(self, settings: Settings) -> bool:
        return _comparison_key(settings, candidates(self.sample, settings.method)) in self.memo

    def compare_for_report(self, folds: Folds = None, progress: Progress = silent) -> Comparison:
        """Every candidate, and the study's own model even if it is not one."""
        settings = self.study.settings
        keys = dict.fromkeys([*candidates(self.sample, settings.method), self.chosen])
        return self.compare(settings, list(keys), folds, progress)

    def _folds(self, settings: Settings, count: Folds) -> tuple[Indices, HeldOut]:
        """Each row's fold, and how the plain average does on them."""
        folds = assign_folds(self.sample, count, settings.seed)
        sample = self.sample.without_measurements()
        return folds, cross_validate(sample, settings, folds, learner=learn_average)[0]

    def _validate(
        self, key: str, settings: Settings, folds: Indices, progress: Progress
    ) -> dict[str, HeldOut]:
        refits = refit_settings(settings, key)
        results = cross_validate(candidate_sample(self.sample, key), refits, folds, progress)
        return dict(zip((key, JOINT_KNOWN), results, strict=False))


def _comparison_key(settings: Settings, keys: Sequence[str], folds: Folds = None) -> Hashable:
    return "comparison", settings, tuple(keys), folds


def _held_out_key(key: str, settings: Settings, folds: Folds = None) -> Hashable:
    return "held out", key, refit_settings(settings, key), folds
