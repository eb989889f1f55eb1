"""The flow of patients, as boxes and arrows."""

from typing import Any

from plotly.graph_objects import Figure

from . import theme

_LINE_HEIGHT = 16
_END_HEIGHT = 44
_STEM, _BRANCH = 0.25, 0.46
"""Across the figure: the arrow down, and where the exclusions start."""


def diagram(start: str, exclusions: list[str], end: str) -> Figure:
    lines = [theme.plain(text, 44) for text in exclusions] or ["None"]
    left_out = "<br>".join(["<b>Left out</b>", *lines])
    height = 2 * _END_HEIGHT + 60 + _LINE_HEIGHT * (1 + left_out.count("<br>"))
    middle, top = height / 2, height - _END_HEIGHT
    parts = [
        _box(f"<b>{theme.plain(start)}</b>", _STEM, top, yanchor="bottom"),
        _box(left_out, _BRANCH, middle, xanchor="left", align="left"),
        _box(f"<b>{theme.plain(end)}</b>", _STEM, _END_HEIGHT, yanchor="top"),
        _arrow((_STEM, top), (_STEM, _END_HEIGHT)),
        _arrow((_STEM, middle), (_BRANCH, middle)),
    ]
    across = {"range": [0, 1], "visible": False}
    up = {"range": [0, height], "visible": False}
    margin = dict.fromkeys("lrtb", 0)
    return theme.figure([], across, up, height=height, annotations=parts, margin=margin)


def _box(text: str, x: float, y: float, **more: str) -> dict[str, Any]:
    frame = {"bordercolor": theme.BLUE, "borderwidth": 1.5, "borderpad": 9, "font": {"size": 12}}
    return {"text": text, "x": x, "y": y, "showarrow": False} | frame | more


def _arrow(start: tuple[float, float], end: tuple[float, float]) -> dict[str, Any]:
    style = {"text": "", "arrowhead": 2, "arrowwidth": 1.5, "arrowcolor": theme.GREY}
    tail = {"ax": start[0], "ay": start[1], "axref": "x", "ayref": "y"}
    return {"x": end[0], "y": end[1]} | tail | style
