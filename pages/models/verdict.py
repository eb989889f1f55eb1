"""Which model to use: the sentence at the top of the page, and the wait for it."""

from collections.abc import Callable
from dataclasses import dataclass

from streamlit.delta_generator import DeltaGenerator

from core.errors import DataError
from core.evaluation.analysis import Analysis
from core.evaluation.comparison import Comparison
from core.reports import tables
from core.study.settings import Settings

from ..shared.text import say
from ..shared.widgets import progress_bar

_TESTING = "Which model is best? Testing each on patients that it has not seen."


@dataclass
class Verdict:
    analysis: Analysis
    settings: Settings
    place: DeltaGenerator
    _comparison: Comparison | None = None

    def announce(self) -> None:
        """Say it if it is known, and else that it is coming."""
        if self.analysis.has_compared(self.settings):
            self.reach()
        else:
            self.place.progress(0, _TESTING)

    def reach(self, so_far: Callable[[Comparison], object] = id) -> Comparison:
        """Cross-validate the models, unless that is done, and say the result."""
        if self._comparison is None:
            progress = progress_bar(self.place, _TESTING)
            try:
                found = self.analysis.compare(self.settings, progress=progress, so_far=so_far)
            except DataError:
                self.place.empty()
                raise
            in_use = self.analysis.chosen, self.analysis.study.settings
            with self.place:
                say(tables.verdict(found, *in_use, "The Patient page uses"), "lead")
            self._comparison = found
        return self._comparison
