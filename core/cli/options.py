"""Options that commands share. Each is a keyword of `core.read_cohort`, `core.fit` or a study."""

import csv
from collections.abc import Callable
from typing import Any

import click
from click import option


def _names(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [name.strip() for row in csv.reader(given, skipinitialspace=True) for name in row]


def _folds(context: click.Context, parameter: click.Parameter, given: str | None) -> Any:
    return given if given in (None, "site") else click.INT(given, parameter, context)


def _group(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for add_option in reversed(options):
            command = add_option(command)
        return command

    return decorate


def _pairs(metavar: str) -> dict[str, Any]:
    return {"metavar": metavar, "multiple": True, "nargs": 2}


_COLUMNS: dict[str, Any] = {"metavar": "A,B", "multiple": True, "callback": _names}
_COLUMN: dict[str, Any] = {"metavar": "COLUMN"}
_VALUES: dict[str, Any] = {"metavar": "VALUE", "multiple": True}
_MAY_BE_RULED_OUT = {
    "treatment": "the treatment",
    "patient-id": "the patient's ID",
    "counts": "a count of patients",
    "out-of": "the outcome's total",
    "weights": "a sampling weight",
    "time": "follow-up",
    "exposure": "the time that a count covers",
    "entry": "a late start of follow-up",
}
_MAY_BE_FALSE = (*_MAY_BE_RULED_OUT, "censored", "died-first", "order", "id-within")

reading = _group(
    option("--missing", **_VALUES, help="A value that means 'not recorded'. May be repeated."),
    option("--missing-in", **_pairs("COLUMN VALUE"), help="The same, in one column only."),
    option("--keep", **_VALUES, help="A real value that looks like a missing-value code."),
    option("--keep-in", **_pairs("COLUMN VALUE"), help="The same, in one column only."),
    option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    option("--header-row", type=int, help="The row with the column names, from 1; 0 if none."),
    option("--encoding", metavar="NAME", help="Such as cp1250 or shift_jis."),
    option("--decimal", metavar="MARK", help="'.' or ',', where the numbers leave it open."),
    option("--dates", metavar="ORDER", help="day-first or month-first."),
    option("--blank-is-no", **_COLUMNS, help="Flags that are left empty for 'no'."),
    option("--convert", **_pairs("COLUMN UNIT"), help="One unit, where they vary."),
    option("--derive", **_pairs("NAME RECIPE"), help="Such as Age years,DOB,Seen."),
    option("--duplicates", metavar="WHAT", help="drop or keep rows that repeat exactly."),
    option("--join/--no-join", default=None, help="Join a REDCap record's events into one row."),
)

modelling = _group(
    option("--outcome", **_COLUMN, help="What to predict. Required, unless a study says."),
    option("--predictors", **_COLUMNS, help="What is known before treatment. Also required."),
    option("--model", metavar="NAME", help="auto (default), linear, polynomial, spline, neural."),
    option("--method", metavar="NAME", help="laplace (default), mle or nuts."),
    option("--family", metavar="NAME", help="The outcome's distribution. Inferred by default."),
    option("--event", metavar="VALUE", help="The outcome's value whose chance is wanted."),
    option("--time", **_COLUMN, help="How long each was followed. The outcome is how it ended."),
    option("--time-unit", metavar="UNIT", help="days, weeks, months, years or hours."),
    option("--censored", **_COLUMNS, help="The outcome's values that mean no event yet."),
    option("--no-censored", is_flag=True, help="Every patient was followed until some event."),
    option("--no-died-first", is_flag=True, help="Deaths in another column came after follow-up."),
    option("--horizon", type=float, help="The time that answers are for, in the follow-up's unit."),
    option("--order", **_COLUMNS, help="The outcome's grades, lowest first."),
    option("--no-order", is_flag=True, help="The outcome's classes have no order."),
    option("--exposure", **_COLUMN, help="The time over which the outcome was counted."),
    option("--good/--bad", default=None, help="Whether the event, or a higher score, is wanted."),
    option("--phrase", metavar="WORDS", help="How to say the event, such as 'get pancreatitis'."),
    option("--bounds", metavar="A B", type=(float, float), help="A score's lowest and highest."),
    option("--categorical", **_COLUMNS, help="Numbers that are really categories."),
    option("--optional", **_COLUMNS, help="Measured before treatment, and perhaps unknown."),
    option("--treatment", **_COLUMN, help="The predictor that the clinician chooses."),
    option("--control", metavar="VALUE", help="The treatment's value to compare with."),
    option("--modifiers", **_COLUMNS, help="Expected to change the treatment's effect."),
    option("--after-treatment", **_COLUMNS, help="Came later, so rightly not adjusted for."),
    option("--baseline", **_COLUMN, help="The outcome as it was before treatment."),
    option("--harm", **_COLUMN, help="A side effect."),
    option("--patient-id", **_COLUMN, help="Names the patient, who may have several rows."),
    option("--id-within", **_COLUMNS, help="What tells apart the patients who share an ID."),
    option("--no-id-within", is_flag=True, help="Rows with one ID are always one patient's."),
    option("--site", **_COLUMN, help="The centre where the patient was treated."),
    option("--counts", **_COLUMN, help="The number of patients that a row stands for."),
    option("--out-of", **_COLUMN, help="The total that the outcome is counted out of."),
    option("--weights", **_COLUMN, help="Sampling weights."),
    *(
        option(f"--no-{role}", is_flag=True, help=f"No column is {words}, however it looks.")
        for role, words in _MAY_BE_RULED_OUT.items()
    ),
    option("--labels", **_pairs("COLUMN WORDS"), help="Plain words for a column."),
    option(
        "--value-labels", metavar="COLUMN VALUE WORDS", multiple=True, nargs=3, help="For a value."
    ),
    option("--design", metavar="NAME", help="observational (default), randomised, case-control."),
    option("--degree", type=int, help="Of the polynomial. 4 by default."),
    option("--hidden", type=int, help="Units in the network. 8 by default."),
    option("--seed", type=int, help="The same input and seed give the same result."),
    option(
        "--folds",
        callback=_folds,
        metavar="N",
        help="Of cross-validation: 10 at most by default; or site.",
    ),
)

like = _group(
    option("--like", metavar="STUDY", help="Set FILE up as this saved study. Options override it."),
    option("--renamed", **_pairs("OLD NEW"), help="A column of the study that has another name."),
    option("--without", **_COLUMNS, help="Columns of the study to go on without."),
    option("--afresh", **_COLUMNS, help="Forget what the study says of these columns' values."),
    option("--unchanged", **_COLUMNS, help="All that it says of these holds, however they look."),
)
CHANGES = ("renamed", "without", "afresh", "unchanged")


def take_changes(given: dict[str, Any]) -> dict[str, Any]:
    """Remove those of `like` that say what became of a study's columns, and return them."""
    keywords = {name: given.pop(name, None) for name in CHANGES}
    return _given(keywords | {"renamed": dict(keywords["renamed"] or ())})


def take_reading(given: dict[str, Any]) -> dict[str, Any]:
    """Remove the reader's options from `given`, and return them as its keywords."""
    plain = ("sheet", "header_row", "encoding", "decimal", "dates", "blank_is_no", "duplicates")
    keywords = {name: given.pop(name) for name in (*plain, "join")}
    keywords["convert"] = dict(given.pop("convert"))
    keywords["derive"] = {name: next(csv.reader([recipe])) for name, recipe in given.pop("derive")}
    for name in ("missing", "keep"):
        everywhere = [("*", value) for value in given.pop(name)]
        in_one_column = given.pop(f"{name}_in")
        keywords[name] = {}
        for column, value in (*everywhere, *in_one_column):
            keywords[name].setdefault(column, []).append(value)
    return _given(keywords)


def stated(given: dict[str, Any]) -> dict[str, Any]:
    """The other options, as keywords of `core.fit`."""
    keywords = {name: value for name, value in given.items() if value is not None}
    for role in (role.replace("-", "_") for role in _MAY_BE_FALSE):
        if keywords.pop(f"no_{role}"):
            keywords[role] = False
    labels: dict[str, list[Any]] = {name: [words] for name, words in keywords["labels"]}
    for name, value, words in keywords.pop("value_labels"):
        labels.setdefault(name, []).append({value: words})
    return _given(keywords | {"labels": labels})


def _given(keywords: dict[str, Any]) -> dict[str, Any]:
    """Only what was typed overrides a study."""
    return {name: value for name, value in keywords.items() if value not in (None, [], {})}
