"""Ordered grades, by cumulative logits: P(y is above cut k) = sigmoid(f(x) - cₖ).

The log of the gap between two neighbouring cuts is the cohort's own, plus a shared parameter, plus
Σ drift(gap) · g(x), where g has only slopes. With g = 0 the odds are proportional; with any g, no
two cuts cross. The cuts' weighted mean stays still, so f is the average effect over them.

The rows of η are f, each drift's g, and each gap's parameter. `y` numbers the grades from 0.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ..applicability.rare import OTHER, Headcount
from ..arrays import Array, Indices
from ..cohort.grades import evident_order, higher_is_better
from ..cohort.names import label, quoted
from ..cohort.question import Answer, Question
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..deferred import jax, jnp
from ..errors import DataError
from ..intervals import Range
from ..sentences.framing import Framing
from ..sentences.grades import GradeVoice, cut_words
from ..sentences.means import MeanVoice
from ..sentences.voice import Voice
from ..terms.priors import GAPS, OVER_CUTS, ScalePrior
from .bounded import check_inside
from .chance import ChanceOutcome
from .compiled import LinkedMeans, Weighted, distributions
from .cumulative import End, derivatives_between, polynomials
from .outcome import Drift, Request, constant_outcome
from .ranges import Predictive, whole_range
from .scoring.grades import JudgedGrades
from .scoring.judged import Judged
from .summaries import Average, Share, Summary
from .written import Step, Symbols, Written, figure, linear, numbered, plus_products

MOST_GRADES = 30
_DRIFT_SIZES = (1.0, 0.7, 0.5)
_FAR = 500.0
"""Where the lowest grade begins and the highest ends."""


@dataclass(frozen=True)
class Ordinal(ChanceOutcome):
    """It estimates the chance at every cut; or at one `cut`; or, in a table, of each grade."""

    family = "ordinal"
    label = "Ordered grades (ordinal)"
    described_as = "ordered grades"
    keywords = ("order",)
    wanted_question = "A higher grade is"
    has_intercept = False
    suits_case_control = False
    information = 2

    cohort_cuts: Array = field(default_factory=lambda: np.zeros(0), repr=False)
    """The log-odds of lying below each cut, with no predictor."""
    downward: bool = False
    """Whether its chances are of lying below a cut, and not above."""
    cut: int | None = None
    by_grade: bool = False

    # Its columns

    @classmethod
    def read(cls, cohort: Cohort, request: Request) -> Self:
        variable = cohort.variable(request.column, read_order(cohort, request))
        if request.bounds is not None:
            values = Variable(variable.name).encode(pd.Series(variable.levels))
            check_inside(variable.name, values, request.bounds)
        outcome = cls((variable,))
        good = outcome.evident_good if request.good is None else request.good
        outcome = replace(outcome, downward=good is not None and not good)
        y = outcome.encode(cohort.frame)
        return outcome.scaled_for(y[:, ~np.isnan(y[0])])

    def without_rare(self, headcount: Headcount) -> Variable:
        """Bare numbers stay where many are rare, since merging those would move the mean."""
        words = dict(self.variable.value_labels)
        is_worded = headcount.common and all(grade in words for grade in headcount.common)
        if self.values is None or is_worded or headcount.has_strays:
            return headcount.as_grades(self.variable)
        return self.variable

    def scaled_for(self, y: Array) -> Self:
        counts = np.bincount(y[0].astype(np.intp), minlength=len(self.grades)) + 0.5
        return replace(self, cohort_cuts=logit(counts.cumsum()[:-1] / counts.sum()).round(6))

    def encode_later(self, column: Variable, cells: pd.Series) -> Array:
        """A number that the cohort never had goes on its own side of each cut, as spoken."""
        if self.values is None:
            return column.encode(cells)
        numbers = Variable(column.name).encode(cells)
        lowest, _, highest = self._numbers
        if self.downward:
            places = np.searchsorted(highest, numbers, "left").clip(max=len(highest) - 1)
        else:
            places = (np.searchsorted(lowest, numbers, "right") - 1).clip(min=0)
        distance = np.maximum(lowest[places] - numbers, numbers - highest[places])
        is_near = distance <= (lowest[1:] - highest[:-1]).max()
        return np.where(is_near, places, column.encode(cells))

    def decode(self, column: Variable, values: Array) -> np.ndarray:
        if self.values is None:
            return column.decode(values)
        return np.array(self.grades, float)[values.astype(int)]

    @property
    def grades(self) -> tuple[str, ...]:
        return self.variable.levels

    @cached_property
    def values(self) -> Array | None:
        """The grades as numbers, if they are numbers in rising order; a merged one's average."""
        means = self._numbers[1]
        return means if (np.diff(means) > 0).all() else None

    @cached_property
    def _numbers(self) -> Array:
        """Each grade's lowest, average and highest, which differ only in a merged one."""
        numbers = np.tile(Variable(self.name).encode(pd.Series(self.grades)), (3, 1))
        for place, merged in enumerate(map(self.variable.merged_at, self.grades)):
            if merged:
                numbers[:, place] = merged.numbers or np.nan
        return numbers

    @property
    def evident_good(self) -> bool | None:
        spoken = higher_is_better(self.variable.title, self.variable.spoken_levels)
        return higher_is_better(self.variable.title, self.grades) if spoken is None else spoken

    @property
    def learned(self) -> dict[str, Array]:
        return {"cuts": self.cohort_cuts, "downward": np.array(float(self.downward))}

    def restored(self, learned: Mapping[str, Array]) -> Self:
        return replace(self, cohort_cuts=learned["cuts"], downward=bool(learned["downward"]))

    # Its distribution

    @property
    def drift(self) -> Drift | None:  # type: ignore[override]
        """Rare grades can leave only two, and so one cut."""
        at_cuts = Drift("Does it hold at every cut?", "with the cut", OVER_CUTS)
        return at_cuts if self.drifts else None

    @property
    def drifts(self) -> int:
        return min(len(self.grades) - 2, len(_DRIFT_SIZES))

    @property
    def shared_blocks(self) -> list[tuple[int, ScalePrior]]:
        return [(len(self.grades) - 2, GAPS)] if self.drifts else []

    def parts_for_rare_class(self) -> list[int]:
        """All but f, which moves every cut alike."""
        return list(range(1, self.drifts + len(self.grades) - 1))

    def distribution(self, eta: jax.Array) -> Any:  # type: ignore[override]
        def log_chance(grades: jax.Array) -> jax.Array:
            places = jnp.asarray(grades, int)[None] + np.arange(2)[:, None]
            lower, upper = jnp.take_along_axis(self._ends(eta), places, axis=0)
            outside = jnp.logaddexp(0, lower) + jnp.logaddexp(0, -upper)
            return jnp.log(-jnp.expm1(lower - upper)) - outside

        return distributions.LogChance(log_chance, eta.shape[1])

    def row_distribution(self, eta: jax.Array, other_columns: jax.Array) -> Any:  # type: ignore[override]
        return self.distribution(eta)

    def weighted_derivatives(self, eta: Array, y: Array, weights: Array) -> Weighted:
        gaps = self._gaps(eta)
        places = y[:1].astype(np.intp) + np.arange(2)[:, None]
        lower, upper = np.take_along_axis(self._ends(eta), places, axis=0)
        chances = np.maximum(expit(upper) * expit(-lower) * -np.expm1(lower - upper), 1e-150)

        def end(values: Array, place: Indices) -> End:
            below, above = expit(values), expit(-values)
            slopes = self._slopes(self._from_gaps[place].T * gaps)
            return End(below * above, above - below, slopes)

        ends = end(lower, places[0]), end(upper, places[1])
        return derivatives_between(*ends, chances, chances, weights, 1 + self.drifts)

    def quantile(self, eta: Array, levels: Array) -> Array:
        return (self._ends(eta)[1:-1] < logit(levels)).sum(axis=0).astype(float)

    def _gaps(self, eta: Any) -> Any:
        changes = self._drift_functions.T @ eta[1 : 1 + self.drifts] + eta[1 + self.drifts :]
        return np.diff(self.cohort_cuts)[:, None] * eta.__array_namespace__().exp(
            changes.clip(-25, 10)
        )

    def _ends(self, eta: Any) -> Any:
        """cₖ - f, by cut and patient; with one more far below and one far above."""
        ends = self._from_gaps @ self._gaps(eta) + self._cut_weights @ self.cohort_cuts - eta[0]
        far = np.zeros((len(ends), 1))
        far[[0, -1], 0] = -_FAR, _FAR
        return ends.clip(-_FAR / 2, _FAR / 2) + far

    def _slopes(self, in_log_gaps: Array) -> Array:
        """An end's slopes in every part of η, from those in the gaps' logs."""
        in_drifts = np.tensordot(self._drift_functions, in_log_gaps, axes=1)
        in_f = np.full((1, *in_log_gaps.shape[1:]), -1.0)
        return np.concatenate([in_f, in_drifts, in_log_gaps])

    @cached_property
    def _drift_functions(self) -> Array:
        if not self.drifts:
            return np.zeros((0, 0))
        sizes = np.array(_DRIFT_SIZES[: self.drifts])
        return sizes[:, None] * polynomials(len(self.grades) - 2)[: self.drifts]

    @cached_property
    def _cut_weights(self) -> Array:
        variances = expit(self.cohort_cuts) * expit(-self.cohort_cuts)
        return variances / variances.sum()

    @cached_property
    def _from_gaps(self) -> Array:
        """From the gaps to each end, measured from the cuts' weighted mean."""
        sums = np.tri(len(self.grades) - 1, len(self.grades) - 2, -1)
        return np.pad(sums - self._cut_weights @ sums, [(1, 1), (0, 0)])

    # What can be asked of it

    @property
    def classes(self) -> tuple[str, ...]:
        if self.by_grade:
            return self.grades
        return () if self.cut is not None else self.spoken_classes

    @property
    def spoken_classes(self) -> tuple[str, ...]:
        if self.by_grade or self.cut is not None:
            return ()
        cuts = range(len(self.grades) - 1)
        return tuple(cut_words(self.variable, cut, self.downward, None, "") for cut in cuts)

    @property
    def usual_class(self) -> int:
        """The cut that comes nearest to halving the cohort."""
        return int(np.abs(self.cohort_cuts).argmin()) if self.spoken_classes else 0

    @property
    def column_suffixes(self) -> list[str]:
        return [""] * self.has_mean + super().column_suffixes

    @property
    def has_mean(self) -> bool:
        return self.by_grade and self.values is not None

    @property
    def has_range(self) -> bool:  # type: ignore[override]
        return self.has_mean

    @property
    def cost(self) -> int:
        return 1 if self.cut is not None else (1 + self.by_grade) * (len(self.grades) + 1) // 3

    def tabulated(self) -> Self:
        return replace(self, by_grade=self.cut is None)

    def at_cut(self, value: str | float, downward: bool) -> Self:
        names = list(map(self.variable.full_name, self.grades))
        number = pd.to_numeric(value, errors="coerce")
        if self.values is not None and not np.isnan(number):
            # The grades that lie wholly below the cut, and those that begin below it.
            lowest, _, highest = self._numbers
            side: Literal["left", "right"] = "right" if downward else "left"
            below, begun = (np.searchsorted(ends, number, side) for ends in (highest, lowest))
            place, is_inside = below - 1, below != begun
        elif np.isnan(code := self.variable.code(value)):
            grades = quoted(names, most=MOST_GRADES)
            raise DataError(f"'{self.name}' has no grade '{label(value)}'. It has {grades}.")
        else:
            grade = self.grades[int(code)]
            merged = self.variable.merged_at(grade)
            is_whole = value in (names[int(code)], self.variable.spoken(grade))
            is_open = merged is not None and (merged.has_higher if downward else merged.has_lower)
            place, is_inside = (code if downward else code - 1), is_open and not is_whole
        bound = f"at {'most' if downward else 'least'}"
        if is_inside:
            if self.values is not None:
                names = list(map(label, self._numbers[2 if downward else 0].tolist()))
            cuts = quoted(names[:-1] if downward else names[1:], "or", most=MOST_GRADES)
            raise DataError(
                f"The model cannot give {bound} '{label(value)}': a grade of '{self.name}' with "
                f"under five patients is counted with its neighbour there. Ask for {bound} {cuts}."
            )
        if not 0 <= place < len(self.grades) - 1:
            raise DataError(
                f"'{self.name}' runs from '{names[0]}' to '{names[-1]}', so everyone or no one "
                f"has {bound} '{label(value)}'. Choose a grade that divides them."
            )
        return replace(self, cut=int(place), downward=downward, by_grade=False)

    def at_every_cut(self) -> tuple[Self, int | None]:
        return replace(self, cut=None), self.cut

    def linked_means(self, eta: Array) -> LinkedMeans:
        ends = self._ends(eta)[1:-1]
        gaps = self._gaps(eta)
        slopes = self._slopes(self._from_gaps[1:-1].T[:, :, None] * gaps[:, None])
        if not self.by_grade:
            cuts = slice(None) if self.cut is None else slice(self.cut, self.cut + 1)
            sign = 1 if self.downward else -1
            return LinkedMeans(sign * ends[cuts], sign * slopes[:, cuts])
        shares = self._tabulate(expit(ends)).clip(1e-12, 1 - 1e-12)
        slopes = self._table[:, :-1] @ (slopes * (expit(ends) * expit(-ends)))
        return LinkedMeans(logit(shares), slopes / (shares * (1 - shares)))

    def unlink(self, linked: Array) -> Array:
        return self._with_mean_in_grades(expit(linked))

    def point_estimate(self, median: Array, find_mean: Callable[[], Array]) -> Array:
        """Each cut's posterior mean is found on its own, and all else follows from those."""
        chances = np.minimum(find_mean(), 1)
        if self.by_grade:
            below = np.sort(chances[1 - len(self.grades) :], axis=0)
            return self._with_mean_in_grades(self._tabulate(below).clip(0, 1))
        return np.sort(chances, axis=0)[:: 1 if self.downward else -1]

    def range(self, predictive: Predictive, level: float) -> Range:
        assert self.values is not None
        cuts = slice(1 - len(self.grades), None)
        # A logistic curve averaged over a Normal is nearly a flatter one.
        below = expit(predictive.linked[cuts] / np.sqrt(1 + np.pi / 8 * predictive.variance[cuts]))
        below = np.pad(np.sort(below, axis=0), [(1, 1), (0, 0)], constant_values=(0, 1))
        places = whole_range(
            cdf=lambda place: np.take_along_axis(below, place[None].astype(int) + 1, 0)[0],
            quantile=lambda levels: (below[1:-1] < levels).sum(axis=0, dtype=float),
            level=level,
        )
        lowest, _, highest = self._numbers
        return Range(lowest[places.low.astype(int)], highest[places.high.astype(int)])

    @cached_property
    def _table(self) -> Array:
        """From the chances below the cuts, and a 1: the mean's share of the scale, if there is
        one; each grade's chance; and the chances below the cuts again."""
        below = np.eye(len(self.grades))
        each = np.diff(below, axis=0, prepend=0)
        if self.values is None:
            return np.vstack([each, below[:-1]])
        shares = (self.values - self.values[0]) / np.ptp(self.values)
        return np.vstack([shares @ each, each, below[:-1]])

    def _tabulate(self, below: Array) -> Array:
        return np.tensordot(self._table, np.concatenate([below, np.ones_like(below[:1])]), axes=1)

    def _with_mean_in_grades(self, shares: Array) -> Array:
        if self.by_grade and self.values is not None:
            shares[0] = self.values[0] + np.ptp(self.values) * shares[0]
        return shares

    def shared_parameters(self, eta: Array) -> dict[str, float]:
        cuts = self._ends(eta[:, None])[1:-1, 0].tolist()
        names = list(map(self.variable.full_name, self.grades))
        return {f"{names[k]}|{names[k + 1]}": cut for k, cut in enumerate(cuts)}

    def drifted(self, after: Array, before: Array, row: int) -> str:
        """The odds ratio at the lowest cut, and at the highest."""
        ends = self._ends(np.column_stack([after, before]))[1:-1]
        ratios = np.exp(ends[:, 1] - ends[:, 0])
        return ", ".join(
            f"{ratios[cut]:#.3g} for {cut_words(self.variable, cut, False, None)}"
            for cut in (0, len(ratios) - 1)
        )

    @property
    def effect_notes(self) -> list[str]:
        return [
            "An odds ratio above 1 means higher grades. It is the average over all cuts; if it is "
            "the same at each, the odds are proportional."
        ]

    def written(self, symbols: Symbols) -> Written:
        eta = np.r_[np.zeros(1 + self.drifts), symbols.shared][:, None]
        constants, steps = {"cut": self._ends(eta)[1:-1, 0]}, []
        rows = "A row for each cut between two grades."
        if symbols.g:
            drifts = numbered("d", np.pad(self._drift_functions, [(0, 0), (0, 1)]))
            constants = {"a": np.append(self._gaps(eta), 0), "w": self._cut_weights} | drifts
            change = plus_products("0", list(drifts), symbols.g).removeprefix("0 + ")
            middle = self._cut_weights @ self.cohort_cuts
            cut = linear(middle, {"before(gap)": 1}) + " - sum(w * before(gap))"
            steps = [
                Step("gap", f"a * exp({change})", "From this cut-point to the next"),
                Step("cut", cut, "This patient's cut-point"),
            ]
        chance = "1 / (1 + exp(f - cut))" if self.downward else "1 / (1 + exp(cut - f))"
        steps.append(Step.chance("p", chance, f"that row's {self.variable.title}"))
        rows += " One grade's chance is the difference between two neighbouring values of p."
        if self.values is not None:
            constants["rise"] = np.diff(self.values)
            start, sign = (self.values[-1], "-") if self.downward else (self.values[0], "+")
            mean = f"{figure(start)} {sign} sum(rise * p)"
            steps.append(Step("mean", mean, f"The expected {self.variable.title}"))
        return Written(steps, constants, rows, self.spoken_classes)

    # How it is scored and said

    def observed(self, y: Array) -> Array:
        is_below = y[0] <= np.arange(len(self.grades) - 1)[:, None]
        return (is_below == self.downward).astype(float)

    @property
    def is_as_observed(self) -> bool:
        return not self.by_grade

    def summaries(self, y: Array) -> list[Summary]:
        title = self.variable.title
        shares = np.where(np.isnan(y), np.nan, self.observed(y))
        summaries: list[Summary] = [
            Share(words, f"% with {title} “{words}”", values)
            for words, values in zip(self.spoken_classes, shares, strict=True)
        ]
        if self.values is not None:
            numbers = np.interp(y[0], np.arange(len(self.grades)), self.values)
            summaries.append(Average("mean", f"Average {title}", numbers))
        return summaries

    def judge(
        self, predicted: Array, ranges: Range | None, y: Array, patients: Indices | None
    ) -> Judged:
        return JudgedGrades(
            predicted, self.observed(y), patients, downward=self.downward, values=self.values
        )

    def voice(self, framing: Framing, focus: int) -> Voice:
        if self.by_grade and self.values is not None:
            return MeanVoice(self.variable, framing, span=float(np.ptp(self.values)))
        return GradeVoice(
            self.variable,
            framing,
            self.spoken_classes,
            focus,
            cut=focus if self.cut is None else self.cut,
            downward=self.downward,
            values=self.values,
        )


