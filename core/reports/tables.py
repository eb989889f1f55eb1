"""Results as tables of text, the same on the page and in the report."""

import numpy as np
import pandas as pd

from ..arrays import Array
from ..cohort.names import listed
from ..cohort.numbers import with_unit
from ..deferred import deferred
from ..evaluation.calibration import Calibration
from ..evaluation.candidates import (
    JOINT,
    JOINT_KNOWN,
    NO_MODEL,
    model_label,
    model_words,
)
from ..evaluation.comparison import Comparison
from ..evaluation.decisions import SHARES, at_thresholds
from ..intervals import Score
from ..outcomes.scoring.cases import NO_CHANCES, scores_that_hold
from ..outcomes.scoring.judged import SCORE_LABELS, Judged
from ..posterior.fit import Fit
from ..study.settings import METHODS, Settings

validation_charts = deferred("..charts.validation", __package__)


def number(value: float) -> str:
    if np.isnan(value):
        return "–"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e7 else f"{value:#.3g}"


def interval(value: float, lower: float, upper: float) -> str:
    if lower == upper or np.isnan(value):
        return number(value)
    if abs(value) < 1e-9 * min(-lower, upper):  # Zero, but for the arithmetic's rounding.
        value = 0.0
    return f"{number(value)} ({number(lower)} to {number(upper)})"


def scores(found: tuple[Score, ...]) -> dict[str, str]:
    return {heading(score.name): _score(score) for score in found}


def validation(fit: Fit) -> dict[str, str]:
    """An older saved model of a case-control study may hold scores that do not suit one."""
    return scores(scores_that_hold(fit.validation) if fit.voice().relative else fit.validation)


def comparison_table(comparison: Comparison) -> pd.DataFrame:
    rows = []
    for key, held in comparison.held_out.items():
        row = {"Model": model_label(key)} | scores(comparison.scores.get(key, ()))
        if any(map(comparison.shortfall, comparison.judged)):
            row["Patients"] = f"{comparison.patients[key]:,}" if key in comparison.judged else "–"
        if comparison.failures:
            row["Failed folds"] = str(len(held.failures))
        rows.append(row)
    return pd.DataFrame(rows).fillna("–")


def comparison_warnings(comparison: Comparison) -> list[str]:
    models = [key for key in comparison.judged if key != JOINT_KNOWN]
    return [*comparison.failures, *(line for key in models for line in comparison.cautions(key))]


def ranking_note(comparison: Comparison, with_counts: bool = True) -> str:
    against = "no model" if comparison.recommended == NO_MODEL else "the recommended one"
    note = (
        f"Each model against {against}, patient by patient. A bar that crosses the dotted line is "
        "no clear difference, and a gap under 0.5% of the loss is too small to matter."
    )
    fewer = [
        f"{paired:,} for {model_words(key)}"
        for key, paired in comparison.table.paired_patients.items()
        if key != NO_MODEL and 0 < paired < comparison.sample.patient_count
    ]
    if not fewer:
        return note
    counts = f": {listed(fewer)}" if with_counts else ""
    return f"{note} Each pair is compared on the patients whom both could predict{counts}."


def verdict(comparison: Comparison, key: str, settings: Settings, user: str) -> str:
    """With the model in use, if that is another. `user` is as in "This report describes"."""
    tested, used = comparison.settings.for_refits, settings.for_refits
    shape = used.model
    is_alike = tested.method == used.method and tested.for_model(shape) == used.for_model(shape)
    was_tested = is_alike and key in comparison.held_out
    if was_tested and key == comparison.recommended:
        return comparison.verdict
    method = "maximum likelihood" if settings.method == "mle" else "priors"
    aside = f", fitted with {method}" if used.method != tested.method else ""
    in_use = f"{user} {model_words(key)}{_size(settings)}{aside}."
    fault = comparison.fault(key) if was_tested else ""
    return " ".join(filter(None, [comparison.verdict, in_use, fault]))


