"""The report's section on how well the model predicts patients whom it has not seen."""

from typing import Any

import numpy as np
import pandas as pd

from ..applicability.groups import FEWEST_IN_GROUP, is_small
from ..charts import validation as charts
from ..evaluation.analysis import Analysis
from ..evaluation.calibration import calibrate
from ..evaluation.candidates import JOINT_KNOWN, model_label, model_words
from ..evaluation.comparison import Comparison
from ..evaluation.sites import sites_sentence
from ..evaluation.subgroups import by_subgroup
from ..posterior.fit import Fit
from ..progress import Progress
from . import tables
from .figures import FULL_WIDTH, drawn
from .small_counts import to_nearest_ten, without_counts


def section(
    analysis: Analysis, comparison: Comparison, fit: Fit, progress: Progress
) -> dict[str, Any]:
    key, focus, classes = analysis.chosen, fit.outcome.usual_class, fit.spoken_classes
    is_exact = not any(_lacks_a_few(comparison, model) for model in comparison.judged)
    scores = tables.comparison_table(comparison)
    validated = comparison.sample.patient_count
    is_same = validated == fit.source.patients
    subgroups = {
        analysis.sample.cohort.title(name): _subgroups(comparison, key, name, focus)
        for name in fit.roles.predictors
        if name != fit.roles.site
    }
    return {
        "folds": tables.folds_sentence(comparison),
        "models": [model_label(model).lower() for model in comparison.held_out][1:],
        "validated": f"{validated:,}" if is_same else f"about {to_nearest_ten(validated):,}",
        "shortfall": _shortfall(comparison, key),
        "glossary": comparison.judged[key].glossary,
        "scores": scores if is_exact else scores.drop(columns="Patients", errors="ignore"),
        "warnings": _warnings(comparison),
        "ranking_note": tables.ranking_note(comparison, with_counts=is_exact),
        "ranking": drawn(charts.ranking(comparison), FULL_WIDTH),
        "sites": _sites(analysis, comparison, focus, progress),
        "subgroups": {name: table for name, table in subgroups.items() if len(table)},
        "focus": f"“{classes[focus]}”" if classes else "",
        "checks": [_checks(fit, comparison, key, index) for index in range(len(classes) or 1)],
    }


def _lacks_a_few(comparison: Comparison, key: str) -> bool:
    patients = comparison.sample.patient_count - comparison.patients[key]
    return bool(is_small(patients) or is_small((~comparison.rows[key]).sum()))


def _shortfall(comparison: Comparison, key: str) -> str:
    if _lacks_a_few(comparison, key):
        return f"Cross-validation gave {model_words(key)} no prediction for a few of the patients."
    return comparison.shortfall(key)


def _failures(comparison: Comparison) -> list[str]:
    lines = []
    for key, held in comparison.held_out.items():
        if held.failures and key != JOINT_KNOWN:
            failed = f"{len(held.failures)} of {comparison.fold_count} folds failed."
            cause = without_counts([held.failures[0].partition(": ")[2]])
            lines.append(" ".join([f"{model_label(key)}: {failed}", *cause]))
    return lines


def _warnings(comparison: Comparison) -> list[str]:
    cautions = (
        line
        for key in comparison.judged
        if key != JOINT_KNOWN
        for line in (
            comparison.fault(key),
            comparison.confounding(key),
            _shortfall(comparison, key),
        )
    )
    return [*_failures(comparison), *filter(None, cautions)]


def _subgroups(comparison: Comparison, key: str, name: str, focus: int) -> pd.DataFrame:
    """Exact sizes would add up to the cohort's, less a few with a gap or a rare value."""
    found = by_subgroup(comparison, key, name, focus, FEWEST_IN_GROUP, with_intervals=True)
    if found.empty:
        return found
    table = {"Group": found.group, "Rows, about": to_nearest_ten(found.rows).map("{:,}".format)}
    for score in found.columns[2:]:
        if f"{score}_lower" in found:
            ends = found[[score, f"{score}_lower", f"{score}_upper"]].to_numpy()
            table[tables.heading(score)] = [_unbroken(tables.interval(*row)) for row in ends]
        elif not score.endswith(("_lower", "_upper")):
            table[tables.heading(score)] = found[score].map(tables.number)
    return pd.DataFrame(table)


def _unbroken(interval: str) -> str:
    """So that a narrow column wraps before the bracket."""
    return interval.replace(" to ", "\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}")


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
            *_failures(left_out),
            _shortfall(left_out, key),
        ],
        "scores": pd.DataFrame([tables.scores(left_out.scores[key])]),
        "chart": drawn(charts.sites(shown, judged), FULL_WIDTH) if len(shown) else "",
        "note": tables.sites_note(judged),
    }


def _checks(fit: Fit, comparison: Comparison, key: str, index: int) -> dict[str, Any]:
    judged = comparison.judged[key].one_class(index)
    calibration = calibrate(judged)
    drawings = {}
    if not judged.is_relative:
        drawings["Calibration"] = drawn(charts.calibration(calibration, fit.outcome.variable))
    decision = ""
    for event in judged.events:
        drawings["ROC curve"] = drawn(charts.roc({model_label(key): event}))
        if not event.is_relative:
            decision = drawn(charts.decision_curve({model_label(key): event}), FULL_WIDTH)
    return {
        "name": f", for “{fit.spoken_classes[index]}” against the rest"
        if fit.spoken_classes
        else "",
        "sentence": tables.calibration(calibration),
        "charts": drawings,
        "decision": decision,
    }
