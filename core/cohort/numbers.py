"""Numbers as people write them: decimal commas, thousands marks and units."""

import re
from collections.abc import Iterable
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
    "µmol": "umol µmol",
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
_UNITS = {
    spelling: unit for unit, spellings in _UNIT_SPELLINGS.items() for spelling in spellings.split()
}
_UNITS |= {
    unit: unit for unit in "ng mg g kg mm cm m mmol nmol pmol min s bpm units points $ € £".split()
}

_CELL = (
    r"^(?P<limit>(?:[<>]=?|[≤≥])?)\s?(?P<sign>[-+−–]?)(?P<currency>[$€£]?)\s?"
    r"(?P<digits>\d(?:[\d.,'’]|[ \x{a0}\x{202f}]\d{3})*|[.,]\d+)(?P<power>(?:[eE][-+]?\d+)?)"
    r"(?P<or_more>\+?)"
    r"[\s\x{a0}\x{202f}]*(?P<unit>(?:[\pL%°€$£][\pL%/²³]*(?:[/^]?[\pL\d²³]+)?\.?)?)$"
)
_IN_NAME = re.compile(r"[(\[]\s*(?:in )?([^()\[\]]+?)\s*[)\]]$|[_ ](mg|g|kg|mcg|ml|cm|years)$")
_NO_UNIT = re.compile(r"[(\[]\s*(y/n|m/f|l/r)(/\w)?\s*[)\]]$|[_ ]\d+[_ ]years$", re.I)
_NUMBER_AND_REST = re.compile(r"[<>≤≥]?[-+−]?[.,]?\d[\d.,' ]*(?:[eE][-+]?\d+)?\s*(?P<rest>\S*)")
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


def column_unit(name: str) -> str | None:
    """As `header_unit`, but `Smoker (Y/N)` lists choices and `Pain at 2 years` says when."""
    unit = header_unit(name)
    return None if unit and _NO_UNIT.search(name) else unit


def without_unit(name: str) -> str:
    return _IN_NAME.sub("", name).strip() if header_unit(name) else name


def bare_title(title: str, unit: str) -> str:
    """Without this unit at its end, to stand beside a value that has it."""
    if unit and header_unit(title) == unit:
        return without_unit(title) or title
    return title.removesuffix(f" ({unit})").removesuffix(f" in {unit}") if unit else title


def names_unit(title: str, unit: str) -> bool:
    """As "Age (yrs)" and "Years of smoking" do, and "Weight" does not for g."""
    as_a_word = re.search(rf"(?<![^\W\d_]){re.escape(unit)}(?![^\W\d_])", title, re.IGNORECASE)
    return bool(as_a_word) or header_unit(title) == unit


def with_unit(title: str, unit: str | None) -> str:
    return f"{title} ({unit})" if unit and not names_unit(title, unit) else title


def looks_numeric(cell: str) -> bool:
    """Whether a cell is a number, alone or with a known unit."""
    found = _NUMBER_AND_REST.fullmatch(cell)
    return bool(found and (not found["rest"] or known_unit(found["rest"])))


def as_numbers(texts: Iterable[str]) -> np.ndarray:
    """Values that the user has listed, with NaN for any that is more than a bare number."""
    readings = Readings.of(pa.array(list(texts), pa.string()))
    return np.where(readings.at_limit | (readings.units != ""), np.nan, readings.values("."))


@dataclass(frozen=True)
class Readings:
    """Each cell's value under either decimal mark (NaN where that spelling fails), and its unit."""

    point: np.ndarray
    comma: np.ndarray
    units: np.ndarray
    at_limit: np.ndarray
    """Such as ">60" or "80+", whose value is the limit."""

    @classmethod
    def of(cls, cells: pa.Array) -> Readings:
        # Compiling the pattern takes longer than reading a small column of labels.
        if not pc.any(pc.match_substring_regex(cells, "[0-9０-９]")).as_py():
            point, comma = np.full((2, len(cells)), np.nan)
            return cls(point, comma, np.full(len(cells), "", object), np.zeros(len(cells), bool))

        parts = pc.extract_regex(_narrowed(cells), _CELL)
        limit, sign, currency, digits, power, or_more, unit = (
            pc.fill_null(part, "") for part in parts.flatten()
        )
        digits = pc.replace_substring_regex(digits, r"['’ \x{a0}\x{202f}]", "")
        negative = pc.is_in(sign, pa.array(["-", "−", "–"])).to_numpy(zero_copy_only=False)
        signs = np.where(negative, -1, 1)
        spelled = pc.dictionary_encode(pc.binary_join_element_wise(currency, unit, ""))
        units = [known_unit(text) or text for text in spelled.dictionary.to_pylist()]
        return cls(
            point=signs * _magnitudes(digits, power, decimal=".", thousands=","),
            comma=signs * _magnitudes(digits, power, decimal=",", thousands="."),
            units=np.array(units, dtype=object)[spelled.indices.to_numpy()],
            at_limit=pc.not_equal(limit, or_more).to_numpy(zero_copy_only=False),
        )

    @property
    def readable(self) -> np.ndarray:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def ambiguous(self) -> np.ndarray:
        """Such as 1,234, which either mark would read."""
        return np.abs(self.point - self.comma) > 0

    def marks(self, among: np.ndarray) -> set[str]:
        """The decimal marks that one of these cells can only be read with."""
        needed = {".": np.isnan(self.comma), ",": np.isnan(self.point)}
        return {mark for mark, cells in needed.items() if (cells & among & self.readable).any()}

    def values(self, mark: str) -> np.ndarray:
        """Each cell read with this decimal mark, or with the other where only that fits."""
        if mark == ".":
            return np.where(np.isnan(self.point), self.comma, self.point)
        return np.where(np.isnan(self.comma), self.point, self.comma)


def _narrowed(cells: pa.Array) -> pa.Array:
    """Full-width digits as plain ones. Other cells stay, or 10³ would be 103."""
    is_wide = pc.and_not(
        pc.match_substring_regex(cells, "[０-９]"), pc.match_substring_regex(cells, r"\p{No}")
    )
    return pc.replace_with_mask(cells, is_wide, pc.utf8_normalize(cells.filter(is_wide), "NFKC"))


def _magnitudes(digits: pa.Array, power: pa.Array, *, decimal: str, thousands: str) -> np.ndarray:
    """NaN where the digits are not a number under these marks."""
    valid = pc.and_(pc.match_substring_regex(digits, _SPELLINGS[decimal]), pc.not_equal(digits, ""))
    plain = pc.replace_substring(pc.replace_substring(digits, thousands, ""), decimal, ".")
    text = pc.if_else(valid, pc.binary_join_element_wise(plain, power, ""), None)
    return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
