"""The share who have had an event over time, in each group of patients, with no model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array, row_weights
from ..cohort.names import counted
from ..cohort.table import Cohort
from ..errors import DataError
from ..intervals import Interval
from ..outcomes.aalen_johansen import RiskSets
from ..outcomes.outcome import Outcome
from ..sentences.times import Clock
from .rates import bands

EVERYONE = "Everyone"
_MOST_CURVES = 7
_MOST_STEPS = 400


@dataclass(frozen=True)
class Curves:
    clock: Clock
    measure: str
    method: str
    groups: dict[str, RiskSets]
    """With any sampling weights, for the curves."""
    unweighted: dict[str, RiskSets]
    """The same groups with no weights, for any count of patients."""
    everyone: RiskSets
    """With no weights."""

    @classmethod
    def of(
        cls,
        cohort: Cohort,
        outcome: Outcome,
        by: str | None = None,
        competing: bool = False,
    ) -> Curves:
        """Of the outcome's event; or, if `competing`, of all those that compete with it."""
        clock = outcome.clock
        assert clock
        statuses, times = outcome.encode(cohort.frame)
        if competing:
            statuses = np.select([statuses == 1, statuses > 1], [2, 1], statuses)
        is_known = ~np.isnan(statuses + times) & (cohort.stands_for > 0)
        if not is_known.any():
            raise DataError("None of these rows has both a status and a follow-up time.")

        def risk_sets(chosen: np.ndarray, sampling: Array | None = None) -> RiskSets:
            rows = np.flatnonzero(chosen & is_known)
            chosen_sampling = None if sampling is None else sampling[rows]
            weights = row_weights(cohort.patient_numbers(rows), chosen_sampling, len(rows))
            return RiskSets.of(times[rows], statuses[rows], weights)

        if by is not None and cohort.frame[by].notna().to_numpy()[is_known].any():
            is_known &= cohort.frame[by].notna().to_numpy()
        members = {EVERYONE: is_known}
        if by is not None:
            values = bands(cohort, by, 3)
            codes = np.unique(values.codes[is_known & (values.codes >= 0)])
            members = {values.categories[code]: values.codes == code for code in codes}
        groups = unweighted = {name: risk_sets(rows) for name, rows in members.items()}
        if cohort.sampling is not None:
            groups = {name: risk_sets(rows, cohort.sampling) for name, rows in members.items()}
        status = outcome.variable
        events = " or ".join(
            map(status.shown, outcome.competing if competing else [outcome.event or ""])
        )
        return cls(
            clock=clock,
            measure=f"% with {status.title} “{events}”",
            method="Aalen-Johansen" if outcome.competing else "Kaplan-Meier",
            groups=groups,
            unweighted=unweighted,
            everyone=unweighted[EVERYONE] if by is None else risk_sets(is_known),
        )

    def check_drawable(self) -> None:
        if not 0 < len(self.groups) <= _MOST_CURVES:
            raise DataError(
                f"That column has {len(self.groups)} groups here, and up to {_MOST_CURVES} can be "
                "drawn. Choose another, or filter it."
            )

    def steps(self, name: str) -> tuple[Array, Interval]:
        """A group's curve: the times at which it rises, and its end. Of very many, some."""
        sets = self.groups[name]
        times = sets.times[sets.events > 0]
        times = np.unique([0, *times[:: 1 + len(times) // _MOST_STEPS], sets.times[-1]])
        return times, sets.incidence(times)

    @property
    def ticks(self) -> Array:
        """Round times for an axis and for the numbers at risk, in the unit of follow-up."""
        shown = self.clock.steps(float(self.everyone.times[-1]), 5)
        return np.array([0, *map(self.clock.time, shown.tolist())])

    def at_risk(self, fewest: int = 0) -> pd.DataFrame:
        """A row for each group. Counts under `fewest` are hidden."""
        ticks = self.ticks
        lines = []
        for name, sets in self.unweighted.items():
            counts = np.rint(sets.still_at_risk(ticks))
            lines.append(
                [
                    name,
                    *(f"under {fewest}" if 0 < n < fewest else f"{n:,.0f}" for n in counts),
                ]
            )
        headings = [f"{self.clock.shown(time):g}" for time in ticks]
        return pd.DataFrame(lines, columns=[f"At risk, by {self.clock.title.lower()}", *headings])

    @property
    def sentence(self) -> str:
        sets = self.everyone
        counts = f"{sets.events.sum():,.0f} of {counted(sets.at_risk[0], 'patient')} had the event"
        if competing := sets.competing.sum():
            counts += f", and {competing:,.0f} another one first"
        median = sets.median_follow_up
        if median is None:
            return f"{counts}. Too few were censored to give a median follow-up."
        return f"{counts}. Median follow-up: {self.clock.roughly(median)} (reverse Kaplan-Meier)."
