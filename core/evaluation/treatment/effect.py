"""What a fitted model says of the treatment, over its own cohort and over subgroups of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...applicability.support import OUTSIDE
from ...arrays import thinned
from ...engine.layout import Problem
from ...exploration.rates import thirds
from ...intervals import Interval
from ...posterior.averages import Population, compared_values
from ...posterior.fit import Fit
from ...posterior.problems import outcome_problem
from ...sentences.averages import (
    Arm,
    as_given_sentence,
    average_sentences,
    odds_ratio_sentences,
    unmatched_sentence,
    variation_sentences,
)
from ...study.sample import Sample
from .balance import Balance, balance
from .variation import Variation, variation

_FEWEST_IN_SUBGROUP = 10
_MOST_COLUMNS = 8
_MOST_SUBGROUPS = 6
_MOST_PATIENTS = 2000
_DOSES_OFFERED = 5
_WORTH_SAYING = 0.05
_ENDS = ["estimate", "lower", "upper"]


@dataclass(frozen=True, eq=False)
class TreatmentEffect:
    fit: Fit
    sample: Sample
    """The rows that it was fitted to."""

    @cached_property
    def values(self) -> list[float]:
        """The arms or doses that can be set against the control."""
        studied = self.fit.support.ranges[self._row]
        listed = compared_values(studied, self.fit.control)
        if not studied.is_continuous:
            return [value for value in listed if value is not None]
        given = self._population.x[self._row]
        levels = (np.arange(_DOSES_OFFERED) + 0.5) / _DOSES_OFFERED
        grid = np.setdiff1d(studied.grid(8 * _DOSES_OFFERED), [self.fit.control])
        doses = np.quantile(given[given != self.fit.control], levels)
        return np.unique(grid[np.abs(grid - doses[:, None]).argmin(axis=1)]).tolist()

    @property
    def usual_value(self) -> float:
        return self.values[len(self.values) // 2 if self._is_dose else 0]

    def words(self, value: float) -> str:
        """To follow "with"."""
        assert self.fit.treatment
        return self.fit.treatment.words(value)

    def on_average(self, value: float, focus: int) -> list[str]:
        """For a dose with many values, one has the figure of `Fit.average_benefit`."""
        voice = self.fit.voice(focus)
        if voice.relative:
            typical = self.fit.typical
            typical[self._row] = value
            ratio = self.fit.joint.answer(
                lambda said: said.estimate.over(said.control), typical, control=self.fit.control
            )
            return odds_ratio_sentences(voice, self.words(value), ratio.at(focus).at(0).at(0))
        found = self._population.contrast(value)
        arm = Arm(self.words(value), found.treated[focus], found.control[focus])
        sentences = average_sentences(voice, arm, found.benefit.at(focus))
        if self._is_dose and not self.fit.too_late_to_compare(None):
            as_given = self._population.contrast(None).benefit.at(focus)
            sentences.append(as_given_sentence(voice, as_given))
        unmatched = 1 - self._are_compared(np.ones(self.sample.size, bool), value).mean()
        if unmatched >= _WORTH_SAYING:
            sentences.append(unmatched_sentence(unmatched))
        return sentences

    def by_arm(self, focus: int) -> pd.DataFrame:
        """For each of the `values`: the benefit's `estimate`, `lower` and `upper`, as spoken."""
        followed = [value for value in self.values if not self.fit.too_late_to_compare(value)]
        lines = [self._spoken(self._population, value, focus) for value in followed]
        return pd.DataFrame(lines, list(map(self.words, followed)), _ENDS)

    def by_subgroup(self, value: float, focus: int) -> pd.DataFrame:
        """The same for everyone, and then by column and subgroup, with their `patients`.

        The columns that were named as modifiers come first, then those likeliest to be.
        """
        groups = {("", "All patients"): np.ones(self.sample.size, bool)}
        for name in self._subgroup_columns:
            title, subgroups = self.sample.cohort.title(name), self._subgroups(name)
            groups |= {
                (title, band): members
                for band, members in subgroups.items()
                if len(subgroups) > 1 and self._are_compared(members, value).mean() > 0.5
            }
        lines = [
            (self._patients(members), *self._spoken(self._population.among(members), value, focus))
            for members in groups.values()
        ]
        return pd.DataFrame(lines, pd.MultiIndex.from_tuples(groups), ["patients", *_ENDS])

    def does_it_differ(self, value: float, focus: int) -> list[str]:
        voice = self.fit.voice(focus)
        found = self._variation
        title = self.sample.cohort.title
        named = {title(name): p for name, p in found.by_column.items() if name in self._modifiers}
        likeliest = min(found.by_column, key=found.by_column.__getitem__, default=None)
        return variation_sentences(
            voice,
            None if voice.relative else self._extreme_fifths(value, focus),
            found.p_value,
            likeliest and title(likeliest),
            named,
        )

    def balance(self, value: float) -> Balance | None:
        """None for a randomised trial, or where there is nothing to compare the groups on."""
        if self.fit.roles.design == "randomised":
            return None
        return balance(self.fit, self.sample, self._problem, None if self._is_continuous else value)

    def _are_compared(self, members: np.ndarray, value: float) -> np.ndarray:
        """For some of these rows: whether the Patient page would give them a benefit."""
        rows = np.flatnonzero(members)
        x = self.sample.x[:, rows[thinned(len(rows), _MOST_PATIENTS)]].copy()
        x[self._row] = value
        verdicts = (self.fit.assess(one).verdicts for one in (x, self.fit.untreated(x)))
        return np.maximum(*verdicts) != OUTSIDE

    def _spoken(self, patients: Population, value: float, focus: int) -> list[float]:
        scale = self.fit.voice(focus).scale
        return [scale * float(end) for end in patients.contrast(value).benefit.at(focus)]

    def _subgroups(self, name: str) -> dict[str, np.ndarray]:
        """The largest few; and the rest together, with any gaps, if they are enough."""
        banded = thirds(self.sample.cohort.take(self.sample.rows), name)
        ranks = pd.Series(banded).value_counts(sort=False).rank(ascending=False, method="first")
        found = {
            str(band): np.asarray(banded == band) for band in ranks.index[ranks <= _MOST_SUBGROUPS]
        }
        found = {
            band: rows
            for band, rows in found.items()
            if self._patients(rows) >= _FEWEST_IN_SUBGROUP
        }
        rest = ~np.any([np.zeros(self.sample.size, bool), *found.values()], axis=0)
        if self._patients(rest) >= _FEWEST_IN_SUBGROUP:
            found["not known" if banded[rest].isna().all() else "all others"] = rest
        return found

    def _patients(self, rows: np.ndarray) -> int:
        return len(np.unique(self.sample.patient_numbers[rows]))

    def _extreme_fifths(self, value: float, focus: int) -> tuple[Interval, Interval] | None:
        """The average benefit of the patients for whom the model has it lowest, and highest."""
        if len(self.fit.variables) == 1:
            return None
        are_compared = self._are_compared(np.ones(self.sample.size, bool), value)
        if are_compared.sum() < _FEWEST_IN_SUBGROUP:
            return None
        patients = self._population.among(thinned(self.sample.size, _MOST_PATIENTS))
        patients = patients.among(are_compared)
        x = patients.x.copy()
        x[self._row] = value
        own = self.fit.joint.answer(
            lambda said: said.fitted_value - said.fitted_control, x, control=self.fit.control
        )[focus, :, 0]
        order = np.argsort(own)
        weights = patients.weights[order] / patients.weights.sum()
        lowest, highest = (
            patients.among(fifth).contrast(value).benefit.at(focus)
            for fifth in (order[weights.cumsum() - weights < 0.2], order[weights.cumsum() > 0.8])
        )
        return lowest, highest

    @property
    def _subgroup_columns(self) -> list[str]:
        p_values = self._variation.by_column
        roles = self.fit.roles
        names = [name for name in roles.inputs if name not in (roles.treatment, roles.site)]
        ranked = sorted(
            names, key=lambda name: (name not in self._modifiers, p_values.get(name, 1))
        )
        return ranked[: max(_MOST_COLUMNS, len(self._modifiers))]

    @cached_property
    def _problem(self) -> Problem:
        return outcome_problem(self.sample, self.fit.settings.seed)

    @cached_property
    def _population(self) -> Population:
        return self.fit.population(self._problem.x, self._problem.weights)

    @cached_property
    def _variation(self) -> Variation:
        problem = self._problem
        if self.fit.joint.scatter:
            problem = problem.for_means()
        return variation(problem)

    @property
    def _row(self) -> int:
        return self.fit.treatment_row

    @property
    def _modifiers(self) -> tuple[str, ...]:
        return self.fit.roles.modifiers

    @property
    def _is_dose(self) -> bool:
        return self.fit.treatment is not None and self.fit.treatment.is_dose

    @property
    def _is_continuous(self) -> bool:
        return self.fit.support.ranges[self._row].is_continuous