def folds_sentence(comparison: Comparison) -> str:
    count = comparison.fold_count
    if not comparison.is_by_site:
        return f"{count}-fold stratified cross-validation."
    sites = comparison.sample.sites
    if sites is not None and count < len(np.unique(sites)):
        return (
            f"The sites were dealt into {count} groups. Each group's patients were predicted by a "
            "model that was fitted without those sites."
        )
    return "Each site's patients were predicted by a model that was fitted without that site."


def seen_and_unseen_sites(usual: Comparison, by_site: Comparison, key: str) -> pd.DataFrame:
    """Without the bias, whose sign is the opposite of the sites' gaps."""
    rows = {"At a site that it knows": usual, "At a site that it has not seen": by_site}
    lines = [{"New patients": words} | scores(found.scores[key]) for words, found in rows.items()]
    if usual.shortfall(key) or by_site.shortfall(key):
        for line, found in zip(lines, rows.values(), strict=True):
            line["Patients"] = f"{found.patients[key]:,}"
    return pd.DataFrame(lines).dropna(axis=1).drop(columns=heading("bias"), errors="ignore")


def sites_note(judged: Judged) -> str:
    shown = f"The largest sites, up to {validation_charts.MOST_SITES}, with 95% intervals."
    if judged.is_relative:
        return f"{shown} {NO_CHANCES} So no site's rate is set against the predicted one."
    return (
        f"{shown} To the right of the dotted line, the outcome was higher than predicted. Scores "
        "that pool the sites also count the differences between them, so patients may be ranked "
        "better within a site than a pooled score suggests."
    )


def site_results(results: pd.DataFrame, judged: Judged) -> pd.DataFrame:
    """On the chart's scale, and with its gap in place of a bias that runs the other way."""
    if judged.is_relative:
        aucs = [interval(*row) for row in results[["auc", "auc_lower", "auc_upper"]].to_numpy()]
        return pd.DataFrame({"Site": results.index, "Rows": results.rows, "AUC": aucs})
    scaled = judged.scale * results[["observed", "predicted", "gap", "gap_lower", "gap_upper"]]
    table = {
        "Rows": results.rows,
        f"Observed{judged.scale_words}": scaled.observed.map(number),
        f"Predicted{judged.scale_words}": scaled.predicted.map(number),
        "Observed minus predicted": [interval(*row) for row in scaled.iloc[:, 2:].to_numpy()],
    }
    others = results.drop(columns=[*scaled, "rows", "bias"], errors="ignore")
    return pd.concat([pd.DataFrame(table), numeric(others)], axis=1).reset_index(names="Site")


def model_name(fit: Fit) -> str:
    settings = fit.settings
    name = model_label(JOINT if fit.roles.optional else settings.model) + _size(settings)
    return name if settings.method == "laplace" else f"{name} ({METHODS[settings.method]})"


def _size(settings: Settings) -> str:
    sizes = {
        "polynomial": f" of degree {settings.degree}",
        "neural": f" of {settings.hidden} units",
    }
    return sizes.get(settings.model, "")


def calibration(result: Calibration) -> str:
    slope = f"Calibration slope {_score(result.slope)}: 1 is ideal, and less means too extreme."
    if result.is_relative:
        return (
            f"{slope} {NO_CHANCES} So there is no calibration curve or intercept, no predictive "
            "value and no decision curve."
        )
    return f"{slope} Intercept {_score(result.intercept)}: 0 is ideal, and more means too low."


def reference_note(fit: Fit) -> str:
    """For odds ratios that stand in place of chances."""
    framing = fit.voice().framing
    given = f" with {framing.control}" if framing.treatment else ""
    return f"{NO_CHANCES} So these are odds ratios, against a typical patient of the study{given}."


def odds_by_band(found: pd.DataFrame, titles: list[str]) -> pd.DataFrame:
    ratios = [
        "1 (the reference)" if row.is_reference else interval(row.odds_ratio, row.lower, row.upper)
        for row in found.itertuples()
    ]
    table = pd.DataFrame({"Cases": found.cases, "Controls": found.controls, "Odds ratio": ratios})
    return table.reset_index(names=titles, allow_duplicates=True)


