"""A shape lists the terms that a model has, for a given set of patients."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import comb
from typing import ClassVar

import numpy as np

from ..arrays import Array
from .bases import Basis, Contrasts, Line, Powers, SiteBasis
from .formula import Formula
from .priors import (
    DOUBLING_DOSE,
    FLEXIBLE,
    NAMED_MODIFIER,
    SCEPTICAL,
    SPARING,
    SURELY_CURVED,
    USUAL_MODIFIERS,
    DriftPriors,
    Priors,
    ScalePrior,
)
from .splines import Spline
from .terms import Curve, Interaction, Intercept, LinearTerm, Network, Slope

type Pair = tuple[int, int]
MOST_INTERACTING_LEVELS = 6
_REDUNDANCY = 5
"""A predictor that others largely explain is this much less likely to decide who benefits."""


@dataclass(frozen=True, kw_only=True)
class Shape:
    """A subclass gives `name`, `label` and `curved_basis`, and may say which products it wants."""

    name: ClassVar[str]
    label: ClassVar[str]

    levels: Sequence[int]
    """For each predictor, its number of categories; 0 for a number."""
    evidence: float
    """How much the rows can tell, in patients with a yes-or-no outcome."""
    penalised: bool = True
    degree: int = 1
    hidden: int = 0
    protected: Collection[int] = ()
    """Predictors whose slopes are never doubted: the treatment, and whatever it went with."""
    treatment: int | None = None
    """A benefit is read off this predictor's curve, so its interval never takes that as absent."""
    modifiers: Collection[int] = ()
    """Predictors that the user expects to change the treatment's effect, in any shape."""
    redundant: Collection[int] = ()
    """Predictors that the others largely explain, and that may well add nothing to them."""
    drift_priors: DriftPriors | None = None
    sceptical_priors: Priors | None = None
    """These two are the outcome's, if it has any."""
    site: int | None = None
    """This predictor gets no term here, since a site's effects are alike in every shape."""

    @property
    def priors(self) -> Priors:
        return FLEXIBLE

    @property
    def interacts(self) -> bool:
        return False

    @property
    def drifts(self) -> bool:
        """Only a prior can hold a drift back where the data show none."""
        return self.penalised

    def curved_basis(self, x: Array, distinct: int) -> Basis:
        """For a number with three or more distinct values."""
        return Line.learn(x)

    def multiplies(self, first_order: int, second_order: int) -> bool:
        """Whether an interaction has the product of functions of these orders. A line's is 1."""
        return False

    def formula(
        self, x: Array, pairs: Sequence[Pair] = (), may_modify: Collection[int] = ()
    ) -> Formula:
        """For these patients, with interactions between `pairs` of predictors, and a little room
        for each of `may_modify` to change the treatment's effect."""
        bases = tuple(self._basis(row, predictor) for predictor, row in enumerate(x))
        terms: list[LinearTerm] = [Intercept(prior=self.priors.intercept)]
        for predictor, basis in enumerate(bases):
            terms.append(Slope(predictor, basis.straight, prior=self._slope_prior(predictor)))
            curve_prior = self.priors.curve
            if predictor == self.treatment:
                curve_prior = DOUBLING_DOSE if basis.is_logarithmic else curve_prior
                curve_prior = replace(curve_prior, for_contrasts=SURELY_CURVED)
            terms.append(Curve(predictor, basis.size - basis.straight, prior=curve_prior))
        for first, second in pairs:
            terms.extend(self._interactions(bases, first, second))
        terms.extend(self._modifications(bases, may_modify))
        drifting: tuple[Slope, ...] = ()
        if self.drift_priors and self.drifts:
            drifting = drifting_slopes(bases, self.drift_priors, self.treatment)
        return Formula(bases, tuple(term for term in terms if term.size), drifting=drifting)

    def _slope_prior(self, predictor: int) -> ScalePrior:
        if predictor in self.protected:
            return FLEXIBLE.slope
        if predictor in self.redundant and self.priors.redundant_slope:
            return self.priors.redundant_slope
        return self.priors.slope_among(len(self.levels))

    def _basis(self, x: Array, predictor: int) -> Basis:
        levels = self.levels[predictor]
        if predictor == self.site:
            return SiteBasis(np.zeros((0, levels)))
        if levels:
            return Contrasts.learn(x, levels)
        distinct = len(np.unique(x[:64]))  # Most numbers show at once that they have plenty.
        if distinct < 32:
            distinct = len(np.unique(x))
        return self.curved_basis(x, distinct) if distinct > 2 else Line.learn(x)

    def _interactions(
        self, bases: Sequence[Basis], first: int, second: int
    ) -> Iterator[Interaction]:
        """The product of the two slopes, and then the surface that their curves add."""
        straight, curved = [], []
        functions = product(enumerate(_orders(bases[first])), enumerate(_orders(bases[second])))
        for (left, left_order), (right, right_order) in functions:
            if not self.multiplies(left_order, right_order):
                continue
            if left_order == right_order == 1:
                straight.append((left, right))
            else:
                curved.append((left, right))
        product_prior, surface_prior = self._pair_priors(bases, first, second)
        if not any({first, second} == {self.treatment, named} for named in self.modifiers):
            yield Interaction(first, second, tuple(straight), prior=product_prior)
        yield Interaction(first, second, tuple(curved), prior=surface_prior)

    def _modifications(
        self, bases: Sequence[Basis], may_modify: Collection[int]
    ) -> Iterator[Interaction]:
        if self.treatment is None:
            return
        unnamed = self.priors.modification_among(len({*may_modify} - {*self.redundant}))
        for predictor in sorted({*may_modify, *self.modifiers}):
            slopes = product(
                range(bases[predictor].straight), range(bases[self.treatment].straight)
            )
            prior = NAMED_MODIFIER if predictor in self.modifiers else unnamed
            yield Interaction(predictor, self.treatment, tuple(slopes), prior=prior)

    def _pair_priors(
        self, bases: Sequence[Basis], first: int, second: int
    ) -> tuple[ScalePrior, ScalePrior]:
        """For the product and the surface. The treatment's pairs compete only with each other."""
        priors = self.priors
        others = max(len(self.levels) - 1, USUAL_MODIFIERS)
        if first in self.redundant or second in self.redundant:
            others *= _REDUNDANCY
        pairs = comb(len(self.levels), 2)
        product_prior = priors.product.one_among(pairs)
        surface_prior = priors.surface.one_among(pairs)
        if self.treatment in (first, second):
            product_prior = priors.treatment_product.one_among(others)
        # Only two numbers that can bend form a ridge that is sharper than either's own curve.
        if all(bases[index].size > bases[index].straight for index in (first, second)):
            return product_prior, surface_prior
        if self.treatment in (first, second):
            return product_prior, priors.treatment_surface.one_among(others)
        return product_prior, replace(surface_prior, undersmoothing=1.0, for_intervals=None)


