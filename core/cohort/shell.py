"""Words as a command line for this system's shell, in which users' text stays text."""

import re
import shlex
import sys
from collections.abc import Iterable

_NEEDS_NO_QUOTES = re.compile(r"--[a-z-]+|\w[\w./-]*", re.ASCII)
_ESCAPES = str.maketrans(
    {'"': '""', "\n": "`n", "\r": "`r"} | {mark: f"`{mark}" for mark in "`$“”„"}
)


def command_line(words: Iterable[str], platform: str = sys.platform) -> str:
    if platform != "win32":
        return shlex.join(words)
    return " ".join(map(_for_windows, words))


def _for_windows(word: str) -> str:
    """For PowerShell. The Command Prompt reads it alike, unless it needed a backtick.

    Even then the quotes stay paired there, so nothing within them is run.
    """
    return word if _NEEDS_NO_QUOTES.fullmatch(word) else f'"{word.translate(_ESCAPES)}"'
