"""Where a model came from: the cohort that it was fitted to, and any that corrected it."""

from dataclasses import dataclass

_DONE = {
    "none": "Checked against {}, and its effects and level left as they were.",
    "level": "Recalibrated to {}: its overall level was corrected.",
    "slope": "Recalibrated to {}: its overall level, and how far it sets patients apart, were "
    "corrected.",
    "refit": "Recalibrated to {}: its level and effects were fitted again, leaning on the earlier "
    "model.",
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
    def sentence(self) -> str:
        cohort = self.cohort
        fictional = "fictional " if cohort.fictional else ""
        done = _DONE[self.method].format(
            f"{cohort.patients:,} {fictional}patients in {cohort.name}"
        )
        if self.kept_treatment_effect and self.method in ("slope", "refit"):
            return f"{done} The treatment's effect was kept as it was."
        return done
