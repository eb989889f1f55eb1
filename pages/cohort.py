"""What is in the data?"""

from pages.sections import describe, explore, receipt
from pages.shared import visit
from pages.shared.widgets import say, tabs


def show(here: visit.Visit) -> None:
    if study := here.draft or here.study.fitting:
        if not here.draft:
            receipt.with_roles(here)
        shown = explore.choose_patients(study.file, study.roles)
        sections = {
            "Overview": shown.overview,
            "Outcome by group": shown.by_group,
            "Each column": lambda: describe.columns(shown),
            "Table 1": lambda: describe.first_table(shown),
            "Missing values": lambda: describe.gaps(shown),
            "Rows": lambda: describe.patients(shown),
        }
        tabs(sections, "cohort-tab")
    else:
        say("A saved model holds no patients. Upload a cohort to explore it.", "lead")


show(visit.current())
