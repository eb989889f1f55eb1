"""Columns as a model sees them: numbers, with each category numbered."""

import numpy as np
import pandas as pd
from msgspec import Struct
from scipy.special import expit, logit, ndtr, ndtri

from ..arrays import Array
from ..cohort.names import label, plainly
from .likelihoods import LIKELIHOODS, Likelihood, likelihood


class Variable(Struct, frozen=True):
    """A numeric column, or with `levels` a categorical one."""

    name: str
    unit: str = ""
    levels: tuple[str, ...] = ()
    pooled: tuple[str, ...] = ()
    """Labels that all stand for the first level, where one event is set against the rest."""

    def encode(self, column: pd.Series) -> Array:
        """NaN stands for a cell that is empty, not a number, or not one of the levels."""
        if not self.levels:
            if not pd.api.types.is_numeric_dtype(column.dtype):
                column = pd.to_numeric(column.astype(object), errors="coerce")
            values = column.to_numpy(dtype=float, na_value=np.nan)
            return np.where(np.isfinite(values), values, np.nan)
        codes, found = pd.factorize(column)
        return np.array([*(self.code(value) for value in found.tolist()), np.nan])[codes]

    def code(self, value: object) -> float:
        """The number of one level, or NaN."""
        codes = dict.fromkeys(self.pooled, 0.0) | {
            level: float(i) for i, level in enumerate(self.levels)
        }
        if label(value) in codes:
            return codes[label(value)]
        found = {code for level, code in codes.items() if plainly(level) == plainly(value)}
        return found.pop() if len(found) == 1 else np.nan

    def decode(self, values: Array) -> np.ndarray:
        """The labels of level numbers; numbers stay as they are."""
        return np.array(self.levels, dtype=object)[values.astype(int)] if self.levels else values


class Response(Struct, frozen=True):
    """How a modelled column maps to its likelihood's scale: (value - origin) / width."""

    family: str
    classes: int = 0
    origin: float = 0.0
    width: float = 1.0
    quantiles: tuple[float, ...] = ()
    """If any, the means of equal groups in order; a value's Normal score is then modelled."""

    @property
    def likelihood(self) -> Likelihood:
        return likelihood(self.family, self.classes if self.support == "many" else 0)

    @property
    def support(self) -> str:
        return LIKELIHOODS[self.family].support

    def to_model(self, values: Array) -> Array:
        if self.quantiles:
            distinct, group = np.unique(self.quantiles, return_inverse=True)
            ranks = np.bincount(group, self._ranks) / np.bincount(group)
            return ndtri(np.interp(values, distinct, ranks))
        return (values - self.origin) / self.width

    def to_user(self, values: Array) -> Array:
        if self.quantiles:
            return np.interp(ndtr(values), self._ranks, self.quantiles)
        return self.origin + self.width * values

    @property
    def _ranks(self) -> Array:
        return (np.arange(len(self.quantiles), dtype=float) + 0.5) / len(self.quantiles)

    def link(self, values: Array) -> Array:
        """From the likelihood's scale to the one on which estimates are nearly Gaussian."""
        return values if self.support == "real" else logit(values)

    def unlink(self, linked: Array) -> Array:
        """From the linked scale to the user's units."""
        return self.to_user(linked if self.support == "real" else expit(linked))
