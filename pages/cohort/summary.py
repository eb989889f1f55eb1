"""The study's rows and roles, and its import receipt."""

from core.cohort.names import quoted
from core.cohort.table import Cohort
from core.evaluation.analysis import Analysis
from core.exploration.leaks import giveaways
from core.reports import tables
from core.study.arranging import identified

from ..shared import receipt
from ..shared.text import say
from ..shared.visit import Visit


def show(visit: Visit, analysis: Analysis) -> None:
    cohort = analysis.sample.cohort
    roles = analysis.sample.roles
    named = (f"{role}: {column}" for role, column in tables.roles(visit.fit).to_numpy())
    as_read = analysis.memo.get("as read", lambda: identified(analysis.study.cohort, roles))
    say(" ".join([as_read.headline, *cohort.skipped, *analysis.sample.notes]))
    say(" · ".join(named), "note")
    if roles.weights:
        say("Percentages, averages and curves are weighted. Counts and dots are not.", "note")
    if doubted := analysis.memo.get("doubted", lambda: _in_doubt(cohort)):
        say(
            f"Some values of {quoted(doubted)} are in doubt, and are left out of this page's "
            "figures. Set-up has the questions.",
            "warning",
        )
    receipt.warn_of_giveaways(
        analysis.memo.get("giveaways", lambda: giveaways(cohort, roles.outcome, roles.inputs))
    )
    receipt.show(as_read)


def _in_doubt(cohort: Cohort) -> list[str]:
    return [cohort.title(name) for name in cohort.kinds if cohort.in_doubt(name) is not None]
