"""What is in the data?"""

from pages.cohort import describe, explore, filters, gaps, over_time, summary
from pages.shared.text import say
from pages.shared.visit import Visit, current_visit
from pages.shared.widgets import tabs


def show(visit: Visit) -> None:
    if visit.analysis is None:
        say("A saved model holds no patients. Upload a cohort to explore it.", "lead")
        return
    summary.show(visit, visit.analysis)
    shown = filters.choose_patients(visit.analysis, visit.fit.voice().relative)
    sections = {
        "Over time": lambda: over_time.show(shown),
        "Overview": lambda: explore.overview(shown),
        "Outcome by group": lambda: explore.by_group(shown),
        "Each column": lambda: describe.columns(shown),
        "Table 1": lambda: describe.first_table(shown),
        "Missing values": lambda: gaps.show(shown, visit.model),
        "Rows": lambda: describe.patients(shown),
    }
    if not shown.outcome.clock:
        del sections["Over time"]
    tabs(sections, "cohort-tab")


show(current_visit())
