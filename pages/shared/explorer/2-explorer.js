// Draws an `Explorable`. `chosen` holds the sliders that were set, and the worksheet gives the rest.

const STEPS = 100;
// By each explorer's key. A change of page can overtake the report of a last move.
const lastChosen = (window.lastChosen ??= {});
const tidy = (number, digits = 10) => Number(number.toPrecision(digits));

class Explorer {
  constructor(root, data) {
    const chosen = lastChosen[data.key] ?? data.chosen;
    Object.assign(this, { root, data, chosen, sheet: new Worksheet(data.sheet), texts: [], figures: [] });
    this.controls = data.controls.map((control) => ({ ...control, title: control.label, unit: "" }));
    this.reporter = new Reporter(root, () => root.isConnected && this.send("chosen", { ...this.chosen }));
    if (!this.isChosen(data.chosen)) this.reporter.soon(true);
    this.fitSliders();
    this.build();
    // The first observation draws it.
    this.observer = new ResizeObserver(() => {
      for (const figure of this.figures) figure.width = figure.picture.getBoundingClientRect().width;
      this.draw();
    });
    this.observer.observe(root);
  }

  receive({ chosen, exact }, send) {
    Object.assign(this, { send, exact: { chosen, value: exact ?? NaN } });
    this.drawSoon();
  }

  read = (part) => (part.cells ? this.sheet.read(part.cells) : [part].flat());
  control = (name) => this.controls.find((control) => control.name === name);
  isChosen = (values) => this.controls.every(({ name }) => values[name] === this.chosen[name]);

  // Each slider starts out long enough for its opening value and for the chosen one.
  fitSliders() {
    this.controls.forEach((control, index) => (control.end = this.data.controls[index].high));
    this.work({}, true);
    this.work(this.chosen, true);
  }

  work(chosen, settled) {
    const given = { ...chosen, exact: this.exact && this.isChosen(this.exact.chosen) ? this.exact.value : NaN };
    const giveAll = (names) => names.forEach((name) => this.sheet.give(name, [given[name] ?? NaN]));
    giveAll(this.controls.map(({ name }) => name));
    for (const control of this.controls) {
      const [value] = this.read(control.value);
      control.shown = control.words ? value : shownValue(control, value, chosen[control.name]);
      if (!control.words) stretch(control, settled);
      given[`end of ${control.name}`] = control.reach;
    }
    giveAll([...this.sheet.inputs.keys()].filter((name) => !this.control(name)));
  }

  change(values, settled) {
    const { group } = this.control(Object.keys(values)[0]);
    const held = this.controls.filter((control) => control.group === group).map(({ name, shown }) => [name, shown]);
    this.chosen = lastChosen[this.data.key] = { ...Object.fromEntries(held), ...values };
    this.work(this.chosen, settled);
    this.drawSoon();
    this.reporter.soon(settled);
  }

  reset() {
    this.chosen = lastChosen[this.data.key] = {};
    this.fitSliders();
    this.drawSoon();
    this.reporter.soon(true);
  }

  build() {
    const { data } = this;
    for (const control of this.controls) {
      const change = (value, settled) => {
        control.drawn = null;
        this.change({ [control.name]: value }, settled);
      };
      control.node = control.words ? stopsControl(control.label, control.words, control.shown, change) : sliderControl(control, control.shown, change);
    }
    const longest = Math.max(...this.controls.flatMap(({ words = [""] }) => words.map((text) => text.length)));
    const sliders = html("div", { class: "sliders", style: `--letters: ${longest}ch` }, ...this.controls.map(({ node }) => node));
    const side = html("section", { class: "side" }, sliders);
    if (data.reset) {
      this.resetButton = html("button", { type: "button" }, data.reset);
      this.resetButton.onclick = () => this.reset();
      side.append(this.resetButton);
    }
    if (data.table) side.append(this.table(data.table));
    side.append(html("div", { class: "findings", "aria-live": "polite" }, ...data.sentences.map((sentence) => html("p", {}, this.text(sentence)))));
    const rows = data.figures.map((row) => html("div", { class: "figures" }, ...row.map((figure) => this.figure(figure))));
    const kind = !rows.length ? "alone" : data.table ? "halves" : "beside";
    this.root.replaceChildren(html("div", { class: `layout ${kind}` }, side, html("div", { class: "pictures" }, ...rows)));
  }

