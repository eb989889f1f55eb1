"""Tables that each define some symbols from earlier ones, with their values for one patient."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...arrays import Array
from ...outcomes.written import Step, Written, figure
from .arithmetic import evaluate

_DECIMALS = 6
"""Rounding a coefficient moves its sum by under 10⁻⁶, for any patient in the studied range."""
_MOST_COLUMNS = 4
EXAMPLE = "Example"


@dataclass(frozen=True)
class Part:
    title: str
    table: pd.DataFrame
    note: str = ""


@dataclass
class Workings:
    """Each value is by patient: the example, and then some at the ends of the range."""

    parts: list[Part] = field(default_factory=list)
    values: dict[str, Array] = field(default_factory=dict)

    def inputs(self, title: str, meanings: Mapping[str, str], values: Sequence[Array]) -> None:
        self.values |= dict(zip(meanings, values, strict=True))
        lines = [
            (symbol, words, figure(self.values[symbol][0], 12))
            for symbol, words in meanings.items()
        ]
        self.parts.append(Part(title, pd.DataFrame(lines, columns=["Symbol", "Meaning", EXAMPLE])))

    def steps(self, title: str, steps: Sequence[Step]) -> None:
        lines = []
        for step in steps:
            self.values[step.symbol] = evaluate(step.formula, self.values)
            lines.append((step.symbol, step.formula, step.meaning, self._example(step.symbol)))
        columns = ["Symbol", "Formula", "Meaning", EXAMPLE]
        self.parts.append(Part(title, pd.DataFrame(lines, columns=columns)))

    def sums(
        self,
        title: str,
        symbols: Sequence[str],
        coefficients: Mapping[str, Array],
        meanings: Mapping[str, str] | None = None,
    ) -> None:
        """Each symbol is Σ term × coefficient. `coefficients` is by term, and then by symbol."""
        terms = {term: evaluate(term, self.values) for term in coefficients}
        tables = -(-len(symbols) // _MOST_COLUMNS)
        for columns in np.array_split(np.arange(len(symbols)), tables):
            names = [symbols[column] for column in columns.tolist()]
            totals = np.zeros((len(names), max(map(len, self.values.values()), default=1)))
            lines = []
            for term, values in terms.items():
                decimals = _DECIMALS + int(np.ceil(np.log10(max(np.abs(values).max(), 1))))
                printed = [_fixed(value, decimals) for value in coefficients[term][columns]]
                if term == "1" or set(printed) != {"0"}:
                    totals += np.array(printed, float)[:, None] * values
                    lines.append([term, *printed, _shown(values[0])])
            self.values |= dict(zip(names, totals, strict=True))
            lines.append([f"{EXAMPLE}'s sum", *map(self._example, names), ""])
            table = pd.DataFrame(lines, columns=["Term", *names, EXAMPLE])
            if meanings:
                table.insert(1, "Meaning", table["Term"].map(meanings).fillna(""))
            self.parts.append(Part(f"{title} ({', '.join(names)})", table))

    def outcome(self, title: str, written: Written) -> None:
        printed = {name: [figure(v, 6) for v in row] for name, row in written.constants.items()}
        self.values |= {name: np.array(row, float)[:, None] for name, row in printed.items()}
        self.steps(title, written.steps)
        if not printed:
            return
        table = pd.DataFrame(printed)
        for step in written.steps:
            if (values := self.values[step.symbol]).ndim > 1:
                table[f"{EXAMPLE}'s {step.symbol}"] = [_shown(v, 4) for v in values[:, 0]]
        table.insert(0, "Row", written.row_names or range(1, len(table) + 1))
        self.parts.append(Part("The rows for those steps", table, written.rows))

    def _example(self, symbol: str) -> str:
        values = self.values[symbol]
        return "by row" if values.ndim > 1 else _shown(values[0])


def _shown(value: float, digits: int = 6) -> str:
    return f"{value:z.{digits}g}"


def _fixed(value: float, decimals: int) -> str:
    return f"{value:z.{decimals}f}".rstrip("0").removesuffix(".")
