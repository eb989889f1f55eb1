"""The model report, in the order that TRIPOD+AI asks for. It holds aggregates only."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from ..charts import models as model_charts
from ..charts import validation as charts
from ..cohort.proposal import used_columns
from ..cohort.table import Cohort
from ..consult.answers import gives_odds
from ..consult.wording import Wording
from ..errors import DataError
from ..evaluation.calibration import calibrate
from ..evaluation.comparison import Comparison, candidates, compare_sample, model_key, set_up
from ..evaluation.stability import sample_size
from ..evaluation.subgroups import by_subgroup
from ..evaluation.surfaces import surface
from ..evaluation.verdict import model_label
from ..exploration.tables import table_one
from ..inference.fitted import Fit
from ..inference.groups import FEWEST_IN_GROUP
from ..inference.settings import METHODS
from ..progress import Progress, silent
from . import tables
from .command import report_command
from .rendering import render


def report(
    data: Cohort | pd.DataFrame,
    outcome: str,
    predictors: Sequence[str],
    *,
    folds: int | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> str:
    """Compare every model, and report the one that `core.fit` gives for these keywords, as HTML."""
    sample, settings = set_up(data, outcome, predictors, keywords)
    key = model_key(sample, settings)
    keys = list(dict.fromkeys([*candidates(sample, settings.method), key]))
    comparison = compare_sample(sample, settings, keys, folds, progress)
    return report_for(comparison.fit(key, progress), comparison, key)


def report_for(fit: Fit, comparison: Comparison, key: str) -> str:
    if key not in comparison.judged or not fit.converged:
        cause = " ".join(comparison.failures[:1]) or fit.status
        raise DataError(f"This model could not be validated, so there is no report. {cause}")
    sample, folds = comparison.sample, int(comparison.folds.max()) + 1
    used = used_columns(fit.roles)[1:]
    focus = max(len(fit.classes) - 1, 0)
    subgroups = {
        name: by_subgroup(comparison, key, name, focus, FEWEST_IN_GROUP)
        for name in fit.roles.predictors
    }
    return render(
        "report.html",
        fit=fit,
        cohort=sample.cohort,
        roles=tables.roles(fit),
        table_one=table_one(
            sample.cohort.take(sample.rows), used, fit.roles.outcome, FEWEST_IN_GROUP
        ),
        model=model_label(key),
        recommended=key == comparison.recommended,
        family=fit.response.likelihood.label,
        method=METHODS[fit.settings.method],
        coefficients=tables.coefficients(fit),
        effects=[] if gives_odds(fit) else _effects(fit, focus),
        folds=folds,
        comparison=comparison,
        scores=tables.comparison_table(comparison),
        ranking=_drawn(charts.ranking(comparison), 660),
        checks=[_checks(fit, comparison, key, own) for own in range(max(len(fit.classes), 1))],
        subgroups={name: tables.numeric(own) for name, own in subgroups.items() if len(own)},
        focus=f"“{fit.classes[focus]}”" if fit.classes else "",
        size=sample_size(fit, comparison, key, focus),
        caveats=Wording(fit, focus).caveats,
        command=report_command(sample.cohort, fit.roles, fit.settings, folds),
        plotly=get_plotlyjs(),
    )


def _effects(fit: Fit, focus: int) -> list[str]:
    wording = Wording(fit, focus)
    curves = ({"": surface(fit, [name], focus)} for name in fit.roles.predictors[:12])
    return [_drawn(model_charts.effect(own, wording.measure, wording.scale)) for own in curves]


def _checks(fit: Fit, comparison: Comparison, key: str, index: int) -> dict[str, str]:
    judged = comparison.judged[key].one_class(index)
    result, named = calibrate(judged), {model_label(key): judged}
    checks = {
        "name": f"“{fit.classes[index]}” against the rest. " if fit.classes else "",
        "sentence": tables.calibration(result),
        "calibration": _drawn(charts.calibration(result, judged.classes)),
    }
    if judged.classes:
        checks["roc"] = _drawn(charts.roc(named))
        checks["decision"] = _drawn(charts.decision_curve(named), 660)
    return checks


def _drawn(figure: Figure, width: int = 325) -> str:
    figure.update_layout(width=width, font={"size": 11, "family": "sans-serif"})
    config = {"staticPlot": True, "showSendToCloud": False}
    return figure.to_html(config=config, include_plotlyjs=False, full_html=False)
