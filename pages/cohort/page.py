"""What is in the data?"""

from core.study.roles import Roles
from core.study.study import Source
from pages.cohort import describe, explore, filters, summary
from pages.shared.visit import Visit, current_visit
from pages.shared.widgets import say, tabs


def show(visit: Visit) -> None:
    if visit.draft:
        show_patients(visit.draft.source, visit.draft.roles)
    elif visit.analysis:
        summary.show(visit, visit.analysis)
        show_patients(visit.analysis.study.source, visit.analysis.study.roles)
    else:
        say("A saved model holds no patients. Upload a cohort to explore it.", "lead")


def show_patients(source: Source, roles: Roles) -> None:
    shown = filters.choose_patients(source, roles)
    sections = {
        "Overview": lambda: explore.overview(shown),
        "Outcome by group": lambda: explore.by_group(shown),
        "Each column": lambda: describe.columns(shown),
        "Table 1": lambda: describe.first_table(shown),
        "Missing values": lambda: describe.gaps(shown),
        "Rows": lambda: describe.patients(shown),
    }
    tabs(sections, "cohort-tab")


show(current_visit())
