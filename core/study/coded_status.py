"""A follow-up's status as the roles have it, before the cohort is arranged."""

from dataclasses import replace
from typing import NamedTuple

from ..cohort.table import Cohort
from ..cohort.variable import Variable
from ..outcomes.survival.status import Coding
from .roles import Roles


class CodedStatus(NamedTuple):
    variable: Variable
    """With its labels."""
    event: str
    censored: tuple[str, ...]


def coded_status(cohort: Cohort, roles: Roles) -> CodedStatus | None:
    """Nothing while its event, or its values for none, are in doubt."""
    name = roles.outcome
    if not (roles.time and name) or cohort.doubts([name]):
        return None
    levels, event, censored = Coding.of(cohort, roles.outcome_request)
    if event is None or not (censored or "censored" in roles.ruled_out):
        return None
    return CodedStatus(with_labels(cohort, roles).variable(name, levels), event, censored)


def with_labels(cohort: Cohort, roles: Roles) -> Cohort:
    return replace(cohort, labels=roles.labels.over(cohort.labels))
