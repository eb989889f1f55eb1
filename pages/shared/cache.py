"""A file in the user's cache folder, for what is the same at every start. Never for patient data.

A file begins with a digest of its content and of all that made it, so one that is stale is ignored
just as one that is damaged. Without a folder that is the user's alone, nothing is kept.
"""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

SETTING = "IHH_DASHBOARD_CACHE"
_ROOT = Path(__file__).parents[2]
_DIGEST_BYTES = hashlib.sha256().digest_size
_WRITABLE_BY_OTHERS = 0o022


def read(name: str) -> bytes | None:
    with suppress(OSError):
        edition = _edition()
        stored = (_private_folder() / name).read_bytes()
        digest, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        if digest == hashlib.sha256(edition + content).digest():
            return content
    return None


def write(name: str, content: bytes) -> None:
    """Over the last one, so the folder never grows. A half-written file fails its digest."""
    with suppress(OSError):
        path = _private_folder() / name
        path.touch(0o600)
        path.write_bytes(hashlib.sha256(_edition() + content).digest() + content)


def _private_folder() -> Path:
    folder = Path(os.environ.get(SETTING) or _usual_folder())
    folder.mkdir(0o700, parents=True, exist_ok=True)
    found = folder.stat()
    if os.name == "posix" and (found.st_uid != os.getuid() or found.st_mode & _WRITABLE_BY_OTHERS):
        raise PermissionError("Someone else could put numbers in this folder.")
    return folder


def _usual_folder() -> Path:
    with suppress(RuntimeError):
        if (folder := platformdirs.user_cache_path("ihh-dashboard", False)).is_absolute():
            return folder
    raise FileNotFoundError("The user has no home.")


@cache
def _edition() -> bytes:
    """Of the code, the data, Python and every installed library, as the server found them."""
    libraries = [found.name for place in sys.path for found in Path(place).glob("*.dist-info")]
    digest = hashlib.sha256(repr((sys.version, sorted(set(libraries)))).encode())
    for part in ("core", "data", "pages"):
        for folder, inner, names in (_ROOT / part).walk():
            inner[:] = sorted(set(inner) - {"__pycache__"})
            for name in sorted(names):
                digest.update(os.fsencode(name) + (folder / name).read_bytes())
    return digest.digest()
