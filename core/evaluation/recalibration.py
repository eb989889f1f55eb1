"""`core.recalibrate`: a fitted model, corrected for the patients of another cohort."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..applicability.follow_up import ROUNDING, followed_until
from ..cohort.names import quoted
from ..engine.regression import Regression
from ..engine.updating import METHODS, Room
from ..errors import DataError
from ..outcomes.scoring.cases import scores_that_hold
from ..outcomes.scoring.judged import Judged
from ..parallel import serial_blas
from ..posterior.fit import Fit
from ..posterior.fitting import average_benefit_over
from ..posterior.origin import Recalibration
from ..posterior.patients import NewPatients
from ..progress import Progress, silent
from ..study.roles import Design
from ..study.sample import Sample
from ..terms.terms import GroupEffect
from .calibration import calibration_slope
from .correcting import (
    Correction,
    corrected_measurement,
    filled_once,
    imputed,
    simplest_good_method,
)
from .external import External, checked
from .folds import Predicted, assign_folds
from .later import LaterCohort, check_design, has_outcomes
from .recalibration_rows import has_rare_class, provenance, usable_sample, why_treatment_is_kept

_FOLDS = 5
_FAIR_SLOPE = 0.8
_ABOUT_ROWS = ("patient_id", "counts", "weights", "id_within")
"""The keywords that hold for a side effect too."""


@dataclass(frozen=True, eq=False)
class Recalibrated:
    """The new model, and how it and the old one do on the same patients."""

    fit: Fit
    notes: tuple[str, ...]
    """Those that the recalibration added."""
    asked: Fit
    """The old model, at the time that the two are checked for."""
    later: LaterCohort
    sample: Sample
    held_out: Predicted

    @property
    def method(self) -> str:
        return self.fit.recalibrations[-1].method

    @cached_property
    def before(self) -> External:
        return self._checked(self.asked, Predicted.by(self.asked.joint, self.sample.x))

    @cached_property
    def after(self) -> External:
        """Each patient is predicted by a correction that was made without them."""
        return self._checked(replace(self.asked, roles=self.fit.roles), self.held_out)

    def _checked(self, fit: Fit, predicted: Predicted) -> External:
        return checked(fit, self.later, self.sample.rows, predicted, self.sample.roles.design)


def recalibrate(
    fit: Fit,
    other_cohort: NewPatients,
    *,
    method: str = "auto",
    design: Design | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **keywords: Any,
) -> Fit:
    """The same model, corrected for these patients. `docs/python.md` explains each keyword."""
    if "at" in keywords:
        raise DataError("Recalibration uses all of follow-up.", "Ask the new model with at=.")
    return recalibration(
        fit, other_cohort, method=method, design=design, seed=seed, progress=progress, **keywords
    ).fit


def recalibration(
    fit: Fit,
    other_cohort: NewPatients,
    at: float | None = None,
    *,
    method: str = "auto",
    design: Design | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **keywords: Any,
) -> Recalibrated:
    """As `recalibrate`, with the evidence. `at` is the time that before and after are shown for."""
    design = _checked_design(fit, method, design)
    later = LaterCohort.read(fit, other_cohort, keywords)
    sample = usable_sample(fit, later, design)
    with serial_blas():
        found = _recalibrated(fit, later, sample, method, at=at, seed=seed, progress=progress)
    if method == "auto":
        _check_it_helps(found)
    if fit.harm is None or method == "none":
        return found
    progress(1, "The side effect")
    about_rows = {name: value for name, value in keywords.items() if name in _ABOUT_ROWS}
    harm, note = _harm(fit.harm, other_cohort, later, about_rows | {"design": design, "seed": seed})
    new = replace(found.fit, harm=harm, notes=(*found.fit.notes, note))
    return replace(found, fit=new, notes=(*found.notes, note))


def _checked_design(fit: Fit, method: str, design: Design | None) -> Design:
    """Unless told otherwise, it takes a case-control model's new patients to be picked alike."""
    if not isinstance(fit, Fit):
        raise DataError("Give a fitted model first, and then the patients.", "core.load reads one.")
    fit.check_converged()
    fit.check_settled()
    if method not in (methods := ("auto", *METHODS)):
        raise DataError(f"There is no method '{method}'. Choose {quoted(methods, 'or')}.")
    is_relative = fit.roles.design == "case-control"
    design = design or ("case-control" if is_relative else "observational")
    check_design(fit, design)
    if design == "case-control" and not is_relative:
        raise DataError(
            "Patients who were picked by their outcome say nothing of anyone's chance, so they "
            "cannot correct a model that gives chances. Use a cohort of all who were seen."
        )
    return design


