"""Plain words for columns and their values. They change what is shown, and never a number."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import DataError
from .names import find_column, label


@dataclass(frozen=True)
class Labels:
    columns: tuple[tuple[str, str], ...] = ()
    """A column, and its words."""
    values: tuple[tuple[str, str, str], ...] = ()
    """A column, one of its values, and that value's words."""

    @classmethod
    def of(cls, given: Any, names: Iterable[str]) -> Labels:
        """From a column to its words, to a mapping of its values' words, or to a pair of both."""
        if isinstance(given, Labels):
            return given
        if not isinstance(given or {}, Mapping):
            raise DataError("labels must be a mapping, such as {'rx': 'Treatment'}.")
        names = list(names)
        columns = []
        values = []
        for column, said in (given or {}).items():
            name = find_column(column, names)
            for part in said if isinstance(said, tuple | list) else [said]:
                if isinstance(part, Mapping):
                    values += [(name, label(value), _tidy(words)) for value, words in part.items()]
                else:
                    columns.append((name, _tidy(part)))
        return cls(tuple(columns), tuple(values))

    @property
    def as_given(self) -> dict[str, list[str | dict[str, str]]]:
        """As `of` takes them."""
        given: dict[str, list[str | dict[str, str]]] = {}
        for name, words in self.columns:
            given[name] = [words]
        for name, value, words in self.values:
            given.setdefault(name, []).append({value: words})
        return given

    def over(self, others: Labels) -> Labels:
        """These, and the others' wherever these are silent. Empty words remove a label."""
        columns = dict([*others.columns, *self.columns])
        values = {(name, value): words for name, value, words in (*others.values, *self.values)}
        return Labels(
            tuple(columns.items()),
            tuple((name, value, words) for (name, value), words in values.items()),
        )

    def of_columns(self, names: Iterable[str]) -> dict[str, str]:
        return _distinct(names, dict(self.columns))

    def of_values(self, name: str, levels: Iterable[str] = ()) -> dict[str, str]:
        """For those that have other words."""
        given = {value: words for column, value, words in self.values if column == name}
        titles = _distinct(dict.fromkeys([*levels, *given]), given)
        return {value: words for value, words in titles.items() if words != value}


def _distinct(originals: Iterable[str], words: Mapping[str, str]) -> dict[str, str]:
    """Two things are never shown under one name."""
    titles = {original: words.get(original) or original for original in originals}
    uses = Counter(titles.values())
    return {
        original: title if uses[title] == 1 or title == original else f"{title} ({original})"
        for original, title in titles.items()
    }


def _tidy(words: object) -> str:
    return " ".join(str(words).split())
