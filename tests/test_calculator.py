"""The calculator gives Python's numbers and sentences, in two browsers with no network."""

import re
from dataclasses import asdict, replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe

import core
from benchmarks.dashboard import ROOT
from core.consult.consultation import Consultation, swept_predictor
from core.consult.controls import controls
from core.consult.course import take_course
from core.consult.slices import take_slice
from core.evaluation.analysis import Analysis
from core.intervals import Score
from core.study.study import Study

from . import pinned
from .conftest import JOINT, spoken
from .firefox import FIREFOX, firefox

FOLLOWED = {"time": "Follow-up (months)", "design": "randomised"}
EXAMPLES = {
    "competing events": ("follow-up", "Status", FOLLOWED | {"event": "Relapse"}),
    "grades": ("stroke", "Rankin outcome", {}),
    "counts": ("seizures", "Seizures", {"exposure": "Months observed"}),
    "amounts": ("stay", "Stay (days)", {"family": "amount"}),
}
RELEASED = [*pinned.CASES, "sampled joint score"]
ANSWERS = """(states) => states.map((state) => {
    const { answers } = calculator;
    answers.advice(state);
    answers.finish();
    const { texts, numbers } = answers.answer(state.values, state.focus);
    const known = Object.entries(numbers).filter(([, number]) => Number.isFinite(number));
    return { texts: { ...texts, dose: answers.advice(state) }, numbers: Object.fromEntries(known) };
})"""


def with_gaps(data, *columns):
    rng = np.random.default_rng(0)
    return data.assign(**{name: data[name].where(rng.random(len(data)) > 0.15) for name in columns})


def example(case, model):
    file, outcome, keywords = EXAMPLES[case]
    data = pd.read_csv(ROOT / "data" / f"example-{file}.csv")
    predictors = [name for name in data if name.startswith(("Age", "Sex", "Arm", "Dose"))]
    data = with_gaps(data, "Sex") if model == "spline" else data
    return core.fit(data, outcome, predictors, model=model, **keywords)


def at_sites():
    data = with_gaps(pinned.cohort("bernoulli"), "X3", "Lab", "X4")
    data["Share"] = pinned.cohort("ordered-beta").y
    predictors = ["Age", "Arm", "X3", "Lab"]
    return core.fit(data, "y", predictors, site="Site", optional=["Share"], harm="X4")


def traces():
    data = pinned.cohort("bernoulli")
    data = data.assign(Trace=1e-7 * np.exp(data.X3), Ward="A")
    return core.fit(data, "y", ["Age", "Ward"], optional=["Trace"])


def one_event():
    data = pd.read_csv(ROOT / "data" / "example-follow-up.csv")
    data = data.assign(Status=data.Status != "Censored", Dose=np.arange(len(data)) % 4 * 10)
    return core.fit(data, "Status", ["Age", "Dose"], **FOLLOWED)


FRESH = {
    f"{case} {model}": lambda case=case, model=model: example(case, model)
    for case in EXAMPLES
    for model in ("spline", "neural")
}
FRESH["a trace that may be unknown, and one category"] = traces
FRESH |= {"sites, gaps and a side effect": at_sites, "one event, by dose": one_event}
released = cache(pinned.released_models)


def patients(fit, count):
    """Anywhere on the controls and a little beyond, with some values not known."""
    rng = np.random.default_rng(0)
    opening = Consultation.of(fit)
    for _ in range(count):
        values = dict(opening.values)
        for control in controls(fit, opening):
            if control["unknowable"] and rng.random() < 0.4:
                values[control["name"]] = None
            elif "choices" in control:
                values[control["name"]] = control["values"][rng.integers(len(control["values"]))]
            else:
                share = rng.uniform(0, 1.1) if rng.random() < 0.5 else rng.uniform(0.3, 0.6)
                values[control["name"]] = control["low"] + share * (
                    control["high"] - control["low"]
                )
        focus = int(rng.integers(max(len(fit.spoken_classes), 1)))
        yield replace(opening, values=values, focus=focus)


def predicted(fit, state):
    """By the public names, as the page shows it."""
    patient, outcome = state.patient(fit), fit.outcome
    if fit.voice().grade_scale:
        grade = outcome.grades[state.focus + (not outcome.downward)]
        row = fit.predict(patient, **{"at_most" if outcome.downward else "at_least": grade})
    else:
        row = fit.predict(patient, outcome.period if outcome.per else state.time(fit))
    suffix = f"[{fit.classes[state.focus]}]" if fit.family == "categorical" else ""
    ends = {name: row[name + suffix].item() for name in ("estimate", "lower", "upper")}
    shown = {name: fit.voice().scale * value for name, value in ends.items()}
    return None if row.support.item() == "outside" else shown


