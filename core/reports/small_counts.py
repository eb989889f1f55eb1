"""No count of under five patients is printed in a report, or left to be found by subtraction."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from ..applicability.groups import FEWEST_IN_GROUP
from ..posterior.fit import Fit

_QUOTED = re.compile(r"(?<!\w)'.*?'(?!\w)|“.*?”")
_COUNT = re.compile(r"\b\d+(?:,\d{3})*\b(?! distinct values)")
_BETWEEN_SENTENCES = re.compile(r"(?<=\.) (?=[A-Z'\d])")


def to_nearest_ten(count: Any) -> Any:
    return (count + 5) // 10 * 10


def without_counts(texts: Iterable[str], known: Collection[int] = ()) -> list[str]:
    """Notes and refusals are worded for the user's own screen, where small counts are shown.

    So a sentence with any number but the `known` ones is left out, whoever wrote it.
    """
    allowed = {f"{count:,}" for count in (*known, FEWEST_IN_GROUP)}

    def is_safe(sentence: str) -> bool:
        return set(_COUNT.findall(_QUOTED.sub("", sentence))) <= allowed

    kept = (" ".join(filter(is_safe, _BETWEEN_SENTENCES.split(text))) for text in texts)
    return list(filter(None, kept))


def notes_without_counts(fit: Fit) -> list[str]:
    """But for its warnings, which stand elsewhere."""
    notes = (note for note in fit.notes if note not in fit.warnings)
    return without_counts(notes, (fit.n, fit.source.patients))
