"""A study's description, to and from the saved format's record.

Only this file knows both. When a class changes, its conversion changes and the format does not.
"""

from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np

from ..cohort.names import label
from ..cohort.options import by_column
from ..saving import study_schema
from .study import Description


def to_record(description: Description, keeps_gaps: bool) -> study_schema.Study:
    """A field that the format lacks is an error, and is never left out."""
    fields: dict[str, Any] = asdict(description) | {"keeps_gaps": keeps_gaps}
    reading, roles = fields["reading"], fields["roles"]
    for option in reading.keys() & {"missing", "keep"}:
        reading[option] = by_column(reading[option])
    for role in ("event", "control"):
        if not isinstance(roles[role], str | float | None):
            roles[role] = label(roles[role])
    roles["ruled_out"] = sorted(roles["ruled_out"])
    fields["answered"] = sorted(fields["answered"])
    return msgspec.convert(msgspec.to_builtins(fields, enc_hook=_plain), study_schema.Study)


def from_record(record: study_schema.Study) -> Description:
    return msgspec.convert(msgspec.to_builtins(record), Description)


def _plain(value: np.generic) -> Any:
    return value.item()