  // A text that changes takes the room of its longest form, so that nothing below it moves.
  text(part) {
    if (!part.said) return part;
    const sentence = this.sheet.said[part.said];
    const forms = this.sheet.sentences[sentence][1].map((pieces) => pieces.map((piece, i) => (i % 2 ? "0.00000" : this.sheet.words[piece])).join(""));
    const node = html("span");
    this.texts.push({ node, sentence });
    return html("span", { class: "changing", "data-longest": forms.reduce((a, b) => (b.length > a.length ? b : a)) }, node);
  }

  table({ name, headings, rows }) {
    const head = html("tr", {}, ...headings.map((text) => html("th", { scope: "col" }, text)));
    const body = rows.map((row) => html("tr", {}, ...row.map((cell) => html("td", {}, this.text(cell)))));
    return html("table", { "aria-label": name }, html("thead", {}, head), html("tbody", {}, ...body));
  }

  figure(described) {
    const id = `figure-${this.figures.length}`;
    const picture = svg("svg", { class: described.shades ? "heat-map" : "plot", height: HEIGHT, role: "img", "aria-labelledby": id });
    const controls = described.shades && [described.across, described.up].map(this.control);
    this.figures.push({ described, picture, controls });
    if (controls) {
      const moved = (values) => Object.fromEntries(controls.map((control, i) => [control.name, nearestStop(control, values[i])]));
      letPointBeDragged(picture, (values, settled) => this.change(moved(values), settled));
    }
    const key = controls ? [keyItem(described.point, handle({ cx: 14, cy: 7, r: 5.5 }))] : plotKey(described);
    const note = described.note ? [html("p", { class: "note" }, described.note)] : [];
    return html("figure", {}, html("figcaption", { id }, this.text(described.title)), picture, html("ul", { class: "key" }, ...key), ...note);
  }

  // A drag may report more often than the screen can be drawn.
  drawSoon() {
    this.request ??= requestAnimationFrame(() => {
      this.request = null;
      this.draw();
    });
  }

  draw() {
    this.work(this.chosen, false);
    for (const control of this.controls) {
      // Left alone, a box keeps what is being typed into it.
      const state = String([control.shown, control.high]);
      if (state !== control.drawn) control.node.show(control.shown);
      control.drawn = state;
    }
    if (this.resetButton) this.resetButton.ariaPressed = !Object.keys(this.chosen).length;
    for (const { node, sentence } of this.texts) write(node, this.sheet.text(sentence));
    for (const { described, picture, controls, width } of this.figures) {
      if (width) (controls ? drawHeatMap : drawPlot)(picture, width, described, this.read, controls);
    }
  }
}

// A value that was set is shown as it was set, and one that follows from others to four digits.
function shownValue(control, value, chosen) {
  if (Math.abs(value / chosen - 1) < 1e-9) return chosen;
  return isWithinLimits(control, tidy(value, 4)) ? tidy(value, 4) : value;
}

// A slider's `end` grows to a round number once a value has settled. Until then it only `reach`es as far as it must.
function stretch(control, settled) {
  if (settled && control.shown > control.end) control.end = roundUp(control.shown);
  control.reach = Math.max(control.end, control.shown);
  control.step = tidy(control.end / STEPS);
  control.low = control.step;
  control.high = control.grows ? Math.min(control.reach, control.limits[1]) : tidy(control.end - control.step);
  control.ends = [control.low, control.high];
}

function nearestStop({ step, limits }, value) {
  return Math.min(tidy(step * Math.max(Math.round(value / step), 1)), limits[1]);
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".explorer");
  const before = root.explorer;
  if (before?.data.token !== data.token) {
    before?.observer.disconnect();
    root.explorer = new Explorer(root, data);
  }
  root.explorer.receive(data, setStateValue);
}
