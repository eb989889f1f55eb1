"""A score strictly inside its bounds: y ~ Kumaraswamy(a, b), with median sigmoid(f(x))."""

from typing import Any, ClassVar

import numpy as np

from ..arrays import Array
from ..deferred import jax, jnp
from .bounded import BoundedOutcome
from .compiled import distributions
from .written import Step, Symbols, Written, figure


class Kumaraswamy(BoundedOutcome):
    """The shared parameter is log a."""

    family = "kumaraswamy"
    label = "Kumaraswamy"
    shared_priors: ClassVar[tuple[float, ...]] = (10.0,)
    spread_exponent = 2.0

    @classmethod
    def distribution(cls, eta: jax.Array) -> Any:
        return distributions.MedianKumaraswamy(jax.nn.log_sigmoid(eta[0]), jnp.exp(eta[1]))

    def shared_parameters(self, eta: Array) -> dict[str, float]:
        return {"shape": float(np.exp(eta[1]))}

    def written(self, symbols: Symbols) -> Written:
        """Where mᵃ is tiny, b would lose its digits, and the mean is in proportion to m."""
        steps = [
            Step("m", "1 / (1 + exp(-f))", "The median, as a share of the scale"),
            Step("a", figure(np.exp(symbols.shared[0])), "The first shape parameter"),
            Step("k", "max(m, 0.0000001^(1 / a))", "The median, raised if b would be too large"),
            Step("b", "ln(0.5) / ln(1 - k^a)", "The second shape parameter, for that median"),
        ]
        mean = "m / k * exp(gammaln(1 + 1 / a) + gammaln(1 + b) - gammaln(1 + 1 / a + b))"
        return Written([*steps, self.written_mean(mean)])
