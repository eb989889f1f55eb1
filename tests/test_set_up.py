"""The Set-up page: nothing replaces the study without a click, and one step of undo returns it."""

import re
from dataclasses import replace

import pytest

import core
from core.study.editing import with_role

from .conftest import CLINIC
from .test_pages import (
    STUDIES,
    assert_every_tab_draws,
    field,
    fit,
    go,
    model_of,
    opened,
    press,
    text,
    upload,
)


def visit(app):
    return app.session_state.visit


def clinic(app, name):
    return upload(app, name, (CLINIC / name).read_bytes())


def test_a_new_file_waits_for_a_click_and_undo_brings_the_study_back():
    app = fit(upload(opened(), "clean.csv"))
    first = visit(app).model
    assert visit(upload(app, "three-doses.csv")).model is first
    assert "three-doses.csv is unfinished" in text(go(app, "cohort"))
    assert visit(fit(go(app, "set_up"))).fit.source.name == "three-doses.csv"
    assert visit(press(app, "Undo")).model is first and visit(app).previous is None


def test_a_bad_file_or_cancelling_leaves_the_study_as_it_was():
    app = fit(upload(opened(), "clean.csv"))
    model = visit(app).model
    assert "empty" in text(upload(app, "nothing.csv", b""))
    press(upload(app, "two-events.csv"), "Fit the model")
    assert "too few events" in text(app)
    assert not any(button.label.startswith("Forget") for button in app.button)
    assert visit(press(app, "Cancel")).model is model and visit(app).draft is None
    assert visit(press(go(app, "patient"), "Forget")).fit.source.fictional


def test_only_a_file_like_the_demonstrations_fits_at_once_and_never_as_randomised():
    data = core.simulate_cohort(300, 1)
    app = upload(opened(), "a.csv", data.to_csv(index=False).encode())
    assert visit(app).draft is None and visit(app).fit.roles.design == "observational"
    field(app.selectbox, "How was").set_value("randomised")
    assert visit(press(app, "Confirm")).fit.roles.design == "randomised"
    assert visit(upload(app, "b.csv", data.to_csv(index=False).encode())).draft
    assert "Carried over" in text(app) and field(app.button, "Fit the model").disabled
    assert visit(app).draft.roles.design == "observational"

    data.loc[:5, "Age"] = 999
    for other in (data, core.simulate_cohort(300, 1).assign(Ward=1)):
        app = upload(opened(), "a.csv", other.to_csv(index=False).encode())
        assert visit(app).draft and visit(app).fit.source.fictional


def test_doubts_are_asked_and_their_answers_used():
    app = press(upload(opened(), "missing-code-999.csv"), "By choice")
    assert "999" in text(app) and field(app.button, "Fit the model").disabled
    assert visit(fit(app, "Yes, it means")).fit.notes[-1].endswith("3 lack 'Age'.")
    assert (
        visit(fit(upload(app, "outcome-1-2.csv"), "Set it up afresh", "2")).fit.roles.event == "2"
    )


@pytest.mark.parametrize(
    ("name", "answers", "patients"),
    [
        ("events-of-total.csv", ["Yes, out of"], 3000),
        ("survey-weights.csv", ["Yes, weight"], 200),
        ("visits.csv", ["Yes, it identifies"], 100),
        ("arms-coded-1-2-3.csv", ["Arms, and 2"], 200),
        ("death-flag-blank.csv", ["Yes, blank"], 200),
    ],
)
def test_an_answered_file_gets_every_page(name, answers, patients):
    app = fit(clinic(opened(), name), *answers)
    assert visit(app).fit.source.patients == patients
    assert_every_tab_draws(app)
    assert f"{patients:,}" in text(go(app, "cohort"))


def test_no_message_on_the_page_speaks_python():
    app = opened()
    for path in sorted(CLINIC.iterdir()):
        shown = re.sub("<[^>]*>", " ", text(clinic(app, path.name)))
        assert not app.exception and not re.search(r"\w=|--\w|`", shown), path.name


def test_another_sheet_is_read_afresh_whatever_was_answered():
    app = press(clinic(opened(), "clinic-years.xlsx"), "Yes, it means")
    press(app, "Picked by outcome")
    field(app.selectbox, "Sheet").set_value("2025").run()
    assert "200 patients" in text(app) and visit(app).draft.source.cohort.options == {
        "sheet": "2025"
    }
    assert "How was treatment assigned" in text(app)


def test_a_file_with_no_names_and_no_evident_outcome():
    app = press(clinic(opened(), "no-header-words.csv"), "A patient")
    assert "Which column is the outcome" in text(app)
    draft = visit(press(app, "Column 5")).draft
    draft.change(with_role(draft.source.cohort, draft.roles, "Column 2", "predictor"))
    assert "How was treatment" not in text(app.run())
    assert visit(fit(app)).fit.n == 200


