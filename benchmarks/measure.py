"""Timing, and the table of results."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    """Seconds, unless `unit` says otherwise."""
    peer: str = ""
    theirs: float | None = None
    note: str = ""
    unit: str = "s"

    def __str__(self) -> str:
        theirs = "" if self.theirs is None else f"{self.peer}: {self._spelled(self.theirs)}"
        ratio = "" if self.theirs is None else f"{self.theirs / self.ours:.2f}"
        return f"| {self.work} | {self._spelled(self.ours)} | {theirs} | {ratio} | {self.note} |"

    def _spelled(self, value: float) -> str:
        if self.unit == "s" and value < 1:
            return f"{1000 * value:.3g} ms"
        return f"{value:.4g} {self.unit}".strip() if self.unit != "s" else f"{value:.3g} s"


HEADER = "| Work | Ours | Peer | Peer ÷ ours | Notes |\n|---|---|---|---|---|"


def once(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The median of warm runs: 15, or as many as fit in two seconds. Work over 5 s is run once."""
    first, result = once(work)
    times: list[float] = []
    while first < 5 and len(times) < 15 and sum(times) < 2:
        times.append(once(work)[0])
    return median(times or [first]), result


def peak(work: Callable[[], Any]) -> str:
    """What Python and NumPy allocate for the work, beyond what was already held."""
    tracemalloc.start()
    work()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"peak {most / 2**20:,.0f} MB"


def error(estimate: Any, truth: Any) -> float:
    """Root-mean-square, in points out of 100."""
    return 100 * float(np.sqrt(np.mean((np.asarray(estimate) - np.asarray(truth)) ** 2)))


def interval_score(lower: Any, upper: Any, truth: Any) -> float:
    """A 95% interval's width plus 40 times any miss (Gneiting and Raftery 2007), in points."""
    lower, upper, truth = np.asarray(lower), np.asarray(upper), np.asarray(truth)
    miss = np.maximum(lower - truth, 0) + np.maximum(truth - upper, 0)
    return 100 * float(np.mean(upper - lower + 40 * miss))
