"""f(x; θ) as a sum of terms. θ holds each term's coefficients in turn.

Like every array here, the design matrix has a column for each patient, so its "design columns" are
rows. `value` takes NumPy or JAX coefficients, so one definition serves Newton's method and NUTS.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ..arrays import Array, Indices
from .bases import Basis
from .terms import LinearTerm, Network, Slope, Term


@dataclass(frozen=True, eq=False)
class Formula:
    bases: tuple[Basis, ...]
    """One for each predictor."""
    linear_terms: tuple[LinearTerm, ...]
    network: Network | None = None
    drifting: tuple[Slope, ...] = ()
    """The slopes that may drift, if the outcome has drifts, each with the prior on its change."""

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.linear_terms if self.network is None else (*self.linear_terms, self.network)

    @property
    def is_linear(self) -> bool:
        """Whether f is linear in θ."""
        return self.network is None

    @property
    def is_straight(self) -> bool:
        """Whether f is linear in x."""
        return all(term.is_straight for term in self.terms)

    @cached_property
    def spans(self) -> list[slice]:
        """Where each term's coefficients are in θ."""
        ends = accumulate((term.size for term in self.terms), initial=0)
        return [slice(start, stop) for start, stop in pairwise(ends)]

    @property
    def size(self) -> int:
        return self.spans[-1].stop

    @property
    def width(self) -> int:
        """The number of design columns."""
        return self.spans[len(self.linear_terms) - 1].stop

    @cached_property
    def slope_spans(self) -> dict[int, slice]:
        """The design columns of each predictor's slope."""
        terms = zip(self.terms, self.spans, strict=True)
        return {term.predictor: span for term, span in terms if isinstance(term, Slope)}

    @cached_property
    def drifting_columns(self) -> Indices:
        spans = [self.slope_spans[slope.predictor] for slope in self.drifting]
        return np.array([i for span in spans for i in range(span.start, span.stop)], np.intp)

    def design(
        self, x: Array, only: Collection[int] | None = None, out: Array | None = None
    ) -> Array:
        """The design matrix. With `only`, the factor of it that those predictors contribute."""
        expansions = [
            basis(x[index]) if only is None or index in only else np.ones((basis.size, 1))
            for index, basis in enumerate(self.bases)
        ]
        design = np.empty((self.width, x.shape[1])) if out is None else out
        for term, span in zip(self.linear_terms, self.spans, strict=False):
            term.write_columns(design[span], expansions)
        return design

    def value(self, theta: Any, design: Any) -> Any:
        if self.network is None:
            return theta @ design
        return theta[: self.width] @ design + self.network.value(theta[self.width :], design)

    def linearised(self, theta: Array, design: Array) -> tuple[Array, Array]:
        """`value`, and its derivative in each coefficient."""
        line = theta[: self.width] @ design
        if self.network is None:
            return line, design
        value, derivatives = self.network.linearised(theta[self.width :], design)
        return line + value, np.concatenate([design, *derivatives])

    def start(self, rng: np.random.Generator) -> Array:
        """Where fitting begins. A network's units must differ from the start, to ever differ."""
        if self.network is None:
            return np.zeros(self.size)
        theta = rng.normal(size=self.size)
        theta[: self.width + self.network.units] *= 0.1
        return theta