def test_an_age_is_made_from_a_date_of_birth():
    app = press(clinic(opened(), "dob-mixed.csv"), "Add the age")
    assert "day or the month" in text(app)
    assert visit(fit(app, "The day")).fit.roles.predictors == ("Dose", "Age")


def test_a_list_gets_the_studys_derived_columns():
    app = press(clinic(opened(), "blood-pressure.csv"), "Two numbers")
    draft = visit(app).draft
    draft.change(with_role(draft.source.cohort, draft.roles, "BP systolic", "predictor"))
    upload(fit(app.run()), "new.csv", b"Age,Dose,BP\n60,10,130/80\n")
    assert "Scored 1 of 1" in text(go(press(app, "Score these"), "share"))


def test_the_purpose_is_proposed_and_can_be_changed():
    app = fit(clinic(opened(), "dose-999.xlsx"), "Yes, it means", "Yes, it means")
    model = visit(app).model
    assert visit(clinic(app, "list-with-a-yes-no-column.csv")).draft.purpose == "list"
    assert "Outcome: Diabetes" in text(app.radio[0].set_value("cohort").run())
    press(clinic(app, "list-with-late-rows.xlsx"), "Score these")
    assert "of 12 rows" in text(go(app, "share")) and visit(app).model is model


def test_the_page_keeps_every_role_that_it_was_given():
    for roles in STUDIES.values():
        model = model_of(roles)
        study = replace(model.analysis.study, roles=model.fit.roles, answered=frozenset({"design"}))
        model = replace(model, analysis=replace(model.analysis, study=study))
        again = visit(fit(go(opened(model), "set_up"))).model
        assert again is not model
        assert replace(again.fit.roles, ruled_out=frozenset()) == model.fit.roles


def test_the_outcomes_boxes_change_the_model():
    app = press(clinic(opened(), "pain-cohort.csv"), "By choice")
    assert "It is modelled as ordered grades, since" in text(app)
    modelled_as = field(app.selectbox, "The outcome is modelled")
    modelled_as.set_value(modelled_as.options.index("Ordered Beta")).run()
    field(app.number_input, "Lowest").set_value(0.0).run()
    field(app.number_input, "Highest").set_value(20.0).run()
    field(app.selectbox, "A higher").set_value(2).run()
    roles = visit(fit(app)).fit.roles
    assert (roles.bounds, roles.good) == ((0, 20), False)
    modelled_as = field(go(app, "set_up").selectbox, "The outcome is modelled")
    modelled_as.set_value(modelled_as.options.index("Normal")).run()
    assert visit(fit(app)).fit.family == "normal"


def test_an_example_opens_in_set_up_and_is_called_fictional():
    app = go(press(opened(), "A score with bounds"), "set_up")
    assert "fictional patients" in text(fit(app)) and visit(app).fit.family == "ordered-beta"


def test_the_form_adds_a_threshold_merged_categories_and_a_time():
    rows = "CRP,Stage,In,Out\n4,I,2020-01-01,2020-01-31\n30,II,2020-01-01,2020-01-11\n9,III,,\n"
    app = upload(opened(), "a.csv", rows.encode())
    field(app.number_input, "Threshold").set_value(9.0).run()
    press(app, "Add it")
    field(app.selectbox, "Kind").set_value("Merged categories").run()
    next(box for box in app.selectbox if box.label == "In").set_value("Stage").run()
    field(app.multiselect, "Merge").set_value(["II", "III"]).run()
    press(app, "Add it")
    field(app.selectbox, "Kind").set_value("Age or follow-up, from two dates").run()
    next(box for box in app.selectbox if box.label == "In").set_value("days").run()
    frame = visit(press(app, "Add it")).draft.source.cohort.frame
    assert frame["CRP at least 9"].tolist() == ["No", "Yes", "Yes"]
    assert frame["Stage, merged"].tolist() == ["I", "II or III", "II or III"]
    assert frame["Days from In to Out"][:2].tolist() == [30, 10]
    assert visit(press(app, "Start again")).draft.source.cohort.options == {}


def test_the_bounded_page_can_make_its_score_the_outcome():
    app = go(fit(go(press(opened(), "A score with bounds"), "set_up")), "bounded")
    for step in (
        app.run,
        lambda: field(app.multiselect, "Predictors").unselect("Sex").run(),
        lambda: field(app.button, "Make this score").click().run(),
    ):
        app.session_state["bounded-tab"] = "Which should I use?"
        step()
    # The example is a Normal that was cut off at both ends, which is just what an amount has.
    assert visit(app).draft.roles.family == "amount"
    made = visit(fit(go(app, "set_up"))).fit
    assert (made.roles.bounds, made.settings.model) == ((0, 100), "linear")
    assert made.roles.predictors == ("Age", "Dose (mg)")
