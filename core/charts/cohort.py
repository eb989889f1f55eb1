"""Charts of what a cohort holds."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from ..arrays import Array, independent_rng, thinned
from ..cohort.table import Cohort
from ..exploration.rates import MOST_GROUPS, bands, is_grouping, labelled, numbers
from ..exploration.tables import outcome_groups
from . import theme
from .theme import Trace, axis, with_unit

MOST_POINTS = 2500


def counts(sizes: dict[str, int]) -> Figure:
    """A labelled bar for each group of patients."""
    bars = theme.bars(list(sizes.values()), range(len(sizes)))
    bars |= {"orientation": "h", "text": [f"{size:,}" for size in sizes.values()]}
    up = axis(labels=sizes, autorange="reversed")
    return theme.figure([bars], "Patients", up, height=70 + 32 * len(sizes))


def scatter(
    views: Mapping[str, tuple[Cohort, str | None]], x: str, y: str, height: int = 380
) -> Figure:
    """Two columns, once for each view: a cohort, and the column that colours its patients."""
    parts, first = {}, next(iter(views.values()))[0]
    for title, (cohort, colour) in views.items():
        some = thinned(len(cohort.frame), MOST_POINTS)
        across, up = (_positions(cohort, name, seed)[some] for seed, name in enumerate((x, y)))
        parts[title] = (
            patients(across, up, bands(cohort, colour, 3)[some])
            if colour
            else [theme.dots(across, up)]
        )
    colours = " / ".join(dict.fromkeys(colour for _, colour in views.values() if colour))
    return theme.panels(parts, _axis(first, x), _axis(first, y), height=height, key=colours)


def patients(x: Array, y: Array, groups: pd.Categorical, **marker: object) -> list[Trace]:
    """A mark for each patient. Of two groups the second, which is usually the event, is blue."""
    names = list(groups.categories[:MOST_GROUPS])
    styles = [1, 0] if len(names) == 2 else range(len(names))
    traces = [
        theme.dots(
            x[groups.codes == code], y[groups.codes == code], name, style, **{"size": 5} | marker
        )
        for code, (name, style) in enumerate(zip(names, styles, strict=True))
    ]
    return sorted(traces, key=lambda own: -len(own["x"]))


def _positions(cohort: Cohort, name: str, seed: int) -> Array:
    """Categories are spread a little, so that patients do not hide each other."""
    if not is_grouping(cohort, name, 2):
        return numbers(cohort.frame[name]).to_numpy()
    codes = labelled(cohort.frame[name]).codes
    spread = independent_rng(seed).uniform(-0.25, 0.25, len(codes))
    return np.where(codes < 0, np.nan, codes + spread)


def _axis(cohort: Cohort, name: str) -> dict:
    levels = labelled(cohort.frame[name]).categories if is_grouping(cohort, name, 2) else ()
    return axis(with_unit(name, cohort.units.get(name)), levels)


def rates(table: pd.DataFrame, columns: Sequence[str], measure: str, scale: int) -> Figure:
    """`by_band` as discs whose area is the number of patients, so that thin cells look thin."""
    table = table[table.rows > 0]
    mean, lower, upper = (scale * table[name] for name in ("mean", "lower", "upper"))
    size = 5 + 33 * np.sqrt(table.patients / table.patients.max()).to_numpy()
    spell = "{:.0f}".format if scale == 100 else "{:.3g}".format
    text = [
        f"<b>{spell(m)}</b>"
        + ("" if np.isnan(a) else f" ({spell(a)}–{spell(b)})")
        + f"<br>n = {n:,}"
        for m, a, b, n in zip(mean, lower, upper, table.patients, strict=True)
    ]
    places, axes = _cells(table, columns)
    discs = theme.dots(*places, size=size, color=mean.to_numpy(), coloraxis="coloraxis", opacity=1)
    discs |= {"mode": "markers+text", "text": text, "textposition": "bottom center"}
    low, high = (0, 100) if scale == 100 else (mean.min(), mean.max())
    return theme.figure(
        [discs | {"hoverinfo": "text", "textfont": {"size": 11}}],
        *axes,
        height=110 + 80 * max(len(axes[1].get("ticktext", ())), 2),
        coloraxis=theme.colour_axis(measure, low, high),
    )


def band_map(values: pd.Series, columns: Sequence[str], measure: str) -> Figure:
    """A value in each combination of bands."""
    values = values.dropna()
    places, axes = _cells(values, columns)
    tiles = {"type": "heatmap", "x": places[0], "y": places[1], "z": values.to_numpy()}
    tiles |= {
        "coloraxis": "coloraxis",
        "texttemplate": "%{z:.2~r}" if values.max() < 5 else "%{z:.0f}",
        "hoverinfo": "skip",
    }
    top = values.max() if len(values) else 1
    return theme.figure([tiles], *axes, coloraxis=theme.colour_axis(measure, 0, top))


def _cells(table: pd.DataFrame | pd.Series, columns: Sequence[str]) -> tuple[list, list[dict]]:
    levels = [
        table.index.get_level_values(i).remove_unused_categories() for i in range(len(columns))
    ]
    axes = [
        axis(name, own.categories, range=[-0.65, len(own.categories) - 0.5], showgrid=False)
        for name, own in zip(columns, levels, strict=True)
    ]
    places = [np.asarray(own.codes) for own in levels]
    if len(columns) == 1:
        return [places[0], 0 * places[0]], [axes[0], {"visible": False, "range": [-0.7, 0.5]}]
    return places, axes


def distribution(cohort: Cohort, name: str, outcome: str) -> Figure:
    """A column within each outcome group, as shares of that group."""
    groups = outcome_groups(cohort, None if name == outcome else outcome)
    groups = dict(list(groups.items())[1:]) or groups
    styles = [1, 0] if len(groups) == 2 else range(len(groups))
    if counted := is_grouping(cohort, name, 8):
        values = labelled(cohort.frame[name])
        codes, places = values.codes, np.arange(len(values.categories))
        across = axis(name, values.categories)
    else:
        measured = numbers(cohort.frame[name]).to_numpy()
        edges = np.histogram_bin_edges(measured[~np.isnan(measured)], 24)
        codes = np.where(np.isnan(measured), -1, np.searchsorted(edges[1:-1], measured, "right"))
        places, across = (edges[1:] + edges[:-1]) / 2, _axis(cohort, name)
    traces = []
    for style, (label, rows) in zip(styles, groups.items(), strict=True):
        tally = np.bincount(codes[rows & (codes >= 0)], minlength=len(places))
        trace = theme.bars(places, 100 * tally / max(tally.sum(), 1), label, style)
        traces.append(trace | {"opacity": 1 if counted else 0.6})
    mode = "group" if counted else "overlay"
    return theme.figure(traces, across, "% of the group", height=280, barmode=mode, bargap=0.08)