def thresholds(event: Judged, levels: Array) -> pd.DataFrame:
    """Each `Value` is a list, with a text for each level."""
    percents = 100 * at_thresholds(event, levels)
    rows = []
    for name, meaning in SHARES.items():
        if name not in percents:
            continue
        texts = [
            "–" if np.isnan(value) else f"{value:.0f}% ({lower:.0f} to {upper:.0f})"
            for value, lower, upper in percents[[name, f"{name} lower", f"{name} upper"]].to_numpy()
        ]
        rows.append((name.capitalize(), meaning, texts))
    return pd.DataFrame(rows, columns=["Measure", "Meaning", "Value"])


def numeric(table: pd.DataFrame) -> pd.DataFrame:
    """Any table, with its figures rounded and its scores under their labels."""
    spelled = table.apply(lambda column: column.map(number) if column.dtype.kind == "f" else column)
    return spelled.rename(columns=heading)


def differences(found: pd.DataFrame) -> pd.DataFrame:
    """A model keeps a category's share only to a hundredth, so no share is shown more finely."""
    table = numeric(found)
    are_shares = found["Characteristic"].str.endswith(" (share)")
    cohorts = found.columns[1:3]
    table.loc[are_shares, cohorts] = found.loc[are_shares, cohorts].map(_share)
    in_deviations = found.columns[3]
    table[in_deviations] = found[in_deviations].map(
        lambda gap: "–" if np.isnan(gap) else f"{gap:z.2f}"
    )
    return table


def _share(share: float) -> str:
    """A model holds 0 for a category that few patients had."""
    return "few or none" if share < 0.005 else f"{share:.0%}"


def roles(fit: Fit) -> pd.DataFrame:
    given = fit.roles
    variables = [
        *fit.variables,
        fit.outcome.variable,
        *([fit.harm.outcome.variable] if fit.harm else []),
    ]
    titles = {variable.name: variable.title for variable in variables}

    def titled(*names: str | None) -> str:
        return ", ".join(titles.get(name, name) for name in names if name)

    outcome = titled(given.outcome)
    if given.event is not None:
        outcome += f", with the event “{fit.outcome.variable.spoken(str(given.event))}”"
    if given.bounds is not None:
        outcome += ", from {:g} to {:g}".format(*given.bounds)
    named = {
        "Outcome": outcome,
        "Follow-up": given.time and _follow_up(fit),
        "Grades, lowest first": ", ".join(fit.classes) if "order" in fit.outcome.keywords else None,
        "Counted over": given.exposure,
        "Out of": given.out_of,
        "Predictors": titled(*given.plotted),
        "Site": titled(given.site),
        "Treatment": titled(given.treatment),
        "Expected to change its effect": titled(*given.modifiers),
        "Said to have come after it": titled(*given.after_treatment),
        "Optional measurements": titled(*given.optional),
        "Baseline": titled(given.baseline),
        "Harm": titled(given.harm),
        "Patient ID": given.patient_id,
        "Patients in a row": given.counts,
        "Sampling weight": given.weights,
        "Design": given.design if given.treatment or given.design == "case-control" else None,
    }
    rows = [(role, columns) for role, columns in named.items() if columns]
    return pd.DataFrame(rows, columns=["Role", "Column"])


def _follow_up(fit: Fit) -> str:
    clock = fit.outcome.clock
    assert clock
    status = fit.outcome.variable
    words = with_unit(clock.column.title, clock.column.unit)
    words += f", where “{status.spoken_levels[0]}” is censored"
    if fit.outcome.competing:
        words += f" and “{' or '.join(status.spoken_levels[2:])}” competes"
    return f"{words}; chances {clock.by(clock.horizon)}"


def _score(score: Score | None) -> str:
    return "not estimable" if score is None else interval(score.value, score.lower, score.upper)


def heading(name: str) -> str:
    return SCORE_LABELS.get(name, name[:1].upper() + name[1:].replace("_", " "))
