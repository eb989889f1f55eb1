"""The dashboard's navigation and warm-up. Start it with `streamlit run app.py`."""

from functools import partial

import streamlit as st
from starlette.middleware import Middleware

from pages.shared import first_screen, gate, navigation, registry, server, tab, warm_up


def main() -> None:
    page = navigation.choose()
    with tab.attending() as standing:
        if standing == "unknown":
            return
        if standing == "held":
            first_screen.show_until_ready(page)
        if warm_up.wait(for_every_page=not navigation.is_first(page)):
            st.rerun()  # Without the bar, so that the page is where later runs will put it.
        from pages.shared import frame, loss  # They import the engine, which is loaded by now.

        navigation.set_icon()
        if standing == "held":
            first_screen.hand_over()
            frame.show(page)
        else:
            loss.show(standing)


registry.stated_idle_minutes()  # A bad setting is refused in one line, before the server starts.
app = st.App(
    main,
    lifespan=partial(server.lifespan, on_start=first_screen.start),
    middleware=[Middleware(gate.Gate)],
    on_script_error=server.apologise,
)
