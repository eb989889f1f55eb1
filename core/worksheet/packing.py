"""A worksheet as `worksheet.js` reads it, with only the steps that some outputs need."""

import base64
import re
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import numpy as np

from .blanks import CLOSES, OPENS, Blanks
from .steps import OPERATIONS, Worksheet

_CODES = [*OPERATIONS, "dot", "place", "look_up"]
"""`worksheet.js` numbers them in this order."""
_BLANK = re.compile(f"{OPENS}([0-9]+):(.*?){CLOSES}")
_SPECIFICATION = re.compile(r"(\+?)(,?)(?:\.([0-9]+))?([fg])")


def as_text(values: Any, kind: str) -> str:
    return base64.b64encode(np.ascontiguousarray(values, kind).tobytes()).decode()


def pack(
    sheet: Worksheet, numbers: Mapping[str, Any], sentences: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """`sentences` are `Said`s. Each step is listed with the last input that it depends on."""
    blank = Blanks(sheet, 0)
    outputs = {name: blank.steps_of(values).ravel().tolist() for name, values in numbers.items()}
    wording = _Wording(sheet)
    said = {name: wording.add(sentence) for name, sentence in (sentences or {}).items()}
    needed = _needed(sheet, {*wording.steps, *(step for of in outputs.values() for step in of)})

    constants = [number for number in needed if sheet.value(number) is not None]
    stages = _stages(sheet, needed)
    order = constants.copy()
    inputs = []
    for name, steps in stages.items():
        size = len(sheet.inputs[name])
        inputs.append((name, {"at": len(order), "size": size, "steps": len(steps)}))
        order += sheet.inputs[name] + steps
    cells = {number: cell for cell, number in enumerate(order)}
    return _packed_steps(sheet, order, cells) | {
        "constants": as_text([sheet.value(number) for number in constants], "<f8"),
        "inputs": inputs,
        "outputs": {name: [cells[step] for step in steps] for name, steps in outputs.items()},
        "blanks": [[cells[step], style] for step, style in wording.blanks],
        "sentences": [[cells[choice], texts] for choice, texts in wording.sentences],
        "words": list(wording.words),
        "said": said,
    }


def _needed(sheet: Worksheet, outputs: set[int]) -> list[int]:
    for number in reversed(range(len(sheet.steps))):
        if number in outputs:
            outputs.update(sheet.steps[number].arguments)
    return sorted(outputs)


def _stages(sheet: Worksheet, needed: list[int]) -> dict[str, list[int]]:
    """By input, the steps that wait for it last. Any that need none go with the first."""
    used = {
        sheet.steps[step].detail[0] for step in needed if sheet.steps[step].operation == "input"
    }
    names = [name for name in sheet.inputs if name in used] or list(sheet.inputs)[:1]
    stages: dict[str, list[int]] = {name: [] for name in names}
    latest: dict[int, int] = {}
    for number in needed:
        operation, arguments, detail = sheet.steps[number]
        latest[number] = max((latest[argument] for argument in arguments), default=0)
        if operation == "input":
            latest[number] = names.index(detail[0])
        elif arguments:
            stages[names[latest[number]]].append(number)
    return stages


def _packed_steps(sheet: Worksheet, order: list[int], cells: dict[int, int]) -> dict[str, str]:
    """Four whole numbers for each cell: its operation, and its arguments or where they are."""
    steps = [sheet.steps[number] for number in order]
    tables = sorted({step.detail for step in steps if step.operation in ("place", "look_up")})
    sizes = [len(sheet.tables[table]) // 4 for table in tables]
    starts = accumulate(sizes, initial=0)
    spans = dict(zip(tables, zip(starts, sizes, strict=False), strict=True))
    rows = np.zeros((len(steps), 4), np.intp)
    factors: list[int] = []
    for row, (operation, arguments, detail) in zip(rows, steps, strict=True):
        places = [cells[argument] for argument in arguments]
        if operation == "dot":
            row[:3] = _CODES.index(operation), len(factors), len(factors) + len(places)
            factors += places
        elif places:
            places += spans.get(detail, ())
            row[: 1 + len(places)] = _CODES.index(operation), *places
    return {
        "steps": as_text(rows, "<i4"),
        "factors": as_text(factors, "<i4"),
        "tables": base64.b64encode(b"".join(sheet.tables[table] for table in tables)).decode(),
    }


class _Wording:
    """Each text as numbers: of some words, and then by turns of a blank and of more words."""

    def __init__(self, sheet: Worksheet) -> None:
        self.sheet = sheet
        self.words: dict[str, int] = {}
        self.blanks: list[tuple[int, Any]] = []
        """Its step and its style: `Intl.NumberFormat`'s options, or the number of a sentence."""
        self.sentences: list[tuple[int, list[list[int]]]] = []
        """The step that chooses among its texts, and those."""
        self._known: dict[tuple[str, str], int] = {}

    @property
    def steps(self) -> list[int]:
        return [step for step, _ in self.blanks + self.sentences]

    def add(self, said: Any) -> int:
        texts = [self._text(text) for text in said.texts]
        self.sentences.append((Blanks(self.sheet, 0).steps_of(said.codes).item(), texts))
        return len(self.sentences) - 1

    def _text(self, text: str) -> list[int]:
        first, *rest = _BLANK.split(text)
        numbers = [self.words.setdefault(first, len(self.words))]
        for step, specification, words in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            numbers.append(self._blank(step, specification))
            numbers.append(self.words.setdefault(words, len(self.words)))
        return numbers

    def _blank(self, number: str, specification: str) -> int:
        if (number, specification) not in self._known:
            if specification == "phrase":
                self.blanks.append((0, self.add(self.sheet.phrases[int(number)])))
            else:
                self.blanks.append((int(number), _number_format(specification)))
            self._known[number, specification] = len(self.blanks) - 1
        return self._known[number, specification]


def _number_format(specification: str) -> dict[str, Any]:
    found = _SPECIFICATION.fullmatch(specification)
    assert found, specification
    sign, commas, precision, kind = found.groups()
    digits = int(precision or 6)
    options = {"signDisplay": "always" if sign else "negative", "useGrouping": bool(commas)}
    if kind == "g":
        return options | {"maximumSignificantDigits": digits}
    return options | {"minimumFractionDigits": digits, "maximumFractionDigits": digits}
