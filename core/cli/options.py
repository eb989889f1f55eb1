"""The options that commands share. Each is a keyword of `core.read_cohort` or `core.fit`."""

import csv
from collections.abc import Callable
from typing import Any

import click
from click import option


def _names(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [name.strip() for row in csv.reader(given, skipinitialspace=True) for name in row]


def _group(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for add_option in reversed(options):
            command = add_option(command)
        return command

    return decorate


_COLUMNS: dict[str, Any] = {"metavar": "A,B", "multiple": True, "callback": _names}
_COLUMN: dict[str, Any] = {"metavar": "COLUMN"}
_VALUES: dict[str, Any] = {"metavar": "VALUE", "multiple": True}
_PAIRS: dict[str, Any] = {"metavar": "COLUMN VALUE", "multiple": True, "nargs": 2}

reading = _group(
    option("--missing", **_VALUES, help="A value that means 'not recorded'. May be repeated."),
    option("--missing-in", **_PAIRS, help="The same, in one column only."),
    option("--keep", **_VALUES, help="A real value that looks like a missing-value code."),
    option("--keep-in", **_PAIRS, help="The same, in one column only."),
    option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    option("--encoding", metavar="NAME", help="Such as cp1250 or shift_jis."),
    option("--decimal", metavar="MARK", help="'.' or ',', where the numbers leave it open."),
)

modelling = _group(
    option("--outcome", **_COLUMN, required=True, help="What to predict."),
    option("--predictors", **_COLUMNS, required=True, help="What is always known."),
    option("--model", metavar="NAME", help="auto (default), linear, polynomial, spline, neural."),
    option("--method", metavar="NAME", help="laplace (default), mle or nuts."),
    option("--family", metavar="NAME", help="The outcome's distribution. Inferred by default."),
    option("--event", metavar="VALUE", help="The outcome's value whose chance is wanted."),
    option("--good/--bad", default=None, help="Whether the event, or a higher score, is wanted."),
    option("--phrase", metavar="WORDS", help="How to say the event, such as 'get pancreatitis'."),
    option("--bounds", metavar="A B", type=(float, float), help="A score's lowest and highest."),
    option("--categorical", **_COLUMNS, help="Numbers that are really categories."),
    option("--optional", **_COLUMNS, help="Measured before treatment, and perhaps unknown."),
    option("--treatment", **_COLUMN, help="The predictor that the clinician chooses."),
    option("--control", metavar="VALUE", help="The treatment's value to compare with."),
    option("--baseline", **_COLUMN, help="The outcome as it was before treatment."),
    option("--harm", **_COLUMN, help="A side effect."),
    option("--patient-id", **_COLUMN, help="Names the patient, who may have several rows."),
    option("--design", metavar="NAME", help="observational (default), randomised, case-control."),
    option("--degree", type=int, help="Of the polynomial. 4 by default."),
    option("--hidden", type=int, help="Units in the network. 8 by default."),
    option("--seed", type=int, help="The same input and seed give the same result."),
    option("--folds", type=int, help="Of cross-validation. 10 by default, fewer on large files."),
)


def take_reading(given: dict[str, Any]) -> dict[str, Any]:
    """Remove the reader's options from `given`, and return them as its keywords."""
    keywords = {name: given.pop(name) for name in ("sheet", "encoding", "decimal")}
    for name in ("missing", "keep"):
        everywhere = [("*", value) for value in given.pop(name)]
        in_one_column = given.pop(f"{name}_in")
        keywords[name] = {}
        for column, value in (*everywhere, *in_one_column):
            keywords[name].setdefault(column, []).append(value)
    return keywords


def stated(given: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value is not None}
