"""A study with its fitted model, as one file holds them."""

import os
from dataclasses import dataclass
from typing import Any

from ..cohort.reader import file_content
from ..cohort.table import Cohort
from ..errors import DataError
from ..posterior.fit import Fit
from ..posterior.records import from_fit
from ..progress import Progress, silent
from ..saving import model_file, study_file
from ..study import records
from ..study.carrying import carry_over, check_adjusts
from ..study.study import Study
from .analysis import Analysis
from .own_cohort import joined

READ_OTHERWISE = (
    "This release reads the study's patients otherwise than the one that saved it. Its model gives "
    "the same numbers as before, but must be fitted again before it can be compared or reported."
)


@dataclass(frozen=True, eq=False)
class SavedStudy:
    """The model is stored and never fitted again, so its numbers are the same in every release."""

    study: Study
    fit: Fit
    keeps_gaps: bool = True

    def __repr__(self) -> str:
        return f"<SavedStudy of {self.cohort!r}>"

    @classmethod
    def of(cls, analysis: Analysis, fit: Fit) -> SavedStudy:
        return cls(analysis.study, fit, analysis.keeps_gaps)

    @property
    def cohort(self) -> Cohort:
        return self.study.cohort

    def analysis(self) -> Analysis | None:
        """With the stored model as its own. None if this release selects or codes other rows."""
        return joined(self.study, self.fit, self.keeps_gaps)

    def applied_to(
        self, file: str | os.PathLike[str], *, progress: Progress = silent, **keywords: Any
    ) -> SavedStudy:
        """Fitted to a later export. Keywords of `read_cohort` and `fit` override the study's."""
        analysis = Analysis.of(carry_over(self.study, *file_content(file), keywords).settled())
        check_adjusts(analysis.study, analysis.sample)
        return SavedStudy.of(analysis, analysis.chosen_fit(progress))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, whole or not at all. It holds the patients' data."""
        model_file.write_atomically(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        self.fit.check_converged()
        record = records.to_record(self.study.description, self.keeps_gaps)
        # Beside the patients' own rows, even a model that cannot be shared gives nothing away.
        model = model_file.encode(from_fit(self.fit))
        return study_file.encode(study_file.Contents(record, self.study.source.content, model))

    @classmethod
    def from_bytes(cls, content: bytes) -> SavedStudy:
        record, data, model = study_file.decode(content)
        fit = Fit.from_bytes(model)
        try:
            study = Study.restore(records.from_record(record), data)
        except ValueError as error:  # msgspec wraps the DataError that bad settings raise.
            cause = error.plain if isinstance(error, DataError) else "Its settings are damaged."
            raise DataError(f"This saved study cannot be opened. {cause}") from error
        return cls(study, fit, record.keeps_gaps)


def open_study(path: str | os.PathLike[str]) -> SavedStudy:
    """Read a study that this release saved, or any before it."""
    return SavedStudy.from_bytes(study_file.read(path))
