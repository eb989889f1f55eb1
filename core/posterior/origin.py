"""Where a model came from: the cohort that it was fitted to, and any that corrected it."""

from dataclasses import dataclass

_DONE = {
    "none": "its level and effects were left as they were",
    "level": "its overall level was corrected",
    "slope": "its overall level, and how far it sets patients apart, were corrected",
    "refit": "its level and effects were fitted again, leaning on the earlier model",
}


@dataclass(frozen=True)
class Provenance:
    """The data that a model was fitted to."""

    name: str
    fictional: bool
    rows: int
    patients: int
    digest: str


@dataclass(frozen=True)
class Recalibration:
    cohort: Provenance
    method: str
    kept_treatment_effect: bool

    @property
    def words(self) -> str:
        """Such as "recalibrated to 400 patients in leeds.csv"."""
        cohort = self.cohort
        done = "checked against" if self.method == "none" else "recalibrated to"
        patients = "fictional patients" if cohort.fictional else "patients"
        return f"{done} {cohort.patients:,} {patients} in {cohort.name}"

    @property
    def sentence(self) -> str:
        sentence = f"This model was {self.words}: {_DONE[self.method]}."
        if self.kept_treatment_effect and self.method in ("slope", "refit"):
            return f"{sentence} The treatment's effect was kept as it was."
        return sentence
