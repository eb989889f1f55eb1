"""Scores for grades, from the chances at every cut."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array
from ...intervals import Score
from .chances import JudgedChances
from .judged import Judged
from .means import JudgedMeans


@dataclass(frozen=True, kw_only=True)
class JudgedGrades(JudgedChances):
    loss_name = "ranked probability score"
    glossary = (
        "Ranked probability score: the Brier score, averaged over the cuts, so that a near miss "
        "costs less than a far one. Log-loss: how little chance the very grade was given. AUC: "
        "how often the model puts two patients on either side of a cut in the right order (0.5 "
        "is guessing), averaged over the cuts.",
    )

    downward: bool
    values: Array | None
    """The grades as numbers, if they are."""

    def one_class(self, index: int) -> Judged:
        cut = [index]
        return JudgedChances(
            self.predicted[cut], self.observed[cut], self.patients, sampling=self.sampling
        )

    @cached_property
    def losses(self) -> Array:
        return ((self.predicted - self.observed) ** 2).mean(axis=0)

    def scores(self) -> tuple[Score, ...]:
        chances, had = self._by_grade(self.predicted), self._by_grade(self.observed)
        log_losses = -np.log(np.maximum((chances * had).sum(axis=0), 1e-15))
        scores = (
            self.score("rps", self.losses, least=0),
            self.score("log_loss", log_losses, least=0),
            self._auc(),
        )
        if self.values is None:
            return scores
        expected, observed = self.values[None] @ chances, self.values[None] @ had
        means = JudgedMeans(expected, observed, self.patients, sampling=self.sampling)
        return (*scores, *means.scores()[:2])

    def _by_grade(self, at_cuts: Array) -> Array:
        return np.diff(at_cuts if self.downward else 1 - at_cuts, axis=0, prepend=0, append=1)
