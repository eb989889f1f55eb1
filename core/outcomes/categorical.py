"""One of several classes: y ~ Categorical(softmax(C f(x))), for contrasts C."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from ..applicability.rare import Headcount
from ..arrays import Array, contrasts
from ..cohort.grades import evident_order
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..deferred import jax, jnp
from ..errors import DataError
from .chance import ChanceOutcome
from .compiled import distributions
from .outcome import Request
from .written import Step, Symbols, Written


def _to_logits(linear_predictors: int) -> Array:
    """From the linear predictors to a logit for each class. No class is the reference."""
    return contrasts(linear_predictors + 1) / np.sqrt(2)


class Categorical(ChanceOutcome):
    family = "categorical"
    label = "Several classes (categorical)"
    described_as = "classes with no order"
    has_expected_curvature = True

    @classmethod
    def read(cls, cohort: Cohort, request: Request) -> Self:
        return cls((cohort.variable(request.column, cls.read_levels(cohort, request)),))

    def without_rare(self, headcount: Headcount) -> Variable:
        """Where their words give an order, a rare class joins one beside it: never a severe side
        effect with none at all."""
        if order := evident_order(self.classes):
            return headcount.as_grades(self.variable, order)
        return headcount.as_classes(self.variable)

    def parts_for_rare_class(self) -> list[int]:
        """No part is shared by the classes; and without those patients, its chance would be 0."""
        raise DataError(
            f"Some value of '{self.name}' has under five of these patients, so a correction "
            "would rest on them alone and could give their outcomes away. Add more patients."
        )

    @property
    def classes(self) -> tuple[str, ...]:
        return self.variable.levels

    @property
    def linear_predictors(self) -> int:
        return len(self.classes) - 1

    @classmethod
    def distribution(cls, eta: jax.Array) -> Any:
        return distributions.FloatCategorical(eta.T @ _to_logits(len(eta)).T, validate_args=False)

    @classmethod
    def linked_mean(cls, eta: jax.Array) -> jax.Array:
        """The log-odds of each class against all the others."""
        logits = cls.distribution(eta).logits.T
        others = [jnp.delete(logits, index, axis=0) for index in range(len(logits))]
        return logits - jax.nn.logsumexp(jnp.stack(others), axis=1)

    def quantile(self, eta: Array, levels: Array) -> Array:
        cumulative = softmax(_to_logits(len(eta)) @ eta, axis=0).cumsum(axis=0)
        return (cumulative[:-1] < levels).sum(axis=0).astype(float)

    def clues(self, y: Array) -> Array:
        return self.observed(y)[1:]

    def point_estimate(self, median: Array, find_mean: Callable[[], Array]) -> Array:
        """Each class's posterior mean is found on its own, so they are scaled to add up to one."""
        means = find_mean()
        return means / means.sum(axis=0)

    @property
    def effect_contrasts(self) -> dict[str, Array]:
        """Each class against the first."""
        logits = _to_logits(self.linear_predictors)
        return dict(zip(self.classes[1:], logits[1:] - logits[0], strict=True))

    def written(self, symbols: Symbols) -> Written:
        weights = ["1", *(f"exp({f})" for f in symbols.f)]
        steps = []
        for place, name in enumerate(self.spoken_classes):
            others = " + ".join(weights[:place] + weights[place + 1 :])
            chance = f"{weights[place]} / ({' + '.join(weights)})"
            event = f"{self.variable.title} “{name}”"
            steps.append(Step.chance(f"p{place}", chance, event, f"{weights[place]} / ({others})"))
        return Written(steps)

    def observed(self, y: Array) -> Array:
        return (y[0] == np.arange(len(self.classes))[:, None]).astype(float)