@pytest.fixture(scope="module")
def written(tmp_path_factory, demonstration):
    """A case's model, its calculator's address, and some patients."""
    folder = tmp_path_factory.mktemp("calculators")
    makers = FRESH | {"demonstration": lambda: core.fit(demonstration, **JOINT)}

    @cache
    def write(case):
        fit = makers[case]() if case in makers else released()[case][0]
        (path := folder / f"{case}.html").write_text(core.calculator(fit), "utf-8")
        states = list(patients(fit, 8))
        return fit, path, states, [predicted(fit, state) for state in states]

    return write


@pytest.fixture(scope="module")
def chromium_tab(browser):
    page = browser.new_page(offline=True)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    yield page
    assert errors == [] and all(re.match(r"file:.*\.html$|data:", url) for url in requests)


@pytest.fixture(scope="module")
def firefox_tab():
    if not FIREFOX:
        pytest.skip("Firefox is not installed")
    with firefox() as tab:
        yield tab


@pytest.mark.parametrize(
    "tab", ["chromium_tab", pytest.param("firefox_tab", marks=pytest.mark.journey)]
)
@pytest.mark.parametrize(
    "case", [*(case for case in RELEASED if case != "case-control"), *FRESH, "demonstration"]
)
def test_it_agrees_with_predict(request, written, case, tab):
    """To a tenth of a point; or, for a score, a thousandth of its span."""
    fit, path, states, expected = written(case)
    tab = request.getfixturevalue(tab)
    tab.goto(path.as_uri())
    found = tab.evaluate(ANSWERS, [asdict(state) for state in states])
    tolerance = getattr(fit.voice(), "span", 100) / 1000
    assert tab.evaluate("() => navigator.onLine") is False and any(expected)
    for answer, ends in zip(found, expected, strict=True):
        assert bool(answer["texts"]["withheld"]) == (ends is None)
        for name, value in (ends or {}).items():
            assert answer["numbers"][name] == pytest.approx(value, abs=tolerance)


def assert_alike(found, expected):
    """A number that lies just between two roundings may take either."""
    number = re.compile(r"[-+]?[0-9][0-9,]*\.?[0-9]*")
    assert number.sub("#", found) == number.sub("#", expected)
    for pair in zip(number.findall(found), number.findall(expected), strict=True):
        first, second = (float(text.replace(",", "")) for text in pair)
        assert abs(first - second) <= 1.01 * 0.1 ** len(pair[1].partition(".")[2])


@pytest.mark.parametrize(
    "case",
    [
        *("demonstration", "case-control", "side effect", "joint classes", "no treatment"),
        *("ordered-beta auto", "sampled joint score", "sites, gaps and a side effect"),
        *(f"{case} spline" for case in EXAMPLES),
    ],
)
def test_it_says_what_the_patient_page_says(chromium_tab, written, case):
    fit, path, states, expected = written(case)
    if clock := fit.outcome.clock:  # The page takes its unit of time from the horizon in use.
        states = [replace(one, values=one.values | {clock.column.name: 3}) for one in states]
    targets = (1.2 * ends["estimate"] if ends else 50.0 for ends in expected)
    states = [replace(one, target=round(next(targets), 2)) for one in states]
    chromium_tab.goto(path.as_uri())
    found = chromium_tab.evaluate(ANSWERS, [asdict(state) for state in states])
    swept = fit.variables[swept_predictor(fit)].name
    same = []
    for state, answer in zip(states, found, strict=True):
        said = take_slice(fit, state, None, [None], [state.values[swept]]).said
        if fit.family == "negative-binomial":
            del said["range"]
        for place, sentence in said.items():
            assert_alike(answer["texts"][place], sentence.at(0, 0))
            same += [answer["texts"][place] == sentence.at(0, 0)] * bool(sentence.at(0, 0))
    assert len(same) >= 20 and np.mean(same) > 0.93


@pytest.mark.parametrize("case", ["competing events spline", "one event, by dose"])
def test_its_curves_over_time_are_the_pages(chromium_tab, written, case):
    fit, path, *_ = written(case)
    state = Consultation.of(fit, {"pins": [10]})
    course = take_course(fit, state, None, [None])
    chromium_tab.goto(path.as_uri())
    found = chromium_tab.evaluate(
        """(state) => {
            calculator.answers.course(state);
            calculator.answers.finish();
            const { times, names, number } = calculator.answers.course(state);
            return names.map((_, curve) => times.map((_, time) => number("upper", curve, time)));
        }""",
        asdict(state),
    )
    np.testing.assert_allclose(found, course.chances.upper[0], atol=0.1)


