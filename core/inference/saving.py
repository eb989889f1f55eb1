"""A fitted model as one JSON file. `docs/model-format.md` describes it."""

import hashlib
import os
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ..errors import DataError
from ..version import VERSION
from .fitted import Fit

FORMAT, FORMAT_VERSION = "ihh-dashboard-model", 1
_MOST_BYTES = 300 * 2**20


class _Envelope(msgspec.Struct):
    format: str
    format_version: int
    software: dict[str, str] = {}
    checksum: str = ""
    model: Any = None


class _Array(msgspec.Struct):
    shape: tuple[int, ...]
    values: list[float]


def dumps(fit: Fit) -> bytes:
    model = msgspec.json.decode(msgspec.json.encode(fit, enc_hook=_from_array))
    software = {"ihh-dashboard": VERSION} | {
        name: version(name) for name in ("numpyro", "jax", "numpy", "pandas")
    }
    return msgspec.json.encode(_Envelope(FORMAT, FORMAT_VERSION, software, _checksum(model), model))


def loads(content: bytes) -> Fit:
    """Read data only: nothing in the file is run."""
    content = content.removeprefix(b"\xef\xbb\xbf")
    damaged = DataError(
        "This saved model is damaged or was edited. Ask for a fresh copy, or fit it again."
    )
    foreign = DataError(
        "This file is not a saved model. Choose a .json file that this dashboard saved."
    )
    try:
        envelope = msgspec.json.decode(content, type=_Envelope)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise damaged if FORMAT.encode() in content[:200] else foreign from error
    if envelope.format != FORMAT:
        raise foreign
    if envelope.format_version > FORMAT_VERSION:
        raise DataError(
            f"This model was saved in format version {envelope.format_version} by a newer release, "
            f"and this one reads up to version {FORMAT_VERSION}. Upgrade ihh-dashboard."
        )
    if envelope.format_version < 1 or envelope.checksum != _checksum(envelope.model):
        raise damaged
    try:
        return msgspec.convert(envelope.model, Fit, dec_hook=_to_array)
    except (msgspec.ValidationError, DataError) as error:
        raise damaged from error


def save(fit: Fit, path: str | os.PathLike[str]) -> None:
    write_atomically(path, dumps(fit))


def load(path: str | os.PathLike[str]) -> Fit:
    """Read a model that `Fit.save` wrote."""
    try:
        if Path(path).stat().st_size > _MOST_BYTES:
            raise DataError(f"'{path}' is too large to be a saved model. Choose another file.")
        return loads(Path(path).read_bytes())
    except OSError as error:
        raise DataError(f"Cannot open '{path}': {error.strerror}. Check the path.") from error


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace `path` with all of `content`, or leave it as it was."""
    path = Path(path)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
            with (draft := Path(folder, "draft")).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise DataError(
            f"Cannot write '{path}': {error.strerror}. Choose another place."
        ) from error


def _checksum(model: Any) -> str:
    """Of the content, not its layout, so that reformatting the file does no harm."""
    return hashlib.sha256(msgspec.msgpack.encode(model, order="sorted")).hexdigest()


def _from_array(value: Any) -> Any:
    return (
        _Array(value.shape, value.ravel().tolist())
        if isinstance(value, np.ndarray)
        else value.item()
    )


def _to_array(kind: type, value: Any) -> np.ndarray:
    array = msgspec.convert(value, _Array)
    return np.array(array.values, float).reshape(array.shape)
