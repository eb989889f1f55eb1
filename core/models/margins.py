"""Functions of one predictor, from which shapes are built. Each gives a row for each function."""

import numpy as np
from msgspec import Struct, structs

from ..arrays import Array, contrasts, round_step


class Levels(Struct, frozen=True, tag="levels"):
    """A categorical predictor, whose values are the numbers of its levels."""

    table: np.ndarray

    @classmethod
    def learn(cls, x: Array, levels: int) -> "Levels":
        table = np.sqrt(2) * contrasts(levels).T
        return cls(table - table[:, x.astype(np.intp)].mean(axis=1, keepdims=True).round(1))

    @property
    def size(self) -> int:
        return len(self.table)

    @property
    def slopes(self) -> int:
        return self.size

    def __call__(self, x: Array) -> Array:
        return self.table[:, x.astype(np.intp)]


class Line(Struct, frozen=True, tag="line"):
    """A number, standardised. One with two values runs from -1 to 1, as two levels do."""

    centre: float
    scale: float

    @classmethod
    def learn(cls, x: Array) -> "Line":
        low, high = x.min(), x.max()
        if low == high:
            return cls(float(low), 1.0)
        scale = (high - low) / 2 if ((x == low) | (x == high)).all() else x.std()
        step = round_step(scale / 50)
        return cls(round(x.mean() / step) * step, round(scale / step) * step)

    @property
    def size(self) -> int:
        return 1

    @property
    def slopes(self) -> int:
        return 1

    def __call__(self, x: Array) -> Array:
        return (x[None] - self.centre) / self.scale


class Curve(Struct, frozen=True):
    """The line, then curves uncorrelated with it and with each other, the broadest first."""

    line: Line
    mix: np.ndarray
    """From 1, the line and the `raw` functions to the curves."""

    @property
    def size(self) -> int:
        return 1 + len(self.mix)

    @property
    def slopes(self) -> int:
        return 1

    def raw(self, standard: Array) -> Array:
        raise NotImplementedError

    def __call__(self, x: Array) -> Array:
        line = self.line(x)
        curves = self.mix[:, 2:] @ self.raw(line[0]) + self.mix[:, 1:2] * line + self.mix[:, :1]
        return np.concatenate([line, curves])


class Powers(Curve, frozen=True, tag="powers"):
    """Orthogonal polynomials, each half the size of the last, so that priors favour low degrees."""

    @classmethod
    def learn(cls, x: Array, degree: int) -> "Powers":
        line = Line.learn(x)
        powers = np.vander(line(x)[0], degree + 1, increasing=True)
        mix = np.linalg.inv(np.linalg.qr(powers / np.sqrt(len(x)), mode="r")).T[2:]
        return cls(line, mix * 0.5 ** np.arange(degree - 1)[:, None])

    def raw(self, standard: Array) -> Array:
        return np.vander(standard, self.mix.shape[1], increasing=True).T[2:]


class Spline(Curve, frozen=True, tag="spline"):
    """A natural spline whose roughness, ∫(derivative of this `order`)², is Σ weights².

    It lives on u = asinh((standard - middle) / width): the predictor itself in the bulk of the
    data, and its logarithm in a long tail, where a few patients would otherwise set the scale.
    """

    middle: float
    width: float
    knots: np.ndarray
    order: int

    @classmethod
    def learn(cls, x: Array, knots: int, order: int) -> "Spline":
        line = Line.learn(x)
        standard = line(x)[0]
        ordered = np.sort(standard)
        low, middle, high = ordered[len(x) * np.arange(1, 4) // 4].round(1)
        width = max(2 * (high - low), 0.5)
        if x.min() >= 0:
            small, usual, large = np.quantile(x[x > 0], [0.1, 0.5, 0.9])
            if large > np.e * usual:  # A long tail, as in a concentration: nearly its logarithm.
                middle, width = -line.centre / line.scale, round_step(small) / line.scale
        values = np.arcsinh((np.unique(ordered) - middle) / width)
        if len(values) > knots:
            at = np.linspace(0, len(values) - 1, knots).astype(np.intp)
            values = (values[at] + np.linspace(values[0], values[-1], knots)) / 2
        places = np.unique(values.round(2))
        if len(places) < 3:
            places = np.linspace(values[0], values[-1], 3).round(2)
        blank = cls(
            line, np.empty((0, 0)), float(middle), float(width), places, min(order, len(places) - 1)
        )
        return structs.replace(blank, mix=blank._mix(standard))

    def raw(self, standard: Array) -> Array:
        u = np.arcsinh((standard - self.middle) / self.width)
        return np.concatenate([[u**power for power in range(1, self.order)], self._radial(u)])

    def _radial(self, u: Array) -> Array:
        radial = np.abs(u - self.knots[:, None])
        square = radial * -radial
        for _ in range(self.order - 1):
            radial *= square
        return radial

    def _mix(self, standard: Array) -> Array:
        """The powers of u, which have no roughness, get weights of their own beside the knots'."""
        natural, free = (
            np.linalg.svd(np.vander(self.knots, self.order).T)[2][self.order :],
            self.order - 1,
        )
        roughness = natural @ -self._radial(self.knots) @ natural.T
        raw, straight = self.raw(standard), np.stack([np.ones_like(standard), standard])
        explained = np.linalg.solve(straight @ straight.T, straight @ raw.T).T
        residual = raw - explained @ straight
        moments = residual @ residual.T / len(standard)
        weights = np.zeros((free + len(natural), len(raw)))
        weights[free:, free:] = np.linalg.solve(np.linalg.cholesky(roughness), natural)
        if free > 1:
            weights[free:, 1] = -(weights[free:] @ moments[:, 1]) / moments[1, 1]
        weights /= np.sqrt(np.trace(weights @ moments @ weights.T))
        if free > 1:
            # A plain bend is expected to be twice the size of all finer detail.
            weights[1, 1] = 2 / np.sqrt(moments[1, 1])
            weights /= np.sqrt(5)
        weights[0, 0] = 1 / raw[0].std()
        sizes, directions = np.linalg.eigh(weights @ moments @ weights.T)
        weights = directions.T[sizes > 1e-11][::-1][: len(self.knots) - 2] @ weights
        return np.hstack([-weights @ explained, weights])


Margin = Levels | Line | Powers | Spline
