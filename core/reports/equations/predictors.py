"""f(x) and the drifts, in terms that a reader can work out.

A basis is centred, scaled and rotated for the sake of its prior. Here each straight function is
multiplied out into the user's own numbers and one indicator for each category, and each curve into
the raw functions that it mixes.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import product

import numpy as np

from ...arrays import Array
from ...cohort.numbers import names_unit
from ...cohort.variable import Variable
from ...engine.model import Model
from ...outcomes.written import Step, Symbols, figure, less
from ...terms.bases import Basis, Contrasts, CurvedBasis, Line
from ...terms.splines import Spline
from ...terms.terms import Curve, GroupEffect, Interaction, Intercept, LinearTerm, Slope
from .workings import Workings

type Product = tuple[str, ...]
"""Of some symbols. That of none is 1."""
type Combination = dict[Product, float]


class Predictors:
    """Writes a model's linear predictors into its workings."""

    def __init__(self, sheet: Workings, model: Model, variables: Sequence[Variable]) -> None:
        self._sheet = sheet
        self._model = model
        self._formula = model.formula
        self._variables = variables
        self._meanings: dict[str, str] = {}
        self._inputs: list[dict[int, str]] = []
        """For each variable: its symbols by level. A number has one."""

    def symbols(self, theta: Array) -> Symbols:
        model = self._model
        f = _names("f", len(model.outcome.effect_contrasts))
        g = _names("g", len(model.drift_spans)) if self._formula.drifting else []
        return Symbols(f, g, theta[model.coefficient_count :])

    def write(self, theta: Array, x: Array, read: Collection[str]) -> None:
        """`x` is the patients of the workings. A drift is written only if it is `read` later."""
        model, formula = self._model, self._formula
        f, drifts, _ = self.symbols(theta)
        spans = zip(drifts, model.drift_spans, strict=False)
        g = {symbol: theta[span] for symbol, span in spans if symbol in read}
        contrasts = np.array(list(model.outcome.effect_contrasts.values()))
        fitted = np.array([theta[span] for span in model.coefficient_spans])
        by_column = np.zeros((formula.width, len(f) + len(g)))
        by_column[:, : len(f)] = (contrasts @ fitted[:, : formula.width]).T
        for place, slopes in enumerate(g.values(), start=len(f)):
            by_column[formula.drifting_columns, place] = slopes

        self._write_inputs(x)
        curves = self._write_curves(by_column[:, : len(f)])
        design = [column for term in formula.linear_terms for column in self._columns(term)]
        units = self._write_network(fitted[:, formula.width :], design, contrasts)
        terms = _collected(design, by_column)
        terms |= {term: np.pad(row, (0, len(g))) for term, row in (curves | units).items()}
        self._write_sums("The coefficients", [*f, *g], terms)

    def _write_inputs(self, x: Array) -> None:
        meanings: dict[str, str] = {}
        values = []
        for variable, row in zip(self._variables, x, strict=True):
            title, levels = variable.title, variable.spoken_levels
            symbols = {}
            for level in range(len(levels) or 1):
                if levels and level == _reference(variable):
                    continue
                symbols[level] = symbol = f"x{len(meanings) + 1}"
                if levels:
                    self._meanings[symbol] = f"{title}: {levels[level]}"
                    others = f"0 for “{levels[_reference(variable)]}”"
                    others += " or any other" * (len(levels) > 2 and not variable.is_site)
                    meanings[symbol] = f"1 if {title} is “{levels[level]}”; {others}"
                    values.append((row == level).astype(float))
                else:
                    is_due = variable.unit and not names_unit(title, variable.unit)
                    unit = f", in {variable.unit}" if is_due else ""
                    self._meanings[symbol] = title
                    meanings[symbol] = title + unit
                    values.append(row)
            self._inputs.append(symbols)
        self._sheet.inputs("The patient", meanings, values)

    def _write_curves(self, by_column: Array) -> dict[Product, Array]:
        """Each predictor's own curves, and the bends that interactions read. Returns the former."""
        formula, count = self._formula, by_column.shape[1]
        terms: dict[Product, Array] = {}
        for term, span in zip(formula.linear_terms, formula.spans, strict=False):
            basis = formula.bases[term.predictor] if isinstance(term, Curve) else None
            if not isinstance(basis, CurvedBasis):
                continue
            (predictor,) = term.inputs
            symbol, title = self._inputs[predictor][0], self._variables[predictor].title
            curves = _names(f"s{symbol[1:]}", count, "_")
            bends = self._bends(predictor)
            self._meanings |= dict.fromkeys(curves, f"The curve in {title}")
            self._meanings |= {_bend(symbol, bend): f"bend {bend} in {title}" for bend in bends}
            steps, raw = _raw_functions(basis, symbol)
            mixes = np.vstack([by_column[span].T @ basis.mix, *(basis.mix[b - 1] for b in bends)])
            self._sheet.steps(f"The scale for the curve in {title}", steps)
            self._sheet.sums(
                f"The curve in {title}",
                [*curves, *(_bend(symbol, bend) for bend in bends)],
                dict(zip(raw, mixes.T, strict=True)),
            )
            terms |= {(curve,): row for curve, row in zip(curves, np.eye(count), strict=True)}
        return terms

    def _bends(self, predictor: int) -> list[int]:
        """The functions of its basis, beyond the line, that some interaction reads."""
        read = {
            function
            for term in self._formula.linear_terms
            if isinstance(term, Interaction)
            for pair in term.products
            for owner, function in zip(term.inputs, pair, strict=True)
            if owner == predictor
        }
        return sorted(read - {0})

    def _write_network(
        self, fitted: Array, design: list[Combination], contrasts: Array
    ) -> dict[Product, Array]:
        """Each hidden unit's input. Returns the units, as terms of f."""
        network = self._formula.network
        if network is None:
            return {}
        hidden = fitted[:, network.units :].reshape(-1, network.width) * network.gains
        names = [f"n{number}" for number in range(1, len(hidden) + 1)]
        self._write_sums("The network", names, _collected(design[: network.width], hidden.T))
        outputs = contrasts.repeat(network.units, axis=1) * fitted[:, : network.units].ravel()
        self._meanings |= {f"tanh({name})": "A hidden unit" for name in names}
        return {(f"tanh({name})",): row for name, row in zip(names, outputs.T, strict=True)}

    def _write_sums(self, title: str, symbols: list[str], terms: dict[Product, Array]) -> None:
        coefficients, meanings = {}, {}
        for factors in sorted(terms, key=len):
            term = " * ".join(factors) or "1"
            words = " × ".join(self._meanings[factor] for factor in factors) or "The constant"
            coefficients[term] = terms[factors]
            meanings[term] = words.replace("bend", "Bend", words.startswith("bend"))
        self._sheet.sums(title, symbols, coefficients, meanings)

    def _columns(self, term: LinearTerm) -> list[Combination]:
        """Its design columns. A curve's have been written already."""
        match term:
            case Intercept():
                return [{(): 1.0}]
            case Curve():
                return [{}] * term.size
            case Slope():
                return [self._function(term.predictor, index) for index in range(term.size)]
            case GroupEffect():
                return [self._function(term.predictor, term.first + i) for i in range(term.size)]
            case Interaction():
                return [
                    _times(self._function(term.first, left), self._function(term.second, right))
                    for left, right in term.products
                ]
        raise NotImplementedError(type(term))

    def _function(self, predictor: int, index: int) -> Combination:
        basis: Basis = self._formula.bases[predictor]
        symbols = self._inputs[predictor]
        if isinstance(basis, Contrasts):
            row = basis.table[index]
            base = row[_reference(self._variables[predictor])]
            changes = {(symbol,): row[level] - base for level, symbol in symbols.items()}
            return {(): base} | {term: change for term, change in changes.items() if change}
        if index > 0:
            return {(_bend(symbols[0], index),): 1.0}
        line = basis.line if isinstance(basis, CurvedBasis) else basis
        if not isinstance(line, Line):
            raise NotImplementedError(type(basis))
        return {(): -line.centre / line.scale, (symbols[0],): 1 / line.scale}


