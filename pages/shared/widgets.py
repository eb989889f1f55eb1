"""Showing things. Streamlit's text elements read Markdown, so users' text goes through these."""

import re
import time
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import panel
from core.cohort.table import Cohort
from core.errors import DataError
from core.progress import Progress

from .text import say
from .visit import Visit, current_visit

type Sections = Mapping[str, Callable[[], object] | Sections]
_KEPT = "kept-"
_CHART = {"displayModeBar": False, "showSendToCloud": False}


def table(
    frame: pd.DataFrame, name: str, one_line: bool = False, marks_first: bool = False
) -> None:
    """A table of results, to be read whole."""
    cells = frame.to_html(index=False, border=0, justify="left", na_rep="–")
    if marks_first:  # The heading's row has a style, so this is the first of the body.
        cells = cells.replace("<tr>", '<tr class="marked">', 1)
    style = "scrolls one-line" if one_line else "scrolls"
    st.html(f'<div class="{style}" tabindex="0" role="region" aria-label="{name}">{cells}</div>')


def rows(frame: pd.DataFrame, name: str) -> None:
    """Patients' rows, to be scrolled through."""
    mixed = {column: "str" for column in frame if frame[column].dtype == object}
    st.dataframe(frame.astype(mixed), hide_index=True, placeholder="", alt=name)


def chart(figure: Any, name: str) -> None:
    st.plotly_chart(figure, config=_CHART, alt=name, key=name)


def side_by_side(figures: Mapping[str, Any], name: str) -> None:
    """Charts under their titles. They wrap where the screen is too narrow for them all."""
    with st.container(horizontal=True, key=f"side-by-side-{name}"):
        for number, (title, figure) in enumerate(figures.items(), start=1):
            with st.container(gap=None):
                if title:
                    say(title, "title")
                chart(figure, f"{name}, {number} of {len(figures)}" if len(figures) > 1 else name)


def download(label: str, content: Callable[[], bytes | str], name: str) -> None:
    """The file is made on the click, so no address holds it until then."""
    st.download_button(label, content, name, on_click="ignore", icon=":material/download:")


def literal_button(text: str, key: str, disabled: bool = False) -> bool:
    """Markdown leaves only code as it is. The style sheet makes it look like any other label."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return st.button(f"{fence} {' '.join(text.split())} {fence}", key, disabled=disabled)


def component_source(folder: Path) -> dict[str, str]:
    return panel.source(panel.FOLDER / "elements.js", folder)


def kept(name: str, *about: Hashable) -> dict[str, Any]:
    """A widget's keywords, to keep its value across pages for as long as `about` is the same.

    The browser holds a value by its key even after the server has forgotten it. So no key is
    used by two visits, and a change of study begins a new visit.
    """
    key = f"{_KEPT}{name}-{hash((current_visit().token, *about))}"
    return {"key": key, "persist_state": "session"}


def keep_choices(visit: Visit) -> None:
    """So that `kept` widgets outlast a reload too."""
    state = st.session_state
    for key, value in visit.choices.items():
        state.setdefault(key, value)
    now = state.to_dict()  # At one stroke, since a run that is ending may yet empty it.
    visit.choices = {key: value for key, value in now.items() if key.startswith(_KEPT)}


def pick[T](
    label: str,
    options: Sequence[T],
    first: object = None,
    *about: Hashable,
    format_func: Callable[[Any], Any] = str,
    width: int = 420,
) -> T:
    """A select box, whose options are shown letter for letter. It starts at `first`."""
    # Streamlit takes an option of None for an emptied box.
    shown = [() if option is None else option for option in options]
    chosen = st.selectbox(
        label,
        shown,
        options.index(first) if first in options else 0,
        lambda option: format_func(options[shown.index(option)]),
        width=width,
        **kept(label, tuple(options), *about),
    )
    return options[shown.index(chosen)]


def pick_column[T](
    label: str, cohort: Cohort, names: Sequence[T], first: object, *about: Hashable
) -> T:
    """By their labels. Streamlit keeps a widget's functions, so they must not hold the cohort."""
    titles = cohort.titles
    return pick(label, names, first, *about, format_func=lambda name: titles.get(name, "None"))


def tabs(sections: Sections, key: str) -> None:
    """Only the open tab is computed, and it is the open one again on return to the page.

    A section may be a group, which gets a row of tabs of its own.
    """
    open_tabs = current_visit().open_tabs
    last = open_tabs.get(key)
    names = list(sections)
    if key not in st.session_state or st.session_state[key] not in names:
        st.session_state[key] = last if last in names else names[0]
    for tab, name in zip(st.tabs(names, key=key, on_change="rerun"), names, strict=True):
        if tab.open:
            open_tabs[key] = name
            section = sections[name]
            with tab, refusals():
                if callable(section):
                    section()
                else:
                    tabs(section, f"{key}-{name}")


@contextmanager
def refusals() -> Iterator[None]:
    try:
        yield
    except DataError as error:
        say(error.plain, "error")


@contextmanager
def working(doing: str) -> Iterator[Progress]:
    """A spinner after half a second, and a bar if the work reports its progress."""
    place = st.empty()
    try:
        with st.spinner(doing, show_time=True):
            yield progress_bar(place)
    finally:
        place.empty()


def progress_bar(place: DeltaGenerator, doing: str = "") -> Progress:
    """Each report makes the browser begin again any chart that it is still setting up.

    So they are spaced by the processor's time, which leaves a busy machine longer gaps.
    """
    last = time.process_time()

    def progress(share: float, step: str) -> None:
        nonlocal last
        if time.process_time() - last > 0.6:
            last = time.process_time()
            place.progress(min(share, 1.0), f"{doing} {step}".strip())

    return progress


def view[T](key: Hashable, compute: Callable[[], T]) -> T:
    """Something derived for this visitor, computed once."""

    def work() -> T:
        with st.spinner("Working", show_time=True):
            return compute()

    return current_visit().views.get(key, work)
