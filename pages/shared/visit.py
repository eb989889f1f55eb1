"""All that the server holds for one visitor. Only the opening model is shared with others."""

import os
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Literal

from core.cohort.ihh import DEMONSTRATION_FILE, demonstration_cohort
from core.cohort.question import Answer, Question
from core.errors import DataError
from core.evaluation.analysis import Analysis, Findings
from core.evaluation.missing_outcomes import MissingOutcomes, missing_outcomes
from core.memo import Memo, new_token
from core.posterior.fit import Fit, load
from core.progress import Progress, silent
from core.study.editing import for_columns_of, with_answer
from core.study.proposal import propose_roles
from core.study.roles import Roles
from core.study.settings import Settings
from core.study.study import Source, Study

from . import sessions, tab
from .jobs import Job

type Asked = dict[tuple[str, str], tuple[Question, Answer | None]]
"""Questions on screen, in their order there, each with any answer that was pressed."""


@dataclass(frozen=True, eq=False)
class ModelInUse:
    """The Patient page's model, with its study. Any change makes a whole new one."""

    fit: Fit
    analysis: Analysis | None = None
    """None for a saved model, which comes without its cohort."""
    token: str = field(default_factory=new_token)
    memo: Memo = field(default_factory=lambda: Memo(8))

    def __post_init__(self) -> None:
        self.fit.check_converged()
        if self.unsettled:
            object.__setattr__(self, "fit", self.fit.awaiting_answers())

    @classmethod
    def of(cls, study: Study, progress: Progress = silent) -> ModelInUse:
        analysis = Analysis.of(study)
        return cls(analysis.chosen_fit(progress), analysis)

    @property
    def unsettled(self) -> list[str]:
        """The columns that must be asked about before any benefit is shown."""
        return self.analysis.unsettled if self.analysis else []

    def has_sample_of(self, other: ModelInUse) -> bool:
        ours, theirs = self.analysis, other.analysis
        return bool(ours and theirs and ours.token == theirs.token)

    @cached_property
    def missing_outcomes(self) -> MissingOutcomes | None:
        if self.analysis is None or self.unsettled:
            return None
        return missing_outcomes(self.fit, self.analysis.sample, self.fit.outcome.usual_class)


@cache
def opening_model() -> ModelInUse:
    """The model that the server was started with, or else the demonstration's."""
    if path := os.environ.get("IHH_DASHBOARD_MODEL"):
        return ModelInUse(load(path))
    source = Source(demonstration_cohort(), DEMONSTRATION_FILE.read_bytes())
    roles = replace(propose_roles(source.cohort), design="randomised")
    return ModelInUse.of(Study(source, roles, answered=frozenset({"design"})))


@dataclass
class Draft:
    """A file that is being set up. The study stays as it was until the user says otherwise."""

    source: Source
    roles: Roles
    purpose: Literal["cohort", "list"] = "cohort"
    knows_design: bool = False
    settings: Settings | None = None
    """The model to fit, where one has been tested on these roles."""
    problem: str = ""
    token: str = field(default_factory=new_token)
    """Changes whenever the form's boxes must be filled in afresh."""
    edits: set[str] = field(default_factory=set)
    """Those of the table of columns that have been carried out."""
    asked: Asked = field(default_factory=dict)
    asked_of_unused: Asked = field(default_factory=dict)
    """About columns that the model does not use."""

    def change(self, roles: Roles) -> None:
        self.knows_design &= roles.treatment == self.roles.treatment
        self.roles = roles
        self.problem = ""

    def refuse(self, error: DataError) -> None:
        self.problem = error.plain
        self.token = new_token()

    def start_again(self) -> None:
        self.read_as(self.source.reread({}))
        self._propose()

    def answer(self, answer: Answer) -> None:
        """Nothing changes if the file cannot be read that way."""
        if answer.reading:
            self.read_as(self.source.answering(answer.reading))
        self.change(with_answer(self.source.cohort, self.roles, answer.roles))
        self.knows_design |= "design" in answer.roles
        self.token = new_token()

    def agrees_with(self, answer: Answer) -> bool:
        """The form below the questions can undo an answer."""
        try:
            return with_answer(self.source.cohort, self.roles, answer.roles) == self.roles
        except DataError:
            return False

    def read_as(self, source: Source) -> None:
        """The roles stay, unless this is another table of the file."""
        before, after = self.source.cohort.origin, source.cohort.origin
        is_same_table = (before.sheet, before.header.names) == (after.sheet, after.header.names)
        self.source = source
        if is_same_table:
            self.change(for_columns_of(source.cohort, self.roles))
        else:
            self._propose()
        self.token = new_token()

    def _propose(self) -> None:
        self.change(propose_roles(self.source.cohort))
        self.knows_design = False
        self.asked = {}
        self.asked_of_unused = {}


