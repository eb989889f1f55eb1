"""Cells that list several choices, as "1,3" and "Asthma; Diabetes" do."""

import re
from collections.abc import Sequence

from .names import natural_order

_SEPARATOR = re.compile(r"\s*[,;|]\s*")
_NUMBERED = re.compile(r"\d{1,2}(, ?[1-9]\d?)*")
_MOST_CHOICES = 30


def parts(cell: str) -> list[str]:
    return [part for part in _SEPARATOR.split(cell) if part]


def choices(cells: Sequence[str]) -> list[str]:
    return natural_order({part for cell in cells for part in parts(cell)})


def lists_choices(cells: Sequence[str]) -> bool:
    """Whether these distinct cells are made of a few parts, which also come first or alone."""
    listed = [parts(cell) for cell in cells if parts(cell)]
    first = {found[0] for found in listed}
    later = {part for found in listed for part in found[1:]}
    has_single = any(len(found) == 1 for found in listed)
    is_few = len(first | later) <= _MOST_CHOICES
    return bool(later) and has_single and is_few and len(later & first) >= len(later) / 2


def may_be_numbered_choices(cells: Sequence[str]) -> bool:
    """Whether cells such as "1,2" look more like lists than like decimals."""
    if not all(_NUMBERED.fullmatch(cell) for cell in cells):
        return False
    listed = [[int(part) for part in parts(cell)] for cell in cells]
    are_halves = {part for found in listed for part in found[1:]} <= {5, 25, 75}
    ascend = all(found == sorted(set(found)) for found in listed)
    return ascend and not are_halves and lists_choices(cells)


def surely_numbered_choices(cells: Sequence[str]) -> bool:
    """No number is written as "1,2,5" or "1, 2"."""
    is_no_number = any(cell.count(",") > 1 or ", " in cell for cell in cells)
    return is_no_number and all(_NUMBERED.fullmatch(cell) for cell in cells)
