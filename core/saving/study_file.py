"""A study as one ZIP archive: a warning, the study's record, its data and its saved model.

Members are read into memory by name. Nothing is unpacked to disk, and nothing is run.
"""

import hashlib
import io
import os
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import msgspec

from ..errors import DataError
from ..version import VERSION
from .study_schema import FORMAT, FORMAT_VERSION, Study

SUFFIX = ".study"
_WARNING = "HOLDS PATIENT DATA.txt"
_RECORD = "study.json"
_MODEL = "model.json"
_WARNING_TEXT = b"""\
THIS FILE HOLDS PATIENT DATA.

It is a study saved by ihh-dashboard. It has the whole of the file that was uploaded: every row,
column and sheet, with any names and IDs. It is not encrypted. Store it and send it only as you
would that file.

To open it, upload it to the dashboard as it is. To share the model without the patients, choose
"Saved model" there.
"""
_MOST_RECORD_MEGABYTES = 10
_MOST_MEMBER_MEGABYTES = 300
_MOST_FILE_MEGABYTES = 620
_MOST_ENTRIES = 20_000
"""Counted by their signature, so those of a workbook inside may count too."""
_DAMAGED = (
    "This saved study is damaged or was edited. Open another copy, or upload the cohort's own file."
)


class Contents(NamedTuple):
    study: Study
    data: bytes
    """The user's file, byte for byte."""
    model: bytes
    """As `model_file` writes it."""


class _Version(msgspec.Struct):
    """All that every version has in common."""

    format: str
    format_version: int


class _Envelope(_Version):
    software: dict[str, str]
    data: str
    """The name of the member that has it."""
    checksums: dict[str, str]
    study: Any


def file_name(cohort_name: str) -> str:
    stem = re.sub(r"\W+", "-", PurePosixPath(cohort_name).stem)[:60].strip("-")
    return f"{stem or 'study'}-PATIENT-DATA{SUFFIX}"


def is_study(content: bytes) -> bool:
    """By the name of its first member; or, if it was zipped again, by the list at its end."""
    is_named = _WARNING.encode() in content[:100] or _RECORD.encode() in content[-2000:]
    return content.startswith(b"PK") and is_named


def holds_study(path: str | os.PathLike[str]) -> bool:
    """Only its ends are read. False for a file that cannot be opened, or a pipe."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        start = file.read(100)
        file.seek(max(os.path.getsize(path) - 2000, 0))
        return is_study(start + file.read())


def read(path: str | os.PathLike[str]) -> bytes:
    try:
        _check_size(Path(path).stat().st_size, _MOST_FILE_MEGABYTES, f"'{path}'")
        return Path(path).read_bytes()
    except OSError as error:
        raise DataError(f"Cannot open '{path}': {error.strerror}. Check the path.") from error


def encode(contents: Contents) -> bytes:
    suffix = re.search(r"\.[A-Za-z0-9]{1,8}$", contents.study.file)
    data = "patient-data" + (suffix[0] if suffix else ".csv")
    checksums = _checksums(contents.study, contents.data, contents.model)
    software = {"ihh-dashboard": VERSION}
    envelope = _Envelope(FORMAT, FORMAT_VERSION, software, data, checksums, contents.study)
    members = {
        _RECORD: msgspec.json.format(msgspec.json.encode(envelope)),
        data: contents.data,
        _MODEL: contents.model,
    }
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        # First and not compressed, so that a text editor shows it too.
        archive.writestr(_WARNING, _WARNING_TEXT, zipfile.ZIP_STORED)
        for name, content in members.items():
            _check_member(name, len(content))
            archive.writestr(name, content)
    return written.getvalue()


def decode(content: bytes) -> Contents:
    if not is_study(content):
        raise DataError(f"This file is not a saved study. Choose one that ends in {SUFFIX}.")
    # Listing millions of members would itself take minutes.
    if content.count(b"PK\x01\x02") > _MOST_ENTRIES:
        raise DataError(_DAMAGED)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.infolist():
                _check_member(member.filename, member.file_size)
            envelope = _open_envelope(_member(archive, _RECORD))
            study = msgspec.convert(envelope.study, Study)
            data, model = _member(archive, envelope.data), _member(archive, _MODEL)
        checksums = _checksums(envelope.study, data, model)
    except DataError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        OverflowError,
        RuntimeError,
        ValueError,
    ) as error:
        raise DataError(_DAMAGED) from error
    if checksums != envelope.checksums:
        raise DataError(_DAMAGED)
    return Contents(study, data, model)


def _open_envelope(content: bytes) -> _Envelope:
    found = msgspec.json.decode(content, type=_Version)
    if found.format != FORMAT or found.format_version < 1:
        raise DataError(_DAMAGED)
    if found.format_version > FORMAT_VERSION:
        raise DataError(
            f"This study was saved in format version {found.format_version} by a newer release, "
            f"and this one reads up to version {FORMAT_VERSION}. Upgrade ihh-dashboard."
        )
    return msgspec.json.decode(content, type=_Envelope)


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than its stated size is unpacked, which `zipfile` ensures only for these methods."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DataError(_DAMAGED)
    with archive.open(member) as file:
        return file.read(member.file_size)


def _check_member(name: str, size: int) -> None:
    if name == _RECORD:
        _check_size(size, _MOST_RECORD_MEGABYTES, "This study's description")
    _check_size(size, _MOST_MEMBER_MEGABYTES, "A part of this study")


def _check_size(size: int, megabytes: int, what: str) -> None:
    if size > megabytes * 2**20:
        raise DataError(
            f"{what} is {size / 2**20:,.0f} MB, and the limit in a saved study is {megabytes} MB."
        )


def _checksums(study: Any, data: bytes, model: bytes) -> dict[str, str]:
    parts = {"study": msgspec.json.encode(study), "data": data, "model": model}
    return {name: hashlib.sha256(part).hexdigest() for name, part in parts.items()}
