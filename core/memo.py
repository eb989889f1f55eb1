"""Results that are computed once, and kept for their owner alone."""

import threading
from collections.abc import Callable, Hashable
from typing import Any
from uuid import uuid4


def new_token() -> str:
    """A name for something that results depend on, to stand for it in their keys."""
    return uuid4().hex


class Memo:
    """The latest `most` results. A key must name everything that its result depends on."""

    def __init__(self, most: int) -> None:
        self.most = most
        self._lock = threading.Lock()
        self._results: dict[Hashable, Any] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._results

    def get[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._results:
                self._results[key] = self._results.pop(key)
                return self._results[key]
        result = compute()
        with self._lock:
            self._results[key] = result
            if len(self._results) > self.most:
                del self._results[next(iter(self._results))]
        return result
