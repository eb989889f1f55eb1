"""The server's life: keeping patients out of logs and files, and letting go of them."""

import asyncio
import gc
import logging
import traceback
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser

from . import memory, sessions, tab


@asynccontextmanager
async def lifespan(app: object, on_start: Callable[[], object]) -> AsyncIterator[None]:
    # By default an upload over 1 MB passes through a temporary file.
    MultiPartParser.spool_max_size = (st.get_option("server.maxUploadSize") + 1) * 2**20
    logging.setLogRecordFactory(record_without_values)
    memory.use_one_heap()
    gc.freeze()  # Streamlit looks for garbage after every run, and its own modules hold none.
    gc.enable()
    tab.start()
    on_start()
    chores = [
        asyncio.create_task(_every(1, tab.sweep)),
        asyncio.create_task(_every(5, sessions.age_downloads)),
    ]
    yield
    for chore in chores:
        chore.cancel()


async def _every(seconds: float, chore: Callable[[], None]) -> None:
    while True:
        await asyncio.sleep(seconds)
        try:
            chore()
        except Exception:  # One failure must not leave all later patients in memory.
            logging.getLogger(__name__).exception("A sweep failed")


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
