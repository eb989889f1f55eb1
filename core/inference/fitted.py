"""A fitted model. It holds no patient's row, so it can be saved and shared."""

import os
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from msgspec import Struct

from ..arrays import Array
from ..cohort.roles import Roles
from ..errors import DataError
from ..models.variables import Response, Variable
from . import coefficients
from .belief import Belief
from .chain import Chain
from .patients import NewPatients, Patients, explain, find_variable, read_patients
from .regression import Regression
from .settings import Settings
from .support import OUTSIDE, VERDICTS, Support

INTERVAL = ("estimate", "lower", "upper")


class Source(Struct, frozen=True):
    """The data that a model was fitted to."""

    name: str
    fictional: bool
    rows: int
    patients: int
    digest: str


class Score(Struct, frozen=True):
    """One measure of performance, with its 95% interval."""

    name: str
    value: float
    lower: float
    upper: float


class Fit(Struct, frozen=True, eq=False):
    roles: Roles
    settings: Settings
    variables: tuple[Variable, ...]
    """The predictors, then the optional measurements."""
    outcome: Variable
    chain: Chain
    support: Support
    source: Source
    notes: tuple[str, ...]
    harm: "Fit | None" = None
    rivals: dict[str, Regression] = {}
    validation: tuple[Score, ...] = ()
    """Cross-validated scores, once the model has been validated."""

    def __repr__(self) -> str:
        return (
            f"<Fit {self.settings.model} of {self.outcome.name!r} on "
            f"{self.n:,} rows. {self.status}>"
        )

    @property
    def n(self) -> int:
        """The rows used."""
        return self.source.rows

    @property
    def log_likelihood(self) -> float:
        """Of the outcome at the fitted parameters; on the unit scale for a bounded outcome."""
        return self.chain.outcome.log_likelihood

    @property
    def response(self) -> Response:
        return self.chain.outcome.response

    @property
    def family(self) -> str:
        return self.response.family

    @property
    def converged(self) -> bool:
        return self.chain.converged

    @property
    def status(self) -> str:
        """Whether the fit converged, in words."""
        link = self.chain.outcome
        if run := link.sampling:
            checks = (
                f"R-hat {run.r_hat:.3f}, effective sample size {run.effective_size:,.0f}, "
                f"{run.divergences} divergences in {len(run.draws):,} draws."
            )
            return f"Converged: {checks}" if self.converged else f"Not converged: {checks}"
        if self.converged:
            local = " to a local maximum" if self.settings.model == "neural" else ""
            return f"Converged{local} in {len(link.losses)} steps."
        return "Not converged: its numbers cannot be trusted. Try a simpler model."

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes that each have an estimate; none unless there are three or more."""
        return self.outcome.levels if self.response.support == "many" else ()

    @property
    def control(self) -> float:
        """The treatment's number to compare with: as given, else 0 if studied, else the lowest."""
        index, given = self.chain.treatment, self.roles.control
        if index is None:
            raise DataError("A benefit needs a treatment. Name its column with treatment=.")
        variable, axis = self.variables[index], self.support.axes[index]
        if given is not None:
            return variable.code(given) if variable.levels else float(given)
        return 0.0 if axis.low <= 0 <= axis.high else axis.low

    @property
    def typical(self) -> Array:
        """As `x`: a patient with the median of each predictor, and no measurement known."""
        values = [axis.typical for axis in self.support.axes[: len(self.roles.predictors)]]
        return np.array(values + [np.nan] * len(self.roles.optional))[:, None]

    @property
    def coefficients(self) -> pd.DataFrame:
        """Effects in the user's units, with 95% intervals. See `coefficients.table`."""
        return coefficients.table(
            self.chain.outcome, self.variables, self.support.axes, self.classes
        )

    @property
    def shared_parameters(self) -> dict[str, float]:
        """The likelihood's own parameters, such as a Beta's precision."""
        link = self.chain.outcome
        shared = link.response.likelihood.shared(
            link.theta[link.function.size * link.model.likelihood.outputs :]
        )
        return {
            name: value * link.response.width ** (name == "sigma") for name, value in shared.items()
        }

    def predict(self, new_patients: NewPatients) -> pd.DataFrame:
        """Each patient's chance or mean score, with its 95% interval and `support`."""
        patients = self.read(new_patients)
        return self._table(patients, self.summarise(Belief.interval, patients), INTERVAL)

    def benefit(self, new_patients: NewPatients) -> pd.DataFrame:
        """The same, for each patient's own treatment less `control`."""
        patients = self.read(new_patients)
        differences = self.summarise(Belief.difference, patients, self.tried(patients))
        return self._table(patients, differences, INTERVAL, self.untreated(patients.x))

    def outcome_range(self, new_patients: NewPatients, level: float = 0.8) -> pd.DataFrame:
        """For a score: the `low` and `high` between which that share of such patients fall."""
        if self.response.classes:
            raise DataError("Classes have chances but no range. Use predict.")
        patients = self.read(new_patients)
        ends = self.summarise(lambda belief: belief.outcome_range(level), patients)
        return self._table(patients, ends, ("low", "high"))

    def reasons(self, new_patients: NewPatients) -> pd.Series:
        """Why a patient is `outside` or has no estimate; empty text for everyone else."""
        patients = self.read(new_patients)
        return pd.Series(
            explain(patients, self.variables, self.support), patients.index, dtype="str"
        )

    def simulate(self, new_patients: NewPatients, seed: int = 0) -> pd.DataFrame:
        """An outcome for each usable patient, drawn together with their unknown measurements."""
        patients = self.read(new_patients)
        drawn = self.chain.simulate(patients.x[:, patients.usable], seed)
        columns = zip((*self.variables, self.outcome), drawn, strict=True)
        return pd.DataFrame(
            {v.name: v.decode(row) for v, row in columns}, patients.index[patients.usable]
        )

    def draws(self, count: int = 1000, seed: int = 0) -> Array:
        """Joint draws of every link's parameters, a row each, the outcome's last."""
        rng = np.random.default_rng(seed)
        return np.hstack(
            [link.draws(count, rng) for link in (*self.chain.measurements, self.chain.outcome)]
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one JSON file, whole or not at all. `core.load` reads it."""
        from .saving import save

        save(self, path)

    def check_converged(self) -> None:
        """Refuse to pass on the numbers of a fit that did not converge."""
        if not self.converged:
            raise DataError(f"This model gives no numbers. {self.status}")

    def read(self, new_patients: NewPatients) -> Patients:
        return read_patients(new_patients, self.variables, len(self.roles.predictors))

    def reads(self, column: str) -> bool:
        """Whether a column of new patients is one of the model's, however it is spelled."""
        return any(find_variable(own, [column]) for own in (*self.variables, self.outcome))

    def untreated(self, x: Array) -> Array:
        """The same patients under `control`."""
        return np.where(np.arange(len(x))[:, None] == self.chain.treatment, self.control, x)

    def tried(self, patients: Patients) -> Array:
        """For each patient: `control`, and their own treatment."""
        controls = np.full(len(patients.index), self.control)
        return np.stack([controls, patients.x[self.chain.treatment]], axis=1)

    def columns(self, values: Array, names: Sequence[str]) -> dict[str, Array]:
        """The first statistics of `summarise` by name, with `[class]` where there are several."""
        suffixes = [f"[{name}]" for name in self.classes] or [""]
        return {
            name + suffix: values[statistic, index]
            for index, suffix in enumerate(suffixes)
            for statistic, name in enumerate(names)
        }

    def summarise(
        self, summary: Callable[[Belief], Array], patients: Patients, tried: Array | None = None
    ) -> Array:
        """By statistic, class and patient, at the last treatment tried; NaN if unreadable."""
        usable = patients.usable
        if usable.all() and len(usable):
            return self.chain.summarise(summary, patients.x, tried)[..., -1]
        x = np.hstack([patients.x[:, usable], self.typical])
        tried = (
            None if tried is None else np.vstack([tried[usable], [[self.control] * tried.shape[1]]])
        )
        found = self.chain.summarise(summary, x, tried)[:, :, :-1, -1]
        result = np.full((*found.shape[:2], len(usable)), np.nan)
        result[:, :, usable] = found
        return result

    def _table(
        self, patients: Patients, values: Array, names: Sequence[str], also: Array | None = None
    ) -> pd.DataFrame:
        columns = self.columns(values, names)
        verdicts = np.max(
            [self.support.assess(x).verdicts for x in (patients.x, also) if x is not None], axis=0
        )
        support = pd.array(VERDICTS, dtype="str").take(np.where(patients.usable, verdicts, OUTSIDE))
        return pd.DataFrame(columns | {"support": support}, patients.index, copy=False)
