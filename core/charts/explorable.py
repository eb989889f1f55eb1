"""Sliders, with the sentences and plots that follow them in a browser.

Any number here may be a `Blanks` that depends on the sliders, and any text a `Said`. The browser
works those out from the `Worksheet`, so it waits for nothing and holds no formula of its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

import numpy as np

from ..arrays import Array
from ..memo import new_token
from ..sentences.answers import Said
from ..worksheet.blanks import Blanks, blanks
from ..worksheet.packing import pack
from ..worksheet.steps import Worksheet
from . import theme

type Text = str | Said


@dataclass(frozen=True)
class Stops:
    """A slider with a few positions, for each of which everything has been tabulated."""

    name: str
    label: str
    words: Sequence[str]
    value: Any
    """The number of the position."""

    @classmethod
    def on(cls, sheet: Worksheet, name: str, label: str, words: Sequence[str], first: int) -> Stops:
        return cls(name, label, words, given_or(blanks(sheet, name), first))

    def numbers(self, table: Array) -> Any:
        """Its row of a table. A worksheet's tables have few digits, so they start from 0."""
        rows = np.reshape(table, (len(self.words), -1))
        least = rows.min()
        flat = (rows - least).ravel()
        places = self.value * rows.shape[1] + np.arange(rows.shape[1])
        return least + places.stepwise(lambda place: places.sheet.look_up(place, flat), places)

    def said(self, texts: Sequence[str]) -> Said:
        return Said(list(texts), self.value)


@dataclass(frozen=True)
class Slider:
    """A positive number, which can also be typed."""

    name: str
    label: str
    value: Any
    high: float
    """Where the slider ends, until a value beyond that makes it grow."""
    limits: tuple[float, float]
    refusal: str
    """For a typed number beyond the limits."""
    group: str
    """Moving it fixes the others of its group where they are. The rest then follow."""
    grows: bool = True


@dataclass(frozen=True)
class Axis:
    title: str
    low: Any
    high: Any
    logarithmic: bool = False

    @classmethod
    def around(cls, title: str, values: Array) -> Axis:
        margin = max(0.05 * np.ptp(values), 0.01 * np.abs(values).max())
        return cls(title, values.min() - margin, values.max() + margin)


@dataclass(frozen=True)
class Mark:
    kind: Literal["line", "guide", "dots", "point", "bars"]
    x: Any
    """For bars, their edges."""
    y: Any
    name: str = ""
    colour: str = theme.GREY
    dash: str = "solid"


def line(x: Any, y: Any, name: str = "", index: int = 0) -> Mark:
    return Mark("line", x, y, name, theme.colour(index), theme.DASHES[index])


def guide(x: Any, y: Any, name: str = "") -> Mark:
    """A line to judge the others by."""
    return Mark("guide", x, y, name, dash="dot")


def rule(x: Any, up: Axis, name: str) -> Mark:
    """Where a slider stands."""
    return Mark("guide", np.hstack([x, x]), [up.low, up.high], name, theme.GREEN)


@dataclass(frozen=True)
class Plot:
    title: Text
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    note: str = ""


@dataclass(frozen=True)
class HeatMap:
    """Over two sliders, from 0 to where each ends. Dragging its point moves both."""

    title: str
    across: str
    up: str
    shades: Any
    """From 0 to 1, at the middles of a square grid's cells: by `across`, then by `up`."""
    measure: str
    point: str
    colours: Sequence[str] = theme.SEQUENTIAL


@dataclass(frozen=True)
class Table:
    name: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Text]]


@dataclass(frozen=True)
class Explorable:
    controls: Sequence[Stops | Slider]
    sentences: Sequence[Text] = ()
    table: Table | None = None
    figures: Sequence[Sequence[Plot | HeatMap]] = ()
    """In rows."""
    reset: str = ""
    """The words on a button that lets go of every slider."""
    token: str = field(default_factory=new_token)

    def packed(self) -> dict[str, Any]:
        """As plain data, in which `{"cells": name}` and `{"said": name}` refer to the worksheet."""
        numbers: dict[str, Blanks] = {}
        sentences: dict[str, Said] = {}

        def plain(part: Any) -> Any:
            if isinstance(part, Blanks):
                numbers[name := str(len(numbers))] = part
                return {"cells": name}
            if isinstance(part, Said):
                sentences[name := str(len(sentences))] = part
                return {"said": name}
            if is_dataclass(part):
                return {one.name: plain(getattr(part, one.name)) for one in fields(part)}
            if isinstance(part, list | tuple):
                return [plain(item) for item in part]
            return part.tolist() if isinstance(part, np.ndarray | np.generic) else part

        described = plain(self)
        return described | {"sheet": pack(self.controls[0].value.sheet, numbers, sentences)}


def given_or(given: Any, otherwise: Any) -> Any:
    """A slider that nobody has set is given as NaN."""
    return np.where(np.isnan(given), otherwise, given)


def slider_end(sheet: Worksheet, name: str) -> Any:
    return blanks(sheet, f"end of {name}")


def exact_answer(sheet: Worksheet) -> Any:
    """One number that only Python can work out. It is NaN until it comes for these very values."""
    return blanks(sheet, "exact")
