"""Charts of what a cohort holds."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from ..arrays import Array, independent_rng, thinned
from ..cohort.numbers import with_unit
from ..cohort.table import Cohort
from ..exploration.gaps import Patterns
from ..exploration.rates import MOST_GROUPS, bands, common_bands
from ..exploration.values import is_grouping, labelled, numbers
from . import theme
from .theme import Trace, axis

MOST_POINTS = 2500
_SCATTER_MARGIN = {"l": 76, "r": 16, "t": 15, "b": 112}
"""Plotly draws every mark again if it has to widen one."""


def counts(sizes: dict[str, int]) -> Figure:
    """A labelled bar for each group of patients."""
    bars = theme.bars(list(sizes.values()), range(len(sizes)))
    bars |= {"orientation": "h", "text": [f"{size:,}" for size in sizes.values()]}
    y_axis = axis(labels=sizes, autorange="reversed")
    return theme.figure([bars], "Patients", y_axis, height=70 + 32 * len(sizes))


def gap_patterns(patterns: Patterns) -> Figure:
    """A line for each combination of gaps, with a mark for each column."""
    traces = []
    for name, is_missing, style in (("Recorded", False, 0), ("Missing", True, 1)):
        lines, columns = np.nonzero(patterns.is_missing == is_missing)
        traces.append(theme.dots(columns, lines, name, style, size=14) | {"hoverinfo": "skip"})
    names = [f"{rows:,} row{'s' * (rows > 1)}" for rows in patterns.rows]
    x_axis = axis(labels=patterns.titles, side="top", range=[-0.5, len(patterns.titles) - 0.5])
    y_axis = axis(labels=names, range=[len(names) - 0.5, -0.5])
    margin = {"l": 72, "r": 16, "t": 30, "b": 40}
    return theme.figure(traces, x_axis, y_axis, height=130 + 28 * len(names), margin=margin)


def scatter(
    views: Mapping[str, tuple[Cohort, str | None]],
    x: str,
    y: str,
    height: int = 380,
    order: Sequence[str] = (),
) -> dict[str, Figure]:
    """Two columns on the same axes for each view: a cohort, and the column that colours it.

    A colour means the same in every view. Values that are named in `order` take theirs by it.
    """
    coloured = {title: (cohort, name) for title, (cohort, name) in views.items() if name}
    banded = _in_order(common_bands(list(coloured.values()), 3), order)
    groups = dict(zip(coloured, banded, strict=True))
    marks = {title: _marks(cohort, x, y, groups.get(title)) for title, (cohort, _) in views.items()}
    traces = [trace for of_view in marks.values() for trace in of_view]
    first, _ = next(iter(views.values()))
    x_axis = _axis(first, x) | _holding([trace["x"] for trace in traces])
    y_axis = _axis(first, y) | _holding([trace["y"] for trace in traces])
    return {
        title: theme.figure(
            marks[title],
            x_axis,
            y_axis,
            height=height,
            key=first.title(colour) if colour else "",
            margin=_SCATTER_MARGIN,
        )
        for title, (_, colour) in views.items()
    }


def _in_order(columns: list[pd.Categorical], order: Sequence[str]) -> list[pd.Categorical]:
    """Columns that spell their values differently are left alone, so that they still match."""
    places = {level: place for place, level in enumerate(order)}
    if not all(column.categories.isin(places).any() for column in columns):
        return columns
    return [
        column.reorder_categories(
            sorted(column.categories, key=lambda level: places.get(level, len(order)))
        )
        for column in columns
    ]


def _marks(cohort: Cohort, x: str, y: str, groups: pd.Categorical | None) -> list[Trace]:
    shown = thinned(len(cohort.frame), MOST_POINTS)
    x_positions = _positions(cohort, x, seed=0)[shown]
    y_positions = _positions(cohort, y, seed=1)[shown]
    if groups is None:
        return [theme.dots(x_positions, y_positions)]
    return patients(x_positions, y_positions, groups[shown])


def _holding(positions: list[Array]) -> dict:
    """An axis's range, with a little room at each end."""
    values = np.concatenate([[], *positions])
    values = values[np.isfinite(values)]
    if not len(values) or not np.ptp(values):
        return {}
    room = 0.04 * np.ptp(values)
    return {"range": [values.min() - room, values.max() + room]}


def patients(x: Array, y: Array, groups: pd.Categorical, **marker: object) -> list[Trace]:
    """A mark for each patient. The largest group is drawn first, beneath the others."""
    names = list(groups.categories[:MOST_GROUPS])
    marker = {"size": 5} | marker
    traces = []
    for code, (name, style) in enumerate(zip(names, _styles(len(names)), strict=True)):
        rows = groups.codes == code
        traces.append(theme.dots(x[rows], y[rows], name, style, **marker) | {"legendrank": code})
    return sorted(traces, key=lambda trace: -len(trace["x"]))


def _styles(groups: int) -> Sequence[int]:
    """Of two groups the second, which is usually the event, is blue."""
    return [1, 0] if groups == 2 else range(groups)


def _positions(cohort: Cohort, name: str, seed: int) -> Array:
    """Categories are spread a little, so that patients do not hide each other."""
    if not is_grouping(cohort, name, 2):
        return numbers(cohort, name)
    codes = labelled(cohort, name).codes
    spread = independent_rng(seed).uniform(-0.25, 0.25, len(codes))
    return np.where(codes < 0, np.nan, codes + spread)


