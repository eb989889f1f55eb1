"""Numbers as people write them: decimal commas, thousands marks and units."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_UNIT_SPELLINGS = {
    "years": "y yr yrs year years yo jahre ans",
    "months": "mo month months",
    "weeks": "wk wks week weeks",
    "days": "d day days",
    "hours": "h hr hrs hour hours",
    "µg": "ug mcg µg μg",
    "mL": "ml",
    "L": "l",
    "IU": "iu",
    "mmHg": "mmhg",
    "Gy": "gy",
    "°C": "°c",
    "°F": "°f",
    "%": "% percent",
    "lb": "lb lbs",
}
_UNITS = {spelling: unit for unit, all_of in _UNIT_SPELLINGS.items() for spelling in all_of.split()}
_UNITS |= {
    unit: unit
    for unit in [
        "ng",
        "mg",
        "g",
        "kg",
        "mm",
        "cm",
        "m",
        "mmol",
        "µmol",
        "min",
        "s",
        "bpm",
        "units",
        "points",
        "$",
        "€",
        "£",
    ]
}

_CELL = (
    r"^(?P<sign>[-+−–]?)(?P<currency>[$€£]?)\s?"
    r"(?P<digits>\d(?:[\d.,'’]|[ \x{a0}\x{202f}]\d{3})*|[.,]\d+)(?P<power>(?:[eE][-+]?\d+)?)"
    r"[\s\x{a0}\x{202f}]*(?P<unit>(?:[\pL%°€$£][\pL%/²³]*(?:[/^]?[\pL\d²³]+)?\.?)?)$"
)
_IN_NAME = re.compile(r"[(\[]\s*(?:in )?([^()\[\]]+?)\s*[)\]]$|[_ ](mg|g|kg|mcg|ml|cm|years)$")
_SPELLINGS = {
    ".": r"^(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?$",
    ",": r"^(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?$",
}


def known_unit(text: str) -> str | None:
    """A unit's usual spelling, or None if it is not known to be one."""
    parts = text.casefold().rstrip(".").replace("μ", "µ").split("/")
    return "/".join(_UNITS.get(part, part) for part in parts) if parts[0] in _UNITS else None


def header_unit(name: str) -> str | None:
    """The unit in a name such as `Dose (mg)`, `Dose [mg]` or `dose_mg`."""
    found = _IN_NAME.search(name)
    return known_unit(found[1] or found[2]) if found else None


def without_unit(name: str) -> str:
    return _IN_NAME.sub("", name).strip() if header_unit(name) else name


def looks_numeric(cell: str) -> bool:
    found = re.fullmatch(r"[-+−]?[.,]?\d[\d.,' ]*(?:[eE][-+]?\d+)?\s*(\S*)", cell)
    return bool(found and (not found[1] or known_unit(found[1])))


@dataclass(frozen=True)
class Readings:
    """Each cell's value under either decimal mark (NaN where that spelling fails), and its unit."""

    point: np.ndarray
    comma: np.ndarray
    units: np.ndarray

    @classmethod
    def of(cls, cells: pa.Array) -> "Readings":
        parts = pc.extract_regex(cells, _CELL)
        sign, currency, digits, power, unit = (pc.fill_null(part, "") for part in parts.flatten())
        digits = pc.replace_substring_regex(digits, r"['’ \x{a0}\x{202f}]", "")
        negative = pc.is_in(sign, pa.array(["-", "−", "–"])).to_numpy(zero_copy_only=False)
        values = []
        for mark, other in (".,", ",."):
            valid = pc.and_(
                pc.match_substring_regex(digits, _SPELLINGS[mark]), pc.not_equal(digits, "")
            )
            plain = pc.replace_substring(pc.replace_substring(digits, other, ""), mark, ".")
            text = pc.if_else(valid, pc.binary_join_element_wise(plain, power, ""), None)
            values.append(
                pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False) * (1 - 2 * negative)
            )
        spelled = pc.dictionary_encode(pc.binary_join_element_wise(currency, unit, ""))
        units = [known_unit(text) or text for text in spelled.dictionary.to_pylist()]
        return cls(values[0], values[1], np.array(units, dtype=object)[spelled.indices.to_numpy()])

    @property
    def readable(self) -> np.ndarray:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def ambiguous(self) -> np.ndarray:
        """Such as 1,234, which either mark would read."""
        return np.abs(self.point - self.comma) > 0

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some cell can only be read with."""
        needed = {".": np.isnan(self.comma), ",": np.isnan(self.point)}
        return {mark for mark, cells in needed.items() if (cells & self.readable).any()}

    def values(self, mark: str) -> np.ndarray:
        first, second = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        return np.where(np.isnan(first), second, first)
