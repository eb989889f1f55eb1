"""What a new file is probably for, given the model that is in use."""

from collections.abc import Iterable

from ..cohort.names import match_column
from ..cohort.numbers import without_unit
from ..cohort.options import for_each_column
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


def read_like(source: Source, study: Study) -> Source:
    """A list, with the study's codes for what is missing and the derived columns that it can have.

    An age on a fixed day it cannot.
    """
    columns = list(source.cohort.kinds)
    said = study.cohort.options
    missing = for_each_column(said.get("missing"), columns)
    kept = for_each_column(source.cohort.options.get("keep"), columns)
    codes = {name: [code for code in missing[name] if code not in kept[name]] for name in columns}
    flags = [name for name in columns if match_column(name, said.get("blank_is_no", ()))]
    recipes = {}
    units: dict[str, str] = {}
    for name, recipe in said.get("derive", {}).items():
        needs = study.cohort.as_read.columns[name].sources
        can_be_made = all(match_column(column, columns) for column in needs)
        is_wanted = not is_on_a_fixed_day(study.cohort, name) and not match_column(name, columns)
        if can_be_made and is_wanted:
            recipes[name] = recipe
            columns.append(name)
            units |= _units_to_convert(source.cohort, study.cohort, needs)
    answers = {
        "missing": {name: values for name, values in codes.items() if values},
        "blank_is_no": flags,
        "convert": units,
        "derive": recipes,
    }
    answers = {option: answer for option, answer in answers.items() if answer}
    return source.answering(answers) if answers else source


def _units_to_convert(new: Cohort, old: Cohort, names: Iterable[str]) -> dict[str, str]:
    """The old unit of each column that now has another, since a recipe's threshold is in it."""
    units = {}
    for old_name in names:
        name = match_column(old_name, new.units)
        if name and old.units.get(old_name) not in (None, new.units[name]):
            units[name] = old.units[old_name]
    return units


def is_on_a_fixed_day(cohort: Cohort, name: str) -> bool:
    """Whether a column is the time from a date to a day that the user gave."""
    recipe = cohort.options.get("derive", {}).get(name)
    return bool(recipe) and recipe[0] in _DATED_RECIPES and len(cohort.column(name).sources) < 2


def is_like_the_demonstration(cohort: Cohort) -> bool:
    """Whether it has just the same columns, and raises no question but that of its design."""
    columns = ["Patient ID", *IHH_ROLES.modelled]
    if len(cohort.kinds) != len(columns) or not has_columns(cohort, columns):
        return False
    if len(cohort.origin.sheets) > 1 or len(usable_columns(cohort)) != len(IHH_ROLES.modelled):
        return False
    return all(asked.kind == "design" for asked in open_questions(cohort, propose_roles(cohort)))
