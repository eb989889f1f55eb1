"""What a fit holds, and what the rest of the core asks of it, as arrays. `Fit` adds the tables.

It holds no patient's row, so it can be saved and shared.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ..applicability.follow_up import ROUNDING
from ..applicability.support import OUTSIDE, Assessment, Support
from ..arrays import Array, Indices
from ..cohort.variable import Variable
from ..engine.regression import Regression
from ..errors import DataError
from ..intervals import Score
from ..outcomes.outcome import Outcome, Restatement
from ..sentences.answers import Said
from ..sentences.framing import Framing, LeftOut, Treatment
from ..sentences.reasons import outside_reasons, too_late_reason
from ..sentences.voice import Voice
from ..study.roles import Roles
from ..study.settings import Settings
from ..trees import map_leaves
from .averages import AverageBenefit, Population
from .joint_model import JointModel
from .origin import Provenance, Recalibration
from .patients import NewPatients, Patients, find_variable, read_patients
from .prediction import Prediction

type Grade = str | float | None


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel:
    roles: Roles
    settings: Settings
    variables: tuple[Variable, ...]
    """The predictors, then the optional measurements: one for each row of `x`."""
    joint: JointModel
    support: Support
    source: Provenance
    notes: tuple[str, ...]
    harm: Self | None = None
    """The side effect's own model."""
    rivals: dict[str, Regression] = field(default_factory=dict)
    """Regressions of the outcome in other shapes, to show where the shape matters."""
    validation: tuple[Score, ...] = ()
    """Cross-validated scores, once the model has been validated."""
    average: AverageBenefit | None = None
    """Over the cohort, for the outcome as it was fitted and `tabulated`."""
    left_out: LeftOut = field(default_factory=LeftOut)
    tabulates_against_control: bool = True
    """False for a model of format version 1, whose `coefficients` stay as they were saved."""
    recalibrations: tuple[Recalibration, ...] = ()
    """Since it was fitted to its `source`, in order."""
    warnings: tuple[str, ...] = ()
    """Those of its notes that must stand beside every number, as on a handout."""
    caveats: tuple[str, ...] = ()
    """What validation showed that is no bar to using it, but is to be borne in mind."""
    with_rare: tuple[str, ...] = ()
    """Columns that keep a category of under five patients, as a textbook or an old model's may."""

    @property
    def outcome(self) -> Outcome:
        return self.joint.regression.outcome

    @property
    def horizon(self) -> float | None:
        """For a time to an event: the time that its answers are for."""
        return self.roles.horizon

    @property
    def spoken_classes(self) -> tuple[str, ...]:
        """What a reader chooses among: classes, or the cuts between grades."""
        return self.outcome.spoken_classes

    # The same model, asked another question

    def at(self, time: float | None) -> Self:
        """The same model with this horizon, or for this exposure. None changes nothing."""
        if time is None:
            return self
        if np.ndim(time):
            raise DataError("Give one time at a time.")
        fit = self.restated(lambda outcome: outcome.asking(time))
        if self.horizon is None:
            return fit
        if self.horizon == time:
            return replace(fit, average=self.average)
        return replace(fit, roles=replace(self.roles, horizon=float(time)), validation=())

    def asked(self, at: float | None, at_least: Grade, at_most: Grade) -> Self:
        """By a time; and for grades or a count, estimating the chance on one side of a value."""
        if at_least is not None and at_most is not None:
            raise DataError("Give at_least or at_most, and not both.")
        value = at_least if at_most is None else at_most
        if value is None:
            return self.at(at)
        return self.at(at).restated(lambda outcome: outcome.at_cut(value, at_most is not None))

    def tabulated(self) -> Self:
        return self.restated(lambda outcome: outcome.tabulated())

    def restated(self, change: Restatement) -> Self:
        rivals = {name: rival.restated(change) for name, rival in self.rivals.items()}
        return replace(self, joint=self.joint.restated(change), rivals=rivals, average=None)

    # The treatment, and the study's words

    @property
    def treatment(self) -> Treatment | None:
        index = self.joint.treatment
        if index is None:
            return None
        variable = self.variables[index]
        studied = self.support.ranges[index]
        is_dose = not variable.levels and len(studied.values) != 2
        return Treatment(variable, is_dose, self.control, lowest=studied.low, values=studied.values)

    @property
    def control(self) -> float:
        """The treatment's number to compare with: as given, else 0 if studied, else the lowest."""
        index = self.treatment_row
        variable = self.variables[index]
        studied = self.support.ranges[index]
        given = self.roles.control
        if given is not None:
            return variable.code(given) if variable.levels else float(given)
        return 0.0 if studied.low <= 0 <= studied.high else studied.low

    @property
    def treatment_row(self) -> int:
        if self.joint.treatment is None:
            raise DataError("A benefit needs a treatment.", "Name its column with treatment=.")
        return self.joint.treatment

    @property
    def controls(self) -> dict[int, float]:
        """`control` by its row of `x`; empty if there is no treatment."""
        return {} if self.joint.treatment is None else {self.joint.treatment: self.control}

    def population(self, x: Array, weights: Array) -> Population:
        """Patients with no gaps, for an average over them."""
        return Population(self.joint.regression, x, weights, self.treatment_row, self.control)

    def too_late_to_compare(self, value: float | None) -> str:
        """Why this treatment (with None, every one) and the control have no answer at the horizon.

        Empty text if they have.
        """
        clock, follow_up = self.outcome.clock, self.support.follow_up
        if clock is None or follow_up is None:
            return ""
        limits = (
            follow_up.limits if value is None else follow_up.limit(np.array([value, self.control]))
        )
        if clock.horizon <= ROUNDING * limits.min():
            return ""
        return too_late_reason(clock, limits.min(), "patients in one of the groups")

    def voice(self, focus: int = 0) -> Voice:
        """The words for its estimates. `focus` is the class that is spoken of."""
        roles = self.roles
        framing = Framing(
            treatment=self.treatment,
            randomised=roles.design == "randomised",
            case_control=roles.design == "case-control",
            good=roles.good,
            phrase=roles.phrase,
            baseline=roles.baseline,
            adjusted_for=tuple(
                column.title for column in self.variables if column.name != roles.treatment
            ),
            left_out=self.left_out,
            records_harm=self.harm is not None,
        )
        return self.outcome.voice(framing, focus)

    # Patients as arrays

    def read(self, new_patients: NewPatients) -> Patients:
        return read_patients(
            new_patients, self.variables, self.required, len(self.roles.predictors)
        )

    @property
    def required(self) -> list[Variable]:
        """The predictors that a patient cannot be answered without."""
        unknowable = {measurement.row for measurement in self.joint.measurements}
        return [
            variable
            for row, variable in enumerate(self.variables)
            if row not in unknowable and not variable.is_site
        ]

    def reads(self, column: str) -> bool:
        """Whether a column of new patients is one of the model's, however it is spelled."""
        variables = (*self.variables, *self.outcome.columns)
        return any(find_variable(variable, [column]) for variable in variables)

    @property
    def typical(self) -> Array:
        """As `x`: a patient with the median of each predictor, and no measurement known."""
        typical = np.array([[studied.typical] for studied in self.support.ranges])
        typical[len(self.roles.predictors) :] = np.nan
        return typical

    @property
    def reference(self) -> Array:
        """As `x`: the patient whom odds ratios are against, typical and untreated."""
        return self.untreated(self.typical) if self.treatment else self.typical

    def untreated(self, x: Array) -> Array:
        """The same patients under `control`."""
        untreated = x.copy()
        untreated[self.joint.treatment] = self.control
        return untreated

    def answer[Answer](
        self,
        question: Callable[[Prediction], Answer],
        patients: Patients,
        control: float | None = None,
    ) -> Answer:
        """At each patient's own treatment: by class and patient, and NaN for one not usable."""
        usable = patients.usable
        if usable.all() and len(usable):
            answer = self.joint.answer(question, patients.x, control=control)
            return map_leaves(lambda values: values[:, :, 0], answer)

        def placed(values: Array) -> Array:
            everyone = np.full((len(values), len(usable)), np.nan)
            everyone[:, usable] = values[:, :-1, 0]
            return everyone

        # The typical patient gives the answer its form even if no one else can be answered.
        x = np.hstack([patients.x[:, usable], self.typical])
        return map_leaves(placed, self.joint.answer(question, x, control=control))

    def assess(self, x: Array, at: Array | None = None) -> Assessment:
        """By the horizon, or by a time for each patient."""
        return self.support.assess(x, self.horizon if at is None else at)

    def verdicts(self, patients: Patients) -> Indices:
        return np.where(patients.usable, self.assess(patients.x).verdicts, OUTSIDE)

    def explain(self, patients: Patients, verdicts: Indices) -> np.ndarray:
        """The reason for each patient who is outside, and empty text for the others."""
        reasons = self.why_outside(patients.x, verdicts).spelled_out()
        reasons[list(patients.problems)] = list(patients.problems.values())
        return reasons

    def why_outside(self, x: Array, verdicts: Indices, at: Array | None = None) -> Said:
        """As `explain`, for values that could all be read. `at` is as for `assess`."""
        outside = verdicts == OUTSIDE
        times = self.horizon if at is None else at[outside]
        found = outside_reasons(
            x[:, outside], self.variables, self.support, self.outcome.clock, times
        )
        codes = np.zeros(len(verdicts), np.intp)
        codes[outside] = 1 + found.codes
        return Said(["", *found.texts], codes)

    def class_columns(self, named: Mapping[str, Array]) -> dict[str, Array]:
        """Columns from arrays by class and patient, named with `[class]` if there are several."""
        return {
            name + suffix: values[index]
            for index, suffix in enumerate(self.outcome.column_suffixes)
            for name, values in named.items()
        }
