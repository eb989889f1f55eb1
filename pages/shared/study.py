"""A study: a cohort, its roles and the chosen model. Any change makes a whole new one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

from core.cohort.reader import read_cohort
from core.cohort.roles import Roles
from core.cohort.table import Cohort
from core.evaluation.comparison import Comparison, candidate, candidates, model_key
from core.evaluation.verdict import model_label
from core.inference.fitted import Fit
from core.inference.fitting import fit_sample, with_rivals
from core.inference.sample import Sample, prepare
from core.inference.settings import Settings
from core.progress import Progress, part, silent

from .memo import Memo


def new_token() -> str:
    return uuid4().hex


@dataclass(frozen=True)
class File:
    """An upload, kept so that it can be read again with other options."""

    content: bytes
    cohort: Cohort
    token: str = field(default_factory=new_token)

    @classmethod
    def read(cls, content: bytes, name: str, **options: Any) -> "File":
        return cls(content, read_cohort(content, name=name, **options))

    def reread(self, **changes: Any) -> "File":
        cohort = File.read(self.content, self.cohort.name, **self.cohort.options | changes).cohort
        return File(self.content, replace(cohort, fictional=self.cohort.fictional))


@dataclass(frozen=True)
class Fitting:
    """A file with its roles, and every model that has been fitted to it."""

    file: File
    roles: Roles
    """As the user gave them. The sample's have the defaults filled in."""
    sample: Sample
    memo: Memo = field(default_factory=lambda: Memo(100))
    token: str = field(default_factory=new_token)

    def fit(self, key: str, settings: Settings, progress: Progress = silent) -> Fit:
        sample, own = candidate(self.sample, key, settings)
        return self.memo.get(("fit", key, own), lambda: fit_sample(sample, own, progress))

    def has_fit(self, key: str, settings: Settings) -> bool:
        return ("fit", key, candidate(self.sample, key, settings)[1]) in self.memo

    def compare(
        self,
        settings: Settings,
        progress: Progress = silent,
        so_far: Callable[[Comparison], object] = id,
    ) -> Comparison:
        """Only models whose settings have changed are validated again."""
        settings = replace(
            settings.for_refits, model="linear" if settings.method == "mle" else "auto"
        )

        def compute() -> Comparison:
            begun = self.memo.get("folds", lambda: Comparison.begin(self.sample, settings))
            comparison = replace(begun, settings=settings)
            keys = candidates(self.sample, settings.method)
            for index, key in enumerate(keys):
                own = part(progress, index, len(keys), model_label(key))
                comparison = comparison.adding(self._validate(comparison, key, own))
                so_far(comparison)
            return comparison

        return self.memo.get(("comparison", settings), compute)

    def _validate(self, comparison: Comparison, key: str, progress: Progress) -> dict:
        own = candidate(self.sample, key, comparison.settings)[1]
        return self.memo.get(("held out", key, own), lambda: comparison.validate(key, progress))

    def choose(self, key: str, settings: Settings, progress: Progress = silent) -> "Study":
        fit = self.fit(key, settings, progress)
        sample = candidate(self.sample, key, settings)[0]
        return Study(with_rivals(fit, sample), self, key)


@dataclass(frozen=True)
class Study:
    fit: Fit
    """The Patient page's model."""
    fitting: Fitting | None = None
    """None for a saved model, which comes without its cohort."""
    key: str = ""
    token: str = field(default_factory=new_token)
    memo: Memo = field(default_factory=lambda: Memo(8))

    def __post_init__(self) -> None:
        self.fit.check_converged()

    @classmethod
    def begin(
        cls, file: File, roles: Roles, progress: Progress = silent, like: "Study | None" = None
    ) -> "Study":
        """With the default model, or `like`'s if that has the same outcome and measurements."""
        fitting = Fitting(file, roles, prepare(file.cohort, roles))
        old = like.fitting.roles if like and like.fitting else None
        if like and old and (old.outcome, old.optional) == (roles.outcome, roles.optional):
            return fitting.choose(like.key, like.fit.settings, progress)
        return fitting.choose(model_key(fitting.sample, Settings()), Settings(), progress)
