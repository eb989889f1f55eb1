"""The models as the page's settings have them, and the boxes that choose among them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import streamlit as st

from core.consult.consultation import Consultation
from core.errors import DataError
from core.evaluation.analysis import Analysis
from core.evaluation.candidates import candidates, model_label, refit_settings
from core.evaluation.comparison import Comparison
from core.posterior.fit import Fit
from core.reports.tables import model_name
from core.study.sample import Sample
from core.study.settings import Settings

from ..shared.text import say
from ..shared.visit import ModelInUse, current_visit
from ..shared.widgets import pick, pick_column, view, working
from .verdict import Verdict


@dataclass(frozen=True)
class Bench:
    verdict: Verdict

    @property
    def analysis(self) -> Analysis:
        return self.verdict.analysis

    @property
    def settings(self) -> Settings:
        return self.verdict.settings

    @property
    def comparison(self) -> Comparison:
        """The first to ask for it waits for the cross-validation."""
        return self.verdict.reach()

    @property
    def sample(self) -> Sample:
        return self.analysis.sample

    @property
    def token(self) -> str:
        return self.analysis.token

    @property
    def candidates(self) -> list[str]:
        return candidates(self.sample, self.settings.method)

    @property
    def keys(self) -> list[str]:
        """The candidates that have scores."""
        return [key for key in self.candidates if key in self.comparison.judged]

    @property
    def has_models(self) -> bool:
        """Where maximum likelihood has no answer, a model may have scores and still be no fit."""
        if self.settings.method == "mle":
            return not all(map(self.comparison.fault, self.keys))
        return bool(self.keys)

    @property
    def usable(self) -> list[str]:
        """Those that may go to the Patient page."""
        return [key for key in self.keys if not self._obstacle(key)]

    def _obstacle(self, key: str) -> str:
        return self.comparison.fault(key) or self.comparison.confounding(key)

    def say_whether_in_use(self, key: str) -> None:
        """A model of the same name is another, if this page's settings have changed it."""
        chosen, settings = self.analysis.chosen, self.analysis.study.settings
        if key == chosen and refit_settings(self.settings, key) == refit_settings(settings, key):
            say("The Patient page uses this model.", "note")
        else:
            in_use = model_name(current_visit().fit)
            again = ", with other settings" if key == chosen else ""
            say(f"The Patient page does not use this model. It uses: {in_use}{again}.", "note")

    def warn_about(self, key: str) -> None:
        for caution in self.comparison.cautions(key):
            say(caution, "warning")

    def fit(self, key: str) -> Fit:
        with working("Fitting"):
            return self.analysis.fit(key, self.settings)

    def button(self, label: str, disabled: bool) -> bool:
        """A click counts only for the study and the settings under which it was drawn."""
        shown = hash((current_visit().token, self.token, self.settings))
        return st.button(label, f"{label}-{shown}", disabled=disabled)

    def use(self, key: str, sampled: Fit | None = None) -> None:
        """Send a model to the Patient page."""
        if obstacle := self._obstacle(key):
            raise DataError(obstacle)
        if sampled:
            analysis = self.analysis.choosing(key, sampled.settings).keeping(sampled)
        else:
            analysis = self.analysis.choosing(key, self.settings)
        with working("Fitting") as progress:
            current_visit().use(ModelInUse(analysis.chosen_fit(progress), analysis))
        st.rerun()

    def view[T](self, about: Hashable, compute: Callable[[], T]) -> T:
        return view((self.token, self.settings, about), compute)

    def has_view(self, about: Hashable) -> bool:
        return (self.token, self.settings, about) in current_visit().views

    def pick_model(self) -> str:
        """It starts at the Patient page's model, or else at the recommended one."""
        chosen = self.analysis.chosen
        first = chosen if chosen in (self.usable or self.keys) else self.comparison.recommended
        return pick("Model", self.keys, first, self.token, first, format_func=model_label)

    def pick_class(self) -> int:
        """It starts at the Patient page's class."""
        outcome = self.sample.outcome
        if not (classes := outcome.spoken_classes):
            return 0
        places = list(range(len(classes)))
        visit = current_visit()
        first = outcome.usual_class
        if visit.fit.spoken_classes == classes:
            first = Consultation.of(visit.fit, visit.entered).focus
        return pick("Outcome", places, first, self.token, format_func=classes.__getitem__)

    def pick_column(self, label: str, names: Sequence[str], first: str | None = None) -> str:
        return pick_column(label, self.sample.cohort, names, first, self.token)

    def pick_predictors(self) -> list[str]:
        """Two, or the only one."""
        roles = self.sample.roles
        names = list(roles.plotted)
        if len(names) <= 2:
            return names
        across = self.pick_column("Across", names)
        others = [name for name in names if name != across]
        return [across, self.pick_column("Up", others, roles.treatment)]
