"""What was done to the data and how the model was built, in the report's words."""

from dataclasses import dataclass

import numpy as np

from ..cohort.names import listed
from ..posterior.fit import Fit
from ..study.sample import Sample
from ..study.settings import METHODS
from ..terms.terms import Curve, Interaction
from .small_counts import notes_without_counts

_EVERY_COLUMN = 10_000
_READING = {
    "missing": "Some codes were read as missing.",
    "blank_is_no": "In some flags, a blank was read as no.",
    "convert": "Some columns were converted to one unit.",
    "derive": "Some columns were worked out from others.",
}
_FITTING = {
    "laplace": "The posterior was taken as Normal about its peak (Laplace's approximation).",
    "nuts": "The posterior was sampled by NUTS; in the folds, Laplace's approximation stood in.",
}


@dataclass(frozen=True)
class Methods:
    preparation: list[str]
    gaps: list[str]
    has_gaps: bool
    building: list[str]
    output: str

    @classmethod
    def of(cls, fit: Fit, fitted: Sample) -> Methods:
        with_gaps = np.isnan(fitted.x).any(axis=1)
        titles = [column.title for column, has in zip(fit.variables, with_gaps, strict=True) if has]
        return cls(
            preparation=[*_reading(fitted), *notes_without_counts(fit)],
            gaps=_gaps(fit, titles),
            has_gaps=bool(titles),
            building=_building(fit),
            output=_output(fit),
        )


def _reading(fitted: Sample) -> list[str]:
    cohort = fitted.cohort
    said = [words for option, words in _READING.items() if option in cohort.options]
    if cohort.options.get("duplicates") == "drop":
        said.append("Any row that repeated another exactly was dropped.")
    if said:
        said.append("The command in section 9 has the details.")
    if fitted.roles.counts or fitted.roles.out_of:
        said.append("Each row of the file stands for the patients that it counts.")
    elif cohort.skipped:
        said.append(
            "Any titles, totals and empty rows are not counted as rows of the file. A record's "
            "events in a REDCap export are counted as one."
        )
    return [" ".join(said)] if said else []


def _gaps(fit: Fit, with_gaps: list[str]) -> list[str]:
    if fit.settings.method == "mle":
        return [
            "Only rows with the outcome and every predictor were used (complete cases), and "
            "nothing was imputed. Figure 1 counts any that were left out."
        ]
    needed = "the outcome or the treatment" if fit.roles.treatment else "the outcome"
    left_out = f"A row that lacks {needed} is left out, and Figure 1 counts any that were."
    if not with_gaps:
        return [left_out, "No other value that the model reads was missing. Nothing was imputed."]
    return [
        left_out,
        f"Rows with a gap in {listed(with_gaps, 'or', _EVERY_COLUMN)} were kept, and Table 1 "
        "counts them. Each gap was filled in many plausible ways, from the other columns and the "
        "outcome (fractional imputation). The model sums over those, and its intervals allow for "
        "not knowing which is right. This takes values to be missing at random.",
        "A held-out patient is scored with their gaps, and their outcome never fills them.",
    ]


def _building(fit: Fit) -> list[str]:
    regression, roles = fit.joint.regression, fit.roles
    formula = regression.model.formula

    def named(kind: type) -> str:
        terms = (term for term in formula.linear_terms if isinstance(term, kind))
        titles = (sorted(fit.variables[row].title for row in term.inputs) for term in terms)
        return listed(list(dict.fromkeys(map(" × ".join, titles))), most=_EVERY_COLUMN)

    said = [
        f"Outcome distribution: {fit.outcome.label}. Method: {METHODS[fit.settings.method]}. "
        f"{fit.status}",
        "Every predictor that was named is in the model. Numbers were standardised, and none was "
        "cut into bands.",
    ]
    if curves := named(Curve):
        said.append(f"It has room for a curve in {curves}.")
    if interactions := named(Interaction):
        said.append(
            f"It has room for these interactions: {interactions}. Where there are over six pairs "
            "of predictors, a score test picks six."
        )
    if formula.network:
        said.append(f"A hidden layer of {formula.network.units} tanh units adds to a line.")
    if regression.bayesian:
        said.append(
            "Coefficients have Normal priors about zero. How far a curve or an interaction is "
            f"shrunk is learned from the data, with no search. {_FITTING[fit.settings.method]}"
        )
    if regression.bayesian and roles.treatment and roles.design != "randomised":
        said.append(
            "Where predictors went with the treatment, the treatment that they lead one to expect "
            "(a propensity term) gets a slope of its own, so that shrinking them does not bias "
            "its effect. That slope is then shared out among their coefficients."
        )
    if roles.optional:
        said.append("Each optional measurement has a model of its own.")
    if roles.site:
        said.append(
            "Each site has an effect of its own. A patient at another site gets their average, "
            "with an interval that allows for how sites differ."
        )
    if fit.source.patients < fit.n:
        said.append(
            "A patient's rows are modelled together, by estimating equations. Each answer is an "
            "average over patients."
        )
    return said


def _output(fit: Fit) -> str:
    outcome = fit.outcome
    figure = "a chance"
    if fit.voice().relative:
        figure = "an odds ratio against a typical patient"
    elif outcome.has_mean:
        figure = f"the expected {outcome.variable.title} {outcome.per}".strip()
    elif outcome.clock:
        figure += f" {outcome.clock.by(outcome.clock.horizon)}, or by another time"
    elif outcome.spoken_classes:
        figure += f" for each of {len(outcome.spoken_classes)} outcomes"
    return (
        f"For each patient the model gives {figure}, with a 95% interval. It sets no threshold "
        "and puts no one into a risk group."
    )
