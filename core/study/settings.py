"""Which model to fit, and how."""

from dataclasses import dataclass, replace

from ..cohort.names import quoted
from ..errors import DataError
from ..terms.shapes import SHAPES

METHODS = {"laplace": "Laplace", "mle": "Maximum likelihood", "nuts": "NUTS"}
MOST_DEGREE = 10
MOST_HIDDEN = 64
_LIMITS = {"degree": (1, MOST_DEGREE), "hidden": (1, MOST_HIDDEN), "seed": (0, 2**32 - 1)}


@dataclass(frozen=True)
class Settings:
    """The fields are keywords of `core.fit`."""

    model: str = "auto"
    method: str = "laplace"
    degree: int = 4
    hidden: int = 8
    seed: int = 0

    def __post_init__(self) -> None:
        for field, choices in (("model", SHAPES), ("method", METHODS)):
            value = getattr(self, field)
            if value not in choices:
                raise DataError(f"There is no {field} '{value}'. Choose {quoted(choices, 'or')}.")
        for field, (least, most) in _LIMITS.items():
            value = getattr(self, field)
            if not hasattr(value, "__index__") or not least <= value <= most:
                raise DataError(f"{field} is {value}. Give a whole number from {least} to {most}.")
            object.__setattr__(self, field, int(value))
        if (self.model, self.method) == ("auto", "mle"):
            raise DataError(
                "The automatic model weighs shapes by their priors, so it has no "
                "maximum-likelihood fit. Name a model, or keep the default method.",
                "For a straight line, give model='linear' (--model linear).",
            )

    def for_model(self, model: str) -> Settings:
        """Without the sizes that this model ignores, so that equal fits have equal settings."""
        degree = self.degree if model == "polynomial" else Settings.degree
        hidden = self.hidden if model == "neural" else Settings.hidden
        return replace(self, model=model, degree=degree, hidden=hidden)

    @property
    def keeps_gaps(self) -> bool:
        """Whether a row that lacks a predictor can be fitted."""
        return self.method != "mle"

    @property
    def for_comparison(self) -> Settings:
        """With no model chosen, so that every choice among the same candidates gives the same."""
        return replace(self.for_refits, model="linear" if self.method == "mle" else "auto")

    @property
    def for_refits(self) -> Settings:
        """NUTS in every fold would take minutes, so Laplace stands in for it there."""
        return replace(self, method="laplace") if self.method == "nuts" else self
