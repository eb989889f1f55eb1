"""The Patient panel holds still, stays readable and fits a phone; and its handout fits a page."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

import core
from core import panel
from core.charts.theme import COLOURS
from core.consult.consultation import Consultation
from core.reports.handout import handout_for

DOSES = (10.0, 20.0, 30.0)
EFFECTS = ["dizziness", "headache", "nausea", "rash"]


@pytest.fixture(scope="module")
def with_side_effects():
    """The fullest page: curves over time, a competing event, and four side effects."""
    rng = np.random.default_rng(0)
    dose = rng.integers(0, 41, 400) * (rng.random(400) > 0.2)
    columns = {
        "Age": rng.integers(30, 80, 400),
        "Dose (mg)": dose,
        "Side effect": rng.choice([*EFFECTS, "none"], 400),
        "Status": rng.choice(["Alive", "Relapse", "Died"], 400, p=[0.3, 0.5, 0.2]),
        "Months": rng.exponential(20 + dose).round(1) + 0.1,
    }
    roles = {"time": "Months", "event": "Relapse", "censored": "Alive", "harm": "Side effect"}
    return core.fit(pd.DataFrame(columns), "Status", ["Age", "Dose (mg)"], model="linear", **roles)


@pytest.fixture(scope="module")
def calculator(with_side_effects):
    return core.calculator(with_side_effects)


def top(page, selector):
    return pytest.approx(page.locator(selector).bounding_box()["y"], abs=1)


def sheets(page):
    printed = (page.pdf(format=paper) for paper in ("A4", "Letter"))
    return [len(re.findall(rb"/Type\s*/Page\b", pdf)) for pdf in printed]


def opacity(locator):
    """With that of all that holds it."""
    return locator.evaluate("""node => {
        let opacity = 1;
        for (; node; node = node.parentElement ?? node.getRootNode().host)
            opacity *= getComputedStyle(node).opacity;
        return opacity;
    }""")


def test_a_busy_server_fades_nothing_moves_nothing_and_leaves_no_stale_number(visitor):
    page = visitor.page
    is_busy = False

    def connect(to_page):
        def pass_on(message):
            """A busy server says that it has begun, and no more."""
            said = ForwardMsg.FromString(message)
            has_begun = (
                said.HasField("new_session") or said.session_status_changed.script_is_running
            )
            if has_begun or not is_busy:
                to_page.send(message)

        to_page.connect_to_server().on_message(pass_on)

    page.route_web_socket("**/stream", connect)
    page.reload()
    visitor.settle().press("Pin")
    page.get_by_role("button", name="Forget this data").wait_for()  # The server has the pin.
    visitor.settle()
    page.mouse.move(0, 0)
    page.get_by_label("Glow, exact value").fill("0.45")
    places = [top(page, button) for button in ("#handout", "#pin")]
    is_busy = True
    page.keyboard.press("Enter")
    page.locator("[data-stale=true] .panel").wait_for()
    page.locator("[data-stale=true]", has=visitor.status).evaluate(
        "stale => stale.getAnimations().forEach(fading => fading.finish())"
    )
    assert visitor.status.inner_text().strip() == "Updating…"
    assert not page.get_by_text(re.compile(r"\d of 100")).filter(visible=True).count()
    assert not page.locator(".here").filter(visible=True).count()
    assert opacity(page.locator("#curve")) == opacity(page.locator("#handout")) == 1
    assert [page.locator(one).bounding_box()["y"] for one in ("#handout", "#pin")] == places


def test_a_button_stays_under_the_pointer_as_the_answer_grows_and_shrinks(browser, calculator):
    page = browser.new_page()
    page.set_content(calculator)

    def height_at(age):
        """Typing would itself scroll, to show the box."""
        box = page.get_by_label("Age, exact value")
        box.evaluate("(box, age) => (box.value = age)", age)
        box.dispatch_event("change")
        page.evaluate("new Promise(requestAnimationFrame)")
        return page.locator(".answer").bounding_box()["height"]

    height_at(130)
    page.set_viewport_size({"width": 820, "height": 700})
    with_no_number = height_at(140)
    page.locator("#pin").hover()
    place = top(page, "#pin")
    for age in (50, 140):
        assert height_at(age) > with_no_number + 100
        assert page.locator("#pin").bounding_box()["y"] == place
    page.close()


def test_on_a_phone_the_number_and_the_curve_are_in_sight_of_each_input(visitor):
    page = visitor.page
    page.set_viewport_size({"width": 390, "height": 700})
    visitor.settle()
    for name in ("Age", "Dose", "Telekinetic-Ability"):
        box = page.get_by_label(f"{name}, exact value")
        box.evaluate("box => box.scrollIntoView()")
        boxes = [part.bounding_box() for part in (visitor.status, page.locator("#curve"), box)]
        edges = [edge for one in boxes for edge in (one["y"], one["y"] + one["height"])]
        assert np.diff([50, *edges, 700]).min() > -1
    page.locator("#icons").evaluate("icons => icons.scrollIntoView({ block: 'center' })")
    page.locator("#icons").hover(trial=True, position={"x": 10, "y": 10})


def test_pinned_side_effects_are_a_table_on_screen_and_on_one_page(
    browser, with_side_effects, calculator
):
    fit = with_side_effects
    state = replace(Consultation.of(fit), pins=DOSES, target=30.0)
    expected = []
    for effect in EFFECTS:
        found = fit.harm.predict(pd.DataFrame({"Age": state.values["Age"], "Dose (mg)": DOSES}))
        ends = 100 * found[[f"{end}[{effect}]" for end in ("estimate", "lower", "upper")]]
        expected += ["{:.0f} ({:.0f} to {:.0f})".format(*row) for row in ends.to_numpy()]
    page = browser.new_page()
    page.set_content(handout_for(fit, state))
    assert page.locator(".pins td").all_inner_texts()[6:] == expected
    assert page.inner_text("body").count("Side effects:") == 1
    assert sheets(page) == [1, 1]
    page.set_content(calculator)
    for dose in DOSES:
        page.get_by_label("Dose (mg), exact value").fill(str(dose))
        page.locator("#pin").click(force=True)
        page.locator("#harms th", has_text=f"{dose:g} mg").wait_for()  # Drawing moves the button.
    expect(page.locator("#harms td")).to_have_text(expected, use_inner_text=True)
    assert sheets(page) == [1, 1]
    page.close()


def test_every_mark_has_a_contrast_of_three_on_light_and_dark():
    def luminance(colour):
        channels = np.array(list(bytes.fromhex(colour[1:]))) / 255
        linear = np.where(channels > 0.04045, ((channels + 0.055) / 1.055) ** 2.4, channels / 12.92)
        return linear @ [0.2126, 0.7152, 0.0722]

    styles = panel.source(panel.FOLDER)["css"]
    marks = {*COLOURS, *re.findall(r"(?:fill|stroke|--curve): (#\w{6});", styles)}
    for mark in marks:
        for background in ("#ffffff", "#0e1117", "#262730"):
            darker, lighter = sorted(luminance(colour) + 0.05 for colour in (mark, background))
            assert lighter / darker >= 3, (mark, background)