def _axis(cohort: Cohort, name: str) -> dict:
    levels = labelled(cohort, name).categories if is_grouping(cohort, name, 2) else ()
    return axis(with_unit(cohort.title(name), cohort.units.get(name)), list(levels))


def rates(table: pd.DataFrame, columns: Sequence[str], measure: str, scale: int) -> Figure:
    """`by_band` as discs whose area is the number of patients, so that thin cells look thin."""
    table = table[table["mean"].notna()]
    mean, lower, upper = (scale * table[name] for name in ("mean", "lower", "upper"))
    sizes = 5 + 33 * np.sqrt(table.patients / table.patients.max()).to_numpy()
    is_percentage = scale == 100
    captions = [
        _caption(
            centre,
            low,
            high,
            count=count,
            number_format=",.0f" if is_percentage or centre >= 100 else ".3g",
        )
        for centre, low, high, count in zip(mean, lower, upper, table.patients, strict=True)
    ]
    (x, y), (x_axis, y_axis) = _cells(table, columns)
    discs = theme.dots(x, y, size=sizes, color=mean.to_numpy(), coloraxis="coloraxis", opacity=1)
    discs |= {
        "mode": "markers+text",
        "text": captions,
        "textposition": "bottom center",
        "hoverinfo": "text",
        "textfont": {"size": 11},
    }
    low, high = (0, 100) if is_percentage else (mean.min(), mean.max())
    return theme.figure(
        [discs],
        x_axis,
        y_axis,
        height=110 + 80 * max(len(y_axis.get("ticktext", ())), 2),
        coloraxis=theme.colour_axis(measure, low, high),
    )


def _caption(mean: float, lower: float, upper: float, *, count: int, number_format: str) -> str:
    interval = "" if np.isnan(lower) else f" ({lower:{number_format}}–{upper:{number_format}})"
    return f"<b>{mean:{number_format}}</b>{interval}<br>n = {count:,}"


def band_map(values: pd.Series, columns: Sequence[str], measure: str) -> Figure:
    """A value in each combination of bands. NaN is left blank."""
    number_format = ".2g" if values.max() < 5 else ".0f"
    (x, y), (x_axis, y_axis) = _cells(values, columns)
    tiles = {
        "type": "heatmap",
        "x": x,
        "y": y,
        "z": values.to_numpy(),
        "coloraxis": "coloraxis",
        "text": ["" if np.isnan(value) else f"{value:{number_format}}" for value in values],
        "texttemplate": "%{text}",
        "hoverinfo": "skip",
    }
    top = values.max() if values.notna().any() else 1
    return theme.figure([tiles], x_axis, y_axis, coloraxis=theme.colour_axis(measure, 0, top))


def _cells(table: pd.DataFrame | pd.Series, columns: Sequence[str]) -> tuple[list, list[dict]]:
    """The x and y positions of a table indexed by one or two columns' bands, and the two axes."""
    positions = []
    axes = []
    for level, name in enumerate(columns):
        index = table.index.get_level_values(level).remove_unused_categories()
        positions.append(np.asarray(index.codes))
        limits = [-0.65, len(index.categories) - 0.5]
        axes.append(axis(name, list(index.categories), range=limits, showgrid=False))
    if len(columns) == 1:
        positions.append(np.zeros_like(positions[0]))
        axes.append({"visible": False, "range": [-0.7, 0.5]})
    return positions, axes


def distribution(cohort: Cohort, name: str, outcome: str, order: Sequence[str] = ()) -> Figure:
    """A column within each outcome group, as shares of that group. `order` is as in `scatter`."""
    groups = _by_outcome(cohort, None if name == outcome else outcome, order)
    counted = is_grouping(cohort, name, 8)
    if counted:
        values = labelled(cohort, name)
        codes = values.codes
        positions = np.arange(len(values.categories), dtype=float)
        x_axis = axis(cohort.title(name), list(values.categories))
    else:
        measured = numbers(cohort, name)
        edges = np.histogram_bin_edges(measured[~np.isnan(measured)], 24)
        codes = np.where(np.isnan(measured), -1, np.searchsorted(edges[1:-1], measured, "right"))
        positions = (edges[1:] + edges[:-1]) / 2
        x_axis = _axis(cohort, name)
    traces = []
    for label, style, rows in groups:
        known = rows & (codes >= 0)
        tally = np.bincount(codes[known], cohort.stands_for[known], len(positions))
        trace = theme.bars(positions, 100 * tally / (tally.sum() or 1), label, style)
        traces.append(trace | {"opacity": 1 if counted else 0.6})
    mode = "group" if counted else "overlay"
    key = "" if name == outcome else cohort.title(outcome)
    return theme.figure(
        traces, x_axis, "% of the group", height=280, key=key, barmode=mode, bargap=0.08
    )


def _by_outcome(
    cohort: Cohort, outcome: str | None, order: Sequence[str]
) -> list[tuple[str, int, np.ndarray]]:
    """The name, style and rows of each value or band of the outcome, and of having none."""
    if outcome is None:
        return [("All", 0, np.ones(len(cohort.frame), bool))]
    (values,) = _in_order([bands(cohort, outcome, 3)], order)
    names = list(values.categories[:MOST_GROUPS])
    groups = {name: values.codes == code for code, name in enumerate(names)}
    groups["Not recorded"] = groups.get("Not recorded", False) | (values.codes < 0)
    styles = dict(zip(names, _styles(len(names)), strict=True))
    grey = theme.COLOURS.index(theme.GREY)
    return [(name, styles.get(name, grey), rows) for name, rows in groups.items() if rows.any()]
