"""Columns that a file seems to call for, each as recipes for `derive`."""

from collections.abc import Iterator

from .choices import choices, lists_choices
from .derived import TWO_PARTS
from .name_hints import names_a_birth, names_an_age
from .names import words
from .question import Answer
from .table import Cohort

_PRESSURE = {"bp", "pressure", "rr", "ta"}


def offers(cohort: Cohort) -> list[Answer]:
    """Less those that have been taken up."""
    used = {source for column in cohort.as_read.columns.values() for source in column.sources[:1]}
    names = [name for name in cohort.kinds if name not in used]
    return [offer for name in names for make in _OFFERS for offer in make(cohort, name)]


def birth_date(cohort: Cohort) -> str | None:
    """The column of dates of birth, in a file that has no age."""
    if any(names_an_age(name) for name in cohort.kinds):
        return None
    return next((name for name in dates(cohort) if names_a_birth(name)), None)


def age_at(birth: str, day: str) -> Answer:
    """`day` is a column of dates, or one date."""
    return Answer(
        f"Age at {day}", {"derive": {"Age": ("years", birth, day)}}, {"predictors": ["Age"]}
    )


def dates(cohort: Cohort) -> list[str]:
    return [name for name, kind in cohort.kinds.items() if kind == "date"]


def _two_parts(cohort: Cohort, name: str) -> Iterator[Answer]:
    if cohort.kinds[name] not in ("category", "free text"):
        return
    cells = cohort.frame[name][:500].dropna().astype("str")
    if cells.str.match(TWO_PARTS).mean() > 0.8:
        is_pressure = set(words(name)) & _PRESSURE
        first, second = ("systolic", "diastolic") if is_pressure else ("first", "second")
        recipes = {f"{name} {first}": ("part", name, "1"), f"{name} {second}": ("part", name, "2")}
        yield Answer(f"Two numbers from {name}", {"derive": recipes})


def _each_choice(cohort: Cohort, name: str) -> Iterator[Answer]:
    if cohort.kinds[name] not in ("category", "free text"):
        return
    cells = [str(cell) for cell in cohort.frame[name][:5000].dropna().unique()]
    if lists_choices(cells):
        recipes = {f"{name}: {choice}": ("has", name, choice) for choice in choices(cells)}
        yield Answer(f"A yes or no for each choice in {name}", {"derive": recipes})


def _age(cohort: Cohort, name: str) -> Iterator[Answer]:
    if name == birth_date(cohort):
        for other in [other for other in dates(cohort) if other != name][:3]:
            yield age_at(name, other)


_OFFERS = (_two_parts, _each_choice, _age)
