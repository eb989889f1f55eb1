"""What a new file is probably for, given the model that is in use."""

from dataclasses import replace

from ..cohort.names import match_column
from ..cohort.numbers import without_unit
from ..cohort.table import Cohort
from .proposal import IHH_ROLES, has_an_outcome, has_columns, propose_roles, usable_columns
from .questions import open_questions
from .roles import Roles
from .study import Source, Study

_DATED_RECIPES = ("years", "months", "days")


def is_list_to_score(cohort: Cohort, model: Roles, is_fictional: bool) -> bool:
    """Whether a file has a model's predictors, and no outcome.

    Few people want their patients scored by a fictional model, so any doubt there means a cohort.
    """
    columns = {without_unit(name): name for name in cohort.kinds if cohort.kinds[name] != "empty"}

    def found(name: str) -> str | None:
        return columns.get(match_column(without_unit(name), columns) or "")

    inputs = list(filter(None, map(found, model.inputs)))
    return (
        all(map(found, model.predictors))
        and not found(model.outcome)
        and not has_an_outcome(cohort, besides=inputs, strictly=not is_fictional)
    )


def with_recipes_of(source: Source, study: Study) -> Source:
    """With the study's derived columns, where it can have them. An age on a fixed day it cannot."""
    columns = list(source.cohort.kinds)
    recipes = {}
    for name, recipe in study.cohort.options.get("derive", {}).items():
        needs = study.cohort.as_read.columns[name].sources
        is_on_a_fixed_day = recipe[0] in _DATED_RECIPES and len(needs) < 2
        can_be_made = all(match_column(column, columns) for column in needs)
        if can_be_made and not is_on_a_fixed_day and not match_column(name, columns):
            recipes[name] = recipe
            columns.append(name)
    return source.answering({"derive": recipes}) if recipes else source


def opening_roles(cohort: Cohort, present: Study | None) -> Roles:
    """Those of the user's present study, if this is a later export of it.

    Any treatment's design is asked again.
    """
    if (
        present
        and not present.cohort.fictional
        and list(present.cohort.kinds) == list(cohort.kinds)
    ):
        return replace(present.roles, ruled_out=frozenset())
    return propose_roles(cohort)


def is_like_the_demonstration(cohort: Cohort) -> bool:
    """Whether it has just the same columns, and raises no question but that of its design."""
    columns = ["Patient ID", *IHH_ROLES.modelled]
    if len(cohort.kinds) != len(columns) or not has_columns(cohort, columns):
        return False
    if len(cohort.origin.sheets) > 1 or len(usable_columns(cohort)) != len(IHH_ROLES.modelled):
        return False
    return all(asked.kind == "design" for asked in open_questions(cohort, propose_roles(cohort)))
