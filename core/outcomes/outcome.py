"""What every kind of outcome provides, so that no other code need ask which kind it has.

An outcome's distribution reads η, an array with a column for each patient. Its first rows are the
linear predictors f(x), then come any drifts, and the rest are the parameters that all patients
share, such as a spread. `y` has a row for each of the outcome's columns. What is estimated has a
row for each class or each time asked about, or only one.

A new kind starts from `ChanceOutcome` or `ScoreOutcome`, which fill in most of this.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from inspect import getattr_static
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..applicability.rare import Headcount
from ..arrays import Array, Indices
from ..cohort.name_hints import evident_good
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..deferred import jax
from ..errors import DataError
from ..intervals import Range
from ..sentences.framing import Framing
from ..sentences.times import Clock
from ..sentences.voice import Voice
from ..terms.priors import OVER_SPREAD, DriftPriors, Priors, ScalePrior
from . import compiled
from .links import Link
from .ranges import Predictive
from .scaling import Scaling
from .scoring.judged import Judged
from .summaries import Summary
from .written import Step, Symbols, Written, linear

FEWEST_EVENTS = 5
type About = Literal["event", "competing", "time lost"]


@dataclass(frozen=True)
class Request:
    """What the user has said about the outcome."""

    column: str
    family: str | None = None
    event: str | float | None = None
    bounds: tuple[float, float] | None = None
    categorical: bool = False
    time: str | None = None
    time_unit: str | None = None
    censored: tuple[str | float, ...] = ()
    none_censored: bool = False
    order: tuple[str, ...] = ()
    unordered: bool = False
    case_control: bool = False
    good: bool | None = None
    exposure: str | None = None


class Drift(NamedTuple):
    """What a slope's change along an outcome's drifts is called, and the priors on it."""

    question: str
    words: str
    """To follow "it changes"."""
    priors: DriftPriors
    is_of_spread: bool = False
    """Otherwise it is a part of each predictor's effect."""


OF_THE_SPREAD = Drift("Does it change the spread?", "the spread", OVER_SPREAD, is_of_spread=True)


