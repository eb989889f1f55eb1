"""A study's settings, set on a later export. Whatever no longer fits is asked, never dropped."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from ..cohort.names import find_column, listed, match_column, quoted
from ..cohort.options import Options
from ..cohort.question import Question
from ..cohort.table import Cohort
from ..errors import DataError
from ..terms.shapes import SHAPES
from . import carried_reading, editing, misfits
from .imbalance import confounding_measurements
from .intake import is_on_a_fixed_day
from .questions import may_rule_out, open_questions
from .roles import DESIGNS, Roles
from .sample import Sample
from .settings import METHODS, Settings
from .study import Source, Study

_LEAST_SHARED = 2 / 3
"""Of the old file's columns, for a file to be taken unasked as a later export of it."""


@dataclass(frozen=True)
class Changes:
    """What the user says has become of the old file's columns. Each is a keyword."""

    renamed: dict[str, str]
    without: list[str]
    afresh: list[str]
    """Nothing that was said of their values holds."""
    unchanged: list[str]
    """All of it does, however they look."""

    @classmethod
    def of(cls, keywords: Mapping[str, Any], old: Cohort) -> Changes:
        def columns(keyword: str) -> list[str]:
            names = keywords.get(keyword, ())
            names = [names] if isinstance(names, str) else names
            return [find_column(name, old.kinds) for name in names]

        renamed = dict(zip(columns("renamed"), keywords.get("renamed", {}).values(), strict=True))
        return cls(renamed, columns("without"), columns("afresh"), columns("unchanged"))


@dataclass(frozen=True)
class Carried:
    study: Study
    """On the new file. Until no question is open, it lacks whatever is in question."""
    like: Study
    questions: list[Question]
    names: dict[str, str]
    """What each old column is called now, if it is there."""

    def settled(self) -> Study:
        for question in self.questions:
            raise question.error()
        if not self.study.roles.outcome:
            raise DataError("The study has no outcome left.", "Name one with outcome= (--outcome).")
        return self.study

    @property
    def is_later_export(self) -> bool:
        """Whether the file has the study's outcome, and most of its other columns."""
        old = self.like.cohort
        columns = carried_reading.file_columns(old)
        shared = sum(column in self.names for column in columns)
        for_outcome = set(_with_sources(old, [self.like.roles.outcome])) & set(columns)
        return for_outcome <= self.names.keys() and shared >= _LEAST_SHARED * len(columns)

    @property
    def notes(self) -> list[str]:
        """What was carried over, and how the files' columns differ."""
        study, old = self.study, self.like.cohort
        options = study.cohort.options
        has_design = study.roles.treatment and "design" in study.answered
        carried = {
            "roles": True,
            "labels": study.roles.labels.columns or study.roles.labels.values,
            "answers on reading it": options.keys() - {"derive"},
            "added columns": "derive" in options,
            f"design (“{DESIGNS[study.roles.design]}”)": has_design,
            "account for the report": any(study.account.values()),
            f"model ({_model_words(study)})": True,
        }
        notes = [f"Carried over from {old.name}: {listed([k for k in carried if carried[k]])}."]
        if gone := [name for name in old.kinds if name not in self.names]:
            notes.append(f"Not in this file, or left out: {quoted(gone)}.")
        if added := [name for name in study.cohort.kinds if name not in self.names.values()]:
            notes.append(f"New in this file: {quoted(added)}.")
        return notes


def carry_over(like: Study, content: bytes, name: str, keywords: Mapping[str, Any]) -> Carried:
    """`keywords` override the study's. They are those of `read_cohort`, `fit` and `Changes`."""
    old = like.cohort
    changes = Changes.of(keywords, old)
    reading, settings, _, stated = _sorted(keywords, Options, Settings, Changes)
    table = carried_reading.read_table(old, content, name, reading)
    wanted = _new_names(old, table.cohort, changes)
    source, failures = carried_reading.read_columns(table, old, wanted, changes.afresh, reading)
    if content == like.source.content:
        source = replace(source, cohort=replace(source.cohort, fictional=old.fictional))
    new = source.cohort
    names = {column: name for column, name in wanted.items() if name in new.kinds}

    roles = like.roles
    for column in changes.afresh:
        roles = editing.with_values_forgotten(roles, column)
    for column in changes.without:
        roles = editing.with_role(old, roles, column, editing.UNUSED)
    roles = editing.renamed(roles, names)
    if stated:
        roles = editing.restated(new, roles, stated)

    old_names = {name: column for column, name in names.items()}
    used = [old_names.get(name, name) for name in roles.columns]
    used = _with_sources(old, [column for column in used if column in old.kinds])
    export = _Export(like, source, roles, names, changes, failures)
    questions = [question for column in used if (question := export.misfit(column, keywords))]
    present = [names[column] for column in used if column in names]
    questions = [*carried_reading.changed_conventions(source, present, reading)] or questions
    if doubt := new.origin.header.doubt:
        questions = [doubt]
    if "sheet" not in reading and (which := carried_reading.which_sheet(old, new)):
        questions = [which]

    roles = editing.for_columns_of(new, roles)
    if not questions:
        roles = _asking_again(like, new, roles, stated)
    study = replace(
        like.revised(source, roles) if stated else replace(like, source=source, roles=roles),
        answered=_answered(like, names, roles, stated),
    )
    if settings:
        study = replace(
            study,
            settings=replace(study.settings, **settings),
            uses_measurements=study.uses_measurements or "model" in settings,
        )
    return Carried(study, like, questions, names)


