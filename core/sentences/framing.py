"""What a study lets its words claim."""

from dataclasses import dataclass

from ..cohort.name_hints import evident_control
from ..cohort.variable import Variable


def amount(variable: Variable, value: float | str) -> str:
    """A value in its plain words, or else with its unit."""
    if words := variable.words_for(value):
        return words
    return value if isinstance(value, str) else f"{value:.10g} {variable.unit}".strip()


@dataclass(frozen=True)
class Treatment:
    variable: Variable
    is_dose: bool
    control: float
    """The number of the value that it is compared with."""
    lowest: float

    @property
    def this(self) -> str:
        return "this dose" if self.is_dose else "this treatment"

    @property
    def control_words(self) -> str:
        """What it is compared with, to follow "with"."""
        name = self.variable.title
        if arms := self.variable.levels:
            arm = arms[int(self.control)]
            words = f"“{self.variable.spoken(arm)}”"
            stands_alone = arm == evident_control(arms) or self.variable.words_for(arm)
            return words if stands_alone else f"{name} {words}"
        if named := self.variable.words_for(self.control):
            return f"“{named}”"
        if self.control == 0:
            return "no treatment"
        if self.is_dose and self.control == self.lowest:
            return f"the lowest dose studied ({amount(self.variable, self.control)})"
        return f"{name} {amount(self.variable, self.control)}"


@dataclass(frozen=True)
class Framing:
    treatment: Treatment | None
    randomised: bool
    case_control: bool
    good: bool | None
    phrase: str | None
    baseline: str | None
    adjusted_for: tuple[str, ...]
    records_harm: bool

    @property
    def control(self) -> str:
        return self.treatment.control_words if self.treatment else ""

    def cause(self, who: str = "patients") -> str:
        """Only a randomised trial can say "because"."""
        this = self.treatment.this if self.treatment else ""
        return f"because of {this}" if self.randomised else f"among {who} who took {this}"

    @property
    def unmatched(self) -> str:
        return f"The cohort has no similar patients with {self.control}, so no comparison is given."

    @property
    def treatment_caveats(self) -> list[str]:
        if self.treatment is None:
            return []
        if self.adjusted_for:
            adjustment = f"The comparison is adjusted for {', '.join(self.adjusted_for)}."
        else:
            adjustment = "The comparison is not adjusted for anything."
        if self.randomised:
            assignment = "Treatment was assigned at random."
        else:
            assignment = (
                "These data are taken as observational, so differences that were not recorded "
                "may remain."
            )
        caveats = [f"{adjustment} {assignment}"]
        if not self.records_harm:
            caveats.append(
                "The columns used here do not record side effects. Ask about them before deciding."
            )
        return caveats
