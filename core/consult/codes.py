"""The words for a control's few values, and which controls have only codes for them."""

from ..cohort.codes import YES_OR_NO
from ..cohort.names import label
from ..posterior.fit import Fit
from .consultation import Value


def choice_words(fit: Fit, index: int, value: Value) -> str:
    """One of a variable's few values, as a control offers it."""
    if value is None:
        return "Not known"
    words = fit.variables[index].words_for(value) or _code_words(fit, index).get(label(value))
    return words or (value if isinstance(value, str) else f"{value:g}")


def coded_titles(fit: Fit) -> list[str]:
    """Of those whose codes nothing explains. The sentences say what a treatment's mean."""
    return [
        variable.title
        for index, variable in enumerate(fit.variables)
        if index != fit.joint.treatment and _code_words(fit, index) not in ({}, YES_OR_NO)
    ]


def _code_words(fit: Fit, index: int) -> dict[str, str]:
    """A control that is put as a question is answered as one."""
    variable = fit.variables[index]
    words = variable.code_words(fit.support.ranges[index].values)
    is_answer = words.keys() == YES_OR_NO.keys() and fit.voice().question(variable)
    return YES_OR_NO if is_answer else words