@dataclass(frozen=True)
class Outcome(ABC):
    """Some columns, and a distribution for them. These fields are saved, and what is `learned`."""

    family: ClassVar[str]
    """Its name in `family=` and in a saved model."""
    label: ClassVar[str]
    described_as: ClassVar[str] = ""
    """To follow "modelled as", where it may be chosen unasked."""
    link: ClassVar[Link]
    keywords: ClassVar[tuple[str, ...]] = ()
    """Those of `core.fit` that set-up has a box for."""
    wanted_question: ClassVar[str] = ""
    """What "good" or "bad for the patient" would complete, if either can be said of it."""
    takes_phrase: ClassVar[bool] = False
    """Whether the user may word it, as in "get pancreatitis"."""
    shared_priors: ClassVar[tuple[float, ...]] = ()
    """For each shared parameter, the standard deviation of its Normal prior about 0."""
    spread_exponent: ClassVar[float] = 0.0
    """If the first shared parameter s is a spread: k, where the information on f grows as eᵏˢ."""
    curves_downward: ClassVar[bool] = False
    """Whether its curvature is never negative, even in f and that spread together."""
    has_expected_curvature: ClassVar[bool] = False
    """Whether a row's curvature in f is the same whatever its outcome."""
    drift: ClassVar[Drift | None] = None
    sceptical_priors: ClassVar[Priors | None] = None
    """For `auto`, if its effects are of another size than log-odds are."""
    has_range: ClassVar[bool] = False
    """Whether it can be asked where most patients' own outcomes fall."""
    has_none: ClassVar[bool] = False
    """Whether a patient is told the chance of at most 0."""
    suits_case_control: ClassVar[bool] = True
    resists_strays: ClassVar[bool] = False
    """Whether a wild value leaves its answers as they were."""
    has_linked_effects: ClassVar[bool] = True
    """Whether a change in f(x) means anything to a reader."""
    shares_scales: ClassVar[bool] = True
    """Whether a term has one prior scale in all the linear predictors."""
    has_intercept: ClassVar[bool] = True
    """Whether f(x) on its own, and not only a change in it, is worth a row among the effects."""
    information: ClassVar[int] = 1
    """About how much a patient says of a curve, counted in patients with a yes or a no."""
    fewest_for_curves: ClassVar[int] = 0

    columns: tuple[Variable, ...]
    """The first is modelled, given any others: events out of a total, or a status at a time."""
    scaling: Scaling = field(default_factory=Scaling)
    span: float = 1.0
    """About how far apart the lowest and highest outcomes are, in the user's units."""

    # Its columns

    @classmethod
    def column_names(cls, request: Request) -> tuple[str, ...]:
        return (request.column,)

    @classmethod
    @abstractmethod
    def read(cls, cohort: Cohort, request: Request) -> Self:
        """Describe the cohort's columns, or raise a `DataError` if they do not suit this kind."""

    @abstractmethod
    def check_enough(self, y: Array, patients: Indices | None) -> None:
        """Refuse rows that cannot support any model."""

    def encode(self, frame: pd.DataFrame) -> Array:
        """`y` in the user's units, with NaN wherever a value is missing."""
        return np.stack([column.encode(frame[column.name]) for column in self.columns])

    def encode_later(self, column: Variable, cells: pd.Series) -> Array:
        """One of its columns, in a cohort that it was not read from."""
        return column.encode(cells)

    def decode(self, column: Variable, values: Array) -> np.ndarray:
        return column.decode(values)

    def without_rare(self, headcount: Headcount) -> Variable:
        """For a first column with levels: that column, with its rare values counted as others."""
        return self.variable

    def scaled_for(self, y: Array) -> Self:
        """With whatever is learned from the rows before fitting, and so again in each fold."""
        return self

    def holding(self, y: Array) -> Self:
        """On the same scale, and able to hold a later cohort's outcomes; or a `DataError`."""
        return self

    def without_priors(self, y: Array) -> Outcome:
        """In a form that maximum likelihood can fit to these rows."""
        return self

    @property
    def learned(self) -> dict[str, Array]:
        """What must be saved beyond the fields here. `restored` puts it back."""
        return {}

    def restored(self, learned: Mapping[str, Array]) -> Outcome:
        return self

    def to_model(self, y: Array) -> Array:
        """`y` on the distribution's scale."""
        if self.scaling == Scaling():
            return y
        return np.vstack([self.scaling.to_model(y[0]), y[1:]])

    @property
    def variable(self) -> Variable:
        return self.columns[0]

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def event(self) -> str | None:
        """The one label whose chance is modelled, if there is one."""
        return None

    @property
    def bounds(self) -> tuple[float, float] | None:
        return None

    @property
    def evident_good(self) -> bool | None:
        """Whether the event, or a higher value, is wanted, if the words say so."""
        return evident_good(self.name, self.event)

    # Its distribution

    @property
    def linear_predictors(self) -> int:
        return 1

    @property
    def drifts(self) -> int:
        """Along how many functions, as of time, each linear predictor's slopes may change."""
        return 0

    @property
    def shared_blocks(self) -> list[tuple[int, ScalePrior]]:
        """The shared parameters in order: how many have each prior scale, and that one's prior."""
        return [(1, ScalePrior(deviation)) for deviation in self.shared_priors]

    @property
    def possible_values(self) -> int:
        """How many there are, if they can be listed as 0, 1, ...; else 0."""
        return 0

    @classmethod
    @abstractmethod
    def distribution(cls, eta: jax.Array) -> Any:
        """The NumPyro distribution of a new patient's outcome. JAX supplies its derivatives."""

    @classmethod
    def row_distribution(cls, eta: jax.Array, other_columns: jax.Array) -> Any:
        """The distribution of a row's first column, given the outcome's others."""
        return cls.distribution(eta)

    @classmethod
    def linked_mean(cls, eta: jax.Array) -> jax.Array:
        """The link of the distribution's mean; a row for each class."""
        return eta[:1]

    def quantile(self, eta: Array, levels: Array) -> Array:
        """On the distribution's scale. Uniform `levels` simulate the outcome."""
        return compiled.quantiles(self.distribution, eta, levels)

    def inner_part(self, eta: Array, levels: Array) -> tuple[Outcome, Array] | None:
        """If a drift moves `quantile`: a kind that has none, and where it has the same quantiles.

        That kind reads f and the shared parameters, so the calculator can tabulate it along f.
        """
        return None

    def simulate(self, eta: Array, rng: np.random.Generator) -> Array:
        """A row for the first column and for any other that is drawn, in the user's units."""
        return self.scaling.to_user(self.quantile(eta, rng.random(len(eta.T))))[None]

    def as_watched(self, eta: Array, y: Array) -> Array:
        """η for drawing outcomes that can be set beside these rows' own."""
        return eta

    def spread_exponent_at(self, intercept: float, spread: float) -> float:
        """For a typical patient, where the exponent is not the same throughout."""
        return self.spread_exponent

    def nearest_possible(self, y: Array) -> Array:
        """For a new patient's measurement, which may lie where the distribution has no density."""
        return y

    def derivatives(self, eta: Array, y: Array) -> compiled.Derivatives:
        """`y` is on the distribution's scale."""
        return compiled.log_density_derivatives(self.row_distribution, eta, y)

    def weighted_derivatives(self, eta: Array, y: Array, weights: Array) -> compiled.Weighted:
        density = self.derivatives(eta, y)
        varying = self.linear_predictors * (1 + self.drifts)
        return compiled.Weighted(
            log_density=density.log_density,
            gradient=density.gradient * weights,
            curvature=density.curvature[:varying] * weights,
            shared_curvature=density.curvature[varying:, varying:] @ weights,
        )

    def expected_curvature(self, eta: Array, observed: Array) -> Array:
        """Roughly, and up to a factor: each row's curvature in f, whatever its outcome was."""
        return observed if self.has_expected_curvature else np.ones_like(observed)

    def linked_means(self, eta: Array) -> compiled.LinkedMeans:
        if getattr_static(self, "linked_mean") is getattr_static(Outcome, "linked_mean"):
            return compiled.first_part(eta)
        return compiled.linked_means(self.linked_mean, eta)

    def linked_values(self, eta: Array) -> Array:
        """The same without their slopes, where that is quicker."""
        return self.linked_means(eta).values

    def linked_by(self, eta: Array, time: Array) -> Array:
        """The same by one time, which the calculator leaves blank. Only a `clock` needs it."""
        return self.linked_values(eta)

    def clues(self, y: Array) -> Array:
        """What the outcome can tell of a gap in a predictor: a few rows of numbers."""
        return y[:1]

    def misfits(self, values: Array, find_fitted: Callable[[], Array]) -> bool:
        """Whether a measurement with these values and this f(x) had better be modelled by rank."""
        return False

    def misses_means(self, y: Array, eta: Array, groups: Array) -> bool:
        """Whether the fit is off in these groups, and needs `for_means`.

        Each is a row of weights, and the first is of all patients.
        """
        return False

    def for_means(self, y: Array) -> Outcome:
        """In a form whose mean is right whatever the shape of the errors."""
        return self

    def remarks(self, y: Array) -> list[str]:
        """On anything in these rows that it sets aside."""
        return []

    def runs_away(self, last_move: float) -> bool:
        """Whether, if Newton's last step moved some η this far, the likelihood has no maximum."""
        return False

    # What can be asked of it

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of what is estimated for each patient, unless that is one number."""
        return ()

    @property
    def spoken_classes(self) -> tuple[str, ...]:
        """Those that a reader chooses among."""
        return tuple(map(self.variable.spoken, self.classes))

    @property
    def usual_class(self) -> int:
        """The one of those that is shown first."""
        return max(len(self.spoken_classes) - 1, 0)

    @property
    def column_suffixes(self) -> list[str]:
        """For the estimates that a table has, which come first."""
        return [f"[{self.variable.full_name(name)}]" for name in self.classes] or [""]

    @property
    def has_mean(self) -> bool:
        """Whether its first estimate is in the outcome's own units."""
        return False

    @property
    def per(self) -> str:
        """The time that a count is for, such as "a month"."""
        return ""

    @property
    def period_clock(self) -> Clock | None:
        """The same, with its unit."""
        return None

    @property
    def longest_exposure(self) -> float | None:
        """For a count over a time, which is its second column: about the cohort's longest."""
        return None

    @property
    def clock(self) -> Clock | None:
        """If its answers are by a time: the column of follow-up, its second, and the horizon."""
        return None

    @property
    def competing(self) -> tuple[str, ...]:
        """The events that rule its own out by coming first."""
        return ()

    @property
    def competing_parts(self) -> list[int]:
        """The rows of η that are theirs."""
        return []

    def parts_for_rare_class(self) -> list[int]:
        """The parts of a model that a later cohort may not move, if under five have some class."""
        return []

    def asking(self, at: float | Array, about: About = "event") -> Self:
        """With its estimates made by this time, or a row of them for each of these times."""
        raise DataError(
            f"'{self.name}' was modelled with no follow-up, so it has no answer by a time.",
            "Name the column of follow-up with time= when fitting.",
        )

    def at_cut(self, value: str | float, downward: bool) -> Self:
        """Estimating only the chance of at most this value; or, unless `downward`, of at least."""
        raise DataError(
            f"'{self.name}' was modelled neither as grades nor as a count, so it has no chance "
            "of at least or at most a value.",
            "Fit it with family='ordinal' or 'negative-binomial'.",
        )

    def at_every_cut(self) -> tuple[Self, int | None]:
        """As a patient is shown it, and the class that `at_cut` had chosen."""
        return self, None

    def tabulated(self) -> Self:
        """As a program or a scored list is given it, where a patient is told it otherwise."""
        return self

    def range(self, predictive: Predictive, level: float) -> Range:
        """Where that share of such patients' scores fall.

        On the link's scale, the distance from the mean to each of the distribution's quantiles is
        added in quadrature to that from the mean's own variance.
        """
        eta, centre = predictive.eta, predictive.linked[0]
        z = ndtri(0.5 + level / 2)

        def end(side: int) -> Array:
            quantile = self.quantile(eta, np.full(eta.shape[1], 0.5 + side * level / 2))
            distance = side * (self.link.forward(quantile) - centre)
            distance = np.maximum(predictive.range_factor * distance, 0)
            return self.unlink(centre + side * np.sqrt(distance**2 + z**2 * predictive.variance[0]))

        return Range(end(-1), end(+1))

    @property
    def cost(self) -> int:
        """About how much work and memory an answer takes, against a yes or a no."""
        return 1

    def unlink(self, linked: Array) -> Array:
        """From the link's scale to the user's units."""
        return self.scaling.to_user(self.link.inverse(linked))

    def point_estimate(self, median: Array, find_mean: Callable[[], Array]) -> Array:
        """Which summary of an estimate's posterior is reported."""
        return median

    def shared_parameters(self, eta: Array) -> dict[str, float]:
        """Under their usual names, and in the user's units, from one patient's η."""
        return {}

    @property
    def effect_contrasts(self) -> dict[str, Array]:
        """The combinations of linear predictors that effects are given for, by class."""
        return {"": np.ones(1)}

    def effect_words(self, contrast: str) -> str:
        """What one of the named `effect_contrasts` is, for a reader."""
        return " rather than ".join(map(self.variable.spoken, (contrast, self.classes[0])))

    def drifted(self, after: Array, before: Array, row: int) -> str:
        """In figures, how an effect on one linear predictor drifts, from two patients' η."""
        return ""

    @property
    def effect_notes(self) -> list[str]:
        """How to read the table of effects."""
        return []

    @property
    def effect_scaling(self) -> Scaling:
        """From a linear predictor to the units that effects and the log-likelihood are given in."""
        return Scaling()

    def written(self, symbols: Symbols) -> Written:
        """`linked_mean` and `unlink`, as formulas for the report."""
        return Written([self.written_mean(self.link.written_inverse.format(symbols.f[0]))])

    def written_mean(self, formula: str) -> Step:
        """From a formula for it on the distribution's scale."""
        in_units = linear(self.scaling.origin, {formula: self.scaling.width})
        return Step("mean", in_units, f"The expected {self.variable.title}", is_estimate=True)

    # How it is scored and said

    def observed(self, y: Array) -> Array:
        """What happened, in the form of what is estimated."""
        return y[:1]

    def plain_average(self, y: Array, weights: Array) -> Array:
        """What is predicted for everyone with no model."""
        return np.average(self.observed(y), axis=1, weights=weights)

    @property
    def is_as_observed(self) -> bool:
        """Whether it is asked for just what was `observed` when it was fitted."""
        return True

    @abstractmethod
    def summaries(self, y: Array) -> list[Summary]:
        """What can be averaged over a group of rows, with no model: one for each estimate."""

    @abstractmethod
    def judge(
        self, predicted: Array, ranges: Range | None, y: Array, patients: Indices | None
    ) -> Judged:
        """Set predictions beside what happened, to be scored."""

    @abstractmethod
    def voice(self, framing: Framing, focus: int) -> Voice:
        """How its estimates are put into words. `focus` is the class that is spoken of."""


type Restatement = Callable[[Outcome], Outcome]
"""From an outcome to the same one with something else asked of it."""


def checked_times(at: float | Array) -> Array:
    try:
        times = np.array(at, float, ndmin=1)
    except TypeError, ValueError:
        times = np.array([np.nan])
    if not (np.isfinite(times) & (times > 0)).all():
        raise DataError(f"The time is {at}. Give a number above 0, in the unit of the cohort's.")
    return times


def constant_outcome(name: str, value: str) -> DataError:
    return DataError(
        f"'{name}' is constant: every patient has '{value}', so there is nothing to predict. "
        "Choose another outcome."
    )


def classes_have_no_scale(name: str) -> DataError:
    return DataError(
        f"'{name}' is taken as classes, which have no bounds or scale. Leave out the bounds.",
        "Give the family 'bernoulli' or 'categorical', or none.",
    )
