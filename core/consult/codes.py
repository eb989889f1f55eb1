"""Columns of 0 and 1 that have no labels. A 1 need not be a yes: it may be male, or late."""

import re

from ..cohort.identity import names_a_sex
from ..cohort.names import label, words
from ..posterior.fit import Fit
from ..sentences.captions import choice
from .consultation import Value

_OPENS_A_QUESTION = re.compile(r"(is|was|has|had|any|ever)[_ ](?!bled)", re.IGNORECASE)
_ENDS_AS_A_QUESTION = re.compile(r"(\?|\b(y/n|yes/no)\W*|[_ ]yn)$", re.IGNORECASE)
_ASKS_WHICH = {"what", "which", "who", "when", "where", "how", "or", "sex", "gender", "side"}


def choice_words(fit: Fit, index: int, value: Value) -> str:
    """One of a variable's few values, as a control offers it."""
    variable = fit.variables[index]
    if value is None or variable.words_for(value):
        return choice(variable, value)
    if is_coded(fit, index):
        return f"Coded {label(value)}"
    if _is_yes_or_no(fit, index):
        return "Yes" if label(value) == "1" else "No"
    return choice(variable, value)


def is_coded(fit: Fit, index: int) -> bool:
    """Whether its two values are codes that nothing explains."""
    variable, values = fit.variables[index], _values(fit, index)
    if variable.unit or index == fit.joint.treatment or any(map(variable.words_for, values)):
        return False
    if _is_yes_or_no(fit, index):
        return False
    if names_a_sex(variable.title):
        return values in (("0", "1"), ("1", "2"))
    return values == ("0", "1") and not variable.levels


def coded_titles(fit: Fit) -> list[str]:
    return [variable.title for index, variable in enumerate(fit.variables) if is_coded(fit, index)]


def _values(fit: Fit, index: int) -> tuple[str, ...]:
    return fit.variables[index].levels or tuple(map(label, fit.support.ranges[index].values))


def _is_yes_or_no(fit: Fit, index: int) -> bool:
    """0 and 1 in answer to a question, as under `has_diabetes`, `Smoker?` and `Male`."""
    if _values(fit, index) != ("0", "1"):
        return False
    variable = fit.variables[index]
    title = fit.voice().question(variable) or variable.title
    parts = words(title)
    is_a_question = _OPENS_A_QUESTION.match(title) or _ENDS_AS_A_QUESTION.search(title)
    return parts in (["male"], ["female"]) or (bool(is_a_question) and not _ASKS_WHICH & {*parts})
