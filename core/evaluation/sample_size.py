"""Whether there were enough patients, by Riley's criteria."""

from dataclasses import dataclass

from ..cohort.names import counted
from ..posterior.fit import Fit
from .candidates import JOINT, JOINT_KNOWN, fitted_sample
from .comparison import Comparison
from .parameters import Parameters, count_parameters

_ROUNDING = 1e-9


@dataclass(frozen=True)
class SampleSize:
    patients: int
    parameters: Parameters
    r_squared: float
    """On held-out patients."""
    needed: dict[str, int]
    """The patients that each criterion asks for. Empty if that cannot be computed."""
    needed_if_straight: dict[str, int]
    basis: str
    """How the criteria were applied to this kind of outcome."""

    @property
    def sentence(self) -> str:
        if not self.needed:
            return f"No sample size can be computed: {self._obstacle}."
        most = max(self.needed.values())
        judgement = (
            "enough" if self.patients >= most else "too few, so treat the model as provisional"
        )
        return (
            f"Riley's criteria ask for {most:,} patients for this model's "
            f"{counted(self.parameters.candidates, 'candidate parameter')}. "
            f"This cohort has {self.patients:,}: {judgement}."
        )

    @property
    def notes(self) -> list[str]:
        if not self.needed:
            return []
        notes = [
            "Candidate parameters are all that the model could have used: every slope, curve and "
            "interaction, and every change of an effect, even if screened out or shrunk away."
        ]
        if self.parameters.straight < self.parameters.candidates:
            notes.append(
                f"Counting only a straight line's {counted(self.parameters.straight, 'parameter')}"
                f", at the same R², they ask for {max(self.needed_if_straight.values()):,} "
                "patients. The full count is harsh on a model whose priors hold its curves back, "
                "and this one is lenient."
            )
        return [*notes, f"R² on held-out patients is {self.r_squared:.3g}. {self.basis}".strip()]

    @property
    def _obstacle(self) -> str:
        if not self.parameters.candidates:
            return "the model has no parameter to estimate"
        if self.r_squared > 0.5:
            return "the model predicts held-out patients exactly, which suggests a leak"
        return (
            "the model explains none of the variation in held-out patients (R² is 0 or less), and "
            "Riley's criteria need it to explain some"
        )


def sample_size(fit: Fit, comparison: Comparison, key: str, focus: int = 0) -> SampleSize:
    """The joint model's parameters include its measurements', and so does its R²."""
    judged = comparison.judged[JOINT_KNOWN if key == JOINT else key].one_class(focus)
    parameters = count_parameters(fit, fitted_sample(comparison.sample, key, fit.settings))
    r_squared = judged.explained

    def needed(count: int) -> dict[str, int]:
        has_answer = parameters.candidates and _ROUNDING < r_squared < 1 - _ROUNDING
        return judged.patients_needed(count) if has_answer else {}

    return SampleSize(
        patients=fit.source.patients,
        parameters=parameters,
        r_squared=r_squared,
        needed=needed(parameters.candidates),
        needed_if_straight=needed(parameters.straight),
        basis=judged.sample_size_basis,
    )
