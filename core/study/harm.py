"""The sample for a study's side effect."""

from ..cohort.name_hints import evident_no_harm
from ..cohort.names import quoted
from ..cohort.table import Cohort
from ..errors import DataError
from ..outcomes.choosing import family_for_harm
from .preparing import select
from .roles import Roles
from .sample import Sample
from .variables import check_usable


def prepare_harm(sample: Sample, harm: str) -> Sample:
    """The side effect as an outcome of its own, and adjusted for whatever the outcome is."""
    roles = sample.roles
    optional = () if roles.design == "randomised" else roles.optional
    harm_roles = Roles(
        outcome=harm,
        predictors=roles.predictors,
        event=_harmful_level(sample.cohort, harm),
        good=False,
        family=family_for_harm(sample.cohort, harm, harm in roles.categorical),
        categorical=tuple(name for name in roles.categorical if name in (*roles.inputs, harm)),
        optional=optional,
        treatment=roles.treatment,
        control=roles.control,
        patient_id=roles.patient_id,
        site=roles.site,
        design=roles.design,
        weights=roles.weights,
    )
    try:
        check_usable(sample.cohort, harm)
        # A patient is put to both models in the same words, so both pool the same categories.
        pooled = [variable for variable in sample.variables if variable.unnamed]
        return select(sample.cohort, harm_roles, settled=pooled)
    except DataError as error:
        raise DataError(
            f"The side effect cannot be modelled. {error.plain} Or leave it out.", error.hint
        ) from error


def _harmful_level(cohort: Cohort, harm: str) -> str | None:
    """Of a side effect's two values, the one that means that it happened."""
    levels = cohort.levels(harm)
    if len(levels) != 2:
        return None
    harmless = evident_no_harm(levels)
    if harmless is None:
        raise DataError(
            f"The harm column '{harm}' holds {quoted(levels)}, and the file does not say which "
            "is the side effect. Code it as 0 and 1, or No and Yes."
        )
    return next(level for level in levels if level != harmless)
