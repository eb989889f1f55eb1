"""A user's file, and the cohort that was read from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..cohort.options import Options, answered
from ..cohort.reader import read_file
from ..cohort.table import Cohort
from ..memo import new_token


@dataclass(frozen=True, eq=False)
class Source:
    """A cohort, with the bytes that it was read from if it may need to be read again."""

    cohort: Cohort
    content: bytes = b""
    token: str = field(default_factory=new_token)

    @classmethod
    def read(cls, content: bytes, name: str, fictional: bool = False, **options: Any) -> Source:
        cohort = read_file(content, name, Options(**options))
        return cls(replace(cohort, fictional=fictional or cohort.fictional), content)

    def answering(self, answer: Mapping[str, Any]) -> Source:
        """Read again, with these keywords of `read_cohort` added to the others."""
        return self.reread(answered(self.cohort.options, answer))

    def reread(self, options: Mapping[str, Any]) -> Source:
        return Source.read(self.content, self.cohort.name, self.cohort.fictional, **options)
