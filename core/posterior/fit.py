"""`core.Fit`: a fitted model as a user has it, with its tables, its status and its file."""

import os
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..applicability.groups import FEWEST_IN_GROUP
from ..applicability.support import VERDICTS
from ..arrays import Array, Indices
from ..cohort.names import counted, quoted
from ..errors import DataError
from ..intervals import RANGE_LEVEL, Interval
from ..outcomes.outcome import About
from ..saving import model_file
from . import records
from .coefficients import coefficient_table, effect_checks
from .effects import intercept
from .fitted_model import FittedModel, Grade
from .patients import NewPatients, Patients


@dataclass(frozen=True, eq=False, repr=False)
class Fit(FittedModel):
    def __repr__(self) -> str:
        return (
            f"<Fit {self.settings.model} of {self.outcome.name!r} on "
            f"{self.n:,} rows. {self.status}>"
        )

    # For new patients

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
        self.check_settled()
        patients = self.read(new_patients)
        interval = self.answer(
            lambda prediction: prediction.estimate.minus(prediction.control).times(scale),
            patients,
            self.control,
        )
        untreated = self.assess(self.untreated(patients.x)).verdicts
        verdicts = np.maximum(self.verdicts(patients), untreated)
        return self._table(patients, self.class_columns(_named(interval)), verdicts)

    def _table(
        self, patients: Patients, columns: dict[str, Array], verdicts: Indices
    ) -> pd.DataFrame:
        support = pd.array(VERDICTS, dtype="str").take(verdicts)
        return pd.DataFrame(columns | {"support": support}, patients.index, copy=False)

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
    def family(self) -> str:
        return self.outcome.family

    @property
    def classes(self) -> tuple[str, ...]:
        """As `predict` names them."""
        return tuple(map(self.outcome.variable.full_name, self.outcome.tabulated().classes))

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
        self.check_settled()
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
        """Such as a Beta's precision. Cut-points are for the patient that an intercept is for;
        or, if slopes may drift, for a typical one.
        """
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

    @property
    def _tabulated_controls(self) -> dict[int, float]:
        return self.controls if self.tabulates_against_control else {}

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
                f"{counted(run.divergences, 'divergence')} in {len(run.draws):,} draws."
            )
        local = "" if regression.model.formula.is_linear else " to a local maximum"
        return f"Converged{local} in {counted(len(regression.losses), 'step')}."

    def check_converged(self) -> None:
        """Refuse to pass on the numbers of a fit that did not converge."""
        if not self.converged:
            raise DataError(f"This model gives no numbers. {self.status}")

    def awaiting_answers(self) -> Fit:
        """Giving no benefit until the user has said what came before the treatment.

        A saved study keeps that, so that its file gives no more elsewhere than on the page.
        """
        harm = self.harm and self.harm.awaiting_answers()
        left_out = replace(self.left_out, is_unsettled=True)
        return replace(self, left_out=left_out, harm=harm, average=None)

    def check_settled(self) -> None:
        """Refuse a benefit, and whatever holds one, while it is `awaiting_answers`."""
        if self.left_out.is_unsettled:
            columns = self.left_out.confounders
            raise DataError(
                f"{quoted(columns) if columns else 'Some columns'} went with the treatment, and "
                "no benefit is given until it is known which came before it. Upload the study to "
                "the dashboard, and answer there.",
                "Or fit it again, with each column among the predictors or in after_treatment= "
                "(--after-treatment).",
            )

    # Saving

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one JSON file, whole or not at all. `core.load` reads it."""
        model_file.write_atomically(path, self.to_bytes())

    def check_shareable(self) -> None:
        """Refuse to export a model that could give a patient away, or whose benefit must wait."""
        self.check_settled()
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
