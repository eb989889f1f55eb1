"""Scores for a case-control study, whose share of cases was chosen.

That choice shifts every log-odds by one unknown amount (Prentice and Pyke 1979). Ranks, odds ratios
and the calibration slope survive the shift. A chance, and whatever rests on one, does not.
"""

from dataclasses import dataclass

from ...intervals import Score
from . import riley
from .chances import JudgedChances
from .judged import Judged

NO_CHANCES = (
    "Patients were picked by their outcome (a case-control study), so the share of cases was "
    "chosen, and says nothing of anyone's chance."
)


@dataclass(frozen=True)
class JudgedCases(JudgedChances):
    is_relative = True
    glossary = (
        "AUC: how often a case is ranked above a control (0.5 is guessing). Log-loss serves only "
        "to compare models of these same patients.",
        f"{NO_CHANCES} Accuracy and the Brier score rest on that share, and are left out.",
    )
    sample_size_basis = (
        "It is Cox and Snell's, at this study's share of cases. A case-control study has no "
        "overall rate to estimate, so that criterion is left out."
    )

    @classmethod
    def of(cls, judged: Judged) -> Judged:
        """Any other kind than plain chances stays as it is."""
        if type(judged) is not JudgedChances:
            return judged
        return cls(judged.predicted, judged.observed, judged.patients, sampling=judged.sampling)

    def subgroup_figures(self, focus: int) -> dict[str, float]:
        return {"auc": super().subgroup_figures(focus)["auc"]}

    def calibration_intercept(self) -> None:
        return None

    def patients_needed(self, parameters: int) -> dict[str, int]:
        needed = super().patients_needed(parameters)
        del needed[riley.OVERALL_RATE]
        return needed


def scores_that_hold(scores: tuple[Score, ...], is_elsewhere: bool = False) -> tuple[Score, ...]:
    """Log-loss can rank models where they were fitted, but elsewhere the share of cases differs."""
    names = ("auc",) if is_elsewhere else ("log_loss", "auc")
    return tuple(score for score in scores if score.name in names)
