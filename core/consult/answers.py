"""Every number that a consultation needs, for some patients at each of several treatments."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from ..applicability.support import OUTSIDE, SPARSE
from ..arrays import Array
from ..intervals import Interval, Range
from ..outcomes.outcome import About
from ..posterior.fit import Fit
from ..posterior.joint_model import JointModel
from ..posterior.prediction import Prediction
from ..sentences.answers import Answers, ByThen, Said, say_plainly
from ..trees import map_leaves
from .consultation import may_be_unknown


class Sweep(Protocol):
    """Some patients, each at every value of one predictor. Each such pair is a cell."""

    fit: Fit
    shape: tuple[int, int]
    x: Array
    usable: np.ndarray
    times: Array | None
    """These three are by patient, and the next two by cell."""
    cells: Array
    cell_times: Array | None

    def ask[Answer](
        self,
        joint: JointModel,
        question: Callable[[Prediction], Answer],
        control: float | None = None,
        about: About = "event",
    ) -> Answer:
        """By class, patient and value."""

    def reasons(self, verdicts: np.ndarray) -> Said: ...


class Figures(NamedTuple):
    """As the study's voice speaks of them: differences, or ratios against a typical patient."""

    estimate: Interval
    control: Array
    benefit: Interval
    """This and `control` are NaN for a study with no treatment."""
    ranges: Range | None


def figures_question(fit: Fit, with_ranges: bool) -> Callable[[Prediction], Figures]:
    """It needs the prediction under `fit.control`, if there is a treatment."""
    is_treated = fit.treatment is not None
    reference = fit.joint.predict(fit.reference) if fit.voice().relative else None

    def figures(prediction: Prediction) -> Figures:
        estimate = prediction.estimate
        spoken = estimate.interval if reference is None else estimate.over(reference.estimate)
        ranges = prediction.range() if with_ranges else None
        if not is_treated:
            nothing = spoken.map(lambda values: np.full_like(values, np.nan))
            return Figures(spoken, nothing.value, nothing, ranges)
        control = prediction.control
        if reference is None:
            return Figures(spoken, control.value, estimate.minus(control), ranges)
        return Figures(
            spoken, control.over(reference.estimate).value, estimate.over(control), ranges
        )

    return figures


def answer(
    fit: Fit,
    patients: pd.DataFrame,
    across: str,
    values: list[float] | list[str],
    times: Array | None = None,
) -> Answers:
    """Give each patient each of `values` for the predictor `across`: the treatment, if any.

    For a time to an event, the patients may instead be one and the same, at each of `times`.
    """
    return answers_for(KnownSweep(fit, patients, across, values, times))


def answers_for(sweep: Sweep) -> Answers:
    fit = sweep.fit
    assessment = fit.assess(sweep.cells, sweep.cell_times)
    verdicts = np.where(sweep.usable[:, None], assessment.verdicts.reshape(sweep.shape), OUTSIDE)
    reasons = sweep.reasons(verdicts)
    if fit.left_out.is_unsettled and (voice := fit.voice()).relative:
        # Its very estimate is a comparison with the control.
        verdicts[:] = OUTSIDE
        reasons = say_plainly(voice.framing.unmatched, when=verdicts == OUTSIDE)
    answered = verdicts != OUTSIDE

    control = None if fit.treatment is None else fit.control
    figures = sweep.ask(fit.joint, figures_question(fit, with_ranges=True), control)
    under_control = figures.control
    if control is not None:
        is_unmatched = fit.assess(fit.untreated(sweep.x), sweep.times).verdicts == OUTSIDE
        is_unmatched |= fit.left_out.is_unsettled
        under_control = np.where(is_unmatched[:, None], np.nan, under_control)
    figures = map_leaves(lambda values: np.where(answered, values, np.nan), figures)
    rivals = {
        name: sweep.ask(replace(fit.joint, regression=rival), _fitted_with_control, control)
        for name, rival in fit.rivals.items()
    }
    none = None
    if fit.outcome.has_none:
        with_none = fit.joint.restated(lambda outcome: outcome.at_cut(0, downward=True))
        chances, with_control = sweep.ask(with_none, _fitted_with_control, control)
        none = chances[0], with_control[0]
    return Answers(
        estimate=figures.estimate,
        control=np.broadcast_to(under_control, figures.estimate.value.shape),
        benefit=figures.benefit,
        ranges=figures.ranges,
        answered=answered,
        reasons=reasons,
        sparse=verdicts == SPARSE,
        similar=assessment.similar.reshape(sweep.shape),
        rivals={name: own for name, (own, _) in rivals.items()},
        rival_benefits={name: own - untreated for name, (own, untreated) in rivals.items()},
        none=none,
        by_then=None if fit.horizon is None else _by_then(sweep, fit.horizon, control),
    )


