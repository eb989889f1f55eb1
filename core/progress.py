"""How long work tells its caller where it is."""

from collections.abc import Callable

type Progress = Callable[[float, str], None]
"""Called with the share of the work that is done, and what is being done.

It may raise an exception, to stop the work.
"""


def silent(share: float, doing: str) -> None:
    """Report nothing."""


def part(progress: Progress, index: int, count: int, name: str) -> Progress:
    """The progress of one of `count` equal parts of some work."""
    return lambda share, doing: progress((index + share) / count, f"{name}: {doing}")
