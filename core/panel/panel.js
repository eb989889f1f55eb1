// The panel keeps what has been entered, and draws it. A subclass gives `changed(settled)`, `handOut()`
// and `answers`, which has `patient`, `advice`, `along`, `map` and `course`. Each is null until it is known.

const GROUPS = { always: "always", gained: "changed", lost: "changed", competing: "competing", never: "never" };

class Panel {
  constructor(root, data) {
    this.root = root;
    this.state = structuredClone(data.state);
    this.data = data;
    this.build();
  }

  part = (id) => this.root.querySelector(`#${id}`);

  get swept() {
    return this.data.controls[this.data.across];
  }

  get canPin() {
    const { pins, values } = this.state;
    return pins.length < this.data.pins && !pins.includes(values[this.swept.name]);
  }

  build() {
    const { data, state, part } = this;
    const controls = data.controls.map((control, index) => {
      const makeInput = control.choices ? choiceControl : sliderControl;
      const change = (value, settled) => {
        state.values[control.name] = value;
        this.changed(settled);
      };
      return { ...control, node: makeInput(control, state.values[control.name], change, `control-${index}`) };
    });
    const required = controls.filter((control) => !control.optional);
    const baselineFirst = (a, b) => Number(b.baseline) - Number(a.baseline);
    const optional = controls.filter((control) => control.optional).sort(baselineFirst);
    if (data.timed) required.unshift(required.pop());
    part("known").replaceChildren(...required.map((control) => control.node));
    part("optional").replaceChildren(...optional.map((control) => control.node));
    part("people").classList.toggle("unwanted", data.unwanted);
    part("more").hidden = !optional.length;
    const changeFocus = (value, settled) => {
      state.focus = value;
      this.changed(settled);
    };
    if (data.scale) {
      part("known").prepend(cutControl(`${data.outcome}: which grades?`, data.scale, state.focus, changeFocus));
      part("shift-key").replaceChildren();
    } else if (data.classes.length) {
      const focus = { label: `${data.outcome} to speak of`, unit: "", choices: data.classes, values: data.classes.map((_, i) => i) };
      part("known").append(choiceControl(focus, state.focus, changeFocus, "focus"));
    }
    this.buildPeople();
    part("handout").onclick = () => this.handOut();
    this.buildDose();
  }

  buildPeople() {
    const { data, part } = this;
    const icon = (_, i) => svg("path", { transform: `translate(${(i % 10) * 20} ${Math.floor(i / 10) * 20})` });
    const legendItem = (group) => {
      const mark = svg("path", { class: group, d: data.marks[group] });
      return html("li", {}, svg("svg", { viewBox: "0 0 20 20", "aria-hidden": true }, mark), html("span"));
    };
    part("icons").replaceChildren(...Array.from({ length: 100 }, icon));
    part("legend").replaceChildren(...Object.keys(GROUPS).map(legendItem));
  }

  buildDose() {
    const { data, state, part } = this;
    part("dose").hidden = !data.treated || data.unsettled;
    part("charts").hidden = data.unsettled;
    part("goal").hidden = !data.dosed;
    write(part("dose-title"), data.dosed ? "Choosing a dose" : "Comparing treatments");
    write(part("goal").firstChild, data.captions.goal);
    const showTarget = () => (part("target").value = state.target ?? "");
    const takeTarget = (target) => {
      state.target = target;
      this.changed(true);
    };
    takeNumbers(part("target"), takeTarget, showTarget);
    showTarget();
    part("pin").onclick = () => {
      if (!this.canPin) return;
      state.pins.push(state.values[this.swept.name]);
      this.changed(true);
    };
  }

  // Validation may add one while the panel is in use.
  drawCaveats() {
    const place = this.part("caveats");
    if (place.textContent === this.data.caveats.join("")) return;
    place.replaceChildren(...this.data.caveats.map((text) => html("p", {}, text)));
  }

  // Until this patient's answer is known, the last one's words are hidden and keep their room.
  draw() {
    keepingStill(this.root, () => {
      write(this.part("warnings"), this.data.warnings);
      this.drawCaveats();
      const cell = this.answers.patient(this.state);
      this.root.querySelector(".panel").classList.toggle("waiting", !cell);
      write(this.part("updating"), cell ? "" : "Updating…");
      if (cell) this.drawAnswer(cell);
    });
  }

  drawAnswer(cell) {
    for (const node of this.root.querySelectorAll("[data-say]")) {
      const key = node.dataset.say;
      write(node, key === "dose" ? (this.answers.advice(this.state) ?? "Updating…") : cell.text(key));
    }
    this.drawPeople(cell);
    this.drawCourse();
    this.drawShift(cell);
    this.drawCharts(cell);
    this.drawPins();
  }

