"""Which rows are one patient's, where an ID alone may not say."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..arrays import Indices
from .names import fold, words
from .numbers import without_unit

_SITE_WORDS = set("site siteid centre center zentrum centro clinic hospital".split())
_SITE_WORDS |= {"institution", "inst", "facility", "practice"}
_SITE_FILLERS = set("id code name study trial recruiting".split())
_SEX = {"sex", "gender", "male", "female"}
_BIRTH = {"dob", "dateofbirth", "birthdate", "birthday", "born", "brthdtc", "yob", "birthyear"}
_BIRTH |= {"yearofbirth"}
_MOST_AGEING = 10
"""In years, from a patient's first row at one site to their first at another."""


def names_a_site(column: str) -> bool:
    """A "hospital number" is a patient's, and a "tumour site" is no place."""
    parts = set(words(column))
    fillers = _SITE_FILLERS if "hospital" in parts else _SITE_FILLERS | {"no", "nr", "number"}
    return bool(parts & _SITE_WORDS) and parts <= _SITE_WORDS | fillers


def names_a_sex(column: str) -> bool:
    return "".join(words(without_unit(column))) in _SEX


def names_an_age_in_years(column: str) -> bool:
    return "".join(words(column)) in ("age", "ageyears", "ageinyears")


def lasting_traits(columns: Sequence[str]) -> list[str]:
    """Those that are the same on all of a patient's rows: sex, and the date or year of birth."""
    return [name for name in columns if names_a_sex(name) or "".join(words(name)) in _BIRTH]


def number_patients(frame: pd.DataFrame, patient_id: str, within: Sequence[str] = ()) -> Indices:
    """From 0, in order of appearance. A row with no ID is a patient of its own.

    A gap in one of `within` is taken from the nearest row with that ID, above it if there is one.
    """
    codes, ids = pd.factorize(frame[patient_id])
    blanks = [i for i, text in enumerate(ids[:10_000]) if fold(text) in ("unknown", "?", "-")]
    unnamed = (codes < 0) | np.isin(codes, blanks)
    codes[unnamed] = codes.max(initial=0) + 1 + np.arange(unnamed.sum())
    for name in within:
        column = frame[name]
        if column.hasnans:
            column = column.groupby(codes).ffill().groupby(codes).bfill()
        others, distinct = pd.factorize(column, use_na_sentinel=False)
        codes = pd.factorize(codes)[0] * len(distinct) + others
    return pd.factorize(codes)[0]


def restarting_site(
    frame: pd.DataFrame, patient_id: str | None, site: str | None
) -> tuple[str, ...]:
    """The column in each of whose values the IDs evidently start again, if there is one.

    Where nothing shows whether they do, that is taken to be so only of a stated `site`.
    """
    verdicts = sites_sharing_ids(frame, patient_id, site)
    return tuple(name for name, restarts in verdicts.items() if restarts or name == site)[:1]


def sites_sharing_ids(
    frame: pd.DataFrame, patient_id: str | None, site: str | None
) -> dict[str, bool]:
    """The columns of sites in which IDs may start again, and whether sex or age shows that."""
    if patient_id is None:
        return {}
    names = [name for name in frame if name == site or (name != patient_id and names_a_site(name))]
    if not names or frame[patient_id].is_unique:
        return {}
    verdicts = {name: _start_again(frame, patient_id, name) for name in names}
    return {name: bool(verdict) for name, verdict in verdicts.items() if verdict is not False}


def disagreeing(patients: Indices, column: pd.Series) -> np.ndarray:
    """For each patient, whether their rows hold more than one value."""
    codes = pd.factorize(column)[0]
    is_known = codes >= 0
    one_value = np.zeros(patients.max(initial=-1) + 1, np.intp)
    one_value[patients[is_known]] = codes[is_known]
    return np.bincount(patients, is_known & (codes != one_value[patients])) > 0


def _start_again(frame: pd.DataFrame, patient_id: str, site: str) -> bool | None:
    """Most IDs of the smaller sites are also another site's, and not as one patient who moved.

    None if no column can tell those two apart.
    """
    traits = lasting_traits(list(frame))
    ages = [name for name in filter(names_an_age_in_years, frame) if is_numeric_dtype(frame[name])]
    known = frame[list(dict.fromkeys([patient_id, site, *traits, *ages]))]
    firsts = known.dropna(subset=[patient_id, site]).drop_duplicates([patient_id, site])
    is_shared = firsts.duplicated(patient_id, keep=False)
    sizes = firsts[site].value_counts()
    if not is_shared.any() or is_shared[firsts[site] != sizes.index[0]].mean() < 0.5:
        return False
    by_id = firsts[is_shared].groupby(patient_id, observed=True)
    differences = [(by_id[name].nunique() > 1)[by_id[name].count() > 1] for name in traits]
    differences += [
        (by_id[name].max() - by_id[name].min() > _MOST_AGEING)[by_id[name].count() > 1]
        for name in ages
    ]
    shares = [differs.mean() for differs in differences if len(differs)]
    return bool(max(shares) > 0.1) if shares else None
