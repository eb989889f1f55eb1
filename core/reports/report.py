"""The model report, in the order that TRIPOD+AI asks for. It holds aggregates only."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from ..applicability.groups import FEWEST_IN_GROUP
from ..charts import curves as curve_charts
from ..charts import models as model_charts
from ..charts import treatment as treatment_charts
from ..charts import validation as charts
from ..cohort.ihh import DEMONSTRATION_NAME
from ..cohort.table import Cohort
from ..errors import DataError
from ..evaluation.analysis import Analysis
from ..evaluation.calibration import calibrate
from ..evaluation.candidates import candidate_sample, fitted_sample, model_label
from ..evaluation.comparison import Comparison
from ..evaluation.folds import Folds
from ..evaluation.missing_outcomes import missing_outcomes
from ..evaluation.sample_size import sample_size
from ..evaluation.sites import sites_sentence
from ..evaluation.subgroups import by_subgroup
from ..evaluation.surfaces import surface
from ..evaluation.treatment.effect import TreatmentEffect
from ..exploration.curves import Curves
from ..exploration.tables import table_one
from ..posterior.fit import Fit
from ..progress import Progress, silent
from ..study.sample import Sample
from ..study.settings import METHODS
from ..study.study import Study
from . import effects, tables
from .command import report_command
from .rendering import render
from .treatment import TreatmentSection, every_arm

_MOST_EFFECT_CHARTS = 12
_MOST_ARMS = 4
_HALF_WIDTH = 325
_FULL_WIDTH = 660


def report(
    data: Cohort | pd.DataFrame,
    outcome: str,
    predictors: Sequence[str],
    *,
    folds: Folds = None,
    progress: Progress = silent,
    **keywords: Any,
) -> str:
    """Compare every model, and report the one that `core.fit` gives for these keywords, as HTML."""
    study = Study.from_keywords(data, outcome, predictors, keywords)
    analysis = Analysis.of(study)
    return report_for(analysis, analysis.compare_for_report(folds, progress), progress)


def report_for(analysis: Analysis, comparison: Comparison, progress: Progress = silent) -> str:
    """On the study's own model."""
    key = analysis.chosen
    fit = analysis.fit(key, analysis.study.settings, progress)
    if key not in comparison.judged or not fit.converged:
        cause = " ".join(comparison.failures[:1]) or fit.status
        raise DataError(f"This model could not be validated, so there is no report. {cause}")
    fit.check_shareable()
    sample = analysis.sample
    fitted_rows = sample.cohort.take(fitted_sample(sample, key, fit.settings).rows)
    classes = fit.spoken_classes
    focus = fit.outcome.usual_class
    subgroups = {
        sample.cohort.title(name): by_subgroup(comparison, key, name, focus, FEWEST_IN_GROUP)
        for name in fit.roles.predictors
        if name != fit.roles.site
    }
    described = [name for name in fit.roles.modelled[1:] if name != fit.roles.site]
    in_full = replace(analysis.study.description, roles=fit.roles, settings=fit.settings)
    shrinkage = effects.shrinkage_note(fit)
    return render(
        "report.html",
        fit=fit,
        is_ihh=fit.source.name == DEMONSTRATION_NAME,
        cohort=sample.cohort,
        roles=tables.roles(fit),
        table_one=table_one(
            fitted_rows,
            described,
            fit.roles.outcome,
            FEWEST_IN_GROUP,
            comparison.is_relative,
            fit.outcome.variable,
        ),
        over_time=_over_time(fit, fitted_rows),
        has_gaps=fit.settings.method != "mle" and np.isnan(sample.x[: len(fit.variables)]).any(),
        missing=missing_outcomes(fit, sample, focus),
        folds=tables.folds_sentence(comparison),
        sites=_sites(analysis, comparison, focus, progress),
        model=model_label(key),
        verdict=tables.verdict(comparison, key, fit.settings, "This report describes"),
        shortfall=comparison.shortfall(key),
        method=METHODS[fit.settings.method],
        coefficients=effects.coefficients(fit),
        coefficient_notes=effects.coefficient_notes(fit),
        shrinkage=shrinkage,
        textbook=shrinkage and effects.textbook(fit, candidate_sample(sample, key)),
        reference_note=tables.reference_note(fit) if comparison.is_relative else "",
        glossary=comparison.judged[key].glossary,
        effects=_effects(fit, focus),
        treatments=_treatments(fit, fitted_sample(sample, key, fit.settings), focus),
        validated=comparison.sample.patient_count,
        warnings=tables.comparison_warnings(comparison),
        ranking_note=tables.ranking_note(comparison),
        scores=tables.comparison_table(comparison),
        ranking=_drawn(charts.ranking(comparison), _FULL_WIDTH),
        checks=[_checks(fit, comparison, key, index) for index in range(max(len(classes), 1))],
        subgroups={name: tables.numeric(table) for name, table in subgroups.items() if len(table)},
        focus=f"“{classes[focus]}”" if classes else "",
        size=sample_size(fit, comparison, key, focus),
        caveats=fit.voice(focus).caveats,
        command=report_command(in_full, "site" if comparison.is_by_site else comparison.fold_count),
        plotly=get_plotlyjs(),
    )