def _raw_functions(basis: CurvedBasis, symbol: str) -> tuple[list[Step], list[str]]:
    """What its `mix` combines, and the steps before those."""
    z, u = f"z{symbol[1:]}", f"u{symbol[1:]}"
    standardised = f"({less(symbol, basis.line.centre)}) / {figure(basis.line.scale, 12)}"
    steps = [Step(z, standardised, "Standardised")]
    if not isinstance(basis, Spline):
        return steps, ["1", z, *(f"{z}^{power}" for power in range(2, basis.mix.shape[1]))]
    compressed = f"asinh(({less(z, basis.middle)}) / {figure(basis.width, 12)})"
    steps.append(Step(u, compressed, "With any long tail drawn in"))
    powers = [u, *(f"{u}^{power}" for power in range(2, basis.order))]
    sign = "" if basis.order % 2 else "-1 * "
    radial = [f"{sign}abs({less(u, knot)})^{2 * basis.order - 1}" for knot in basis.knots]
    return steps, ["1", z, *powers, *radial]


def _reference(variable: Variable) -> int:
    """The level with no symbol: the first, or any other site."""
    return len(variable.levels) - 1 if variable.is_site else 0


def _bend(symbol: str, function: int) -> str:
    return f"b{symbol[1:]}_{function}"


def _names(stem: str, count: int, joint: str = "") -> list[str]:
    return [stem] if count == 1 else [f"{stem}{joint}{n}" for n in range(1, count + 1)]


def _times(first: Combination, second: Combination) -> Combination:
    pairs = product(first.items(), second.items())
    return {tuple(sorted(left + right)): a * b for (left, a), (right, b) in pairs}


def _collected(design: list[Combination], by_column: Array) -> dict[Product, Array]:
    """From coefficients of the design columns to those of the products in them."""
    terms: dict[Product, Array] = defaultdict(lambda: np.zeros(by_column.shape[1]))
    for column, coefficients in zip(design, by_column, strict=True):
        for factors, weight in column.items():
            terms[factors] += weight * coefficients
    return dict(terms)
