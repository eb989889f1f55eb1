"""The Patient page in Chromium."""

import html
import re

import pytest
from axe_playwright_python.sync_playwright import Axe

import core
from benchmarks.dashboard import ROOT, Visitor
from benchmarks.patchy_truths import gappy

from .conftest import CASES, CLINIC, JOINT, MESSY, REFERENCE, needs_reference, spoken
from .relay import Relay

pytestmark = pytest.mark.journey


def values(visitor, *names):
    return {n: float(visitor.page.get_by_label(f"{n}, exact value").input_value()) for n in names}


def assert_drags_follow(visitor, fit, *names, **others):
    page, seen = visitor.page, set()
    for name in names:
        box = page.get_by_role("slider", name=name).bounding_box()
        page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + box["height"] / 2)
        page.mouse.down()
        for share in (0.15, 0.65, 0.35, 0.5):
            page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
            figure = spoken(fit.predict(values(visitor, *names) | others).estimate[0])
            assert visitor.status.inner_text().startswith(figure)
            seen.add(figure)
        page.mouse.up()
        visitor.settle()
    assert len(seen) > 2


def test_an_upload_follows_each_slider_before_it_is_released(visitor, joint):
    data = core.simulate_cohort(1500, 11)
    visitor.upload(data)
    unasked = core.fit(data, **JOINT | {"design": "observational"})
    assert_drags_follow(visitor, unasked, "Age", "Dose")
    visitor.press("Forget this data")
    visitor.page.get_by_text("fictional").first.wait_for()
    assert_drags_follow(visitor, joint, "Age", "Dose")


@needs_reference
def test_the_original_file_needs_no_setting(visitor):
    visitor.upload(path := REFERENCE / CASES["ihh"]["file"])
    assert_drags_follow(visitor, core.fit(core.read_cohort(path), **JOINT), "Age", "Dose")
    visitor.go("Cohort")
    assert "574 of 845" in visitor.text and "19 of 1,155" in visitor.text


@needs_reference
def test_a_two_arm_trial_with_a_bad_outcome(visitor):
    visitor.upload(path := REFERENCE / "indo_rct.csv")
    visitor.press("At random")
    visitor.choose("The event is", "Bad")
    visitor.type("12 of 100", "get pancreatitis")
    visitor.set_role("gender", "Not used")
    visitor.fit()
    assert visitor.headline().endswith("patients like this get pancreatitis")
    assert "fewer because of this treatment, a gain" in visitor.page.locator(".answer").inner_text()
    fit = core.fit(core.read_cohort(path), "outcome", ["age", "rx"])
    visitor.press("placebo", "radio")
    assert_drags_follow(visitor, fit, "age", rx="0_placebo")


@needs_reference
def test_a_trial_with_a_dose_and_nothing_else(visitor):
    visitor.upload(path := REFERENCE / "migraine.csv")
    visitor.fit()
    assert_drags_follow(visitor, core.fit(core.read_cohort(path), "painfree", ["dose"]), "dose")


def test_a_consultation_by_keyboard_alone(visitor, joint):
    page, keys = visitor.page, visitor.page.keyboard
    page.get_by_label("Age, exact value").focus()
    keys.press("Control+A")
    keys.type("37.25")
    for key in ["Tab"] * 3 + ["ArrowLeft"] * 5 + ["Tab"] * 2 + ["ArrowRight"] + ["Tab"] * 4:
        keys.press(key)
    keys.type("90")
    keys.press("Tab")
    keys.press("Enter")
    patient = {"Age": 37.25, "Dose": 0.3, "Control-Before": 0}
    expected = (
        f"{spoken(joint.predict(patient).estimate[0])} patients like this "
        "regain control after treatment"
    )
    assert visitor.settle().headline() == expected
    assert (
        f"is {core.lowest_dose(joint, patient, 0.9).dose:g}." in page.locator("#dose").inner_text()
    )
    assert page.locator("#pins tbody tr").count() == 1
    visitor.go("Cohort")
    visitor.go("Patient")
    assert visitor.headline() == expected and values(visitor, "Age", "Dose") == {
        "Age": 37.25,
        "Dose": 0.3,
    }