  drawPeople(cell) {
    const { part, data } = this;
    part("people").hidden = !data.icons || !Number.isFinite(cell.number("estimate"));
    if (part("people").hidden) return;
    let next = 0;
    Object.entries(GROUPS).forEach(([group, key], index) => {
      const count = cell.number(group) ?? 0;
      const item = part("legend").children[index];
      for (let i = 0; i < count; i++) {
        const mark = part("icons").children[next++];
        if (mark.getAttribute("class") !== group) fill(mark, { class: group, d: data.marks[group] }, []);
      }
      item.hidden = !cell.text(key) || (key === "changed" && !count);
      write(item.lastChild, cell.text(key));
    });
  }

  drawCourse() {
    const { part, data, state } = this;
    part("over-time").hidden = !data.timed;
    const course = data.timed && this.answers.course(state);
    part("over-time").classList.toggle("stale", !course);
    if (!course) return;
    const control = data.controls.at(-1);
    write(part("course-title"), data.captions.course);
    drawCourse(part("course"), part("course-key"), data, { course, control, horizon: state.values[control.name] });
  }

  drawShift(cell) {
    const { part, data } = this;
    part("grades").hidden = !data.scale || !Number.isFinite(cell.number("estimate"));
    if (part("grades").hidden) return;
    write(part("shift-title"), data.captions.shift);
    drawShift(part("shift"), part("shift-key"), data, cell, this.state.focus);
  }

  drawCharts(cell) {
    const { part, data, state, swept, answers } = this;
    // The curves over time, or the bars of grades, already compare the arms.
    part("first").hidden = Boolean(data.timed || data.scale) && data.treated && Boolean(swept.choices);
    const isUnknown = (control) => !control.choices && state.values[control.name] === null;
    if (isUnknown(swept)) {
      part("first").hidden = part("second").hidden = true;
      return;
    }
    const here = (control) => ({ value: state.values[control.name], estimate: cell.number("estimate") });
    const curve = !part("first").hidden && answers.along(state, swept);
    part("first").classList.toggle("stale", !curve);
    write(part("curve-title"), data.captions.curve);
    if (curve) drawCurve(part("curve"), data, swept, curve, here(swept));

    const mapped = data.controls[data.mapped];
    part("second").hidden = !mapped || isUnknown(mapped);
    if (part("second").hidden) return;
    const found = swept.choices ? answers.along(state, mapped) : answers.map(state, mapped);
    part("second").classList.toggle("stale", !found);
    write(part("map-title"), part("first").hidden ? data.captions.along : data.captions.map);
    if (found && swept.choices) drawCurve(part("map"), data, mapped, found, here(mapped));
    else if (found) drawMap(part("map"), data, found, { mapped, swept, values: state.values });
  }

  drawPins() {
    const { part, data, state, swept } = this;
    const [head, body] = part("pins").children;
    part("pin").ariaDisabled = !this.canPin; // A disabled button would miss the click that follows typing.
    part("pins").hidden = !state.pins.length;
    const cells = state.pins.map((pin) => this.answers.patient({ ...state, values: { ...state.values, [swept.name]: pin } }));
    const names = state.pins.map((pin) => spelled(swept, pin));
    const figure = (cell, key) => (cell ? cell.text(key) || data.captions.none : "Updating…");
    const rows = cells.map((cell, index) => [names[index], figure(cell, "brief"), cell?.text("gain") ?? ""]);
    const harms = Object.entries(data.harms).map(([key, heading]) => [heading, ...cells.map((cell) => figure(cell, key))]);
    const shown = JSON.stringify([data.captions.measure, rows, harms]);
    if (shown === this.shownPins) return;
    this.shownPins = shown;
    this.drawHarms(names, harms);
    const headings = [swept.label, data.captions.measure, data.captions.against];
    head.replaceChildren(html("tr", {}, ...headings.map((text) => html("th", { scope: "col" }, text)), html("td")));
    body.replaceChildren(...rows.map((texts, index) => {
      const remove = html("button", { type: "button", "aria-label": `Unpin ${texts[0]}` }, "Unpin");
      const pinned = state.pins[index]; // The row may outlast its place in the list.
      remove.onclick = () => {
        state.pins = state.pins.filter((pin) => pin !== pinned);
        this.changed(true);
        part("pin").focus();
      };
      return html("tr", {}, ...[...texts, remove].map((content) => html("td", {}, content)));
    }));
  }

  // A row for each side effect, and a column for each pin.
  drawHarms(names, harms) {
    const table = this.part("harms");
    const [head, body] = table.children;
    const row = ([heading, ...figures]) => html("tr", {}, html("th", { scope: "row" }, heading), ...figures.map((text) => html("td", {}, text)));
    table.hidden = !names.length || !harms.length;
    head.replaceChildren(html("tr", {}, ...["Side effects", ...names].map((text) => html("th", { scope: "col" }, text))));
    body.replaceChildren(...harms.map(row));
  }
}
