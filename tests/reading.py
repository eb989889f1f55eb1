"""A report as its reader has it: text and tables, and nothing of the code that wrote them."""

import html
import math
import re
from dataclasses import replace

import numpy as np

from core.evaluation.analysis import Analysis
from core.reports.report import report_for
from core.study.study import Study


def quick_report(data, outcome, predictors, account=None, **keywords):
    """The page and its fit, with no other model compared."""
    study = Study.from_keywords(data, outcome, predictors, keywords)
    analysis = Analysis.of(replace(study, account=account or {}))
    page = report_for(analysis, analysis.compare(study.settings, [analysis.chosen], 2))
    return page.split("</script>", 1)[1], analysis.fit(analysis.chosen, study.settings)


def words(page):
    without_code = re.sub(r"<(script|style).*?</\1>", "", page, flags=re.S)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", without_code)).split())


def tables(page):
    """Each as its rows of text, the heading first."""
    return [
        [
            [html.unescape(cell) for cell in re.findall("<t[dh][^>]*>(.*?)</t[dh]>", row)]
            for row in re.findall("<tr>(.*?)</tr>", table)
        ]
        for table in re.findall("<table.*?</table>", page, flags=re.S)
    ]


_FUNCTIONS = {
    "exp": np.exp,
    "ln": np.log,
    "asinh": math.asinh,
    "tanh": math.tanh,
    "gammaln": math.lgamma,
    "min": np.minimum,
    "max": np.maximum,
    "before": lambda rows: np.array([sum(rows[:row]) for row in range(len(rows))]),
}


def by_hand(page, patient=None, section="outcome-model", **changed):
    """Every symbol of the appendix, worked out for this patient; or for the example."""
    parts = tables(re.search(f'<section id="{section}">.*?</section>', page, re.S)[0])
    known = dict(_FUNCTIONS)

    def worked(formula):
        return eval(formula.replace("^", "**"), known)

    for head, *rows in parts:
        if head[0] == "Row":
            for name, *cells in list(zip(head, *rows, strict=True))[1:]:
                known[name] = np.array(cells, float)
    for head, *rows in parts:
        if head[:2] == ["Symbol", "Meaning"]:
            for symbol, meaning, example in rows:
                if patient is None:
                    known[symbol] = float(example)
                elif level := re.match("1 if (.*) is “(.*?)”;", meaning):
                    known[symbol] = float(patient[level[1]] == level[2])
                else:
                    known[symbol] = patient[meaning.split(", in ")[0]]
        elif head[0] == "Symbol":
            for symbol, formula, *_ in rows:
                known[symbol] = changed.get(symbol) or worked(formula)
        elif head[0] == "Term":
            for column, symbol in enumerate(head):
                if symbol not in ("Term", "Meaning", "Example"):
                    known[symbol] = sum(worked(row[0]) * float(row[column]) for row in rows[:-1])
    return known