def _over_time(fit: Fit, rows: Cohort) -> dict[str, Any] | None:
    clock = fit.outcome.clock
    if clock is None:
        return None
    by = fit.roles.treatment
    curves = Curves.of(rows, fit.outcome, by)
    if by and min(sets.events.sum() for sets in curves.groups.values()) < FEWEST_IN_GROUP:
        by = None
        curves = Curves.of(rows, fit.outcome)
    return {
        "sentence": curves.sentence,
        "method": curves.method,
        "chart": _drawn(curve_charts.coarse(curves, rows.title(by) if by else ""), _FULL_WIDTH),
        "at_risk": curves.at_risk(FEWEST_IN_GROUP),
        "by": clock.by(clock.horizon),
    }


def _sites(
    analysis: Analysis, comparison: Comparison, focus: int, progress: Progress
) -> dict[str, Any] | None:
    """Only of sites with so many events, and so many without, that no patient stands out."""
    sample, key = analysis.sample, analysis.chosen
    if sample.sites is None or np.ptp(sample.sites) == 0:
        return None
    left_out = analysis.compare(comparison.settings, [key], "site", progress)
    if key not in left_out.judged:
        return None
    results = left_out.by_site(key, focus)
    judged = left_out.judged[key]
    shown = left_out.by_site(key, focus, FEWEST_IN_GROUP)
    return {
        "sentences": [
            tables.folds_sentence(left_out),
            sites_sentence(results),
            *left_out.failures,
            left_out.shortfall(key),
        ],
        "scores": pd.DataFrame([tables.scores(left_out.scores[key])]),
        "chart": _drawn(charts.sites(shown, judged), _FULL_WIDTH) if len(shown) else "",
        "note": tables.sites_note(judged),
    }


def _treatments(fit: Fit, sample: Sample, focus: int) -> dict[str, Any] | None:
    """All side by side; and then each of the first few arms, or a usual dose, in detail."""
    if fit.treatment is None or not (effect := TreatmentEffect(fit, sample)).values:
        return None
    values = [effect.usual_value] if fit.treatment.is_dose else effect.values[:_MOST_ARMS]
    sections = [TreatmentSection.of(effect, value, focus) for value in values]
    arms = every_arm(effect, focus)
    details = [
        {
            "said": section,
            "forest": section.forest and _drawn(section.forest, _FULL_WIDTH),
            "balance": section.balance and _drawn(treatment_charts.balance(section.balance)),
            "overlap": section.balance and _drawn(treatment_charts.overlap(section.balance)),
        }
        for section in sections
    ]
    framing = fit.voice().framing
    return {"framing": framing, "arms": arms and _drawn(arms, _FULL_WIDTH), "details": details}


def _effects(fit: Fit, focus: int) -> list[str]:
    voice = fit.voice(focus)
    names = [name for name in fit.roles.predictors if name != fit.roles.site]
    curves = [surface(fit, [name], focus) for name in names[:_MOST_EFFECT_CHARTS]]
    return [
        _drawn(model_charts.effect({"": curve}, voice.measure, voice.scale)) for curve in curves
    ]


def _checks(fit: Fit, comparison: Comparison, key: str, index: int) -> dict[str, str]:
    judged = comparison.judged[key].one_class(index)
    calibration = calibrate(judged)
    checks = {
        "name": f"“{fit.spoken_classes[index]}” against the rest. " if fit.spoken_classes else "",
        "sentence": tables.calibration(calibration),
    }
    if not judged.is_relative:
        checks["calibration"] = _drawn(charts.calibration(calibration))
    for event in judged.events:
        checks["roc"] = _drawn(charts.roc({model_label(key): event}))
        if event.is_relative:
            continue
        checks["decision"] = _drawn(charts.decision_curve({model_label(key): event}), _FULL_WIDTH)
    return checks


def _drawn(figure: Figure, width: int = _HALF_WIDTH) -> str:
    figure.update_layout(width=width, font={"size": 11, "family": "sans-serif"})
    config = {"staticPlot": True, "showSendToCloud": False}
    return figure.to_html(config=config, include_plotlyjs=False, full_html=False)
