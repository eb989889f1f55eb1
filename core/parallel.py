"""Using every core. Matrices here are small, so the rows are shared out and BLAS is not."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

# Between calls that release it, the threads queue for Python's lock, so more would not help.
THREADS = min(os.cpu_count() or 1, 4)
_MANY_ROWS = 100_000
"""On fewer, NumPy's calls are too short for threads to gain."""


def serial_blas() -> Any:
    """A context. NumPy and SciPy each bring a BLAS, whose idle threads spin against the other's."""
    return _controller().limit(limits=1, user_api="blas")


def each[T, R](function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    if len(items) == 1:
        return [function(items[0])]
    with serial_blas(), ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(function, items))


def meanwhile[R](function: Callable[[], R], rows: int) -> Callable[[], R]:
    """What gives the function's result. On that many rows it may start at once, on a thread."""
    if rows < _MANY_ROWS:
        return function
    pool = ThreadPoolExecutor(1)
    future = pool.submit(function)
    pool.shutdown(wait=False)
    return future.result


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
