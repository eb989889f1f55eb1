"""The dashboard's navigation and warm-up. Start it with `streamlit run app.py`."""

from functools import partial

import streamlit as st
from starlette.middleware import Middleware

from pages.shared import gate, navigation, registry, server, tab, warm_up


def main() -> None:
    page = navigation.choose()
    with tab.attending() as standing:
        warm_up.wait()
        from pages.shared import frame, loss  # They import the engine, which is loaded by now.

        if standing == "held":
            frame.show(page)
        elif standing != "unknown":
            loss.show(standing)


registry.stated_idle_minutes()  # A bad setting is refused in one line, before the server starts.
app = st.App(
    main,
    lifespan=partial(server.lifespan, on_start=warm_up.start),
    middleware=[Middleware(gate.Gate)],
    on_script_error=server.apologise,
)
