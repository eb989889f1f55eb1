"""An outcome as it was observed: a figure for each row, to be averaged over groups of patients."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..arrays import Array
from ..intervals import Z, wilson


@dataclass(frozen=True, eq=False)
class Summary(ABC):
    scale: ClassVar[int]
    """From an average to what a chart shows."""

    name: str
    """Among the outcome's summaries."""
    title: str
    values: Array
    """For each row, with NaN where the outcome is missing."""

    @abstractmethod
    def interval(self, mean: Array, deviation: Array, patients: Array) -> tuple[Array, Array]:
        """The 95% interval of each group's average."""


class Share(Summary):
    scale = 100

    def interval(self, mean: Array, deviation: Array, patients: Array) -> tuple[Array, Array]:
        return wilson(mean * patients, patients)


class Average(Summary):
    scale = 1

    def interval(self, mean: Array, deviation: Array, patients: Array) -> tuple[Array, Array]:
        half_width = Z * deviation / np.sqrt(patients)
        return mean - half_width, mean + half_width
