"""Made-up patterns that show accuracy and certainty to be different things."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from ..arrays import Array
from ..posterior.fitting import fit
from .surfaces import Surface, surface

MODELS = ("linear", "polynomial", "neural")
_MEASUREMENTS = ["First measurement", "Second measurement"]


@dataclass(frozen=True)
class Pattern:
    name: str
    lesson: str
    centres: Callable[[Array, Array], tuple[Array, Array]]
    """Of each point, from its class and an angle between 0 and π."""
    noise: float

    def points(self, seed: int = 0, count: int = 300) -> pd.DataFrame:
        rng = np.random.default_rng(seed)
        classes = np.arange(count) % 2
        centres = self.centres(classes.astype(float), rng.uniform(0, np.pi, count))
        measurements = rng.normal(centres, self.noise)
        return pd.DataFrame(
            dict(zip(_MEASUREMENTS, measurements, strict=True)) | {"Class": classes}
        )


def _moons(classes: Array, angles: Array) -> tuple[Array, Array]:
    signs = 1 - 2 * classes
    return signs * np.cos(angles) + classes, signs * np.sin(angles) + classes / 2


def _rings(classes: Array, angles: Array) -> tuple[Array, Array]:
    radii = 2 - classes
    return radii * np.cos(2 * angles), radii * np.sin(2 * angles)


def _clouds(classes: Array, angles: Array) -> tuple[Array, Array]:
    return 2 * classes, classes


_PATTERNS = (
    Pattern(
        "Two moons",
        "A line gets most patients right, yet is confidently wrong at the tips.",
        _moons,
        noise=0.2,
    ),
    Pattern(
        "Rings",
        "No line can separate rings, so the linear model says 50 of 100 everywhere.",
        _rings,
        noise=0.25,
    ),
    Pattern(
        "Nearly separable clouds",
        "All three are about equally accurate, but differ in how sure they are.",
        _clouds,
        noise=0.55,
    ),
)
PATTERNS = {pattern.name: pattern for pattern in _PATTERNS}


@dataclass(frozen=True)
class Exhibit:
    surface: Surface
    accuracy: float
    """On fresh points of the same pattern."""
    certainty: float
    """The average chance that it gives to its own answer there."""


@cache
def exhibit(pattern: str, model: str) -> Exhibit:
    fitted = fit(PATTERNS[pattern].points(), "Class", _MEASUREMENTS, model=model)
    fresh = PATTERNS[pattern].points(seed=1, count=2000)
    chances = fitted.predict(fresh).estimate
    return Exhibit(
        surface=surface(fitted, _MEASUREMENTS, blank=False),
        accuracy=float(((chances >= 0.5) == fresh.Class).mean()),
        certainty=float(np.maximum(chances, 1 - chances).mean()),
    )
