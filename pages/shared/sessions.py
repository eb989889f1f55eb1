"""Making Streamlit let go of things. It has no public way to, so its minor version is pinned."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import streamlit as st
from streamlit import runtime
from streamlit.navigation.page import StreamlitPage
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx


def current_id() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""


def runs_a_fragment() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)


def as_part_of(page: StreamlitPage) -> AbstractContextManager[None]:
    """A widget drawn in here is the page's own. Any other is made anew when the page runs."""
    context = get_script_run_ctx()
    return context.run_with_active_hash(page._script_hash) if context else nullcontext()


def is_connected(session: str) -> bool:
    return runtime.get_instance().is_active_session(session)


def rerunner(session: str) -> Callable[[], None]:
    """For the event loop to run the script once more, even after the tab has gone."""
    found: AppSession | None = runtime.get_instance().get_app_session(session)
    if found is None:
        st.stop()
    return lambda: found.request_rerun(None)


def close(session: str) -> None:
    """Streamlit frees a departed visitor's session only when another visitor leaves."""
    runtime.get_instance().close_session(session)


def empty() -> None:
    """Streamlit would keep every widget that a visitor has seen, and whatever each refers to."""
    st.session_state.clear()
    drop_uploads()
    if context := get_script_run_ctx():
        context.session_state._state._new_widget_state.widget_metadata.clear()


def drop_uploads() -> None:
    """Streamlit would keep every file that a visitor has sent for as long as they stay."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def age_downloads() -> None:
    """Streamlit deletes a download at the second of these calls, and may never make one itself."""
    runtime.get_instance().media_file_mgr.remove_orphaned_files()
