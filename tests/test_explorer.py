"""The explorers follow the hand, and show what SciPy gives for the values on screen."""

import re

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import confusion_matrix

import core
from benchmarks.dashboard import Visitor
from core.arrays import thinned
from core.consult.consultation import Consultation
from core.consult.course import course_choices

LOW, HIGH = 10, 50
RNG = np.random.default_rng(0)
AGE = RNG.uniform(20, 80, 3000).round(4)
COHORT = pd.DataFrame(
    {
        "Age": AGE,
        "Score": np.where(AGE % 1 < 0.05, np.nan, RNG.normal(AGE - 18, 4).clip(LOW, HIGH).round(1)),
        "Outcome": RNG.binomial(1, expit((AGE - 50) / 10)),
    }
)
X, Y = COHORT.dropna()[["Age", "Score"]].to_numpy().T
UNIT = (Y - LOW) / (HIGH - LOW)
PAINTED = "new Promise((go) => requestAnimationFrame(() => setTimeout(go)))"
BOXES = """(root) => [...root.querySelectorAll("input, button, figure, tr")]
    .map((node) => JSON.stringify(node.getBoundingClientRect()))"""
COLOURS = """(root) => [...root.querySelectorAll(".mark")].map((mark) => {
    const { stroke, fill } = getComputedStyle(mark);
    return stroke === "none" ? fill : stroke;
})"""


class Explorer:
    def __init__(self, visitor):
        self.visitor = visitor
        self.page = visitor.page
        self.root = self.page.locator(".explorer").filter(visible=True)

    def open(self, tab):
        self.visitor.settle().press(tab, "tab")
        self.slider({"Beta prior": "α", "ε-logit": "First ε"}.get(tab, "First guess")).wait_for()
        self.root.locator(".mark").first.wait_for(state="attached")

    def reset(self):
        self.visitor.press("Estimate from the data")

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})
        self.visitor.settle()

    def slider(self, name):
        return self.root.get_by_role("slider", name=re.compile(f"^{name}"))

    def box(self, name):
        return self.root.get_by_label(re.compile(f"^{name}.*exact value"))

    def values(self, *names):
        self.page.evaluate(PAINTED)
        return [float(self.box(name).input_value()) for name in names]

    def type(self, name, value):
        self.box(name).fill(str(value))
        self.box(name).press("Enter")

    @property
    def findings(self):
        self.page.evaluate(PAINTED)
        return " ".join(self.root.locator(".findings").inner_text().split())

    def drag(self, target, *places):
        """Yields at each share of its width and height, with the button down and nothing moved."""
        target.scroll_into_view_if_needed()
        box, before = target.bounding_box(), self.root.evaluate(BOXES)
        for step, (across, up) in enumerate(places):
            self.page.mouse.move(*point_in(box, across, up))
            if not step:
                self.page.mouse.down()
            self.page.evaluate(PAINTED)
            assert self.root.evaluate(BOXES) == before
            yield across, up
        self.page.mouse.up()

    def slide(self, name, *shares):
        for _ in self.drag(self.slider(name), *((share, 0.5) for share in shares)):
            yield float(self.slider(name).get_attribute("aria-valuetext") or self.values(name)[0])

    def plotted(self, title, mark):
        """The values at a mark's corners, read off against the plot's own axis labels."""
        picture = self.root.get_by_role("img", name=title)
        texts = picture.locator("text[x]").evaluate_all(
            "(all) => all.map((t) => [t.textContent, ...['text-anchor', 'x', 'y']"
            ".map((name) => t.getAttribute(name))])"
        )[:-1]
        across = [(float(x), float(text)) for text, anchor, x, _ in texts if anchor == "middle"]
        up = [(float(y) - 4, float(text)) for text, anchor, _, y in texts if anchor == "end"]
        path = picture.locator(mark).last.get_attribute("d")
        corners = np.array(re.findall(r"[ML](-?[\d.]+) (-?[\d.]+)", path), float).T
        axes = (np.polyfit(*np.transpose(ticks), 1) for ticks in (across, up))
        return [np.polyval(axis, places) for axis, places in zip(axes, corners, strict=True)]


def point_in(box, across, up):
    return box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]


def fitted(z):
    line = stats.linregress(X, z)
    return line.slope, expit(line.intercept + line.slope * X)


