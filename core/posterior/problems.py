"""From a sample to the regressions that a joint model is made of."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Array, independent_rng, thinned
from ..cohort.variable import Variable
from ..engine.gaps.imputing import impute
from ..engine.layout import Problem
from ..engine.model import Rows
from ..engine.regression import regress
from ..engine.sites import Sites
from ..engine.visits.patients import Visits
from ..errors import DataError
from ..outcomes.choosing import measurement_outcome
from ..outcomes.normal import Normal
from ..study.gaps import are_lasting, check_known, patients_firsts
from ..study.imbalance import association, imbalanced_inputs
from ..study.sample import Sample
from ..study.settings import Settings
from ..terms.shapes import Lean
from .measurements import Measurement, regress_measurement

_JITTER = 0.03
_MOST_INPUTS = 8
_MOST_ROWS = 20_000
"""These are for the model of a predictor that may be unknown."""


def outcome_problem(sample: Sample, seed: int) -> Problem:
    """Its `x` has no gaps: each holds the first of its imputations."""
    outcome = sample.outcome.scaled_for(sample.y)
    x, variables, sites = _with_every_site(sample)
    imputations = None
    if sample.unknowable and np.isnan(x).any():
        check_known(x, sample.roles.inputs, fewest=2)
        imputations = impute(
            variables,
            x,
            clues=outcome.clues(sample.y).astype(float),
            weights=sample.weights,
            patients=sample.patient_numbers,
            site=sample.site,
            seed=seed,
        )
        x = x.copy()
        x[:, imputations.rows] = imputations.x[:, :, 0]
    return Problem(
        outcome=outcome,
        variables=variables,
        x=x,
        y=sample.y,
        weights=sample.weights,
        protected=[]
        if sample.treatment is None
        else [sample.treatment, *imbalanced_inputs(sample)],
        treatment=sample.treatment,
        modifiers=[sample.roles.inputs.index(name) for name in sample.roles.modifiers],
        confounders=_confounders(sample),
        redundant=bool(sample.roles.optional),
        imputations=imputations,
        visits=_visits(sample, x),
        sites=sites,
        is_weighted=sample.sampling is not None and bool(np.ptp(sample.sampling)),
    )


def _confounders(sample: Sample) -> list[int]:
    """A site has an allowance of its own, and so has what changes between a patient's rows."""
    if sample.treatment is None or sample.roles.design == "randomised":
        return []
    rows = np.arange(len(sample.x))
    if sample.patients is not None:
        rows = rows[are_lasting(sample.x, sample.patients)]
    return [row for row in rows.tolist() if row not in (sample.treatment, sample.site)]


def _with_every_site(sample: Sample) -> tuple[Array, list[Variable], Sites | None]:
    """With those that are too small to name told apart."""
    variables, site = list(sample.variables), sample.site
    if site is None or sample.sites is None:
        return sample.x, variables, None
    x = sample.x.copy()
    x[site] = sample.sites
    levels = variables[site].levels
    unnamed = ("",) * (sample.sites.max() + 1 - len(levels))
    variables[site] = replace(variables[site], levels=(*levels, *unnamed))
    return x, variables, Sites(site, len(levels) - 1, confound=sample.roles.design != "randomised")


def _visits(sample: Sample, filled: Array) -> Visits | None:
    patients = sample.patients
    if patients is None:
        return None
    gaps = np.isnan(sample.x)
    lasting = np.flatnonzero(gaps.any(axis=1))
    if len(lasting):
        lasting = lasting[are_lasting(sample.x[lasting], patients)]
        firsts = patients_firsts(filled[lasting], patients)
        filled = filled.copy()
        filled[lasting] = np.where(gaps[lasting], firsts, filled[lasting])
    comparable = ~np.delete(gaps, lasting, axis=0).any(axis=0)
    times = occasions = None
    if found := sample.visit_times:
        times = None if found.times is None else found.times[sample.rows]
        occasions = None if found.occasions is None else found.occasions[sample.rows]
    return Visits(patients, times, occasions, comparable, filled)


def fit_measurements(sample: Sample, filled: Array, settings: Settings) -> Iterator[Measurement]:
    """Each came before treatment, so it is modelled on all that is always known but the treatment,
    and on those before it. Its filled gaps correct its estimates, but make them no surer."""
    always_known = set(range(len(filled))) - {sample.treatment, sample.site, *sample.unknowable}
    for place, row in enumerate(sample.unknowable):
        inputs = sorted([*always_known, *sample.unknowable[:place]])
        weights = sample.weights * np.average(~np.isnan(sample.x[row]), weights=sample.weights)
        if row < len(sample.roles.predictors):
            yield _for_predictor(sample, Rows(filled, filled[[row]], weights), row, inputs)
            continue
        if np.ptp(filled[row]) == 0:
            name = sample.variables[row].name
            raise DataError(f"The optional measurement '{name}' is constant. Leave it out.")
        problem = _measurement_problem(sample, Rows(filled, filled[[row]], weights), row, inputs)
        # It takes whatever shape the data support, unless priors are ruled out.
        its_settings = settings if settings.method == "mle" else Settings(seed=settings.seed)
        regression = regress_measurement(replace(problem, redundant=True), its_settings)
        yield Measurement(row, tuple(inputs), regression)


def _for_predictor(sample: Sample, rows: Rows, row: int, inputs: list[int]) -> Measurement:
    """Every predictor may have gaps, so each is modelled on the few that go most with it."""
    rows = rows.take(thinned(sample.size, _MOST_ROWS))

    def strength(other: int) -> float:
        return association((sample.variables[row], sample.variables[other]), rows.x[[row, other]])

    if len(inputs) > _MOST_INPUTS:
        inputs = sorted(sorted(inputs, key=strength)[-_MOST_INPUTS:])
    problem = replace(_measurement_problem(sample, rows, row, inputs), shape=Lean)
    regression = regress_measurement(problem, Settings())
    if not regression.converged and not sample.variables[row].levels:
        # Other columns settle it, as parts do a total, which leaves its spread nowhere to stop.
        y = rows.y + _JITTER * rows.y.std() * independent_rng(0).normal(size=rows.y.shape)
        outcome = Normal((sample.variables[row],)).scaled_for(y)
        regression = regress(replace(problem, outcome=outcome, y=y), Settings())
    return Measurement(row, tuple(inputs), regression, is_predictor=True)


def _measurement_problem(sample: Sample, rows: Rows, row: int, inputs: list[int]) -> Problem:
    return Problem(
        outcome=measurement_outcome(sample.variables[row], rows.y[0]).scaled_for(rows.y),
        variables=[sample.variables[index] for index in inputs],
        x=rows.x[inputs],
        y=rows.y,
        weights=rows.weights,
    )
