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
        """The distribution function is 1 - (1 - yᵃ)ᵇ, so b = log ½ / log(1 - medianᵃ)."""
        a = jnp.exp(eta[1])
        log_median_power = jnp.clip(a * jax.nn.log_sigmoid(eta[0]), -250, -1e-13)
        b = np.log(0.5) / jnp.log1p(-jnp.exp(log_median_power))
        return distributions.InvertibleKumaraswamy(a, b, validate_args=False)

    def shared_parameters(self, eta: Array) -> dict[str, float]:
        return {"shape": float(np.exp(eta[1]))}

    def written(self, symbols: Symbols) -> Written:
        steps = [
            Step("m", "1 / (1 + exp(-f))", "The median, as a share of the scale"),
            Step("a", figure(np.exp(symbols.shared[0])), "The first shape parameter"),
            Step("b", "ln(0.5) / ln(1 - m^a)", "The second shape parameter"),
        ]
        mean = "exp(gammaln(1 + 1 / a) + gammaln(1 + b) - gammaln(1 + 1 / a + b))"
        return Written([*steps, self.written_mean(mean)])
