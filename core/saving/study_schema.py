"""The present version of the saved study, field by field. `docs/study-format.md` describes it.

A change here is a change of format: see "Changing the format" there.
"""

from typing import Literal

from msgspec import Struct

FORMAT = "ihh-dashboard-study"
FORMAT_VERSION = 1


class _Record(Struct, forbid_unknown_fields=True):
    """An answer that was passed over could change a number, so none may be."""


class Reading(_Record, omit_defaults=True):
    missing: dict[str, list[str]] = {}
    keep: dict[str, list[str]] = {}
    sheet: str | int | None = None
    header_row: int | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    blank_is_no: list[str] = []
    convert: dict[str, str] = {}
    derive: dict[str, list[str | int | float]] = {}
    """In order, since one column may be made from another."""
    duplicates: Literal["drop", "keep"] | None = None
    join: bool = True


class Labels(_Record):
    columns: tuple[tuple[str, str], ...]
    values: tuple[tuple[str, str, str], ...]


class Roles(_Record):
    outcome: str
    predictors: tuple[str, ...]
    event: str | float | None
    good: bool | None
    bounds: tuple[float, float] | None
    family: str | None
    categorical: tuple[str, ...]
    optional: tuple[str, ...]
    treatment: str | None
    control: str | float | None
    baseline: str | None
    harm: str | None
    patient_id: str | None
    design: Literal["observational", "randomised", "case-control"]
    phrase: str | None
    counts: str | None
    out_of: str | None
    weights: str | None
    time: str | None
    time_unit: str | None
    censored: tuple[str | float, ...]
    horizon: float | None
    order: tuple[str, ...]
    exposure: str | None
    site: str | None
    id_within: tuple[str, ...]
    modifiers: tuple[str, ...]
    after_treatment: tuple[str, ...]
    labels: Labels
    ruled_out: tuple[str, ...]


class Settings(_Record):
    model: str
    method: str
    degree: int
    hidden: int
    seed: int


class Study(_Record):
    file: str
    fictional: bool
    reading: Reading
    roles: Roles
    settings: Settings
    uses_measurements: bool
    answered: tuple[str, ...]
    account: dict[str, str]
    keeps_gaps: bool
