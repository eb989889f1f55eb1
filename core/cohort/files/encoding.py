"""A text file's bytes, to UTF-8."""

from codecs import BOM_UTF8

import charset_normalizer

from ...errors import DataError

NOT_A_TABLE = (
    "This file is not a table that can be read. Save it as CSV, an Excel workbook, "
    "or an SPSS, Stata or SAS data file."
)
_NAMES = {"utf_8": "UTF-8", "utf_16": "UTF-16", "utf_16_le": "UTF-16", "cp1252": "Windows-1252"}


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The content without a byte-order mark, and the name of the encoding that it was in."""
    if encoding:
        try:
            return content.decode(encoding).encode().removeprefix(BOM_UTF8), encoding
        except (LookupError, UnicodeError) as error:
            raise DataError(
                f"This file cannot be read with the encoding '{encoding}'. Choose another."
            ) from error
    # Only UTF-16 has zero bytes. Nearly any others are valid Windows-1252, so it comes last.
    candidates = ["utf_16", "utf_16_le"] if b"\0" in content[:200] else ["utf_8", "cp1252"]
    matches = charset_normalizer.from_bytes(content, cp_isolation=candidates, threshold=1)
    best = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if best is None:
        raise DataError(NOT_A_TABLE, "If it is text in another encoding, set `encoding`.")
    data = content if best.encoding == "utf_8" else str(best).encode()
    return data.removeprefix(BOM_UTF8), _NAMES.get(best.encoding, best.encoding)
