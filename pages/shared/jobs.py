"""Long work that goes on in a thread of its own, whatever page its visitor turns to."""

import logging
import threading
from collections.abc import Callable

from core.errors import DataError
from core.progress import Progress, silent

_FAILED = "Something went wrong. If it happens again, report the lines that the terminal shows."


class _Cancelled(Exception):
    pass


class Job[T]:
    """It starts at once, and ends with a `result`, a `problem`, or neither if it is cancelled."""

    def __init__(self, work: Callable[[Progress], T]) -> None:
        self.share = 0.0
        self.doing = "Starting"
        self.result: T | None = None
        self.problem = ""
        self._is_cancelled = False
        self._thread = threading.Thread(target=self._run, args=[work], daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, progress: Progress = silent) -> None:
        while self.is_running:
            progress(self.share, self.doing)
            self._thread.join(0.2)

    def cancel(self) -> None:
        """The work stops when it next reports its progress."""
        self._is_cancelled = True

    def _report(self, share: float, doing: str) -> None:
        if self._is_cancelled:
            raise _Cancelled
        self.share = min(share, 1.0)
        self.doing = doing

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self.result = work(self._report)
        except _Cancelled:
            pass
        except DataError as error:
            self.problem = error.plain
        except Exception:  # Left to the thread, its message would be printed, values and all.
            logging.getLogger(__name__).exception("A job failed")
            self.problem = _FAILED
