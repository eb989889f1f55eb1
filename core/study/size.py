"""The limit on a model's parameters."""

from collections.abc import Iterator, Sequence

from ..applicability.groups import FEWEST_IN_GROUP
from ..arrays import thinned, without_gaps
from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..errors import DataError
from ..outcomes.score import ScoreOutcome
from ..terms.shapes import SHAPES, Linear, Shape
from .roles import Roles
from .settings import Settings

MOST_PARAMETERS = 2500
FEW_PREDICTORS = 100
"""With no more, a refusal comes soon enough by itself."""
_GLANCED_ROWS = 200


def check_parameters(count: int) -> None:
    if count > MOST_PARAMETERS:
        raise DataError(
            f"This model would have {count:,} parameters or more, and the limit is "
            f"{MOST_PARAMETERS:,}. Use fewer predictors or categories, or the linear model."
        )


def check_at_a_glance(cohort: Cohort, roles: Roles, settings: Settings) -> None:
    """Refuse a model that is plainly too large, before its many columns are each examined."""
    if len(roles.predictors) <= FEW_PREDICTORS:
        return
    roles = roles.resolved(list(cohort.kinds))
    kind = Linear if _may_get_no_curves(cohort, roles) else SHAPES[settings.model]
    shape = kind(
        levels=[0],
        evidence=0,
        penalised=settings.method != "mle",
        degree=settings.degree,
        hidden=settings.hidden,
    )
    total = 0
    for count in _fewest_parameters(cohort, roles.predictors, roles.categorical, shape):
        total += count
        check_parameters(total)


def _may_get_no_curves(cohort: Cohort, roles: Roles) -> bool:
    """A score of very few patients is fitted by a line, whatever shape was asked for."""
    if cohort.kinds[roles.outcome] != "number" or cohort.levels(roles.outcome, 2):
        return False
    has_outcome = cohort.frame[roles.outcome].notna()
    patients = has_outcome.sum()
    if roles.patient_id:
        patients = cohort.frame[roles.patient_id][has_outcome].nunique()
    return bool(patients < ScoreOutcome.fewest_for_curves)


def _fewest_parameters(
    cohort: Cohort, predictors: Sequence[str], categorical: Sequence[str], shape: Shape
) -> Iterator[int]:
    """For each predictor, by some of its rows."""
    some = cohort.frame.iloc[thinned(len(cohort.frame), _GLANCED_ROWS)]
    for name in predictors:
        cells = some[name]
        if cohort.kinds[name] == "category" or name in categorical:
            yield max(int((cells.value_counts() >= FEWEST_IN_GROUP).sum()) - 1, 0)
        elif cohort.kinds[name] == "number":
            values = without_gaps(Variable(name).encode(cells))
            yield shape.formula(values[None]).width - 1 if len(values) else 0