def check_adjusts(study: Study, sample: Sample) -> None:
    """A model that was chosen on other patients may leave out what confounds these."""
    if not study.uses_measurements and (names := confounding_measurements(sample)):
        raise DataError(
            f"In this file {quoted(names)} went with the treatment, and the model that was chosen "
            "does not adjust for it. Use the automatic model.",
            "Give model='auto' (--model auto).",
        )


@dataclass(frozen=True)
class _Export:
    like: Study
    source: Source
    roles: Roles
    names: dict[str, str]
    changes: Changes
    failures: dict[str, str]

    def misfit(self, column: str, keywords: Mapping[str, Any]) -> Question | None:
        """About one of the old columns that the roles still need."""
        old, new, roles = self.like.cohort, self.source.cohort, self.like.roles
        name = self.names.get(column)
        if name is None:
            return self._absent(column)
        if column in self.failures and name not in keywords.get("derive", {}):
            return misfits.unreadable(column, self.failures[column])
        if not _can_be(new, name, editing.role_of(self.roles, name)):
            cause = f"In this file it is read as {new.describe(name)}, which will not do."
            return misfits.lost(column, roles, cause)
        if column in (*self.changes.unchanged, *self.changes.afresh):
            return None
        if old.column(column).sources and not new.column(name).sources:
            return misfits.now_in_the_file(column)
        is_new_file = self.source.content != self.like.source.content
        if is_on_a_fixed_day(new, name) and is_new_file and name not in keywords.get("derive", {}):
            return misfits.fixed_day(column, new.options["derive"][name][2])
        return misfits.changed_meaning(old, column, roles, new, name)

    def _absent(self, column: str) -> Question | None:
        old, new, roles = self.like.cohort, self.source.cohort, self.like.roles
        sources = old.column(column).sources
        if column in self.changes.without or not all(name in self.names for name in sources):
            return None  # Its source is asked about, or the user has let it go.
        if sources:
            cause = self.failures.get(column, "Its source is set up afresh. Add it again later.")
            return misfits.lost(column, roles, f"It cannot be worked out as before. {cause}")
        others = [name for name in new.kinds if name not in self.names.values()]
        others = [name for name in others if _can_be(new, name, editing.role_of(roles, column))]
        others.sort(key=lambda name: new.kinds[name] != old.kinds[column])
        return misfits.lost(column, roles, "This file has no column of that name.", others)


def _can_be(cohort: Cohort, name: str, role: str) -> bool:
    return cohort.kinds[name] != "empty" and role in editing.possible_roles(cohort, name)


def _sorted(keywords: Mapping[str, Any], *kinds: Any) -> list[dict[str, Any]]:
    """Those that are fields of each kind, and then the rest."""
    rest = dict(keywords)
    taken = [{f.name: rest.pop(f.name) for f in fields(kind) if f.name in rest} for kind in kinds]
    return [*taken, rest]


def _new_names(old: Cohort, new: Cohort, changes: Changes) -> dict[str, str]:
    """For each old column that is still wanted, whether or not the new file has it."""
    names = {}
    for column in old.kinds:
        if column in changes.without:
            continue
        if column in changes.renamed:
            names[column] = find_column(changes.renamed[column], new.kinds)
        else:
            names[column] = match_column(column, new.kinds) or column
    return names


def _with_sources(cohort: Cohort, names: list[str]) -> list[str]:
    """Each after the columns that it was worked out from."""

    def lineage(name: str) -> Iterator[str]:
        for source in cohort.column(name).sources:
            yield from lineage(source)
        yield name

    return list(dict.fromkeys(column for name in names for column in lineage(name)))


def _asking_again(like: Study, new: Cohort, roles: Roles, stated: Mapping[str, Any]) -> Roles:
    """A "no" holds for the columns that it was said of, and not for one that is newly in doubt."""

    def unanswered(cohort: Cohort, roles: Roles) -> list[Question]:
        return open_questions(cohort, replace(roles, ruled_out=frozenset()))

    def about(question: Question) -> list[Any]:
        return [question.key, *(answer.roles for answer in question.answers)]

    if roles.patient_id is None and new.patient_id and not like.cohort.patient_id:
        is_free = new.patient_id not in roles.columns and not (roles.counts or roles.out_of)
        if is_free and "patient_id" not in stated:
            roles = editing.with_role(new, roles, new.patient_id, "patient_id")
    before = list(map(about, unanswered(like.cohort, like.roles)))
    fresh = [question for question in unanswered(new, roles) if about(question) not in before]
    reopened = may_rule_out(fresh).difference(stated)
    return replace(roles, ruled_out=roles.ruled_out - reopened)


def _answered(
    like: Study, names: Mapping[str, str], roles: Roles, stated: Mapping[str, Any]
) -> frozenset[str]:
    """The design was said of the old treatment."""
    if "design" in stated:
        return like.answered | {"design"}
    is_same = roles.treatment == names.get(like.roles.treatment or "")
    return like.answered if is_same else like.answered - {"design"}


def _model_words(study: Study) -> str:
    settings = study.settings
    is_joint = study.roles.optional and study.uses_measurements
    shape = "Joint" if is_joint else SHAPES[settings.model].label
    return shape if settings.method == Settings.method else f"{shape}, {METHODS[settings.method]}"
