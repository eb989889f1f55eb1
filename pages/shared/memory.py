"""Giving freed memory back to the system."""

import ctypes
import gc
import platform
import threading

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def use_one_heap() -> None:
    """Each run has a new thread, whose separate heap could not be given back."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release_soon() -> None:
    """Once the present run has ended, and Streamlit has dropped what that did not draw."""
    timer = threading.Timer(2, _release)
    timer.daemon = True
    timer.start()


def _release() -> None:
    import pyarrow

    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
