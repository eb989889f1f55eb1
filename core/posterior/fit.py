"""A fitted model. It holds no patient's row, so it can be saved and shared."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..applicability.follow_up import ROUNDING
from ..applicability.groups import FEWEST_IN_GROUP
from ..applicability.support import OUTSIDE, VERDICTS, Assessment, Support
from ..arrays import Array, Indices
from ..cohort.names import quoted
from ..cohort.variable import Variable
from ..engine.regression import Regression
from ..errors import DataError
from ..intervals import RANGE_LEVEL, Interval, Score
from ..outcomes.outcome import About, Outcome, Restatement
from ..saving import model_file
from ..sentences.framing import Framing, LeftOut, Treatment
from ..sentences.reasons import outside_reasons, too_late_reason
from ..sentences.voice import Voice
from ..study.roles import Roles
from ..study.settings import Settings
from ..trees import map_leaves
from . import records
from .averages import AverageBenefit, Population
from .coefficients import coefficient_table, effect_checks
from .effects import intercept
from .joint_model import JointModel
from .origin import Provenance, Recalibration
from .patients import NewPatients, Patients, find_variable, read_patients
from .prediction import Prediction

type Grade = str | float | None


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    roles: Roles
    settings: Settings
    variables: tuple[Variable, ...]
    """The predictors, then the optional measurements: one for each row of `x`."""
    joint: JointModel
    support: Support
    source: Provenance
    notes: tuple[str, ...]
    harm: Fit | None = None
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
    with_rare: tuple[str, ...] = ()
    """Columns that keep a category of under five patients, as a textbook or an old model's may."""

    def __repr__(self) -> str:
        return (
            f"<Fit {self.settings.model} of {self.outcome.name!r} on "
            f"{self.n:,} rows. {self.status}>"
        )

    # For new patients

    def at(self, time: float | None) -> Fit:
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

    def asked(self, at: float | None, at_least: Grade, at_most: Grade) -> Fit:
        """By a time; and for grades or a count, estimating the chance on one side of a value."""
        if at_least is not None and at_most is not None:
            raise DataError("Give at_least or at_most, and not both.")
        value = at_least if at_most is None else at_most
        if value is None:
            return self.at(at)
        return self.at(at).restated(lambda outcome: outcome.at_cut(value, at_most is not None))

    def tabulated(self) -> Fit:
        return self.restated(lambda outcome: outcome.tabulated())

    def restated(self, change: Restatement) -> Fit:
        rivals = {name: rival.restated(change) for name, rival in self.rivals.items()}
        return replace(self, joint=self.joint.restated(change), rivals=rivals, average=None)

    def predict(
        self,
        new_patients: NewPatients,
        at: float | None = None,
        *,
        at_least: Grade = None,
        at_most: Grade = None,
    ) -> pd.DataFrame:
        """Each patient's chance or mean score, with its 95% interval and `support`."""
        fit = self.asked(at, at_least, at_most).tabulated()
        patients = fit.read(new_patients)
        interval = fit.answer(lambda prediction: prediction.estimate.interval, patients)
        return fit._table(patients, fit.class_columns(_named(interval)), fit.verdicts(patients))

    def benefit(
        self,
        new_patients: NewPatients,
        at: float | None = None,
        *,
        at_least: Grade = None,
        at_most: Grade = None,
    ) -> pd.DataFrame:
        """The same, for each patient's own treatment less `control`."""
        return self.asked(at, at_least, at_most).tabulated()._difference(new_patients, scale=1.0)

    def predict_competing(self, new_patients: NewPatients, at: float | None = None) -> pd.DataFrame:
        """As `predict`, for the chance that a competing event has come first."""
        if not self.outcome.competing:
            raise DataError(f"No event competes with '{self.outcome.name}' in this model.")
        return self.at(at)._about("competing").predict(new_patients)

    def time_gained(self, new_patients: NewPatients, at: float | None = None) -> pd.DataFrame:
        """As `benefit`, for the average time free of every event, up to the horizon."""
        fit = self.at(at)
        return fit._about("time lost")._difference(new_patients, scale=-(fit.horizon or 0))

    def _about(self, about: About) -> Fit:
        return replace(self, joint=self.joint.asking(self.horizon or 0, about))

    def _difference(self, new_patients: NewPatients, scale: float) -> pd.DataFrame:
        patients = self.read(new_patients)
        interval = self.answer(
            lambda prediction: prediction.estimate.minus(prediction.control).times(scale),
            patients,
            self.control,
        )
        untreated = self.assess(self.untreated(patients.x)).verdicts
        verdicts = np.maximum(self.verdicts(patients), untreated)
        return self._table(patients, self.class_columns(_named(interval)), verdicts)

    def outcome_range(
        self, new_patients: NewPatients, level: float = RANGE_LEVEL, at: float | None = None
    ) -> pd.DataFrame:
        """For a score: the `low` and `high` between which that share of such patients fall."""
        if not 0 < level < 1:
            raise DataError(f"level must be between 0 and 1, such as 0.8, and not {level}.")
        patients = self.read(new_patients)
        ends = self.at(at).tabulated().answer(lambda prediction: prediction.range(level), patients)
        if ends is None:
            raise DataError("Classes have chances but no range. Use predict.")
        return self._table(
            patients, {"low": ends.low[0], "high": ends.high[0]}, self.verdicts(patients)
        )

    def reasons(self, new_patients: NewPatients, at: float | None = None) -> pd.Series:
        """Why a patient is `outside` or has no estimate; empty text for everyone else."""
        fit = self.at(at)
        patients = fit.read(new_patients)
        reasons = fit.explain(patients, fit.verdicts(patients))
        return pd.Series(reasons, patients.index, dtype="str")

    def simulate(self, new_patients: NewPatients, seed: int = 0) -> pd.DataFrame:
        """An outcome for each usable patient, drawn together with their unknown measurements."""
        patients = self.read(new_patients)
        drawn = self.tabulated().joint.simulate(patients.x[:, patients.usable], seed)
        inputs = zip(self.variables, drawn, strict=False)
        columns = {variable.name: variable.decode(row) for variable, row in inputs}
        for column, row in zip(self.outcome.columns, drawn[len(self.variables) :], strict=False):
            columns[column.name] = self.outcome.decode(column, row)
        return pd.DataFrame(columns, patients.index[patients.usable])

    # About the model

    @property
    def outcome(self) -> Outcome:
        return self.joint.regression.outcome

    @property
    def family(self) -> str:
        return self.outcome.family

    @property
    def horizon(self) -> float | None:
        """For a time to an event: the time that its answers are for."""
        return self.roles.horizon

    @property
    def classes(self) -> tuple[str, ...]:
        """As `predict` names them."""
        return tuple(map(self.outcome.variable.full_name, self.outcome.tabulated().classes))

    @property
    def spoken_classes(self) -> tuple[str, ...]:
        """What a reader chooses among: classes, or the cuts between grades."""
        return self.outcome.spoken_classes

    @property
    def n(self) -> int:
        """The rows used."""
        return self.source.rows

    @property
    def origin(self) -> str:
        """A sentence for each of its `recalibrations`; empty text if it has had none."""
        return " ".join(step.sentence for step in self.recalibrations)

    @property
    def log_likelihood(self) -> float:
        """Of the outcome, at the peak; on the unit scale for a bounded outcome."""
        return self.joint.regression.log_likelihood

    @property
    def coefficients(self) -> pd.DataFrame:
        """Effects in the user's units, with 95% intervals."""
        return coefficient_table(
            self.joint.regression, self.variables, self.support.ranges, self._tabulated_controls
        )

    @property
    def average_benefit(self) -> pd.DataFrame:
        """Over the cohort, against `control`: a row for each other arm, or for the doses given."""
        treatment = self.variables[self.treatment_row]
        if self.roles.design == "case-control":
            raise DataError(
                "A case-control study cannot say how many patients benefit.",
                "Its odds ratios are in coefficients.",
            )
        if self.average is None:
            raise DataError(
                "This model holds no average benefit, which needs the cohort's rows. Fit it again, "
                "with a horizon that enough patients were followed for."
            )
        columns = self.tabulated().class_columns(_named(self.average.benefits))
        return pd.DataFrame(columns, pd.Index(self.average.treatments, name=treatment.name))

    @property
    def effect_checks(self) -> pd.Series:
        """In words, whether each effect holds over time or at every cut, or changes the spread."""
        words = effect_checks(
            self.joint.regression, self.variables, self.support.ranges, self._tabulated_controls
        )
        return pd.Series(words, self.coefficients.index[: len(words)], dtype="str")

    @property
    def shared_parameters(self) -> dict[str, float]:
        """Such as a Beta's precision. Cut-points are for the patient that an intercept is for."""
        regression = self.joint.regression
        typical = np.array([[studied.typical] for studied in self.support.ranges])
        is_for_zeros = (
            regression.model.formula.is_straight and not regression.model.formula.drifting
        )
        x = (
            intercept(self.variables, self._tabulated_controls).patients(typical)
            if is_for_zeros
            else typical
        )
        return self.outcome.shared_parameters(regression.eta(x)[:, 0])

    def draws(self, count: int = 1000, seed: int = 0) -> Array:
        """Joint draws of every regression's parameters, a row each, the outcome's last."""
        rng = np.random.default_rng(seed)
        return np.hstack([regression.draws(count, rng) for regression in self.joint.regressions])

    @property
    def converged(self) -> bool:
        return self.joint.converged

    @property
    def status(self) -> str:
        """Whether the fit converged, in words."""
        for regression in self.joint.regressions:
            if not regression.status.converged:
                return (
                    f"Not converged: {regression.status.value}, so its numbers cannot be trusted. "
                    "Try a simpler model."
                )
        regression = self.joint.regression
        if run := regression.sampling:
            return (
                f"{'Converged' if run.trustworthy else 'Not converged'}: R-hat {run.r_hat:.3f}, "
                f"effective sample size {run.effective_size:,.0f}, "
                f"{run.divergences} divergences in {len(run.draws):,} draws."
            )
        local = "" if regression.model.formula.is_linear else " to a local maximum"
        return f"Converged{local} in {len(regression.losses)} steps."

    def check_converged(self) -> None:
        """Refuse to pass on the numbers of a fit that did not converge."""
        if not self.converged:
            raise DataError(f"This model gives no numbers. {self.status}")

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

    @property
    def _tabulated_controls(self) -> dict[int, float]:
        return self.controls if self.tabulates_against_control else {}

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

    def awaiting_answers(self) -> Fit:
        """Giving no benefit until the user has said what came before the treatment."""
        harm = self.harm and self.harm.awaiting_answers()
        return replace(self, left_out=replace(self.left_out, is_unsettled=True), harm=harm)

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

    def explain(self, patients: Patients, verdicts: Indices, at: Array | None = None) -> np.ndarray:
        """The reason for each patient who is outside, and empty text for the others."""
        reasons = np.full(len(verdicts), "", dtype=object)
        outside = verdicts == OUTSIDE
        times = self.horizon if at is None else at[outside]
        reasons[outside] = outside_reasons(
            patients.x[:, outside], self.variables, self.support, self.outcome.clock, times
        ).spelled_out()
        reasons[list(patients.problems)] = list(patients.problems.values())
        return reasons

    def class_columns(self, named: Mapping[str, Array]) -> dict[str, Array]:
        """Columns from arrays by class and patient, named with `[class]` if there are several."""
        return {
            name + suffix: values[index]
            for index, suffix in enumerate(self.outcome.column_suffixes)
            for name, values in named.items()
        }

    def _table(
        self, patients: Patients, columns: dict[str, Array], verdicts: Indices
    ) -> pd.DataFrame:
        support = pd.array(VERDICTS, dtype="str").take(verdicts)
        return pd.DataFrame(columns | {"support": support}, patients.index, copy=False)

    # Saving

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one JSON file, whole or not at all. `core.load` reads it."""
        model_file.write_atomically(path, self.to_bytes())

    def check_shareable(self) -> None:
        """Refuse to export a model that could give a patient away."""
        if self.with_rare:
            raise DataError(
                f"This model cannot be shared: so few patients have some value of "
                f"{quoted(self.with_rare)} that it could give their outcomes away. Fit it again by "
                "the usual method, which pools such values."
            )

    def to_bytes(self) -> bytes:
        self.check_shareable()
        return model_file.encode(records.from_fit(self))

    @classmethod
    def from_bytes(cls, content: bytes) -> Fit:
        record = model_file.decode(content)
        try:
            fit = records.to_fit(record, cls)
        except DataError as error:
            raise DataError(f"This saved model cannot be used here. {error.plain}") from error
        is_version_1 = not fit.tabulates_against_control
        return replace(fit, with_rare=fit._evidently_rare()) if is_version_1 else fit

    def _evidently_rare(self) -> tuple[str, ...]:
        pairs = zip(self.variables, self.support.ranges, strict=True)
        found = [variable.title for variable, studied in pairs if studied.has_rare(self.n)]
        if self.classes and min(self.support.mean_outcomes) * self.n < FEWEST_IN_GROUP - 0.5:
            found.append(self.outcome.variable.title)
        return tuple(dict.fromkeys([*found, *(self.harm._evidently_rare() if self.harm else ())]))


def load(path: str | os.PathLike[str]) -> Fit:
    """Read a model that `Fit.save` wrote, with this release or any before it."""
    return Fit.from_bytes(model_file.read(path))


def _named(interval: Interval) -> dict[str, Array]:
    return {"estimate": interval.value, "lower": interval.lower, "upper": interval.upper}