def test_the_demonstration_is_small_accessible_and_prints(browser, written):
    fit, path, *_ = written("demonstration")
    assert path.stat().st_size < 2_000_000
    page = browser.new_page(offline=True, viewport={"width": 360, "height": 700})
    page.goto(path.as_uri())
    assert "fictional" in page.inner_text("header") and "2,000 patients" in page.inner_text(
        "header"
    )
    page.get_by_role("slider", name="Age").fill("40")
    page.get_by_role("slider", name="Dose").fill("0.25")
    page.get_by_label("Glow, exact value").fill("0.5")
    page.get_by_role("button", name="Pin").click()
    chance = fit.predict({"Age": 40, "Dose": 0.25, "Glow": 0.5}).estimate.item()
    page.get_by_role("status").get_by_text(spoken(chance)).wait_for()
    page.locator("#pins tbody tr").wait_for()
    page.wait_for_function("() => !calculator.answers.waiting.size")  # The charts come later.
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        found = Axe().run(page).response
        assert [issue["id"] for issue in found["violations"] if issue["impact"] != "minor"] == []

    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1
    page.emulate_media(media="print")
    assert " ".join(page.inner_text("#entered").split()) == "Age: 40 Dose: 0.25 Glow: 0.5"
    assert not page.get_by_role("slider").count()


def test_users_text_stays_text_and_no_row_is_in_it(chromium_tab, tmp_path):
    odd = "</script><img src=x onerror=alert(1)> {{ 1 }} <1>7:g</>"
    data = pinned.cohort("bernoulli").assign(ID=[f"MRN-{number}" for number in range(240)])
    data["Arm"] = data.Arm.replace("placebo", odd)
    fit = core.fit(data, "y", ["Age", "Arm"], control=odd, patient_id="ID", labels={"y": odd})
    (path := tmp_path / "odd.html").write_text(page := core.calculator(fit), "utf-8")
    chromium_tab.goto(path.as_uri())
    assert odd in chromium_tab.inner_text("[data-say=benefit]")
    assert odd in chromium_tab.inner_text("header") and not chromium_tab.locator("img").count()
    assert "MRN-" not in page and not any(f"{age:.4f}"[:7] in page for age in data.Age if age % 1)


def test_after_back_the_boxes_and_the_number_are_for_one_patient(browser, written):
    fit, path, *_ = written("arms")
    page = browser.new_page(offline=True)
    page.goto(path.as_uri())
    page.get_by_label("Age, exact value").fill("70")
    page.get_by_label("placebo").check()
    page.goto("about:blank")
    page.go_back()
    arm = "placebo" if page.get_by_label("placebo").is_checked() else "drug"
    patient = {"Age": float(page.get_by_label("Age, exact value").input_value()), "Arm": arm}
    assert page.inner_text("[data-say=figure]") == f"{fit.predict(patient).estimate.item():.2f}"


def test_it_says_where_and_by_when_it_was_validated(written):
    fit = replace(written("one event, by dose")[0], validation=(Score("auroc", 0.7, 0.6, 0.8),))
    assert "Cross-validated in data frame, by 5 years" in core.calculator(fit, at=24)
    with pytest.raises(core.DataError, match="followed that long"):
        core.calculator(fit, at=9999)


def test_a_model_that_is_not_fit_for_use_says_so_above_every_number(chromium_tab, tmp_path):
    data = pinned.cohort("bernoulli", rows=60)
    noise = {f"N{index}": np.random.default_rng(index).normal(size=60) for index in range(14)}
    keywords = {"model": "linear", "method": "mle"}
    study = Study.from_keywords(data.assign(**noise), "y", list(noise), keywords)
    analysis = Analysis.of(study)
    fit = analysis.chosen_fit()
    fit = core.Fit.from_bytes(replace(fit, warnings=analysis.findings().warnings).to_bytes())
    assert "not fit for use" in core.handout(fit, dict.fromkeys(noise, 0))
    (path := tmp_path / "unfit.html").write_text(core.calculator(fit), "utf-8")
    chromium_tab.goto(path.as_uri())
    assert "not fit for use" in chromium_tab.inner_text("#warnings")


def test_nothing_is_printed_after_an_entry_that_was_not_used(chromium_tab, written):
    chromium_tab.goto(written("arms")[1].as_uri())
    chromium_tab.evaluate("() => { window.printed = 0; window.print = () => printed++; }")
    for age, printed in (("7o", 0), ("60", 1)):
        chromium_tab.get_by_label("Age, exact value").fill(age)
        chromium_tab.get_by_role("button", name="Handout").click()
        assert chromium_tab.evaluate("() => printed") == printed