def assert_prior_is_scipys(explorer, alpha, beta):
    """Gives the exact count, which the page may still know only as a range."""
    total = alpha + beta + 1
    raw = LOW + (HIGH - LOW) * (fitted(logit((alpha + UNIT) / total))[1] * total - alpha)
    outside = ((raw < LOW) | (raw > HIGH)).sum()
    said, counts = explorer.findings.split("; ")
    assert said == (
        f"With α = {alpha:.4g} and β = {beta:.4g}, the bounds map to {alpha / total:.3f} and "
        f"{(alpha + 1) / total:.3f}. A fitted line predicts {raw.min():.4g} to {raw.max():.4g}"
    )
    counts = [int(count.replace(",", "")) for count in re.findall(r"[\d,]+", counts)]
    assert counts[0] <= outside <= counts[-1] <= counts[0] + 30
    return outside


@pytest.fixture(scope="module")
def opened(browser, server):
    visitor = Visitor(browser, server.url, has_touch=True)
    visitor.settle()
    yield Explorer(visitor)
    visitor.page.close()
    assert visitor.errors == []


@pytest.fixture(scope="module")
def with_own_score(opened):
    visitor = opened.visitor
    visitor.upload(COHORT)
    visitor.set_role("Score", "Not used")
    visitor.fit()
    visitor.go("Bounded outcomes")
    visitor.choose("Data", "Column: Score")
    visitor.type("Lowest, a", LOW)
    visitor.type("Highest, b", HIGH)
    return opened


@pytest.fixture
def explorer(with_own_score):
    """On a laptop, whatever the last test came to."""
    with_own_score.page.mouse.up()
    with_own_score.page.emulate_media(color_scheme="light")
    with_own_score.resize(1366, 900)
    return with_own_score


def test_it_opens_on_the_beta_prior_with_maps_that_hold_glows_own(opened, demonstration):
    opened.visitor.go("Bounded outcomes")
    expect(opened.root).to_contain_text("-0.0708 to 1.07; 30 predictions")
    opened.visitor.choose("Data", "Column: Glow")
    opened.visitor.type("Highest, b", 2)
    own = stats.beta.fit(demonstration.frame.Glow, floc=0, fscale=2, method="MM")[:2]
    assert min(own) > 5 and opened.values("α", "β") == pytest.approx(own, rel=1e-3)
    shades = opened.root.locator(".heat-map image").first.bounding_box()
    point = opened.root.locator(".heat-map .handle").first.bounding_box()
    ends = np.array([float(opened.slider(name).get_attribute("max")) for name in "αβ"])
    assert (own <= ends).all()
    assert point_in(point, 0.5, 0.5) == pytest.approx(point_in(shades, *own / ends), abs=1)


def test_the_prior_follows_one_slider_after_another(explorer):
    explorer.open("Beta prior")
    assert_prior_is_scipys(explorer, *core.estimate_beta_prior(Y, (LOW, HIGH)))
    seen = set()
    for name in ("α", "β", "Mean", "Strength"):
        for _ in explorer.slide(name, 0.2, 0.7, 0.4):
            alpha, beta, mean, strength = explorer.values("α", "β", "Mean", "Strength")
            assert [alpha / (alpha + beta), alpha + beta] == pytest.approx([mean, strength], 1e-3)
            if name in ("Mean", "Strength"):
                alpha, beta = mean * strength, (1 - mean) * strength
            outside = assert_prior_is_scipys(explorer, alpha, beta)
            seen.add(alpha / beta + strength)
    assert len(seen) >= 11
    expect(explorer.root).to_contain_text(f"; {outside:,} predictions")
    y, density = explorer.plotted("The prior and the data", ".line-mark")
    peer = stats.beta.pdf(np.linspace(10.2, 49.8, 100), alpha, beta, LOW, HIGH - LOW)
    assert y[[0, -1]] == pytest.approx([10.2, 49.8], abs=0.02)
    np.testing.assert_allclose(density, peer, atol=2e-4)


