"""Made-up patterns that show accuracy and certainty to be different things."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from ..inference.fitting import fit
from .surfaces import Surface, surface

PATTERNS = {
    "Two moons": "A line gets most patients right, yet is confidently wrong at the tips.",
    "Rings": "No line can separate rings, so the linear model says 50 of 100 everywhere.",
    "Nearly separable clouds": (
        "All three are about equally accurate, but differ in how sure they are."
    ),
}
MODELS = ("linear", "polynomial", "neural")


@dataclass(frozen=True)
class Exhibit:
    surface: Surface
    accuracy: float
    """On fresh points of the same pattern."""
    certainty: float
    """The average chance that it gives to its own answer there."""


def points(pattern: str, seed: int = 0, count: int = 300) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    side, angle = np.arange(count) % 2, rng.uniform(0, np.pi, count)
    centre: tuple[np.ndarray, np.ndarray]
    if pattern == "Two moons":
        sign = 1 - 2 * side
        centre, noise = (sign * np.cos(angle) + side, sign * np.sin(angle) + side / 2), 0.2
    elif pattern == "Rings":
        centre, noise = ((2 - side) * np.cos(2 * angle), (2 - side) * np.sin(2 * angle)), 0.25
    else:
        centre, noise = (2.0 * side, 1.0 * side), 0.55
    first, second = rng.normal(centre, noise)
    return pd.DataFrame({"First measurement": first, "Second measurement": second, "Class": side})


@cache
def exhibit(pattern: str, model: str) -> Exhibit:
    names, fresh = ["First measurement", "Second measurement"], points(pattern, seed=1, count=2000)
    fitted = fit(points(pattern), "Class", names, model=model)
    chance = fitted.predict(fresh).estimate
    accuracy = float(((chance >= 0.5) == fresh.Class).mean())
    return Exhibit(
        surface(fitted, names, blank=False), accuracy, float(np.maximum(chance, 1 - chance).mean())
    )
