"""A fit's table of effects, what to know in reading it, and the textbook's table beside it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..cohort.names import listed
from ..errors import DataError
from ..evaluation.unshrunken import unshrunken
from ..posterior.coefficients import coefficient_table, effect_checks
from ..posterior.fit import Fit
from ..sentences.framing import named_value
from ..study.sample import Sample
from .tables import heading, interval

_INTERCEPT = "(Intercept)"


def coefficients(fit: Fit) -> pd.DataFrame:
    about = fit.joint.regression, fit.variables, fit.support.ranges, fit.controls
    table = coefficient_table(*about, in_words=True)
    outcome = fit.outcome

    def spelled(name: str, ends: str) -> list[str]:
        return [interval(*row) for row in table[[name, f"{ends}lower", f"{ends}upper"]].to_numpy()]

    in_units = f"Change in {outcome.variable.title} {outcome.per}".strip()
    ratio = outcome.link.ratio_name
    columns = {"Term": list(table.index)}
    if ratio not in table:
        columns[in_units] = spelled("estimate", "")
    elif "change" in table:
        pairs = zip(table.index, spelled("change", "change_"), strict=True)
        columns[in_units] = ["–" if name.startswith(_INTERCEPT) else text for name, text in pairs]
    elif not outcome.drift:
        columns[f"Change in {outcome.link.scale_name}"] = spelled("estimate", "")
    if ratio and ratio in table:
        columns[heading(ratio)] = spelled(ratio, f"{ratio}_")
    if outcome.drift and (checks := effect_checks(*about)):
        columns[outcome.drift.question] = checks
    spelled_out = pd.DataFrame(columns)
    if fit.voice().relative:  # The intercept is only the odds at which cases were sampled.
        return spelled_out[~table.index.str.startswith(_INTERCEPT)]
    return spelled_out


def average_benefits(fit: Fit) -> pd.DataFrame:
    """For a model that comes without its cohort."""
    found, voice = fit.average_benefit, fit.voice()
    columns = {str(found.index.name): list(found.index)}
    for suffix in fit.outcome.tabulated().column_suffixes:
        is_a_mean = fit.outcome.tabulated().has_mean and not suffix
        name = f"Average difference{'' if is_a_mean else ', of 100'} {suffix}".strip()
        ends = found[[f"estimate{suffix}", f"lower{suffix}", f"upper{suffix}"]].to_numpy()
        columns[f"{name} against {voice.framing.control}"] = [
            interval(*row) for row in ends * (1 if is_a_mean else 100)
        ]
    return pd.DataFrame(columns)


def coefficient_notes(fit: Fit) -> list[str]:
    outcome = fit.outcome
    notes = outcome.effect_notes
    is_straight = fit.joint.regression.model.formula.is_straight
    if is_straight and not (outcome.tabulated().has_mean and outcome.link.ratio_name):
        return notes
    typical = listed(
        [
            named_value(variable, variable.decode(np.array([s.typical]))[0], s.values)
            for variable, s in zip(fit.variables, fit.support.ranges, strict=True)
            if not variable.is_site
        ]
    )
    if is_straight:
        return [*notes, f"A change in {outcome.variable.title} is for a patient with {typical}."]
    return [
        *notes,
        f"This model lets effects differ between patients, and these are for one with {typical}. "
        "For one figure that stands for everyone, see the linear model.",
    ]


def shrinkage_note(fit: Fit) -> str:
    """Empty text for a fit with no priors."""
    if not fit.joint.regression.bayesian:
        return ""
    ratio = fit.outcome.link.ratio_name if fit.outcome.has_linked_effects else None
    effects = f"{ratio.replace('_', ' ')}s" if ratio else "effects"
    return (
        f"These {effects} are shrunken: priors pull them towards no effect, most where the data "
        "are weakest. That usually predicts better. The maximum-likelihood figures that most "
        "papers give come from a plainer model, and so can be larger or smaller."
    )


@dataclass(frozen=True)
class Textbook:
    sentence: str
    """What the table is, or why there is none."""
    table: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)


def textbook(fit: Fit, sample: Sample) -> Textbook:
    """`sample` is the one that was fitted."""
    try:
        plain = unshrunken(fit, sample)
    except DataError as error:
        return Textbook(f"There are no unshrunken figures for these data. {error.plain}")
    patients = f"{plain.source.patients:,} patients"
    if plain.n < fit.n:
        patients = f"{plain.n:,} of {fit.n:,} rows: those with no gap"
    notes = [note for note in coefficient_notes(plain) if note not in coefficient_notes(fit)]
    if not fit.joint.regression.model.formula.is_straight:
        notes.append(
            "Here a number's effect is for one unit more, and above it is between two values. "
            "The linear model's table compares row for row."
        )
    return Textbook(textbook_sentence(patients), coefficients(plain), notes)


def textbook_sentence(patients: str) -> str:
    return f"The linear model by maximum likelihood, with no prior, on {patients}."