def _fitted_with_control(prediction: Prediction) -> tuple[Array, Array]:
    return prediction.fitted_value, prediction.fitted_control


def _by_then(sweep: Sweep, horizon: float, control: float | None) -> ByThen:
    fit = sweep.fit
    times = np.full(sweep.shape[0], horizon) if sweep.times is None else sweep.times
    gained = None
    if control is not None:
        lost = sweep.ask(
            fit.joint, lambda said: said.estimate.minus(said.control), control, "time lost"
        )
        gained = lost.at(0).times(-times[:, None])
    if not fit.outcome.competing:
        return ByThen(times, gained, None, np.nan)
    if control is None:
        competing = sweep.ask(fit.joint, lambda said: said.estimate.value, about="competing")
        return ByThen(times, gained, competing[0], np.nan)
    competing, with_control = sweep.ask(
        fit.joint, lambda said: (said.estimate.value, said.control.value), control, "competing"
    )
    return ByThen(times, gained, competing[0], with_control[0])


class KnownSweep:
    """For patients who are known. The calculator has another `Sweep`, for one who is not."""

    def __init__(
        self,
        fit: Fit,
        patients: pd.DataFrame,
        across: str,
        values: list[float] | list[str],
        times: Array | None,
    ) -> None:
        self.fit = fit
        self.times = times
        self.cell_times = None if times is None else np.repeat(times, len(values))
        self.row = fit.roles.predictors.index(across)
        variable = fit.variables[self.row]
        any_value = variable.decode(fit.typical[self.row])[0]
        self.patients = fit.read(patients.assign(**{across: any_value}))
        self.usable = self.patients.usable
        self.x = np.where(self.usable, self.patients.x, fit.typical)
        tried = variable.encode(pd.Series(values))
        self.shape = self.x.shape[1], len(tried)
        # A side effect's model may never have seen one of the arms, which then counts as outside.
        is_unseen = np.isnan(tried) & (not may_be_unknown(fit, self.row) or pd.notna(values))
        self.cells = self._at(self.x, np.where(is_unseen, -1, tried))
        self.tried = np.where(is_unseen, 0, tried)

    def ask[Answer](
        self,
        joint: JointModel,
        question: Callable[[Prediction], Answer],
        control: float | None = None,
        about: About = "event",
    ) -> Answer:
        if self.times is not None:
            by_time = self._ask(joint.asking(self.times, about), question, self.x[:, :1], control)
            return map_leaves(lambda values: values.swapaxes(0, 1), by_time)
        if self.fit.horizon is not None:
            joint = joint.asking(self.fit.horizon, about)
        return self._ask(joint, question, self.x, control)

    def _ask[Answer](
        self,
        joint: JointModel,
        question: Callable[[Prediction], Answer],
        x: Array,
        control: float | None,
    ) -> Answer:
        shape = x.shape[1], len(self.tried)
        if joint.treatment is not None:
            return joint.answer(question, x, np.broadcast_to(self.tried, shape), control)
        by_cell = joint.answer(question, self._at(x, self.tried))
        return map_leaves(lambda values: values.reshape(-1, *shape), by_cell)

    def reasons(self, verdicts: np.ndarray) -> Said:
        outside = self.fit.why_outside(self.cells, verdicts.ravel(), self.cell_times)
        problems = self.patients.problems
        codes = outside.codes.reshape(self.shape)
        codes[list(problems)] = len(outside.texts) + np.arange(len(problems))[:, None]
        return Said([*outside.texts, *problems.values()], codes)

    def _at(self, x: Array, tried: Array) -> Array:
        cells = np.repeat(x, len(tried), axis=1)
        cells[self.row] = np.tile(tried, x.shape[1])
        return cells
