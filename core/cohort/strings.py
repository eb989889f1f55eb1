"""Questions about a whole column of text, answered from its bytes.

Arrow keeps the cells of a chunk end to end in one buffer. NumPy scans that buffer many times
faster than a string function visits each cell.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def lengths(column: pa.ChunkedArray) -> np.ndarray:
    """Each cell's length in bytes."""
    return pc.binary_length(column).to_numpy()


def trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells without the white space around them."""
    chunks = [
        chunk if _all_between(chunk, "!", "~") else pc.utf8_trim_whitespace(chunk)
        for chunk in column.chunks
    ]
    return pa.chunked_array(chunks, pa.string())


def only_digits(column: pa.ChunkedArray) -> bool:
    return all(_all_between(chunk, "0", "9") for chunk in column.chunks)


def digit_values(column: pa.ChunkedArray) -> np.ndarray:
    """The values of a column in which every cell is a single digit."""
    digits = np.concatenate([_bytes(chunk) for chunk in column.chunks])
    return (digits - ord("0")).astype(np.int64)


def any_line_break(column: pa.ChunkedArray) -> bool:
    return any((_bytes(chunk) == ord("\n")).any() for chunk in column.chunks)


def any_plus_or_leading_zero(column: pa.ChunkedArray) -> bool:
    """Whether a cell starts as `+44` or `007` does."""
    for chunk in column.chunks:
        content = _bytes(chunk)
        if len(content) == 0:
            continue
        offsets = _offsets(chunk)
        starts = offsets[:-1] - offsets[0]
        sizes = np.diff(offsets)
        first = content.take(starts, mode="clip")
        second = content.take(starts + 1, mode="clip")
        plus = first == ord("+")
        zero = (first == ord("0")) & (second >= ord("0")) & (second <= ord("9"))
        if ((plus | zero) & (sizes > 1)).any():
            return True
    return False


def _all_between(chunk: pa.Array, lowest: str, highest: str) -> bool:
    content = _bytes(chunk)
    return len(content) == 0 or (content.min() >= ord(lowest) and content.max() <= ord(highest))


def _offsets(chunk: pa.Array) -> np.ndarray:
    """Where each cell starts in the chunk's buffer, and where the last one ends."""
    _validity, offsets, _content = chunk.buffers()
    return np.frombuffer(offsets, np.int32, count=len(chunk) + 1, offset=4 * chunk.offset)


def _bytes(chunk: pa.Array) -> np.ndarray:
    _validity, _, content = chunk.buffers()
    if len(chunk) == 0 or content is None:
        return np.empty(0, np.uint8)
    offsets = _offsets(chunk)
    return np.frombuffer(content, np.uint8)[offsets[0] : offsets[-1]]
