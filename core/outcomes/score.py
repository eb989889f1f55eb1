"""Outcomes that are a number, so that what is estimated is a mean and a range."""

from dataclasses import replace
from typing import ClassVar, Self

import numpy as np

from ..arrays import Array, Indices
from ..cohort.names import counted, label
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..errors import DataError
from ..intervals import Range
from ..sentences.framing import Framing
from ..sentences.means import MeanVoice
from ..sentences.voice import Voice
from .outcome import FEWEST_EVENTS, Outcome, Request, classes_have_no_scale, constant_outcome
from .scoring.judged import Judged
from .scoring.means import JudgedMeans
from .summaries import Average, Summary


class ScoreOutcome(Outcome):
    """A subclass gives `family`, `label`, `link` and `distribution`."""

    keywords: ClassVar[tuple[str, ...]] = ("bounds",)
    wanted_question = "A higher score is"
    has_range = True
    information = 8
    # A curve could pass through fewer scores than this, and leave no spread to measure.
    fewest_for_curves = 15

    @classmethod
    def read(cls, cohort: Cohort, request: Request) -> Self:
        columns = cls.read_columns(cohort, request)
        if request.bounds is not None:
            raise DataError(
                f"The {cls.label} family has no bounds, and could predict beyond them. "
                "Leave out one or the other."
            )
        outcome = cls(columns)
        outcome.check_possible(outcome.encode(cohort.frame))
        return outcome

    @classmethod
    def read_columns(cls, cohort: Cohort, request: Request) -> tuple[Variable, ...]:
        if request.categorical or cohort.kinds[request.column] == "category":
            raise classes_have_no_scale(request.column)
        names = cls.column_names(request)
        return tuple(cohort.variable(name) for name in names)

    def check_possible(self, y: Array) -> None:
        """Refuse values that the distribution cannot hold, such as a count of -1 or 2.5."""
        y = self.to_model(y[:, ~np.isnan(y).any(axis=0)])
        eta = np.zeros((self.linear_predictors + len(self.shared_priors), y.shape[1]))
        support = self.row_distribution(eta, y[1:]).support  # type: ignore[arg-type]
        impossible = y[0, ~np.asarray(support(y[0]))]
        if len(impossible):
            raise DataError(
                f"'{self.name}' has {counted(len(impossible), 'value')} that the '{self.family}' "
                f"family cannot hold, such as {impossible[0]:g}. "
                "Correct them, or choose another family."
            )

    def check_enough(self, y: Array, patients: Indices | None) -> None:
        scores = self.observed(y)[0]
        if len(scores) < FEWEST_EVENTS:
            raise DataError(
                f"Only {counted(len(scores), 'row is', 'rows are')} complete. "
                f"At least {FEWEST_EVENTS} are needed."
            )
        if scores.min() == scores.max():
            raise constant_outcome(self.name, label(float(scores[0])))

    def scaled_for(self, y: Array) -> Self:
        return replace(self, span=4 * (float(self.observed(y).std()) or 1.0))

    def holding(self, y: Array) -> Self:
        self.check_possible(y)
        return self

    @property
    def has_mean(self) -> bool:
        return True

    def summaries(self, y: Array) -> list[Summary]:
        return [Average("mean", f"Average {self.variable.title}", self.observed(y)[0])]

    def judge(
        self, predicted: Array, ranges: Range | None, y: Array, patients: Indices | None
    ) -> Judged:
        return JudgedMeans.of(predicted, ranges, self.observed(y), patients)

    def voice(self, framing: Framing, focus: int) -> Voice:
        return MeanVoice(self.variable, framing, span=self.span)
