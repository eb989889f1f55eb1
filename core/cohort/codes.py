"""Columns of 0 and 1 that have no labels. A 1 need not be a yes: it may be male, or late."""

import re
from collections.abc import Iterable

from .identity import names_a_sex
from .name_hints import evident_good, names_a_dose
from .names import label, words

YES_OR_NO = {"0": "No", "1": "Yes"}
_OPENS_A_QUESTION = re.compile(r"(is|was|has|had|any|ever)[_ ](?!bled)", re.IGNORECASE)
_ENDS_AS_A_QUESTION = re.compile(r"(\?|\b(y/n|yes/no)\W*|[_ ]yn)$", re.IGNORECASE)
_ASKS_WHICH = {"what", "which", "who", "when", "where", "how", "or", "sex", "gender", "side"}
_BEFORE_OR_AFTER = {"before", "after", "pre", "post"}


def code_words(title: str, values: Iterable[object], unit: str = "") -> dict[str, str]:
    """What every page calls a column's values, if those are two codes. Otherwise nothing."""
    codes = sorted(map(label, values))
    are_codes = codes == ["0", "1"] or (codes == ["1", "2"] and names_a_sex(title))
    if not are_codes or unit or names_a_dose(title):
        return {}
    if codes == ["0", "1"] and _is_answered_yes_or_no(title):
        return YES_OR_NO
    return {code: f"Coded {code}" for code in codes}


def _is_answered_yes_or_no(title: str) -> bool:
    """As `has_diabetes`, `Smoker?` and `Male` are; and what happens or does not, as `Relapse`."""
    parts = set(words(title))
    if _OPENS_A_QUESTION.match(title) or _ENDS_AS_A_QUESTION.search(title):
        return not parts & _ASKS_WHICH
    is_an_event = len(parts - _BEFORE_OR_AFTER) == 1 and evident_good(title, "1") is not None
    return is_an_event or parts in ({"male"}, {"female"}, {"treated"})