def order_question(cohort: Cohort, name: str) -> Question | None:
    levels = cohort.levels(name, MOST_GRADES)
    if len(levels) < 3 or cohort.kinds[name] == "number" or evident_order(levels):
        return None
    text = f"'{name}' holds {quoted(levels)}, whose order is not evident. Set it, lowest first."
    return Question("order", name, text, (Answer("That is the order", roles={"order": levels}),))


def read_order(cohort: Cohort, request: Request) -> tuple[str, ...]:
    """The grades that occur, lowest first."""
    name = request.column
    levels = cohort.levels(name, MOST_GRADES)
    if len(levels) == 1:
        raise constant_outcome(name, levels[0])
    if len(levels) < 3:
        remedy = "a yes or a no" if levels else "an amount"
        raise DataError(
            f"'{name}' does not have between 3 and {MOST_GRADES} values, so it cannot be "
            f"modelled as grades. Model it as {remedy}.",
            f"Give family='{'bernoulli' if levels else 'amount'}', or none.",
        )
    if not request.order:
        if question := order_question(cohort, name):
            raise question.error()
        return levels if cohort.kinds[name] == "number" else evident_order(levels) or levels
    variable = cohort.variable(name, levels)
    codes = [int(code) for code in map(variable.code, request.order) if not np.isnan(code)]
    if OTHER in request.order and OTHER not in levels:
        codes = _with_unnamed(request.order, variable) or codes
    if wrong := [level for code, level in enumerate(levels) if codes.count(code) != 1]:
        raise DataError(f"The order of '{name}' must have {quoted(wrong)} exactly once.")
    return tuple(levels[code] for code in codes)


def _with_unnamed(order: tuple[str, ...], variable: Variable) -> list[int]:
    """A saved order has `OTHER` for each rare grade. If those lie together, they are the rest."""
    start = order.index(OTHER)
    end = start + order.count(OTHER)
    before, after = (
        [int(code) for code in map(variable.code, part) if not np.isnan(code)]
        for part in (order[:start], order[end:])
    )
    rest = [code for code in range(len(variable.levels)) if code not in before + after]
    are_together = OTHER not in order[end:]
    return before + rest + after if are_together and len(rest) == end - start else []
