"""A fit as workings, and how what that gives relates to what the dashboard shows."""

from dataclasses import dataclass, replace

import numpy as np

from ...applicability.support import OUTSIDE
from ...arrays import Array, thinned
from ...cohort.names import listed
from ...engine.regression import Regression
from ...outcomes.links import HAZARD
from ...outcomes.written import Step, Written, figure
from ...posterior.fit import Fit
from ...sentences.framing import named_amount
from .arithmetic import evaluate, symbols_in
from .predictors import Predictors
from .workings import Part, Workings

_MOST_PATIENTS = 200
_TOLERANCE = 1e-3
"""Of a chance, or of the outcome's span."""


@dataclass(frozen=True)
class FullModel:
    outcome: str
    patient: str
    parts: list[Part]
    result: str
    relation: str


def full_model(fit: Fit, cohort_x: Array) -> FullModel | None:
    """None if formulas cannot give this model's estimate, as for an outcome that writes none.

    `cohort_x` has the cohort's rows of the fit's variables.
    """
    regression = _as_printed(fit.joint.regression)
    patients = _example_and_ends(fit)
    sheet = Workings()
    predictors = Predictors(sheet, regression.model, fit.variables)
    written = fit.outcome.written(predictors.symbols(regression.theta))
    read = {symbol for step in written.steps for symbol in symbols_in(step.formula)}
    predictors.write(regression.theta, patients, read)
    estimates = [step for step in written.steps if step.is_estimate]
    is_relative = fit.voice().relative
    sheet.outcome("The estimate", _as_ratios(estimates, sheet) if is_relative else written)

    if is_relative:
        sheet.values |= {step.symbol: evaluate(step.formula, sheet.values) for step in estimates}
    printed = np.vstack([sheet.values[step.symbol] for step in estimates])[:, 0]
    exact = _at_coefficients(regression, patients[:, :1])[:, 0]
    if not np.allclose(printed, exact, rtol=0, atol=_TOLERANCE * fit.outcome.span):
        return None
    return FullModel(
        outcome=fit.outcome.variable.title,
        patient=_patient_words(fit, patients[:, 0]),
        parts=sheet.parts,
        result="" if is_relative else _result(fit, printed, patients[:, :1]),
        relation=" ".join(filter(None, [_relation(fit), _gap(fit, regression, cohort_x)])),
    )


def _as_printed(regression: Regression) -> Regression:
    """With the mean of any draws; but a network's units can change places from draw to draw."""
    if regression.sampling is None or not regression.model.formula.is_linear:
        return regression
    return replace(regression, theta=regression.sampling.draws.mean(axis=0))


def _example_and_ends(fit: Fit) -> Array:
    """The typical patient, treated; one with every lowest value; and one with every highest."""
    x = np.array([[studied.typical, studied.low, studied.high] for studied in fit.support.ranges])
    if fit.treatment and x[fit.treatment_row, 0] == fit.control:
        low, high = x[fit.treatment_row, 1:]
        x[fit.treatment_row, 0] = low if high == fit.control else high
    return x


def _as_ratios(chances: list[Step], sheet: Workings) -> Written:
    """A case-control study gives odds only against another patient's."""
    steps = []
    for step in chances:
        reference = figure(evaluate(step.odds, sheet.values)[0])
        meaning = f"The odds ratio for {step.event}, against the example"
        steps.append(Step(f"ratio{step.symbol[1:]}", f"{step.odds} / {reference}", meaning))
    return Written(steps)


def _at_coefficients(regression: Regression, x: Array) -> Array:
    return regression.outcome.unlink(regression.outcome.linked_values(regression.eta(x)))


def _on_the_page(fit: Fit, x: Array) -> Array:
    return fit.joint.answer(lambda prediction: prediction.estimate.value, x)[:, :, 0]


def _patient_words(fit: Fit, x: Array) -> str:
    return listed(
        [
            named_amount(variable, variable.decode(value[None])[0])
            for variable, value in zip(fit.variables, x, strict=True)
        ]
    )


def _result(fit: Fit, printed: Array, x: Array) -> str:
    focus = fit.outcome.usual_class
    which = f" for “{fit.spoken_classes[focus]}”" if fit.spoken_classes else ""
    return (
        f"For this patient the tables give {printed[focus]:#.4g}{which}, and the dashboard's "
        f"estimate is {_on_the_page(fit, x)[focus, 0]:#.4g}."
    )


def _relation(fit: Fit) -> str:
    regression = fit.joint.regression
    if fit.voice().relative:
        return (
            "The dashboard's odds ratio between two patients is the quotient of their ratios here"
            f"{', up to the error of sampling from the posterior' if regression.sampling else ''}. "
            f"{'' if fit.treatment is None else 'Its own reference patient has the control. '}"
            "The constant rests on how many cases were sampled, so f gives no one's risk."
        )
    if not regression.bayesian:
        return "These are the maximum-likelihood coefficients, so the result is the dashboard's."
    summary = "median" if fit.outcome.has_mean else "mean"
    if regression.sampling:
        centre = "mean of the draws" if regression.model.formula.is_linear else "posterior's peak"
        return (
            f"The coefficients are the {centre}. The dashboard works out the estimate for every "
            f"draw and gives their {summary}, so the two differ a little."
        )
    if fit.outcome.has_mean:
        return (
            "The coefficients are the centre of the posterior. The result is the posterior median "
            "of the expected value, which is just what the dashboard shows."
        )
    scale = "complementary log-log" if fit.outcome.link is HAZARD else "log-odds"
    tidied = ""
    if fit.spoken_classes:
        tidied = " It then makes those consistent with each other, and all else follows from them."
    return (
        "The coefficients are the centre of the posterior, so p is the posterior median of the "
        f"chance: on the {scale} scale, the middle of its 95% interval. The dashboard shows the "
        "posterior mean, which is the average chance over a Normal distribution with that middle "
        f"and that interval.{tidied} The mean is usually the less extreme, and more so the wider "
        "the interval."
    )


def _gap(fit: Fit, regression: Regression, cohort_x: Array) -> str:
    """Measured on some of the cohort, wherever the two can differ."""
    is_same = not regression.bayesian or (fit.outcome.has_mean and not regression.sampling)
    x = cohort_x[:, ~np.isnan(cohort_x).any(axis=0)]
    if is_same or fit.voice().relative or not x.size:
        return ""
    x = x[:, thinned(x.shape[1], _MOST_PATIENTS)]
    x = x[:, fit.assess(x).verdicts != OUTSIDE]
    if not x.size:
        return ""
    gaps = np.abs(_on_the_page(fit, x) - _at_coefficients(regression, x)).max(axis=0)
    usual, large = np.quantile(gaps, [0.5, 0.95])
    return (
        f"Among this cohort's patients the two typically differ by {figure(usual, 1)}, and for "
        f"19 in 20 by no more than about {figure(large, 1)}."
    )
