"""Column names and labels, compared as people mean them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from ..errors import DataError

_OPENING_NUMBER = re.compile(
    r"(?:(?P<below><=?|≤|under|below|less than|up to)|(?P<above>>=?|≥|over|above|more than))?"
    r" ?[(\[]?(?P<number>-?\d+(?:,\d{3}\b)*(?:\.\d+)?)"
)
_WIDE = re.compile(r"[\uff01-\uffee]+")
_INVISIBLE = re.compile(r"[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_FULL_STOP = re.compile(r"(?<=[^\W\d_])[.。]$")


def label(value: object) -> str:
    """A cell as text, so that 1, 1.0 and " 1 " are one label."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def fold(value: object) -> str:
    """A label without its letter case and stray spaces."""
    return " ".join(unicodedata.normalize("NFC", label(value)).casefold().split())


def category_key(value: object) -> str:
    """A folded label without full-width letters, invisible marks, or a full stop after a word."""
    text = _WIDE.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), label(value))
    return _FULL_STOP.sub("", fold(_INVISIBLE.sub("", text)))


def plainly(value: object) -> str:
    """A category's key in which 1, 01, 1.0, True, Y and Yes are all the same."""
    text = category_key(value)
    if re.fullmatch(r"-?\d{1,15}(\.\d+)?", text):
        return label(float(text))
    return {"yes": "1", "y": "1", "true": "1", "no": "0", "n": "0", "false": "0"}.get(text, text)


def words(name: str) -> list[str]:
    """The words of a name: `Control-After`, `control_after` and `ControlAfter` give the same."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def words_and_acronyms(name: str) -> set[str]:
    """With `mRS` kept whole too, which `words` splits at its capital."""
    return {*words(name), *words(name.casefold())}


def natural_order(labels: Iterable[str]) -> list[str]:
    """Sorted as a person would: -1, 2, 10; under 20, 20-50, >50; then a2, a10, B."""

    def key(text: str) -> tuple[float, int, list[str], str]:
        found = _OPENING_NUMBER.match(fold(text))
        number = float(found["number"].replace(",", "")) if found else float("inf")
        side = bool(found["above"]) - bool(found["below"]) if found else 0
        parts = re.split(r"(\d+)", fold(text))
        padded = [part.zfill(12) if part.isdigit() else part for part in parts]
        return number, side, padded, text

    return sorted(labels, key=key)


def match_column(name: str, columns: Iterable[str]) -> str | None:
    """The one column that `name` means, whatever its case and spacing."""
    columns = list(columns)
    if name in columns:
        return name
    for key in (fold, _run_together):
        found = [column for column in columns if key(column) == key(name)]
        if len(found) > 1:
            raise DataError(f"'{name}' could mean {quoted(found, 'or')}. Rename all but one.")
        if found:
            return found[0]
    return None


def _run_together(name: str) -> str:
    """A folded name without the marks between its words."""
    return re.sub(r"[\s_.\-]+", "", fold(name))


def find_column(name: str, columns: Iterable[str]) -> str:
    """Like `match_column`, but a column that is not there is refused."""
    columns = list(columns)
    found = match_column(name, columns)
    if found is not None:
        return found
    names = [str(column) for column in columns]
    close = difflib.get_close_matches(str(name), names, n=1)
    remedy = f"Did you mean '{close[0]}'?" if close else f"The columns are {quoted(names)}."
    raise DataError(f"There is no column named '{name}'. {remedy}")


def quoted(values: Iterable[object], joiner: str = "and", most: int = 8) -> str:
    """A list for a sentence: 'a', 'b' and 'c'."""
    return listed([f"'{label(value)}'" for value in values], joiner, most)


def listed(items: list[str], joiner: str = "and", most: int = 8) -> str:
    """The first `most`, and how many more: a, b and 3 more."""
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most} more"]
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: float, one: str, many: str = "") -> str:
    """1 row, and 1,200 rows. `many` is for words that take more than an s: "rows are"."""
    return f"{count:,.0f} {one if round(count) == 1 else many or one + 's'}"
