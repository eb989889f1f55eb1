"""Uploads that bring a study's settings with them to Set-up."""

from dataclasses import dataclass, field, replace
from typing import Any

from core.cohort.options import WHICH_TABLE, answered
from core.evaluation.saved_study import SavedStudy
from core.memo import new_token
from core.study.carrying import Carried, carry_over
from core.study.roles import Roles
from core.study.study import Source, Study

from .visit import Draft, SavedModel


@dataclass(frozen=True)
class UploadedStudy(SavedModel):
    saved: SavedStudy


@dataclass
class LaterExport(Draft):
    """A file that is set up like a study, until the user starts again."""

    carried: Carried | None = None
    said: dict[str, Any] = field(default_factory=dict)
    """The answers so far on what no longer fits."""

    @classmethod
    def of(cls, like: Study, source: Source) -> LaterExport:
        """Like columns do not show that it is the same trial, so that is asked again."""
        if like.roles.design == "randomised":
            roles = replace(like.roles, design=Roles.design)
            like = replace(like, roles=roles, answered=like.answered - {"design"})
        draft = cls(source, like.roles)
        draft._carry(like, _which_table(source))
        return draft

    def settle(self, answer: dict[str, Any]) -> None:
        assert self.carried
        said = answered(self.said, answer)
        for keyword in answer.keys() & self.said.keys():
            if keyword == "renamed":
                said[keyword] = self.said[keyword] | answer[keyword]
            elif keyword in ("without", "afresh", "unchanged"):
                said[keyword] = self.said[keyword] + answer[keyword]
        self._carry(self.carried.like, said)

    def read_as(self, source: Source) -> None:
        """Another table of the file is set up like the study too."""
        if self.carried and _which_table(source) != _which_table(self.source):
            self._carry(self.carried.like, _which_table(source))
        else:
            super().read_as(source)

    def start_again(self) -> None:
        self.carried = None
        self.settings = None
        super().start_again()

    def _carry(self, like: Study, said: dict[str, Any]) -> None:
        self.carried = carry_over(like, self.source.content, self.source.cohort.name, said)
        self.said = said
        self.source = self.carried.study.source
        self.change(self.carried.study.roles)
        self.knows_design = "design" in self.carried.study.answered
        self.token = new_token()


def _which_table(source: Source) -> dict[str, Any]:
    return {key: value for key, value in source.cohort.options.items() if key in WHICH_TABLE}
