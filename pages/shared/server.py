"""The server's life: keeping patients out of logs and files, and letting go of them."""

import asyncio
import ctypes
import gc
import logging
import platform
import time
import traceback
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8
_sessions: dict[str, tuple[float, SessionState]] = {}
"""When each was last connected, and its state."""


@asynccontextmanager
async def lifespan(app: object, on_start: Callable[[], object]) -> AsyncIterator[None]:
    # By default an upload over 1 MB passes through a temporary file.
    MultiPartParser.spool_max_size = (st.get_option("server.maxUploadSize") + 1) * 2**20
    logging.setLogRecordFactory(record_without_values)
    if _GLIBC:  # Each run has a new thread, whose separate heap could not be given back.
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
    on_start()
    sweeping = asyncio.create_task(_close_departed())
    yield
    sweeping.cancel()


def note_visitor() -> None:
    """So that the session can be emptied once the visitor has left."""
    context = get_script_run_ctx()
    if context:
        _sessions[context.session_id] = time.monotonic(), context.session_state._state


def apologise(error: Exception) -> bool:
    st.error(
        "Something went wrong in drawing this part. Your study is unchanged. Try another setting "
        "or page; if it happens again, report it with the lines that the terminal shows."
    )
    return True


def record_without_values(*arguments: Any, **keywords: Any) -> logging.LogRecord:
    """An exception's message may quote a patient's value, so only its type and place are logged."""
    record = logging.LogRecord(*arguments, **keywords)
    error = record.exc_info[1] if record.exc_info else None
    if error:
        record.exc_text = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
        record.exc_info = None
    return record


def drop_uploads() -> None:
    """Streamlit would keep every file that a visitor has sent for as long as they stay."""
    context = get_script_run_ctx()
    if context:
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def drop_widgets() -> None:
    """Streamlit would keep every widget that a visitor has seen, and whatever each refers to."""
    context = get_script_run_ctx()
    if context:
        context.session_state._state._new_widget_state.widget_metadata.clear()


def release_memory() -> None:
    import pyarrow

    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if _GLIBC:
        _GLIBC.malloc_trim(0)


async def _close_departed() -> None:
    """Streamlit frees a departed visitor's session only when another visitor leaves."""
    grace = st.get_option("server.disconnectedSessionTTL") / 2
    while True:
        await asyncio.sleep(grace / 4)
        for session, (last_connected, state) in list(_sessions.items()):
            if runtime.get_instance().is_active_session(session):
                _sessions[session] = time.monotonic(), state
            elif time.monotonic() - last_connected > grace:
                runtime.get_instance().close_session(session)
                # The runtime still refers to the last session that it served, so it is emptied.
                SessionState.__init__(state)
                del _sessions[session]
                asyncio.get_running_loop().call_later(1, release_memory)
