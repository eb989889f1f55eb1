"""A yes or a no: y ~ Bernoulli(sigmoid(f(x)))."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy.special import expit

from ..applicability.rare import Headcount
from ..arrays import Array
from ..cohort.name_hints import evident_event
from ..cohort.names import label, quoted
from ..cohort.question import Answer, Question
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..deferred import dist, jax, jnp
from ..errors import DataError
from .chance import ChanceOutcome
from .compiled import Derivatives
from .outcome import Request
from .written import Step, Symbols, Written


class Bernoulli(ChanceOutcome):
    """Its second level is the event. The first stands for every other value."""

    family = "bernoulli"
    label = "Yes or no (Bernoulli)"
    keywords = ("event",)
    wanted_question = "The event is"
    takes_phrase = True
    has_expected_curvature = True

    @classmethod
    def read(cls, cohort: Cohort, request: Request) -> Self:
        levels = cls.read_levels(cohort, request)
        event = _event(request, levels)
        others = tuple(level for level in levels if level != event)
        pooled = others if len(others) > 1 else ()
        variable = cohort.variable(request.column, levels)
        return cls(
            (replace(variable, unit="", levels=(" or ".join(others), event), pooled=pooled),)
        )

    def without_rare(self, headcount: Headcount) -> Variable:
        return headcount.in_first_level(self.variable, self.variable.pooled)

    @property
    def event(self) -> str:
        return self.variable.levels[1]

    @classmethod
    def distribution(cls, eta: jax.Array) -> Any:
        # NumPyro's gradient is wrong at a logit of exactly 0, where every fit starts.
        logits = jnp.where(eta[0] == 0, eta[0] + 1e-30, eta[0])
        return dist.BernoulliLogits(logits, validate_args=False)

    def derivatives(self, eta: Array, y: Array) -> Derivatives:
        """Written out, to need no JAX. They use the lesser chance, which keeps its digits."""
        if type(self) is not Bernoulli:  # A subclass may have another distribution.
            return super().derivatives(eta, y)
        lesser_odds = np.exp(-np.abs(eta))
        lesser_chance = lesser_odds / (1 + lesser_odds)
        surprise = y[:1] - ~np.signbit(eta)  # 0 where the likelier value came about.
        return Derivatives(
            log_density=(surprise * eta - np.log1p(lesser_odds))[0],
            gradient=surprise + np.copysign(lesser_chance, eta),
            curvature=(lesser_chance * (1 - lesser_chance))[None],
        )

    def quantile(self, eta: Array, levels: Array) -> Array:
        return (levels > expit(-eta[0])).astype(float)

    def written(self, symbols: Symbols) -> Written:
        event = f"{self.variable.title} “{self.variable.spoken(self.event)}”"
        return Written([Step.chance("p", "1 / (1 + exp(-f))", event, odds="exp(f)")])


def event_question(name: str, levels: tuple[str, ...]) -> Question:
    return Question(
        "event",
        name,
        f"'{name}' holds {quoted(levels)}, and the file does not say which is the event whose "
        "chance is wanted. Which is it?",
        tuple(Answer(level, roles={"event": level}) for level in levels),
    )


def _event(request: Request, levels: tuple[str, ...]) -> str:
    name = request.column
    event = request.event
    if event is None and len(levels) == 2:
        event = evident_event(levels)
    if event is None:
        raise event_question(name, levels).error()
    code = Variable(name, levels=levels).code(event)
    if np.isnan(code):
        raise DataError(
            f"'{name}' never holds '{label(event)}'. The event may be {quoted(levels, 'or')}."
        )
    return levels[int(code)]
