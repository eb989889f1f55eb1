"""A status and a follow-up time. For the event, and for all that compete with it taken together,

    log h(t | x) = f(x) + Σ drift(t) · g(x) + baseline(t),

where g has only slopes. The rows of η are f for each cause, then each cause's g for every drift,
then each cause's baseline coefficients. `y` is the status's level, and the time.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.linalg import block_diag

from ...applicability.follow_up import ROUNDING, as_recorded
from ...applicability.rare import OTHER, Headcount
from ...arrays import Array, Indices
from ...cohort.name_hints import evident_time_unit
from ...cohort.names import counted
from ...cohort.table import Cohort
from ...cohort.variable import Variable
from ...deferred import jax, jnp
from ...errors import DataError
from ...intervals import Range
from ...sentences.framing import Framing
from ...sentences.risks import RiskVoice
from ...sentences.times import Clock
from ...sentences.voice import Voice
from ...terms.priors import BASELINE_CURVE, BASELINE_LINE, FOR_HAZARDS, OVER_TIME, ScalePrior
from ..compiled import BLOCK_ROWS, LinkedMeans, Weighted, distributions
from ..links import HAZARD
from ..outcome import FEWEST_EVENTS, About, Drift, Outcome, Request, checked_times
from ..scoring.judged import Judged
from ..scoring.risks import JudgedRisks, censoring_weights
from ..summaries import Risk, Summary
from ..written import Step, Symbols, Written, figure, numbered, plus_products
from . import hazards
from .grid import TimeGrid
from .status import read_status

_NOT_LEARNED = TimeGrid(np.array([0.0, np.inf]), np.zeros((0, 1)), np.zeros((0, 1)), 0.0)


@dataclass(frozen=True)
class TimeToEvent(Outcome):
    family = "time-to-event"
    label = "Time to an event (smooth hazards)"
    link = HAZARD
    keywords = ("status", "time_unit", "horizon")
    wanted_question = "The event is"
    takes_phrase = True
    shares_scales = False
    has_intercept = False
    drift = Drift("Does it hold over time?", "with time", OVER_TIME)
    sceptical_priors = FOR_HAZARDS

    grid: TimeGrid = field(default=_NOT_LEARNED, repr=False)
    most_functions: tuple[int, ...] = (100, 100)
    """For each cause: how many of the baseline's functions it may have, broadest first."""
    times: tuple[float, ...] = (1.0,)
    about: About = "event"
    """What is asked: this, by each of these times."""

    # Its columns

    @classmethod
    def column_names(cls, request: Request) -> tuple[str, ...]:
        if request.time is None:
            raise DataError("A time to an event needs a column of follow-up.", "Name it as time=.")
        return request.column, request.time

    @classmethod
    def read(cls, cohort: Cohort, request: Request) -> Self:
        _, name = cls.column_names(request)
        if cohort.kinds[name] != "number":
            raise DataError(f"'{name}' cannot be the follow-up time: it must hold numbers.")
        unit = request.time_unit or evident_time_unit(name, cohort.units.get(name))
        return cls((read_status(cohort, request), replace(cohort.variable(name), unit=unit or "")))

    def check_enough(self, y: Array, patients: Indices | None) -> None:
        had = y[0] == 1
        events = int(had.sum()) if patients is None else len(np.unique(patients[had]))
        if events < FEWEST_EVENTS:
            raise DataError(
                f"There are too few events to fit or validate a model: only "
                f"{counted(events, 'patient has', 'patients have')} '{self.name}' '{self.event}'. "
                f"At least {FEWEST_EVENTS} are needed, and about 100 for a dependable model. "
                "Add more patients."
            )
        if y[1].min() < 0 or y[1].max() == 0:
            problem = "has times below 0" if y[1].min() < 0 else "is 0 for every patient"
            raise DataError(f"'{self.time.name}' {problem}, so it cannot be the follow-up time.")

    def without_rare(self, headcount: Headcount) -> Variable:
        """Competing events share one hazard. If it would rest on a few, those count as censored,
        which leaves the event's own hazard as it is."""
        status = self.variable
        if not headcount.are_enough(self.competing):
            return headcount.in_first_level(status, (*status.pooled, *self.competing))
        rare = [level for level in headcount.rare if level in self.competing and level != OTHER]
        # Two pools cannot have one name.
        status = headcount.in_first_level(status, status.pooled, "Censored (rare)")
        return status.merging(dict.fromkeys(rare, OTHER))

    def scaled_for(self, y: Array) -> Self:
        if not (y[0] == 1).any():
            self.check_enough(y, None)
        return replace(self, grid=TimeGrid.learn(y[1], y[0] > 0))

    def holding(self, y: Array) -> Self:
        if (y[0] > 1).any() and not self.competing:
            raise DataError(
                f"These patients have events that compete with '{self.event}', and the model knows "
                "of none. Fit a new model to them."
            )
        return self

    def without_priors(self, y: Array) -> Self:
        """Each baseline has only as many functions as its events can fix."""
        events = np.bincount(np.minimum(y[0], 2).astype(np.intp), minlength=3)[1:]
        most = np.minimum(np.sqrt(events) // 2, min(7, len(self.grid.edges) - 2))
        return replace(self, most_functions=tuple(most.astype(int).tolist()))

    def to_model(self, y: Array) -> Array:
        """Tied events came one after another since the time before, so each is put at their mean.

        Like Efron's rule for ties, that matters where times are coarse, as whole years are.
        Those at time 0 came before the first time after it.
        """
        had = y[0] > 0
        distinct, place = np.unique(y[1], return_inverse=True)
        ties = np.maximum(np.bincount(place, had), 1)
        means = distinct - np.diff(distinct, prepend=0) * (ties - 1) / (2 * ties)
        means[distinct == 0] = distinct[distinct > 0][0] / 2
        statuses: Array = np.minimum(y[0], 2)
        times: Array = np.where(had, means[place], y[1])
        return np.stack([statuses, times])

    @property
    def event(self) -> str:
        return self.variable.levels[1]

    @property
    def time(self) -> Variable:
        return self.columns[1]

    @property
    def learned(self) -> dict[str, Array]:
        grid = self.grid
        tables = {"edges": grid.edges, "drifts": grid.drifts, "baseline": grid.baseline}
        numbers = {"log_rate": grid.log_rate, "horizon": self.horizon, "most": self.most_functions}
        return tables | {name: np.array(value, float) for name, value in numbers.items()}

    def restored(self, learned: Mapping[str, Array]) -> Self:
        grid = TimeGrid(
            learned["edges"], learned["drifts"], learned["baseline"], float(learned["log_rate"])
        )
        most = tuple(learned["most"].astype(int).tolist())
        return replace(self, grid=grid, most_functions=most, times=(float(learned["horizon"]),))

    # Its distribution

    @property
    def linear_predictors(self) -> int:
        return 2 if self.competing else 1

    @property
    def drifts(self) -> int:
        return len(self.grid.drifts)

    @property
    def shared_blocks(self) -> list[tuple[int, ScalePrior]]:
        blocks = []
        for size in self._baseline_sizes:
            blocks += [(min(size, 1), BASELINE_LINE), (size - 1, BASELINE_CURVE)]
        return [block for block in blocks if block[0] > 0]

    def distribution(self, eta: jax.Array) -> Any:  # type: ignore[override]
        return self.row_distribution(eta, jnp.full_like(eta[:1], self.horizon))

    def row_distribution(self, eta: jax.Array, other_columns: jax.Array) -> Any:  # type: ignore[override]
        """How follow-up ended, given when: log hₖ(t) for cause k, less all hazard until t."""
        times = other_columns[0]

        def log_chance(causes: jax.Array) -> jax.Array:
            return hazards.likelihood(self.grid, self._by_function(eta), causes, times)[0]

        return distributions.LogChance(log_chance, len(times))

    def weighted_derivatives(self, eta: Array, y: Array, weights: Array) -> Weighted:
        """A function's gradient is its value at an event, less its sum over the hazard met.

        The curvature is that sum for the product of two functions, and 0 between two causes.
        """
        log_density, at_event, met = hazards.likelihood(self.grid, self._by_function(eta), *y)
        met *= weights
        functions = self.grid.functions
        own = 1 + self.drifts
        products = (functions[:own, None] * functions).reshape(-1, functions.shape[1])
        gradient = np.empty_like(eta)
        curvature = np.zeros((self.linear_predictors * own, *eta.shape))
        shared = []
        for cause, size in enumerate(self._baseline_sizes):
            parts = self._parts[cause, : own + size]
            sums = (products @ met[cause]).reshape(own, len(functions), -1)[:, : len(parts)]
            gradient[parts] = at_event[cause, : len(parts)] * weights - sums[0]
            curvature[np.ix_(parts[:own], parts)] = sums
            baseline = self.grid.baseline[:size]
            shared.append((baseline * met[cause].sum(axis=1)) @ baseline.T)
        return Weighted(log_density, gradient, curvature, block_diag(*shared))

    def simulate(self, eta: Array, rng: np.random.Generator) -> Array:
        return self._course(with_slopes=False).draw(self._by_function(eta), rng)

    def clues(self, y: Array) -> Array:
        """Each cause, and the time, whose rank stands for the hazard met (White and Royston)."""
        return np.stack([y[0] == 1, y[0] > 1, y[1]])

    def runs_away(self, last_move: float) -> bool:
        """Where a group has no event, each step lowers its log hazard by 1 for ever."""
        return last_move >= 0.5

    @property
    def _baseline_sizes(self) -> list[int]:
        most = self.most_functions[: self.linear_predictors]
        return [min(size, len(self.grid.baseline)) for size in most]

    @cached_property
    def _parts(self) -> Indices:
        """The row of η for each cause and each function of the grid; -1 where it has none."""
        causes = self.linear_predictors
        varying = np.arange(causes * (1 + self.drifts))
        has_function = np.arange(len(self.grid.baseline)) < np.c_[self._baseline_sizes]
        baselines = np.full(has_function.shape, -1)
        baselines[has_function] = len(varying) + np.arange(has_function.sum())
        return np.hstack([varying[:causes, None], varying[causes:].reshape(causes, -1), baselines])

    def _by_function(self, eta: Any) -> Any:
        return eta[self._parts] * (self._parts >= 0)[..., None]

    # What can be asked of it

    @property
    def horizon(self) -> float:
        return self.times[-1]

    @property
    def competing(self) -> tuple[str, ...]:
        return self.variable.levels[2:]

    @property
    def competing_parts(self) -> list[int]:
        return [part for part in self._parts[1:].ravel().tolist() if part >= 0]

    @property
    def cost(self) -> int:
        return 2 * self.linear_predictors + len(self.times) // 2

    def asking(self, at: float | Array, about: About = "event") -> Self:
        return replace(self, times=tuple(checked_times(at).tolist()), about=about)

    def linked_means(self, eta: Array) -> LinkedMeans:
        return self._linked(eta, with_slopes=True)

    def linked_values(self, eta: Array) -> Array:
        return self._linked(eta, with_slopes=False).values

    def _linked(self, eta: Array, with_slopes: bool) -> LinkedMeans:
        """NaN beyond the longest follow-up, where the data say nothing of the hazard."""
        course = self._course(with_slopes)
        values = np.empty((len(self.times), eta.shape[1]))
        slopes = np.empty((len(eta) + 1 if with_slopes else 0, *values.shape))
        parts = self._parts if with_slopes else self._parts[:, :0]
        for start in range(0, eta.shape[1], BLOCK_ROWS // 4):
            block = slice(start, start + BLOCK_ROWS // 4)
            values[:, block], slopes[parts, :, block] = self._asked_of(course, eta[:, block])
        values[course.times > ROUNDING * self.grid.edges[-1]] = np.nan
        return LinkedMeans(values, slopes[:-1])  # The last row took the functions with no part.

    def linked_by(self, eta: Array, time: Array) -> Array:
        return self._asked_of(hazards.Course.stopping_at(self.grid, time), eta)[0]

    def _asked_of(self, course: hazards.Course, eta: Array) -> tuple[Array, Array]:
        if self.about == "time lost":
            return course.time_lost(self._by_function(eta))
        return course.incidence(self._by_function(eta), cause=int(self.about == "competing"))

    def _course(self, with_slopes: bool) -> hazards.Course:
        return hazards.Course(self.grid, np.array(self.times), with_slopes)

    def point_estimate(self, median: Array, find_mean: Callable[[], Array]) -> Array:
        """A chance is its posterior mean: the rate to expect among such patients."""
        return np.minimum(find_mean(), 1)

    @property
    def effect_contrasts(self) -> dict[str, Array]:
        """The event's, and then that of all which compete with it."""
        names = ["", " or ".join(self.competing)]
        return dict(zip(names, np.eye(self.linear_predictors), strict=False))

    def effect_words(self, contrast: str) -> str:
        return " or ".join(map(self.variable.spoken, self.competing))

    def drifted(self, after: Array, before: Array, row: int) -> str:
        """The hazard ratio when about a sixth of the events have come, and about five sixths."""
        own = 1 + self.drifts
        ratios = np.exp((after - before)[self._parts[row, :own]] @ self.grid.functions[:own])
        sides = np.array([[-2], [2]]) / np.sqrt(3)
        return ", ".join(
            f"{ratios[interval]:#.3g} near {self.clock.roughly(self.grid.edges[interval + 1])}"
            for interval in np.unique(np.abs(self.grid.drifts[0] - sides).argmin(axis=1))
        )

    @property
    def effect_notes(self) -> list[str]:
        notes = [
            "A hazard ratio compares how fast the event comes to those who have not yet had it, on "
            "average over follow-up. It is not a ratio of chances."
        ]
        if self.competing:
            notes.append("Rows that end in brackets are for the events that compete with it.")
        return notes

    def written(self, symbols: Symbols) -> Written:
        grid = self.grid
        varying = np.zeros(self.linear_predictors * (1 + self.drifts))
        coefficients = self._by_function(np.r_[varying, symbols.shared][:, None])[..., 0]
        baselines = numbered("base", np.exp(grid.log_rate + coefficients @ grid.functions))
        drifts = numbered("d", grid.drifts) if symbols.g else {}
        ends = np.append(grid.edges[1:-1], max(grid.edges[-1], self.horizon))
        unit = self.time.unit or f"the unit of {self.time.title}"
        steps = [
            Step("t", figure(self.horizon), f"The time, in {unit}: any up to the last row's end"),
            Step("time", "max(min(t, end) - start, 0)", "How much of the interval comes before t"),
        ]
        causes = ["the event", "a competing event"]
        for cause, (f, base) in enumerate(zip(symbols.f, baselines, strict=True)):
            log_ratio = plus_products(f, list(drifts), symbols.g[cause * self.drifts :])
            meaning = f"The hazard of {causes[cause]}"
            steps.append(Step(f"rate{cause + 1}", f"{base} * exp({log_ratio})", meaning))
        chance = "1 - exp(-sum(rate1 * time))"
        if self.competing:
            steps.append(Step("H", "(rate1 + rate2) * time", "The hazard met in the interval"))
            chance = "sum(exp(-before(H)) * (1 - exp(-H)) * rate1 / (rate1 + rate2))"
        event = f"{self.variable.title} “{self.variable.spoken(self.event)}” by time t"
        rows = f"A row for each interval of follow-up, in {unit}, with its baseline hazard (base)."
        constants = {"start": grid.edges[:-1], "end": ends} | baselines | drifts
        return Written([*steps, Step.chance("p", chance, event)], constants, rows)

    # How it is scored and said

    def observed(self, y: Array) -> Array:
        """Each event by the horizon also stands for those that censoring hid."""
        horizon = as_recorded(self.horizon, y[1])
        weights = censoring_weights(y[1], y[0], horizon, np.ones(y.shape[1]))
        return (weights * ((y[0] == 1) & (y[1] <= horizon)))[None]

    @property
    def is_as_observed(self) -> bool:
        """A plain share of events depends on how long patients were followed."""
        return False

    def summaries(self, y: Array) -> list[Summary]:
        by = self.clock.by(self.horizon)
        name = self.variable.shown(self.event)
        title = f"% with {self.variable.title} “{name}” {by}"
        statuses = np.where(np.isnan(y[1]), np.nan, y[0])
        horizon = as_recorded(self.horizon, y[1])
        return [Risk(f"{name} {by}", title, statuses, times=y[1], horizon=horizon)]

    def judge(
        self, predicted: Array, ranges: Range | None, y: Array, patients: Indices | None
    ) -> Judged:
        horizon = as_recorded(self.horizon, y[1])
        by_then = (y[:1] == 1) & (y[1] <= horizon)
        return JudgedRisks(
            predicted.round(12),  # So that equal patients tie.
            by_then.astype(float),
            patients,
            statuses=y[0],
            times=y[1],
            horizon=horizon,
        )

    @property
    def clock(self) -> Clock:
        return Clock(self.time, self.horizon)

    def voice(self, framing: Framing, focus: int) -> Voice:
        return RiskVoice(self.variable, framing, clock=self.clock)
