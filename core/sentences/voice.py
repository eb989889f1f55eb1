"""A way of putting one outcome's estimates into words. Each outcome chooses its own."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

from ..arrays import Array
from ..cohort.variable import Variable
from .answers import Answers, Said
from .framing import Framing

INTENDED_USE = "This supports a clinician's judgement. It is not a certified medical device."


@dataclass(frozen=True)
class Picture:
    """How the Patient page draws the estimates."""

    icons: bool = False
    logarithmic: bool = False
    limits: tuple[float, float] | None = None
    axis: str = ""


@dataclass(frozen=True)
class GradeScale:
    """For the shift plot and the cut's slider, starting from the side that is spoken of."""

    grades: list[str]
    cuts: list[int]
    """The class for the cut after each grade but the last."""
    words: list[str]
    bars: tuple[str, str]
    """The names of the patient's own treatment, and of the control."""


@dataclass(frozen=True)
class Voice(ABC):
    scale: ClassVar[int] = 1
    """From an estimate to what is shown."""
    picture: ClassVar[Picture] = Picture()
    relative: ClassVar[bool] = False
    """Whether it speaks only of ratios against a typical patient, and of no absolute figure."""
    estimate_name: ClassVar[str] = "estimate"
    benefit_name: ClassVar[str] = "benefit"
    """These two head the columns of a scored list."""
    target_unit: ClassVar[str] = ""

    variable: Variable
    framing: Framing
    classes: tuple[str, ...] = ()
    focus: int = 0
    """Which of the classes is spoken of."""

    @abstractmethod
    def rounded(self, values: Array) -> Array:
        """Estimates as they are spoken."""

    @abstractmethod
    def figure(self, value: float) -> str:
        """A rounded estimate, in a sentence."""

    @abstractmethod
    def sentences(self, answers: Answers, before: Array) -> dict[str, Said]:
        """The estimate and the benefit, by place on the page.

        `before` is 1 for a patient who has the event before treatment, 0 if not, NaN if unknown.
        """

    @property
    @abstractmethod
    def measure(self) -> str:
        """What a chart's axis shows."""

    def measure_by(self, when: str) -> str:
        """The same, for a time that is said elsewhere."""
        return self.measure

    @abstractmethod
    def harms(self) -> dict[int, str]:
        """As a side effect: the words that follow the number of each class worth telling of."""

    @abstractmethod
    def harm_number(self, value: float) -> str: ...

    def harm_clause(self, value: float, words: str) -> str:
        """`words` are one of `harms`."""
        return f"{self.harm_number(value)} {words}"

    def harm_heading(self, index: int) -> str:
        """For a table's row of such numbers."""
        return replace(self, focus=index).measure

    @property
    def disagreement(self) -> float | None:
        """How far apart two models' estimates may be and still agree. None not to compare them."""
        return None

    @property
    def good(self) -> bool | None:
        return None if self.classes else self.framing.good

    @property
    def judges_a_change(self) -> bool:
        """Whether a difference may be called a gain or a loss."""
        return self.good is not None

    @property
    def caveats(self) -> list[str]:
        """What holds for every patient of the study."""
        return [
            *self.framing.treatment_caveats,
            *self.design_caveats,
            "What happens to a group of patients does not foretell what will happen to one person.",
        ]

    @property
    def design_caveats(self) -> list[str]:
        return []

    @property
    def grade_scale(self) -> GradeScale | None:
        return None

    def picture_numbers(self, answers: Answers) -> dict[str, Array]:
        """What its picture needs besides the estimate."""
        return {}

    def question(self, variable: Variable) -> str | None:
        """What to ask about a variable, where that is plainer than its name."""
        return None

    def finely(self, value: float, signed: bool = False) -> str:
        """A cohort's average is known more closely than one patient's figure."""
        return f"{self.scale * value:{'+' if signed else ''}z,.1f}"

    def of_a_group(self, mean: float) -> str:
        """A clause that gives a group's mean outcome."""
        return f"{self.measure} is {self.finely(mean)}"

    def target_words(self, target: float, side: str) -> str:
        return f"{self.scale * target:g}{self.target_unit}{side}"

    def target_problem(self, target: float) -> str | None:
        return None

    def difference(self, change: float, words: str, clear: bool) -> str:
        """The sentence on the benefit. `words` give its size and direction."""
        if change == 0:
            return "That is about the same."
        return f"That is {words} {self.framing.cause()}{self.judgement(change, clear)}."

    def judgement(self, change: float, clear: bool) -> str:
        if not clear:
            return ", though that could be chance"
        if not self.judges_a_change:
            return ""
        return ", a gain" if (change > 0) == self.good else ", a loss"