def drifting_slopes(
    bases: Sequence[Basis], priors: DriftPriors, treatment: int | None = None
) -> tuple[Slope, ...]:
    slopes = []
    for predictor, basis in enumerate(bases):
        prior = priors.of_treatment if predictor == treatment else priors.usual
        if prior and 0 < basis.straight < MOST_INTERACTING_LEVELS:
            slopes.append(Slope(predictor, basis.straight, prior=prior))
    return tuple(slopes)


def _orders(basis: Basis) -> list[int]:
    """1 for each straight function, then 2, 3, ... for ever finer curves."""
    return [1] * basis.straight + list(range(2, 2 + basis.size - basis.straight))


class Linear(Shape):
    name = "linear"
    label = "Linear"

    @property
    def drifts(self) -> bool:
        return self.penalised and bool(self.drift_priors and self.drift_priors.in_a_line)


class Polynomial(Shape):
    name = "polynomial"
    label = "Polynomial"

    @property
    def interacts(self) -> bool:
        return self.degree > 1

    def curved_basis(self, x: Array, distinct: int) -> Basis:
        return Powers.learn(x, min(self.degree, distinct - 1)) if self.degree > 1 else Line.learn(x)

    def multiplies(self, first_order: int, second_order: int) -> bool:
        return first_order + second_order <= self.degree


class Splines(Shape):
    name = "spline"
    label = "Splines"

    @property
    def interacts(self) -> bool:
        return self.penalised

    def curved_basis(self, x: Array, distinct: int) -> Basis:
        if not self.penalised:
            return Spline.learn(x, knots=5, order=2)
        most_knots = 24 if len(self.levels) <= 6 else 10
        knots = int(np.clip(2.2 * self.evidence**0.25, 6, most_knots))
        return Spline.learn(x, knots=knots, order=3)

    def multiplies(self, first_order: int, second_order: int) -> bool:
        if len(self.levels) > 3:
            return first_order + second_order <= 5
        return first_order + second_order <= (6 if self.evidence < 1000 else 7)


class Automatic(Splines):
    name = "auto"
    label = "Automatic"

    @property
    def priors(self) -> Priors:
        return self.sceptical_priors or (SPARING if self.redundant else SCEPTICAL)


class Lean(Automatic):
    """Broad curves only, for a regression that serves another: of a gap, or of the treatment."""

    @property
    def interacts(self) -> bool:
        return False

    def curved_basis(self, x: Array, distinct: int) -> Basis:
        return Spline.learn(x, knots=7, order=3)


class Neural(Shape):
    """A line, and one hidden layer for what it misses."""

    name = "neural"
    label = "Neural network"

    def formula(
        self, x: Array, pairs: Sequence[Pair] = (), may_modify: Collection[int] = ()
    ) -> Formula:
        line = super().formula(x, pairs, may_modify)
        network = Network(
            units=self.hidden,
            width=line.width,
            output_prior=self.priors.output_weights,
            hidden_prior=self.priors.hidden_weights,
        )
        return replace(line, network=network)


SHAPES: dict[str, type[Shape]] = {
    shape.name: shape for shape in (Splines, Automatic, Linear, Polynomial, Neural)
}
