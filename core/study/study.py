"""One description of a study, which the pages, the command line and the report all share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import pandas as pd

from ..cohort.identity import lasting_traits
from ..cohort.names import label
from ..cohort.reader import as_cohort
from ..cohort.table import Cohort
from ..outcomes.choosing import holds_classes, outcome_columns, takes_an_order
from .preparing import prepare
from .role_names import says_when
from .roles import Roles
from .sample import Sample
from .settings import Settings
from .source import Source


@dataclass(frozen=True)
class Description:
    """All of a study but its data."""

    file: str
    fictional: bool
    reading: dict[str, Any]
    """The options of `read_cohort`, which hold the answers to its doubts."""
    roles: Roles
    settings: Settings
    uses_measurements: bool
    answered: frozenset[str]
    account: dict[str, str]


@dataclass(frozen=True, eq=False)
class Study:
    source: Source
    roles: Roles
    """As the user gave them. A sample's have the defaults filled in."""
    settings: Settings = field(default_factory=Settings)
    uses_measurements: bool = True
    """False where the chosen model leaves the optional measurements out."""
    answered: frozenset[str] = frozenset()
    """The questions about it that need not be asked again."""
    account: dict[str, str] = field(default_factory=dict)
    """What only the user can say of it, such as its setting: their words, by topic."""

    @classmethod
    def from_keywords(
        cls,
        data: Cohort | pd.DataFrame,
        outcome: str,
        predictors: Sequence[str],
        keywords: Mapping[str, Any],
    ) -> Study:
        """Sort the keywords of `core.fit` into roles and settings."""
        of_settings = {setting.name for setting in fields(Settings)}
        settings = Settings(**{k: v for k, v in keywords.items() if k in of_settings})
        stated = {k: v for k, v in keywords.items() if k not in of_settings}
        stated |= {"outcome": outcome, "predictors": predictors}
        roles = _with_order_of(data, Roles.from_keywords(stated, column_names(data)))
        # Text is typed only in the columns that have a role, since a frame may have hundreds.
        wanted = [*outcome_columns(roles.outcome_request), *roles.columns, *roles.categorical]
        names = column_names(data)
        if roles.treatment and roles.design != "randomised":
            wanted = names  # Any of them may have gone with the treatment.
        cohort = as_cohort(data, [*wanted, *lasting_traits(names), *filter(says_when, names)])
        # Maximum likelihood cannot relax proportional odds, so it takes no order from labels alone.
        is_unstated = not (roles.family or roles.order)
        if settings.method == "mle" and is_unstated and holds_classes(cohort, roles.outcome):
            roles = replace(roles, ruled_out=roles.ruled_out | {"order"})
        return cls(Source(cohort), roles, settings)

    @classmethod
    def restore(cls, description: Description, content: bytes) -> Study:
        """The study that is described, on a file's bytes."""
        return cls(
            source=Source.read(
                content, description.file, description.fictional, **description.reading
            ),
            roles=description.roles,
            settings=description.settings,
            uses_measurements=description.uses_measurements,
            answered=description.answered,
            account=description.account,
        )

    @property
    def description(self) -> Description:
        return Description(
            file=self.cohort.name,
            fictional=self.cohort.fictional,
            reading=self.cohort.options,
            roles=self.roles,
            settings=self.settings,
            uses_measurements=self.uses_measurements,
            answered=self.answered,
            account=self.account,
        )

    @property
    def cohort(self) -> Cohort:
        return self.source.cohort

    def having_answered(self, question: str) -> Study:
        return replace(self, answered=self.answered | {question})

    def revised(self, source: Source, roles: Roles) -> Study:
        """The chosen model stays as long as the outcome and the measurements do."""
        if (roles.outcome, roles.optional) == (self.roles.outcome, self.roles.optional):
            return replace(self, source=source, roles=roles)
        return Study(source, roles, answered=self.answered, account=self.account)

    def sample(self) -> Sample:
        return prepare(self.cohort, self.roles, self.settings.keeps_gaps)


def column_names(data: Cohort | pd.DataFrame) -> list[str]:
    """As a cohort would have them, with no column typed."""
    if isinstance(data, pd.DataFrame):
        return [" ".join(str(name).split()) for name in data]
    return list(as_cohort(data).kinds)


def _with_order_of(data: Cohort | pd.DataFrame, roles: Roles) -> Roles:
    """An ordered pandas column has its own."""
    request = roles.outcome_request
    is_settled = request.order or request.unordered or request.categorical or request.time
    if is_settled or request.event is not None or not isinstance(data, pd.DataFrame):
        return roles
    column = data.iloc[:, column_names(data).index(roles.outcome)]
    is_ordered = getattr(column.dtype, "ordered", False) and column.nunique() > 2
    if is_ordered and takes_an_order(roles.family):
        return replace(roles, order=tuple(map(label, column.cat.categories)))
    return roles