def _recalibrated(
    fit: Fit,
    later: LaterCohort,
    sample: Sample,
    method: str,
    *,
    at: float | None,
    seed: int,
    progress: Progress,
) -> Recalibrated:
    is_chosen, is_untouched = method == "auto", method == "none"
    why_kept = why_treatment_is_kept(fit, sample)
    joint = fit.joint
    if not is_untouched:
        measurements = (corrected_measurement(one, sample) for one in joint.measurements)
        joint = replace(joint, measurements=tuple(measurements))
    imputations = imputed(joint, sample.x, seed)

    def correction(regression: Regression) -> Correction:
        return Correction.of(_room(fit, regression, sample, bool(why_kept)), sample, imputations)

    main = correction(joint.regression)
    _check_not_reversed(fit, main)
    methods = list(main.found)
    if fit.roles.design == "case-control":  # Its level is only the share of cases that it had.
        methods.remove("none")
    if not (is_chosen or method in methods):
        raise DataError(
            f"The method '{method}' does not suit this model and these patients. "
            f"Choose {quoted(['auto', *methods], 'or')}."
        )
    folds = list(main.held_out(assign_folds(sample, _FOLDS, seed), progress))
    if is_chosen:
        method = simplest_good_method(folds, sample, methods)

    time = _time_checked(fit, sample, at)
    asked = fit.at(time)
    held_out = Predicted.blank(sample)
    scatter = joint.scatter and correction(joint.scatter)
    for fold in folds:
        of_fold = replace(joint, regression=fold.regressions[method])
        if scatter:
            training = scatter.among(np.delete(np.arange(sample.size), fold.rows))
            of_fold = replace(of_fold, scatter=training.regression(method))
        of_fold = replace(fit, joint=of_fold).at(time).joint
        held_out.put(fold.rows, Predicted.by(of_fold, sample.x[:, fold.rows]))

    new = fit
    if not is_untouched:
        regression = _with_sites_spread(fit, later, sample, main.regression(method, is_chosen))
        is_sampled = regression.sampling or fit.settings.method != "nuts"
        new = replace(
            fit,
            joint=replace(
                joint,
                regression=regression,
                scatter=scatter.regression(method, is_chosen) if scatter else None,
            ),
            settings=fit.settings if is_sampled else replace(fit.settings, method="laplace"),
            rivals={name: correction(one).regression(method) for name, one in fit.rivals.items()},
        )
    if _gains_chances(fit, sample):
        new = replace(new, roles=replace(new.roles, design="observational"))
    step = Recalibration(provenance(sample), method, kept_treatment_effect=bool(why_kept))
    notes = (step.sentence, *sample.notes, *(() if is_untouched else _notes(fit, sample, why_kept)))
    judged = held_out.judged(sample)
    scores = judged.scores() if time in (None, fit.horizon) else ()
    new = replace(
        new,
        source=replace(fit.source, fictional=fit.source.fictional or step.cohort.fictional),
        recalibrations=(*fit.recalibrations, step),
        notes=(*fit.notes, *notes),
        warnings=(*fit.warnings, *(() if is_untouched else _shorter_follow_up(fit, sample))),
        caveats=() if fit.caveats and _tells_apart(judged) else fit.caveats,
        validation=scores_that_hold(scores) if new.voice().relative else scores,
        average=average_benefit_over(new, filled_once(sample.x, imputations), sample.weights),
    )
    return Recalibrated(new, notes, asked, later, sample, held_out)


def _tells_apart(judged: Judged) -> bool:
    """Whether held-out predictions clearly go with what happened, as the average's would not."""
    slopes = map(calibration_slope, map(judged.one_class, range(len(judged.predicted))))
    return any(slope and slope.lower > 0 for slope in slopes)


def _room(fit: Fit, regression: Regression, sample: Sample, keeps_treatment: bool) -> Room:
    """If no patient is at a site that the model names, the level is that of any other site."""
    level_column = 0
    if (site := _site(fit)) is not None and _is_elsewhere(fit, sample, site).all():
        level_column = _another_sites_column(regression)
    kept_parts = regression.outcome.competing_parts if _lacks_competing(fit, sample) else []
    if has_rare_class(sample):
        kept_parts = [*kept_parts, *regression.outcome.parts_for_rare_class()]
    return Room(
        regression,
        kept_input=fit.joint.treatment if keeps_treatment else None,
        kept_parts=kept_parts,
        level_column=level_column,
    )


def _site(fit: Fit) -> int | None:
    return next((row for row, variable in enumerate(fit.variables) if variable.is_site), None)


def _is_elsewhere(fit: Fit, sample: Sample, site: int) -> np.ndarray:
    return sample.x[site] == len(fit.variables[site].levels) - 1


def _another_sites_column(regression: Regression) -> int:
    formula = regression.model.formula
    terms = zip(formula.terms, formula.spans, strict=True)
    return next(span.stop - 1 for term, span in terms if isinstance(term, GroupEffect))