def test_the_point_is_dragged_and_the_axes_grow(explorer):
    explorer.open("Beta prior")
    explorer.reset()
    shades = explorer.root.locator(".heat-map image").first
    for across, up in explorer.drag(shades, (0.5, 0.5), (1.4, 0.2), (0.2, 0.8), (1.3, 0.6)):
        values = explorer.values("α", "β")
        assert values == pytest.approx([5 * across, 5 * up], abs=0.051)
        assert_prior_is_scipys(explorer, *values)
    expect(explorer.slider("α")).to_have_attribute("max", "10")
    explorer.slider("β").press("ArrowRight")
    assert explorer.values("α", "β") == pytest.approx([values[0], values[1] + 0.05])

    # The colours are those of the grown axes: α = 10 and β = 0 send the lower bound to 10 / 11.
    corner = shades.evaluate("""async (shades) => {
        const image = Object.assign(new Image(), { src: shades.getAttribute("href") });
        await image.decode();
        const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
        canvas.drawImage(image, 0, 0);
        return [...canvas.getImageData(image.width - 1, image.height - 1, 1, 1).data];
    }""")
    assert np.interp(corner[0], [0x5E, 0xFD], [0.75, 1]) == pytest.approx(10 / 11, abs=0.02)

    explorer.type("α", 0)
    assert explorer.values("α") == values[:1]
    assert "was not used" in explorer.box("α").evaluate("(box) => box.validationMessage")


def test_a_finger_drags_the_point_on_a_phone(explorer):
    page = explorer.page
    explorer.open("Beta prior")
    explorer.reset()
    explorer.resize(390, 844)
    shades = explorer.root.locator(".heat-map image").first
    shades.evaluate("(shades) => shades.scrollIntoView({ block: 'end' })")
    box = shades.bounding_box()
    start = point_in(box, *np.divide(explorer.values("α", "β"), 5))
    touch = page.context.new_cdp_session(page)
    for kind, place in (("touchStart", start), ("touchMove", point_in(box, 0.6, 0.9))):
        points = [dict(zip("xy", place, strict=True))]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    moved = pytest.approx([3, 4.5], abs=0.051)
    explorer.visitor.wait_until(lambda: explorer.values("α", "β") == moved)
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    explorer.visitor.settle()
    assert shades.bounding_box() == box


def test_each_epsilon_follows_its_slider(explorer):
    explorer.open("ε-logit")
    for name in ("First ε", "Second ε"):
        seen = set()
        for epsilon in explorer.slide(name, 0.5, 0.95, 0.7):
            slope, unit = fitted(logit(UNIT.clip(epsilon, 1 - epsilon)))
            errors = (HIGH - LOW) * abs(unit - UNIT)
            assert (
                f"{name}: slope {slope:.4g}. Typical error {np.sqrt(np.mean(errors**2)):.3g}, "
                f"largest {errors.max():.3g}."
            ) in explorer.findings
            seen.add(epsilon)
        assert len(seen) == 3
        _, drawn = explorer.plotted(f"{name} = {epsilon:g}", ".dots-mark")
        assert drawn == pytest.approx(LOW + (HIGH - LOW) * unit[thinned(len(X), 200)], abs=0.05)


def test_training_follows_its_first_guess(explorer):
    explorer.open("Clipping")
    for start in explorer.slide("First guess", 0.1, 0.5, 0.9):
        assert ("both learn" in explorer.findings) == (LOW < start < HIGH)
        guess = LOW + (HIGH - LOW) * expit(4 * (start - 30) / (HIGH - LOW))
        _, errors = explorer.plotted("Error during training", ".line-mark")
        assert errors[0] == pytest.approx(np.sqrt(np.mean((guess - Y) ** 2)), rel=0.03)


def test_choices_outlast_a_change_of_page_and_a_reload(explorer):
    explorer.open("ε-logit")
    *_, epsilon = explorer.slide("First ε", 0.3)
    explorer.visitor.go("Score and share")
    explorer.visitor.go("Bounded outcomes")
    assert float(explorer.slider("First ε").get_attribute("aria-valuetext")) == epsilon
    explorer.open("Beta prior")
    explorer.type("β", 2)
    explorer.type("α", "12,5")
    outside = assert_prior_is_scipys(explorer, 12.5, 2)
    expect(explorer.root).to_contain_text(f"; {outside:,} predictions")
    explorer.visitor.settle().page.reload()
    assert explorer.values("α", "β") == [12.5, 2]
    explorer.open("ε-logit")
    assert float(explorer.slider("First ε").get_attribute("aria-valuetext")) == epsilon