def test_touch_moves_the_answer(browser, server, joint):
    visitor = Visitor(browser, server.url, 820, has_touch=True)
    visitor.settle()
    box, touch = (
        visitor.page.get_by_role("slider", name="Dose").bounding_box(),
        visitor.page.context.new_cdp_session(visitor.page),
    )
    for kind, share in (("touchStart", 0.36), ("touchMove", 0.5), ("touchMove", 0.62)):
        point = {"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    visitor.wait_until(lambda: values(visitor, "Dose")["Dose"] > 0.56)  # It has had the last move.
    patient = values(visitor, "Age", "Dose")
    assert visitor.headline().startswith(spoken(joint.predict(patient).estimate[0]))
    visitor.page.close()


def test_a_handout_asked_for_at_once_is_for_the_patient_just_typed(visitor, joint):
    visitor.page.get_by_label("Age, exact value").fill("52.5")
    page = visitor.download("Handout").decode()
    assert (
        "<b>52.5</b>" in page
        and spoken(joint.predict({"Age": 52.5, "Dose": 0.35}).estimate[0]) in page
    )


def test_outside_shows_a_reason_and_no_number(visitor):
    visitor.type("Age, exact value", 140)
    assert visitor.headline().startswith("No number can be given. Age is outside")
    assert (
        not visitor.page.locator("#icons").is_visible()
        and not visitor.page.locator("#curve .line").count()
    )


def test_the_handout_says_what_the_screen_says_on_one_page(visitor):
    visitor.type("Dose, exact value", 0.52)
    visitor.type("Find the lowest dose", 80)
    visitor.press("Pin")
    page = visitor.download("Handout").decode()
    for sentence in filter(None, visitor.page.locator("[data-say]").all_inner_texts()):
        assert sentence in html.unescape(page)
    for group in ("always", "gained", "never"):
        assert (
            page.count(f'<path class="{group}"') - 1
            == visitor.page.locator(f"#icons .{group}").count()
        )
    visitor.show(page.encode())
    assert len(re.findall(rb"/Type\s*/Page\b", visitor.page.pdf(format="A4"))) == 1


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious_in_our_markup(visitor, scheme):
    visitor.page.emulate_media(color_scheme=scheme)
    visitor.press("Pin")
    for title, ours in (
        ("Patient", "[data-testid^=stBidiComponent], .said"),
        ("Models", ".said, .scrolls"),
    ):
        visitor.go(title)
        found = Axe().run(visitor.page, ours).response
        assert found["passes"]
        assert [
            issue for issue in found["violations"] if issue["impact"] in ("serious", "critical")
        ] == []


def test_a_change_made_on_a_dead_connection_arrives_when_it_comes_back(browser, server, joint):
    with Relay(server) as relay:
        visitor = Visitor(browser, relay.url)
        visitor.settle()
        relay.is_losing = True
        visitor.page.get_by_label("Age, exact value").fill("37.25")
        visitor.page.keyboard.press("Enter")
        visitor.wait_until(lambda: not visitor.runs.are_over)  # It has been sent.
        relay.cut()
        visitor.page.get_by_text("Not connected").wait_for()
        relay.join(server)
        visitor.page.get_by_text("Not connected").wait_for(state="detached")
        figure = spoken(joint.predict({"Age": 37.25, "Dose": 0.35}).estimate[0])
        assert visitor.headline().startswith(figure)
        visitor.page.reload()
        assert visitor.headline().startswith(figure) and values(visitor, "Age") == {"Age": 37.25}
        visitor.page.close()


def test_a_patient_alone_can_be_forgotten(visitor):
    before = visitor.headline(), values(visitor, "Age")
    visitor.type("Age, exact value", 61)
    visitor.press("Forget this data")
    assert (visitor.headline(), values(visitor, "Age")) == before
    assert "Forget this data" not in visitor.text


def test_a_bad_file_leaves_the_answer_on_screen(visitor):
    before = visitor.headline()
    visitor.upload(MESSY.parent / "entry.py")
    assert "was not used" in visitor.text and visitor.headline() == before


def assert_says(visitor, fit, patient):
    for name, value in patient.items():
        visitor.type(f"{name}, exact value", value)
    by_name = dict(zip(fit.roles.predictors, patient.values(), strict=True))
    assert visitor.headline().startswith(spoken(fit.predict(by_name).estimate[0]))


def test_from_a_workbook_to_a_probability(visitor):
    visitor.upload(path := CLINIC / "dose-999.xlsx")
    assert "300 patients, one row each" in visitor.text
    visitor.type("Label of Dose (mg)", "Daily dose")
    visitor.fit("Yes, it means missing", "Yes, it means missing", "At random")
    fit = core.fit(core.read_cohort(path, missing=999), "Responded", ["Age (years)", "Dose (mg)"])
    assert_says(visitor, fit, {"Age (years)": 55, "Daily dose": 500})
    assert "because of this dose" in visitor.page.locator(".answer").inner_text()
    visitor.press("Undo")
    visitor.page.get_by_text("fictional").first.wait_for()


def test_from_a_redcap_export_to_a_probability(visitor):
    visitor.upload(path := CLINIC / "redcap-longitudinal.csv")
    assert "200 patients, one row each" in visitor.text
    visitor.fit()
    fit = core.fit(core.read_cohort(path), "response", ["age", "dose"])
    assert_says(visitor, fit, {"age": 60, "dose": 20})


def test_from_a_table_of_counts_to_a_probability(visitor):
    visitor.upload(CLINIC / "frequency-table.csv")
    assert "30 patients" not in visitor.text
    visitor.fit("Yes, it counts patients")
    visitor.type("Age, exact value", 50)
    visitor.type("Dose, exact value", 10)
    assert re.match("[34] of 100", visitor.headline()) and "3,000 patients" in visitor.text


def test_quick_edits_of_the_table_of_columns_are_all_kept(visitor):
    visitor.upload(CLINIC / "multi-select.csv")
    page = visitor.page
    page.get_by_label("Role of Age").select_option("unused")
    page.get_by_label("Role of Weight").select_option("outcome")
    page.get_by_label("Role of Comorbidities").select_option("predictor")
    page.get_by_label("Label of Weight").fill("Weight at one year")
    page.keyboard.press("Tab")
    page.get_by_text("Outcome: Weight at one year").wait_for()
    assert "Known before treatment: Comorbidities." in visitor.settle().text
    assert page.get_by_label("Role of Response").input_value() == "unused"
    found = Axe().run(page, "[data-testid^=stBidiComponent], .said, .scrolls").response
    assert [issue["id"] for issue in found["violations"] if issue["impact"] != "minor"] == []


def test_the_horizon_and_the_curves_follow_the_drag(visitor):
    visitor.upload(path := ROOT / "data" / "example-follow-up.csv")
    visitor.fit("Relapse")
    roles = {"time": "Follow-up (months)", "event": "Relapse"}
    fit = core.fit(core.read_cohort(path), "Status", ["Age", "Sex", "Arm"], **roles)
    page, curves = visitor.page, set()
    page.get_by_label("Female").check()
    visitor.settle()
    for name in ("Years from the start", "Age"):
        box = page.get_by_role("slider", name=name).bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.mouse.down()
        for share in (0.2, 0.8, 0.4):
            page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
            years, age = values(visitor, "Years from the start", "Age").values()
            chance = fit.predict({"Age": age, "Sex": "Female", "Arm": "Drug"}, 12 * years)
            assert visitor.headline().startswith(
                f"By {years:g} years, {spoken(chance.estimate[0])}"
            )
            curves.add(page.locator("#course .line").last.get_attribute("d"))
        page.mouse.up()
        visitor.settle()
    assert len(curves) == 4 and page.locator("#icons .competing").count() > 0
    found = Axe().run(page, "[data-testid^=stBidiComponent]").response
    assert [issue["id"] for issue in found["violations"] if issue["impact"] != "minor"] == []


def test_the_cut_and_the_bars_of_grades_follow_the_drag(visitor):
    visitor.upload(path := ROOT / "data" / "example-stroke.csv")
    visitor.fit()
    fit = core.fit(core.read_cohort(path), "Rankin outcome", ["Age", "Sex", "Arm"])
    page = visitor.page
    page.get_by_label("Female").check()
    visitor.settle()
    patient = {"Sex": "Female", "Arm": "Clot removal"} | values(visitor, "Age")
    box = page.get_by_role("slider", name="which grades").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    for cut in (1, 4, 3):
        page.mouse.move(box["x"] + cut / 5 * box["width"], box["y"] + box["height"] / 2)
        chance = fit.predict(patient, at_most=cut).estimate[0]
        assert visitor.headline().startswith(spoken(chance))
        assert visitor.headline().endswith(f"{cut} or better")
        widths = page.locator("#shift").evaluate(
            "chart => [...chart.querySelectorAll('rect')].map(bar => bar.getBBox().width)"
        )
        assert round(100 * sum(widths[: cut + 1]) / sum(widths[:7])) == round(100 * chance)
    page.mouse.up()
    assert b"3 or better" in visitor.settle().download("Handout")
    found = Axe().run(visitor.settle().page, "[data-testid^=stBidiComponent]").response
    assert [issue["id"] for issue in found["violations"] if issue["impact"] != "minor"] == []


def test_a_predictor_can_be_not_known_and_a_site_chosen(visitor):
    data = gappy(400, seed=0)[0].round(2).rename(columns={"y": "Cured"})[["Age", "Marker", "Cured"]]
    data["Centre"] = [f"Ward {number % 40}" for number in range(400)]
    fit = core.fit(data, "Cured", ["Age", "Marker"], site="Centre")
    visitor.upload(data)
    visitor.press("Mark 1 more")
    visitor.fit()
    visitor.type("Age, exact value", 50)
    visitor.page.get_by_label("Marker is not known").check()
    visitor.settle()
    assert visitor.headline().startswith(spoken(fit.predict({"Age": 50}).estimate[0]))
    visitor.page.get_by_label("Centre").select_option("Ward 7")
    visitor.settle()
    at_ward = fit.predict({"Age": 50, "Centre": "Ward 7"}).iloc[0]
    assert (
        f"{100 * at_ward.lower:.0f} to {100 * at_ward.upper:.0f}"
        in visitor.page.locator(".answer").inner_text()
    )


def test_a_typed_number_is_read_as_it_was_meant_or_not_at_all(visitor, joint):
    age, dose = (visitor.page.get_by_label(f"{name}, exact value") for name in ("Age", "Dose"))
    for text, meant in (("40,5", 40.5), ("1,200", 40.5), ("4 5", 40.5), ("41.", 41)):
        age.fill(text)
        age.press("Enter")
        assert float(age.input_value()) == meant
    dose.press("ArrowUp")
    assert 0.35 < float(dose.input_value()) <= 0.37
    chance = joint.predict(values(visitor.settle(), "Age", "Dose")).estimate[0]
    assert visitor.headline().startswith(spoken(chance))
    visitor.type("Dose, exact value", 5)
    assert not visitor.page.locator("#map .here").is_visible()


def test_a_click_straight_after_typing_is_not_lost(visitor):
    page = visitor.page
    page.get_by_label("Dose, exact value").fill("0.125")
    page.get_by_role("button", name="Pin").click(delay=150)
    assert "0.125" in visitor.settle().page.inner_text("#pins")
    for dose, pins in (("0.7", 2), ("0.8o", 2)):
        page.get_by_label("Dose, exact value").fill(dose)
        page.locator("#pin").click(delay=150, force=True)
        assert visitor.settle().page.locator("#pins tbody tr").count() == pins
    page.get_by_label("Glow, exact value").fill("0.45")
    with page.expect_download() as started:
        page.get_by_role("button", name="Handout").click(delay=150)
    assert "<b>0.45</b>" in started.value.path().read_text()
