"""A model's record as one JSON file, inside an envelope that names its format and version."""

import hashlib
import os
import secrets
import stat
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ..errors import DataError
from ..version import VERSION
from . import study_file, version_1
from .schema import FORMAT, FORMAT_VERSION, Model

_MIGRATIONS = {1: version_1.migrate}
"""From each earlier version to the next."""
_MOST_BYTES = 300 * 2**20
_LARGEST_NUMBER = 1e24
_DAMAGED = "This saved model is damaged or was edited. Ask for a fresh copy, or fit it again."
_FOREIGN = "This file is not a saved model. Choose a .json file that this dashboard saved."


class _Envelope(msgspec.Struct):
    format: str
    format_version: int
    software: dict[str, str] = {}
    checksum: str = ""
    model: Any = None


class _Array(msgspec.Struct):
    shape: tuple[int, ...]
    values: list[float]


def encode(record: Model) -> bytes:
    # The checksum is of what a reader will decode.
    model = msgspec.json.decode(msgspec.json.encode(record, enc_hook=_from_numpy))
    if _largest_number(model) > _LARGEST_NUMBER:
        raise DataError(
            f"This model holds a number beyond {_LARGEST_NUMBER:g}, and cannot be saved. Give the "
            "column with such values in a larger unit, and fit it again."
        )
    try:
        msgspec.convert(model, Model, dec_hook=_to_numpy)
    except msgspec.ValidationError as error:
        raise DataError(f"This model was not saved, since it would not open: {error}.") from error
    software = {"ihh-dashboard": VERSION}
    software |= {name: version(name) for name in ("numpyro", "jax", "numpy", "pandas")}
    return msgspec.json.encode(_Envelope(FORMAT, FORMAT_VERSION, software, _checksum(model), model))


def decode(content: bytes) -> Model:
    """Read data only: nothing in the file is run."""
    envelope = _open_envelope(content.removeprefix(b"\xef\xbb\xbf"))
    model = envelope.model
    try:
        for earlier in range(envelope.format_version, FORMAT_VERSION):
            model = _MIGRATIONS[earlier](model)
        return msgspec.convert(model, Model, dec_hook=_to_numpy)
    except (LookupError, TypeError, ValueError) as error:
        raise DataError(_DAMAGED) from error


def read(path: str | os.PathLike[str]) -> bytes:
    """Of a saved study, only the model is taken. No patient's row goes any further."""
    if study_file.holds_study(path):
        return study_file.decode(study_file.read(path)).model
    try:
        if Path(path).stat().st_size > _MOST_BYTES:
            raise DataError(f"'{path}' is too large to be a saved model. Choose another file.")
        return Path(path).read_bytes()
    except OSError as error:
        raise DataError(f"Cannot open '{path}': {error.strerror}. Check the path.") from error


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace `path` with all of `content`, or leave it as it was."""
    target = Path(os.path.realpath(path))  # Through a link, and not in place of it.
    if os.path.exists(target) and not os.path.isfile(target):
        raise DataError(f"Cannot write '{path}': it is not a file. Choose another place.")
    # `tempfile` makes what only its owner can read, and on Windows even a move keeps that.
    draft = target.parent / f".saving-{secrets.token_hex(8)}"
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # There may be no such file yet, or no modes on this drive.
                draft.chmod(target.stat().st_mode | stat.S_IWUSR)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise DataError(
            f"Cannot write '{path}': {error.strerror}. Choose another place."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _open_envelope(content: bytes) -> _Envelope:
    try:
        envelope = msgspec.json.decode(content, type=_Envelope)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise DataError(_DAMAGED if FORMAT.encode() in content[:200] else _FOREIGN) from error
    if envelope.format != FORMAT:
        raise DataError(_FOREIGN)
    if envelope.format_version > FORMAT_VERSION:
        raise DataError(
            f"This model was saved in format version {envelope.format_version} by a newer release, "
            f"and this one reads up to version {FORMAT_VERSION}. Upgrade ihh-dashboard."
        )
    try:
        is_intact = envelope.checksum == _checksum(envelope.model)
    except OverflowError as error:  # MessagePack has no integer beyond 64 bits.
        raise DataError(_DAMAGED) from error
    if not is_intact or _largest_number(envelope.model) > _LARGEST_NUMBER:
        raise DataError(_DAMAGED)
    return envelope


def _largest_number(model: Any) -> float:
    largest = 0.0
    waiting = [model]
    while waiting:
        part = waiting.pop()
        if isinstance(part, float | int):
            largest = max(largest, abs(part))
        elif isinstance(part, list | dict):
            waiting.extend(part.values() if isinstance(part, dict) else part)
    return largest


def _checksum(model: Any) -> str:
    """Of the content, not its layout, so that reformatting the file does no harm."""
    return hashlib.sha256(msgspec.msgpack.encode(model, order="sorted")).hexdigest()


def _from_numpy(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _Array(value.shape, value.ravel().tolist())
    return value.item()


def _to_numpy(kind: type, value: Any) -> np.ndarray:
    array = msgspec.convert(value, _Array)
    return np.array(array.values, float).reshape(array.shape)