def _with_sites_spread(fit: Fit, later: LaterCohort, sample: Sample, new: Regression) -> Regression:
    """Patients of one new site settle its level. Those of several leave sites as unlike as ever."""
    site = _site(fit)
    if site is None or not (elsewhere := _is_elsewhere(fit, sample, site)).any():
        return new
    name = later.roles.site
    if elsewhere.all() and not (name and later.cohort.frame[name].iloc[sample.rows].nunique() > 1):
        return new
    old = fit.joint.regression
    column = _another_sites_column(old)
    places = old.model.coefficient_indices(slice(column, column + 1))
    return new.widened(np.eye(old.model.size)[:, places] * np.linalg.norm(old.root[places], axis=1))


def _gains_chances(fit: Fit, sample: Sample) -> bool:
    """A case-control model does, from patients who were not picked by their outcome."""
    return fit.roles.design == "case-control" and sample.roles.design != "case-control"


def _lacks_competing(fit: Fit, sample: Sample) -> bool:
    """A file with none of them has more likely counted them as censored than had none."""
    return bool(fit.outcome.competing) and not (sample.y[0] > 1).any()


def _check_not_reversed(fit: Fit, correction: Correction) -> None:
    if correction.is_reversed:
        raise DataError(
            "The model ranks these patients the wrong way round, so "
            f"'{fit.outcome.name}' or a predictor is probably coded otherwise here. Correct the "
            "file, or fit a new model to it."
        )


def _check_it_helps(found: Recalibrated) -> None:
    """A few outcomes that the model is sure cannot happen can drag the likeliest correction far
    from everyone else's, above all where the treatment's effect must stay."""
    if found.method == "none":
        return
    outcome = found.asked.outcome
    sample, index = replace(found.sample, outcome=outcome), outcome.usual_class
    after = found.held_out.judged(sample).one_class(index)
    slope = calibration_slope(after)
    if slope is None or (slope.upper > _FAIR_SLOPE and slope.lower < 1 / _FAIR_SLOPE):
        return
    before = Predicted.by(found.asked.joint, sample.x).judged(sample).one_class(index)
    old, new = (one.average((one.predicted - one.observed)[0] ** 2) for one in (before, after))
    if new <= old:
        return
    may_be_trial = found.fit.treatment and sample.roles.design == "observational"
    raise DataError(
        "These patients differ too much from the model's: on held-out patients, the best "
        "correction does worse than none. Fit a new model to them"
        + ("; or, if their treatment was assigned at random, say so." if may_be_trial else "."),
        "That is design='randomised' (--design randomised)." if may_be_trial else "",
    )


def _time_checked(fit: Fit, sample: Sample, at: float | None) -> float | None:
    """The time asked for, unless these patients were not followed that long."""
    if sample.times is None or fit.horizon is None:
        return at
    wanted, limit = at or fit.horizon, followed_until(sample.times)
    return wanted if wanted <= ROUNDING * limit else limit


def _notes(fit: Fit, sample: Sample, why_kept: str) -> list[str]:
    notes = []
    if why_kept:
        notes.append(f"The treatment's effect is the earlier model's, since {why_kept}.")
    notes += _shorter_follow_up(fit, sample)
    if _lacks_competing(fit, sample):
        events = quoted(map(fit.outcome.variable.spoken, fit.outcome.competing), "or")
        notes.append(
            f"Under five of these patients have {events}, so its rate is the earlier model's."
        )
    if _gains_chances(fit, sample):
        notes.append("Its chances rest on these patients, who were not picked by their outcome.")
    return notes


def _shorter_follow_up(fit: Fit, sample: Sample) -> list[str]:
    clock, follow_up = fit.outcome.clock, fit.support.follow_up
    if not (clock and follow_up and sample.times is not None):
        return []
    limit = followed_until(sample.times)
    note = (
        f"The patients in {sample.cohort.name} were followed for about {clock.roughly(limit)}. "
        "Later chances take the correction to go on holding."
    )
    return [note] if ROUNDING * limit < clock.horizon or limit < 0.8 * follow_up.longest else []


def _harm(
    harm: Fit, patients: NewPatients, later: LaterCohort, keywords: dict[str, Any]
) -> tuple[Fit, str]:
    """The side effect's model, and a note on what became of it."""
    name = f"The model of '{harm.outcome.variable.title}'"
    if not has_outcomes(harm, later.cohort):
        return harm, f"{name} was not recalibrated, since {later.cohort.name} does not record it."
    try:
        new = recalibrate(harm, patients, **keywords)
    except DataError as error:
        return harm, f"{name} was not recalibrated. {error.plain}"
    done = "checked" if new.recalibrations[-1].method == "none" else "recalibrated"
    return new, f"{name} was {done} too."
