"""Spellings of one category, in a column of text or in one that already has categories."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from .column import Column
from .files.grid import row_list
from .names import category_key, fold, label

_SHORT_FORMS = {"y": "yes", "n": "no", "m": "male", "f": "female"}


def merge(spellings: list[str], missing: set[str]) -> dict[str, str]:
    """Each spelling's level: the commonest with the same `category_key`, or Yes for Y.

    The commonest come first. Those that are `missing` get no level.
    """
    keys = {text: category_key(text) for text in spellings}
    keys = {text: key for text, key in keys.items() if not {fold(text), key} & missing}
    commonest: dict[str, str] = {}
    for text, key in keys.items():
        commonest.setdefault(key, text)
    if commonest.keys() <= {*_SHORT_FORMS, *_SHORT_FORMS.values()}:
        for short, long in _SHORT_FORMS.items():
            if long in commonest:
                commonest[short] = commonest[long]
    return {text: text if _is_genotype(key, keys) else commonest[key] for text, key in keys.items()}


def _is_genotype(key: str, keys: dict[str, str]) -> bool:
    """AA, Aa and aa differ in case alone. Grades II and ii stand beside other grades."""
    if len(key) != 2 or key[0] != key[1]:
        return False
    has_all_three = {key.upper(), key.title(), key} <= keys.keys()
    return set(keys.values()) == {key} or (has_all_three and key != "ii")


def respellings(name: str, level_of: dict[str, str]) -> list[str]:
    """The receipt's line, if any spelling is read as another."""
    respelled = [f"'{text}' as '{level}'" for text, level in level_of.items() if text != level]
    return [f"{name}: read {', '.join(respelled[:8])}."] if respelled else []


def categorical_column(name: str, column: pd.Series, missing: Collection[str]) -> Column:
    """Merged as its text would be, in its own order. `NA` was declared, and so is a category."""
    categories = column.cat.categories
    texts = pd.Series([label(category) for category in categories], dtype=object)
    codes = column.cat.codes.to_numpy()
    # As in a column of text, a tie goes to the spelling that is met first.
    by_category = pd.Series(codes[codes >= 0]).value_counts(sort=False)
    counts = by_category.groupby(texts[by_category.index].to_numpy(), sort=False).sum()
    commonest_first = counts.sort_values(ascending=False, kind="stable").index
    spellings = [text for text in commonest_first if text]
    level_of = merge(spellings, {fold(value) for value in missing})

    level_codes, levels = pd.factorize(texts.map(level_of))
    if pd.api.types.infer_dtype(categories) != "string" and len(levels) == (level_codes >= 0).sum():
        levels = categories[level_codes >= 0]  # Numbers and intervals keep their type.
    merged = np.append(level_codes, -1)[codes]
    values = pd.Series(pd.Categorical.from_codes(merged, levels, column.cat.ordered))
    marked = np.flatnonzero((merged < 0) & (codes >= 0))
    notes = respellings(name, level_of)
    if len(marked):
        notes.append(f"{name}: {len(marked):,} taken as missing ({row_list(marked + 1)}).")
    written = column.astype("str").replace("", None).reset_index(drop=True) if notes else None
    return Column(values, "category" if len(levels) else "empty", written=written, notes=notes)
