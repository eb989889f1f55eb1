"""The dashboard's navigation and warm-up. Start it with `streamlit run app.py`."""

from functools import partial

import streamlit as st

from pages.shared import navigation, server, warm_up


def main() -> None:
    page = navigation.choose()
    server.note_visitor()
    warm_up.wait()
    from pages.shared import frame  # It imports the engine, which the warm-up has loaded by now.

    frame.show(page)


app = st.App(
    main,
    lifespan=partial(server.lifespan, on_start=warm_up.start),
    on_script_error=server.apologise,
)
