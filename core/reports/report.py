"""The model report, in the order that TRIPOD+AI asks for. It holds aggregates only."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from plotly.offline import get_plotlyjs

from ..cohort.ihh import DEMONSTRATION_NAME
from ..cohort.table import Cohort
from ..errors import DataError
from ..evaluation.analysis import Analysis
from ..evaluation.candidates import candidate_sample, fitted_sample, model_label
from ..evaluation.comparison import Comparison
from ..evaluation.folds import Folds
from ..evaluation.sample_size import sample_size
from ..posterior.fit import Fit
from ..progress import Progress, silent
from ..study.harm import prepare_harm
from ..study.sample import Sample
from ..study.study import Study
from . import checklist, findings, patients, performance, tables
from .account import GROUPS, TOPICS, checked
from .command import WITHHELD, report_command
from .equations.full_model import FullModel, full_model
from .identity import model_code
from .methods import Methods
from .rendering import render


def report(
    data: Cohort | pd.DataFrame,
    outcome: str,
    predictors: Sequence[str],
    *,
    folds: Folds = None,
    account: Mapping[str, str] | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> str:
    """Compare every model, and report the one that `core.fit` gives for these keywords, as HTML.

    `account` is the user's own words by topic, such as "setting" or "funding".
    """
    written = checked(account)
    study = replace(Study.from_keywords(data, outcome, predictors, keywords), account=written)
    analysis = Analysis.of(study)
    return report_for(analysis, analysis.compare_for_report(folds, progress), progress)


def report_for(analysis: Analysis, comparison: Comparison, progress: Progress = silent) -> str:
    """On the study's own model."""
    key, study = analysis.chosen, analysis.study
    account = checked(study.account)
    fit = analysis.fit(key, study.settings, progress)
    if key not in comparison.judged or not fit.converged:
        cause = " ".join(comparison.failures[:1]) or fit.status
        raise DataError(f"This model could not be validated, so there is no report. {cause}")
    fit.check_shareable()
    fitted = fitted_sample(analysis.sample, key, fit.settings)
    focus = fit.outcome.usual_class
    model = full_model(fit, fitted.x)
    judged = performance.section(analysis, comparison, fit, progress)
    items = checklist.checklist(account, _lacking(fit, model, judged))
    command = report_command(study, fit, "site" if comparison.is_by_site else comparison.fold_count)
    return render(
        "report.html",
        fit=fit,
        code=model_code(fit),
        is_ihh=fit.source.name == DEMONSTRATION_NAME,
        model=model_label(key).lower(),
        verdict=tables.verdict(comparison, key, fit.settings, "This report describes"),
        account=account,
        topics=TOPICS,
        declarations=list(GROUPS["Declarations"]),
        roles=tables.roles(fit),
        methods=Methods.of(fit, fitted),
        size=sample_size(fit, comparison, key, focus),
        patients=patients.section(fit, fitted),
        findings=findings.section(fit, candidate_sample(analysis.sample, key), fitted),
        performance=judged,
        caveats=[*fit.voice(focus).caveats, *fit.caveats],
        command=command,
        withheld=WITHHELD if WITHHELD in command else "",
        full_model=model,
        harm_model=_harm_model(fit, fitted),
        checklist=items,
        tally=checklist.tally(items),
        counters={},
        plotly=get_plotlyjs(),
    )


def _harm_model(fit: Fit, fitted: Sample) -> FullModel | None:
    if fit.harm is None or fit.roles.harm is None or not fit.harm.converged:
        return None
    return full_model(fit.harm, prepare_harm(fitted, fit.roles.harm).x)


def _lacking(fit: Fit, model: FullModel | None, judged: dict[str, Any]) -> dict[int, str]:
    """Where this report falls short of an item that it usually covers."""
    lacking = {}
    if model is None:
        lacking[checklist.FULL_MODEL] = "The equations: supply the saved model"
    elif fit.joint.measurements:
        lacking[checklist.FULL_MODEL] = "The models of unknown values: supply the saved model"
    if not judged["subgroups"]:
        lacking[checklist.PERFORMANCE] = "Results by subgroup: none here is large enough"
    elif fit.roles.site and not judged["sites"]:
        lacking[checklist.PERFORMANCE] = "Results by site, which could not be worked out"
    return lacking
