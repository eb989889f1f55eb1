"""The one list of outcomes. A class that is added here can be named in `family=`."""

from ..cohort.names import quoted
from ..errors import DataError
from .amount import Amount
from .bernoulli import Bernoulli
from .beta import Beta
from .categorical import Categorical
from .kumaraswamy import Kumaraswamy
from .negative_binomial import NegativeBinomial
from .normal import Normal
from .ordered_beta import OrderedBeta
from .ordinal import Ordinal
from .outcome import Outcome
from .survival.time_to_event import TimeToEvent

FAMILIES: list[type[Outcome]] = [
    Bernoulli,
    Categorical,
    Ordinal,
    NegativeBinomial,
    Amount,
    Normal,
    Beta,
    Kumaraswamy,
    OrderedBeta,
    TimeToEvent,
]


def family_named(name: str) -> type[Outcome]:
    families = {kind.family: kind for kind in FAMILIES}
    if name not in families:
        raise DataError(f"There is no family '{name}'. Choose {quoted(families, 'or')}.")
    return families[name]
