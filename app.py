"""The dashboard's navigation and warm-up. Start it with `streamlit run app.py`."""

import streamlit as st

from pages.shared import navigation, server


def main() -> None:
    page = navigation.choose()
    server.wait_until_warm()
    from pages.shared import frame  # Imports the engine, which the warm-up has loaded by now.

    frame.show(page)


app = st.App(main, lifespan=server.lifespan, on_script_error=server.apologise)
