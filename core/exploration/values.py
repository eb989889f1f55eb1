"""A column's values as a reader should see them: in its labels, and less any in doubt."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..arrays import Array
from ..cohort.names import label, natural_order
from ..cohort.table import Cohort


def numbers(cohort: Cohort, name: str) -> Array:
    """NaN for a gap, and for a value in doubt."""
    doubted = cohort.in_doubt(name)
    if doubted is not None:
        return np.where(doubted, np.nan, cohort.column(name).numbers)
    return pd.to_numeric(cohort.frame[name], errors="coerce").to_numpy(float, na_value=np.nan)


def labelled(cohort: Cohort, name: str) -> pd.Categorical:
    """A column's values as ordered words."""
    values = as_labels(cohort, name)
    words = cohort.labels.of_values(name, values.categories)
    words = words or cohort.variable(name).code_words(_in_the_whole_file(cohort, name))
    return values.rename_categories(lambda level: words.get(level, level)) if words else values


def _in_the_whole_file(cohort: Cohort, name: str) -> Sequence[object]:
    """A column's values, if it has few. A filter does not change what they are called."""
    levels = cohort.levels(name, 2)
    whole = cohort.as_read.columns.get(name)
    if whole is None or cohort.positions is None or not levels:
        return levels
    return whole.values.dropna().unique()[:3].tolist()


def as_labels(cohort: Cohort, name: str) -> pd.Categorical:
    """As `labelled`, in the file's own spelling."""
    column = cohort.frame[name]
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.rename_categories([label(level) for level in column.cat.categories])
    if cohort.in_doubt(name) is not None:
        column = pd.Series(numbers(cohort, name))
    codes, values = pd.factorize(column)
    texts = [label(value) for value in values.tolist()]
    return pd.Categorical.from_codes(codes, texts).reorder_categories(natural_order(texts))


def is_grouping(cohort: Cohort, name: str, most: int = 5) -> bool:
    """Whether a column is better counted than measured. A filter does not change which."""
    if cohort.kinds[name] == "category" or name in cohort.categorical:
        return True
    if not cohort.levels(name, most):
        return False
    whole = cohort.as_read.columns.get(name)
    return whole is None or cohort.positions is None or whole.values.nunique() <= most


def limits(cohort: Cohort, name: str) -> pd.Series | None:
    """For each row, its result as written if that is beyond a limit, as "<5" is."""
    column = cohort.column(name)
    signs = column.limits
    if signs is None or column.written is None:
        return None
    return column.written.where(signs.notna().to_numpy() & ~np.isnan(numbers(cohort, name)))


def in_words(cohort: Cohort, rows: pd.DataFrame) -> pd.DataFrame:
    """Some of a cohort's rows, under its labels."""
    shown = {}
    for name, column in rows.items():
        if words := cohort.labels.of_values(name, cohort.levels(name)):
            column = column.astype(object).map(label, na_action="ignore").replace(words)
        shown[cohort.title(name)] = column
    return pd.DataFrame(shown)
