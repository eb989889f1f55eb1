"""Reading a later export as its study's file was read, as far as that still fits."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import combinations
from typing import Any

from ..cohort.names import label, match_column, quoted
from ..cohort.options import WHICH_TABLE, answered, by_column
from ..cohort.question import Answer, Question
from ..cohort.table import Cohort
from ..errors import DataError
from .study import Source

_WHOLE_FILE = ("decimal", "dates", "duplicates", "join")
_CONVENTIONS = {
    "decimal": {".": "A decimal point", ",": "A decimal comma"},
    "dates": {"day-first": "The day first", "month-first": "The month first"},
}

type Options = dict[str, Any]


def file_columns(cohort: Cohort) -> list[str]:
    """Those that were not worked out from others."""
    return [name for name in cohort.kinds if name not in cohort.options.get("derive", {})]


def read_table(old: Cohort, content: bytes, name: str, stated: Options) -> Source:
    """From the same sheet and row, unless more of the old columns are found without saying so."""
    carried = {key: old.options[key] for key in (*WHICH_TABLE, "join") if key in old.options}
    if _shows_its_encoding(content):
        carried.pop("encoding", None)
    given = {key: stated[key] for key in (*WHICH_TABLE, "join") if key in stated}
    wanted = file_columns(old)

    def found(source: Source) -> int:
        return sum(bool(match_column(column, source.cohort.kinds)) for column in wanted)

    sources, errors = [], []
    doubtful = [key for key in WHICH_TABLE if key in carried and key not in given]
    for count in range(len(doubtful) + 1):
        for dropped in combinations(doubtful, count):
            options = {key: value for key, value in carried.items() if key not in dropped}
            try:
                sources.append(Source.read(content, name, **options | given))
            except DataError as error:
                errors.append(error)
        if len(wanted) in map(found, sources):
            break
    if not sources:
        raise errors[-1]
    return max(sources, key=found)


def which_sheet(old: Cohort, new: Cohort) -> Question | None:
    """A new sheet may be where the new patients are."""
    sheets = new.origin.sheets
    added = [sheet for sheet in sheets if sheet not in old.origin.sheets]
    if len(sheets) < 2 or not added:
        return None
    text = f"This workbook has {quoted(added)}, which {old.name} did not. Which sheet is wanted?"
    return Question("sheet", "", text, tuple(Answer(name, {"sheet": name}) for name in sheets))


def read_columns(
    table: Source, old: Cohort, names: Mapping[str, str], afresh: Collection[str], stated: Options
) -> tuple[Source, dict[str, str]]:
    """With the old answers and recipes; and why any column's could not be used.

    `names` has what each old column is now called, if it is still wanted.
    """
    options = table.cohort.options | {
        key: (old.options | stated)[key] for key in _WHOLE_FILE if key in old.options | stated
    }
    for key in ("missing", "keep"):
        if codes := by_column(old.options.get(key)).get("*"):
            options[key] = {"*": codes}
    steps = dict(_steps(table.cohort, old, names, afresh))
    with suppress(DataError):
        everything = options
        for step in steps.values():
            everything = answered(everything, step)
        return _reread(table, _overridden(everything, stated)), {}
    failures = {}
    for column, step in steps.items():
        try:
            options = table.reread(answered(options, step)).cohort.options
        except DataError as error:
            failures[column] = error.plain
    return table.reread(_overridden(options, stated)), failures


def changed_conventions(source: Source, used: list[str], stated: Options) -> Iterator[Question]:
    """An old answer on decimal marks or dates, where this file evidently has the other."""
    cohort = source.cohort
    for option, choices in _CONVENTIONS.items():
        if option in stated or option not in cohort.options:
            continue
        unaided = source.reread(cohort.options | {option: None}).cohort
        for name in used:
            is_plain = not unaided.column(name).doubt and not unaided.column(name).sources
            if is_plain and not unaided.frame[name].equals(cohort.frame[name]):
                before = choices[cohort.options[option]].lower()
                text = f"The study was read with {before}, and '{name}' now looks otherwise. "
                answers = (Answer(words, {option: choice}) for choice, words in choices.items())
                yield Question(option, name, f"{text}Which has this file?", tuple(answers))
                break


def _steps(
    new: Cohort, old: Cohort, names: Mapping[str, str], afresh: Collection[str]
) -> Iterator[tuple[str, Options]]:
    """Each column that the export has or can make, with all that was said of reading it."""
    given = old.options
    unchanged: set[str] = set()
    for column, name in names.items():
        step: Options = {}
        if column in given.get("derive", {}) and name not in new.kinds:
            sources = old.column(column).sources
            if not unchanged.issuperset(sources):
                continue
            kind, *parts = given["derive"][column]
            parts = [names.get(match_column(label(part), sources) or "", part) for part in parts]
            step["derive"] = {name: [kind, *parts]}
        elif name not in new.kinds or column in afresh:
            continue
        unchanged.add(column)
        for key in ("missing", "keep", "convert"):
            said = given.get(key, {}) if key == "convert" else by_column(given.get(key))
            for spelling, value in said.items():
                if match_column(spelling, old.kinds) == column:
                    step[key] = {name: value}
        if match_column(column, given.get("blank_is_no", ())):
            step["blank_is_no"] = [name]
        if step:
            yield column, step


def _overridden(options: Options, stated: Options) -> Options:
    """A value that is now said to be real is no longer missing, and the reverse."""
    options = dict(options)
    for key, opposite in (("missing", "keep"), ("keep", "missing")):
        if key in options and opposite in stated:
            denied = by_column(stated[opposite])
            options[key] = {
                column: [c for c in codes if c not in denied.get(column, []) + denied.get("*", [])]
                for column, codes in by_column(options[key]).items()
            }
    return answered(options, {key: stated[key] for key in stated if key not in WHICH_TABLE})


def _reread(source: Source, options: Options) -> Source:
    return source if options == source.cohort.options else source.reread(options)


def _shows_its_encoding(content: bytes) -> bool:
    """Text in another alphabet is hardly ever valid UTF-8 by chance."""
    try:
        return not content.decode().isascii()
    except UnicodeError:
        return False