@dataclass(frozen=True)
class SavedModel:
    """An upload that waits to be opened."""

    name: str
    model: ModelInUse


@dataclass
class ListToScore:
    source: Source
    about_rows: dict[str, Any] = field(default_factory=dict)
    """Answers to questions on what its rows are."""
    asked: Asked = field(default_factory=dict)
    asked_of_outcomes: Asked = field(default_factory=dict)


@dataclass
class Visit:
    model: ModelInUse = field(default_factory=opening_model)
    draft: Draft | SavedModel | None = None
    to_score: ListToScore | None = None
    entered: dict[str, Any] | None = None
    """The patient on the Patient page, once a control has moved."""
    previous: Visit | None = None
    """As it was before the last change of study."""
    successor: Visit | None = None
    """It takes this one's place before anything more is drawn."""
    refusal: str = ""
    token: str = field(default_factory=new_token)
    """The browser keeps a control's value, or a panel's patient, while this is the same."""
    lineage: str = field(default_factory=new_token)
    """It outlasts Undo, but not a new study."""
    uploader: str = field(default_factory=new_token)
    views: Memo = field(default_factory=lambda: Memo(40))
    slices: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)
    """The values of widgets that outlast a page, by their keys."""
    open_tabs: dict[str, str] = field(default_factory=dict)
    samplings: dict[tuple[str, Settings], Job[Fit]] = field(default_factory=dict)
    """Full sampling of the study's models, by key and settings. At most one is running."""
    validation: Job[Findings] | None = None
    """Of the model in use, for the Patient page's warnings and caveats."""
    has_read_warnings: bool = False

    def use(self, model: ModelInUse) -> None:
        """Go on with another model. Work on a sample that it does not share is cancelled."""
        if not model.has_sample_of(self.model):
            self.stop_work()
        self._stop_validation()
        self.model = model

    def undo(self) -> None:
        """It brings back nothing that is about to be forgotten."""
        self.successor = self.successor or self.previous

    def forget(self) -> None:
        self.successor = Visit()

    def stop_work(self) -> None:
        for job in self.samplings.values():
            job.cancel()
        self.samplings = {}
        self._stop_validation()

    def _stop_validation(self) -> None:
        if self.validation:
            self.validation.cancel()
        self.validation = None
        self.has_read_warnings = False

    @property
    def fit(self) -> Fit:
        return self.model.fit

    @property
    def analysis(self) -> Analysis | None:
        return self.model.analysis

    @property
    def holds_data(self) -> bool:
        return self.model is not opening_model() or bool(self.to_score or self.previous)

    @property
    def is_blank(self) -> bool:
        return not (self.holds_data or self.draft or self.entered)

    @property
    def table_bytes(self) -> int:
        """Roughly, of the files and tables that are held for this visitor alone."""
        return sum(len(source.content) + 8 * source.cohort.frame.size for source in self._sources())

    def _sources(self) -> set[Source]:
        sources = self.previous._sources() if self.previous else set()
        if self.analysis and self.model is not opening_model():
            sources.add(self.analysis.study.source)
        if isinstance(self.draft, Draft):
            sources.add(self.draft.source)
        elif self.draft and self.draft.model.analysis:
            sources.add(self.draft.model.analysis.study.source)
        if self.to_score:
            sources.add(self.to_score.source)
        return sources


def current_visit() -> Visit:
    holder = tab.holder()
    if getattr(holder, "visit", None) is None:
        holder.visit = Visit()
    return holder.visit


def replace_study(model: ModelInUse, entered: dict[str, Any] | None = None) -> None:
    """Go on with another model, and keep the present one for one step of undo."""
    visit = current_visit()
    previous = Visit(visit.model, to_score=visit.to_score, entered=visit.entered)
    start_over(Visit(model, entered=entered, previous=previous, lineage=previous.lineage))


def forget_draft() -> None:
    visit = current_visit()
    after = Visit(visit.model, None, visit.to_score, visit.entered, visit.previous)
    after.lineage = visit.lineage
    after.samplings, visit.samplings = visit.samplings, {}
    start_over(after)


def start_over(visit: Visit) -> None:
    """Forget everything else, widgets included."""
    if before := getattr(tab.holder(), "visit", None):
        before.stop_work()
    sessions.empty()
    tab.holder().visit = visit