def luminance(colour):
    channels = np.array(re.findall(r"\d+", colour)[:3], float) / 255
    linear = np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722] + 0.05


@pytest.mark.parametrize(("width", "scheme"), [(390, "dark"), (820, "light")])
def test_every_plot_is_in_sight_with_its_sliders_and_stands_out(explorer, width, scheme):
    page = explorer.page
    explorer.open("Beta prior")
    page.emulate_media(color_scheme=scheme)
    explorer.resize(width, 844)
    for picture in explorer.root.get_by_role("img").all():
        picture.evaluate("(picture) => picture.scrollIntoView({ block: 'end' })")
        box, side = picture.bounding_box(), explorer.root.locator(".side").bounding_box()
        assert side["y"] >= 0 and side["y"] + side["height"] <= box["y"]
        assert box["x"] >= 0 and box["x"] + box["width"] <= width
    assert len(set(explorer.slide("α", 0.1, 0.9))) == 2
    explorer.visitor.settle()
    ground = luminance(page.locator(".stApp").evaluate("(a) => getComputedStyle(a).background"))
    assert (ground < 0.1) == (scheme == "dark")
    ratios = np.array([luminance(colour) for colour in explorer.root.evaluate(COLOURS)]) / ground
    assert np.maximum(ratios, 1 / ratios).min() >= 3
    found = Axe().run(page, "[data-testid^=stBidiComponent]").response
    assert [issue for issue in found["violations"] if issue["impact"] != "minor"] == []


def test_the_decision_threshold_follows_its_slider(explorer):
    explorer.visitor.go("Models")
    explorer.visitor.press("Validation", "tab")
    explorer.visitor.choose("Model", "Linear")
    judged = core.compare(COHORT, "Outcome", ["Age"], models=["linear"]).judged["linear"]
    seen = set()
    for percent in explorer.slide("Flag a patient", 0.2, 0.8, 0.4):
        flagged = judged.predicted[0] >= percent / 100
        (_, false_alarms), (missed, found) = confusion_matrix(judged.observed[0], flagged)
        share = stats.binomtest(found, found + missed)
        lower, upper = 100 * np.array(share.proportion_ci(method="wilson"))
        row = explorer.root.get_by_role("row", name="Sensitivity").inner_text()
        assert f"{100 * share.statistic:.0f}% ({lower:.0f} to {upper:.0f})" in row
        benefit = 100 * (found - false_alarms * percent / (100 - percent)) / len(flagged)
        assert f"patients: {benefit:.1f}," in explorer.findings
        rule, _ = explorer.plotted("Decision curve", ".guide-mark")
        assert rule == pytest.approx([percent, percent], abs=0.1)
        seen.add(percent)
    assert len(seen) == 3


def test_the_patient_panels_map_is_sharp_and_its_legends_have_words(browser):
    dose = np.resize([0, 1, 2], len(COHORT))
    graded = COHORT.assign(Dose=dose, Grade=COHORT.Outcome + (0.2 + dose / 4 > AGE % 1))
    page = browser.new_page(offline=True)
    fit = core.fit(graded, "Grade", ["Age", "Dose"], family="ordinal", model="linear")
    page.set_content(core.calculator(fit))
    expect(page.locator("#shift-key li")).to_have_text([re.compile(r"^Grade \d$")] * 3)
    expect(page.locator("#map image").first).to_have_css("image-rendering", "pixelated")
    expect(page.locator("#map text").last).to_have_text("Of 100")
    page.close()


@pytest.mark.parametrize(
    ("name", "keywords", "legend"),
    [
        ("Dose (mg)", {}, ["0 mg", "1 mg"]),
        ("Drug", {"categorical": ["Drug"]}, ["Drug: Coded 0", "Drug: Coded 1"]),
    ],
)
def test_curves_over_time_are_named_by_more_than_a_number(name, keywords, legend):
    data = COHORT[:300].assign(**{name: np.resize([0, 1], 300)})
    fit = core.fit(data, "Outcome", [name], time="Age", treatment=name, model="linear", **keywords)
    assert course_choices(fit, Consultation.of(fit), fit.typical)[0] == legend
