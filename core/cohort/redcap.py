"""REDCap exports a row for each record and event, and each row holds only that event's forms."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .column import Column
from .files.limits import check_shape
from .names import label, words

_EVENT_COLUMNS = ("event name", "repeat instrument", "repeat instance")
_ARM = re.compile(r"_arm_(\d+)$| \(Arm (\d+):.*\)$")


@dataclass(frozen=True)
class Joined:
    columns: dict[str, Column]
    first_rows: np.ndarray
    """The position of each record's first row."""
    note: str


def join_events(columns: dict[str, Column]) -> Joined | None:
    """One row for each record. None unless this is such an export, with events that differ.

    A column that changes between events becomes one for each, such as "pain (month 6)".
    """
    markers = [name for name in columns if _says(name) in _EVENT_COLUMNS]
    record_name = next(iter(columns), "")
    if not markers or record_name in markers or columns[record_name].values.empty:
        return None
    records, _ = pd.factorize(columns[record_name].values)
    written = pd.concat([_texts(columns[name]) for name in markers], axis=1)
    events = written.replace(_ARM, "", regex=True).agg(" ".join, axis=1)
    events = events.str.replace("_", " ").str.split().str.join(" ").to_numpy()
    fields = {name: column for name, column in columns.items() if name not in markers}
    is_filled = pd.DataFrame({name: column.values.notna().array for name, column in fields.items()})
    shares = is_filled.groupby(events, sort=False).mean()
    events_differ = ((shares > 0.5).any() & (shares == 0).any()).any()
    is_tidy = records.min() >= 0 and pd.MultiIndex.from_arrays([records, events]).is_unique
    if not (events_differ and is_tidy):
        return None
    check_shape(records.max() + 1, max(int((shares > 0).sum(axis=None)), len(fields)))

    def rows_of(wanted: np.ndarray) -> np.ndarray:
        rows = np.full(records.max() + 1, -1)
        rows[records[wanted]] = np.flatnonzero(wanted)
        return rows

    joined = {}
    for name, column in fields.items():
        column = replace(column, gaps="")
        filled = is_filled[name].to_numpy()
        if column.values.groupby(records).nunique().max() <= 1:
            joined[name] = column.take(rows_of(filled))
        else:
            for event in shares.index[shares[name] > 0]:
                joined[f"{name} ({event or 'first row'})"] = column.take(rows_of(events == event))
    first_rows = np.unique(records, return_index=True)[1]
    arms = written.iloc[first_rows, 0].str.extract(_ARM).bfill(axis=1)[0]
    if arms.nunique() > 1:
        joined["REDCap arm"] = Column(("Arm " + arms).astype("category"), "category")
    note = f"Joined {len(records):,} rows of REDCap events into one for each '{record_name}'."
    return Joined(joined, first_rows, note)


def _says(name: str) -> str:
    return " ".join(word for word in words(name) if word != "redcap")


def _texts(column: Column) -> pd.Series:
    return pd.Series(["" if pd.isna(value) else label(value) for value in column.values])
