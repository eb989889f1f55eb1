"""What a study lets its words claim."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..cohort.codes import YES_OR_NO, code_words
from ..cohort.name_hints import evident_control, means_no
from ..cohort.names import label, listed
from ..cohort.variable import Variable

_COUNTED_UNITS = ("years", "months", "weeks", "days", "hours")


def amount(variable: Variable, value: float | str) -> str:
    """A value in its plain words, or else with its unit."""
    if words := variable.words_for(value):
        return words
    return value if isinstance(value, str) else with_its_unit(value, variable.unit)


def with_its_unit(value: float, unit: str) -> str:
    """1 year, 2 years, 1 mg."""
    if value == 1 and unit in _COUNTED_UNITS:
        unit = unit.removesuffix("s")
    return f"{value:.10g} {unit}".strip()


def named_amount(variable: Variable, value: float | str) -> str:
    """Such as "Dose 20 mg"."""
    return f"{variable.bare_title} {amount(variable, value)}"


def value_among(variable: Variable, value: float | str, values: Sequence[float]) -> str:
    """As `amount`; but one of two codes is in the words that the column has on every page."""
    return variable.code_words(values).get(label(value)) or amount(variable, value)


def named_value(variable: Variable, value: float | str, values: Sequence[float]) -> str:
    """Such as "Dose 20 mg", or "Relapse: Yes"."""
    if words := variable.code_words(values).get(label(value)):
        return f"{variable.title}: {words}"
    return named_amount(variable, value)


@dataclass(frozen=True)
class Treatment:
    variable: Variable
    is_dose: bool
    control: float
    """The number of the value that it is compared with."""
    lowest: float
    values: tuple[float, ...] = ()
    """The doses that were given, if there were only a few."""

    @property
    def this(self) -> str:
        return "this dose" if self.is_dose else "this treatment"

    @property
    def control_words(self) -> str:
        """What it is compared with, to follow "with"."""
        is_lowest_dose = self.is_dose and 0 != self.control == self.lowest
        if is_lowest_dose and not self.variable.words_for(self.control):
            return f"the lowest dose studied ({amount(self.variable, self.control)})"
        return self.words(self.control)

    def words(self, value: float) -> str:
        """An arm by its number, or a dose, to follow "with"."""
        name = self.variable.title
        arms = self.variable.levels
        arm = arms[int(value)] if arms else label(value)
        if named := self.variable.words_for(arm):
            return f"“{named}”"
        if codes := code_words(name, arms or self.values, self.variable.unit):
            # Never "no treatment", since 0 may be another one.
            return f"{name} “{codes[arm]}”" if codes == YES_OR_NO else f"{name} coded {arm}"
        if arms:
            words = f"“{self.variable.spoken(arm)}”"
            is_plain = arm == evident_control(arms) and not means_no(arm)
            return words if is_plain else f"{name} {words}"
        return named_amount(self.variable, value) if value else "no treatment"


@dataclass(frozen=True)
class LeftOut:
    """Columns that a comparison of treatments is not adjusted for, by their titles."""

    confounders: tuple[str, ...] = ()
    """They went with the treatment, and nobody has said that they came after it."""
    later: tuple[str, ...] = ()
    is_unsettled: bool = False
    """Whether the user is being asked about them, and no benefit is to be given meanwhile."""


@dataclass(frozen=True)
class Framing:
    treatment: Treatment | None
    randomised: bool
    case_control: bool
    good: bool | None
    phrase: str | None
    baseline: str | None
    adjusted_for: tuple[str, ...]
    left_out: LeftOut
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
        if self.left_out.is_unsettled:
            return "No benefit is given until it is known which columns came before the treatment."
        return f"The cohort has no similar patients with {self.control}, so no comparison is given."

    @property
    def adjustment(self) -> str:
        """What the comparison of treatments allows for, and what it does not."""
        sentences = ["The comparison is not adjusted for anything."]
        if self.adjusted_for:
            sentences = [f"The comparison is adjusted for {', '.join(self.adjusted_for)}."]
        if self.randomised:
            return f"{sentences[0]} Treatment was assigned at random."
        if confounders := self.left_out.confounders:
            sentences.append(
                f"It is not adjusted for {listed(list(confounders), 'or', len(confounders))}, "
                "which went with the treatment and may explain some of the difference."
            )
        if later := self.left_out.later:
            sentences.append(f"It leaves out what is said to have come later: {', '.join(later)}.")
        sentences.append(
            "These data are taken as observational, so differences that were not recorded "
            "may remain."
        )
        return " ".join(sentences)

    @property
    def treatment_caveats(self) -> list[str]:
        if self.treatment is None:
            return []
        caveats = [self.adjustment]
        if not self.records_harm:
            caveats.append(
                "The columns used here do not record side effects. Ask about them before deciding."
            )
        return caveats
