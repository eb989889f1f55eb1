"""Would the model work at a site that it has not seen?"""

import streamlit as st

from core.charts import validation as charts
from core.errors import DataError
from core.evaluation.sites import sites_sentence
from core.reports import tables

from ..shared.text import bullets, say
from ..shared.widgets import chart, table, working
from .bench import Bench


def show(bench: Bench) -> None:
    with st.container(horizontal=True):
        key = bench.pick_model()
        focus = bench.pick_class()
    bench.say_whether_in_use(key)
    with working("Testing the model at sites that it has not seen") as progress:
        left_out = bench.analysis.compare(bench.comparison.settings, [key], "site", progress)
    for warning in filter(None, [*left_out.failures, left_out.shortfall(key)]):
        say(warning, "warning")
    if key not in left_out.judged:
        raise DataError("This model could not be fitted without one site or another.")
    results = bench.view(("sites", key, focus), lambda: left_out.by_site(key, focus))
    st.header("Would it work at another site?")
    say(sites_sentence(results), "lead")
    say(tables.folds_sentence(left_out))
    if len(results):
        with st.columns([2, 1])[0]:
            chart(charts.sites(results, left_out.judged[key]), "Results at each site")
        say(tables.sites_note(left_out.judged[key]), "note")
    table(tables.seen_and_unseen_sites(bench.comparison, left_out, key), "Scores at new sites")
    bullets(left_out.judged[key].glossary, "note")
    if len(results):
        table(tables.site_results(results, left_out.judged[key]), "Results by site")
