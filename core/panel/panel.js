// The panel keeps what has been entered, draws it at once, and tells Python when it has settled.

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

  receive(data, send) {
    Object.assign(this, { data, send, slices: data.slices.map(unpackSlice), courses: data.courses.map(unpackCourse) });
    this.draw();
    if (data.handout && data.handout.ticket === this.state.ticket) this.save(data.handout.page);
  }

  // The request travels with the patient, so the handout cannot be for an earlier one.
  askForHandout() {
    this.state.ticket = Date.now();
    this.unsent = true;
    this.flush();
  }

  save(page) {
    delete this.state.ticket;
    const href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
    html("a", { href, download: "handout.html" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10000);
  }

  // Keys repeat quickly, so a settled value waits a moment for the next.
  changed(settled) {
    this.draw();
    clearTimeout(this.timer);
    this.unsent = true;
    this.timer = setTimeout(() => this.flush(), settled ? 120 : 1500);
  }

  flush() {
    if (this.unsent) this.send("entered", structuredClone(this.state));
    this.unsent = false;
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
    part("caveats").replaceChildren(...data.caveats.map((text) => html("p", {}, text)));
    part("handout").onclick = () => this.askForHandout();
    this.buildDose();
    this.root.querySelector(".panel").onmouseleave = () => this.flush();
    this.root.querySelector(".panel").addEventListener("focusout", () => this.flush());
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
    part("target").value = state.target ?? "";
    part("target").onchange = () => {
      state.target = typed(part("target"));
      this.changed(true);
    };
    part("pin").onclick = () => {
      state.pins.push(state.values[this.swept.name]);
      this.changed(true);
    };
  }

  draw() {
    const cells = this.slices.map((slice) => locate(slice, this.state, this.swept)).filter(Boolean);
    const [cell] = cells;
    const cellForTarget = cells.find((candidate) => candidate.slice.target === this.state.target);
    this.root.querySelector(".panel").classList.toggle("waiting", !cell);
    for (const node of this.root.querySelectorAll("[data-say]")) {
      const key = node.dataset.say;
      const source = key === "dose" ? cellForTarget : cell;
      const announcesWait = key === "headline" || (key === "dose" && cell);
      if (source) write(node, source.text(key));
      else write(node, announcesWait ? "Updating…" : "");
    }
    this.drawPeople(cell);
    if (!cell) return;
    this.drawCourse();
    this.drawShift(cell);
    this.drawCharts(cell, cells);
    this.drawPins(cell);
  }

  drawPeople(cell) {
    const { part, data } = this;
    part("people").hidden = !cell || !data.icons || !Number.isFinite(cell.number("estimate"));
    if (part("people").hidden) return;
    let next = 0;
    Object.entries(GROUPS).forEach(([group, key], index) => {
      const count = group in cell.slice.numbers ? cell.number(group) : 0;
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
    const course = this.courses.map((taken) => locateCourse(taken, state)).find(Boolean);
    part("over-time").style.opacity = course ? 1 : 0.25;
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

  drawCharts(cell, cells) {
    const { part, data, swept } = this;
    // The curves over time, or the bars of grades, already compare the arms.
    part("first").hidden = Boolean(data.timed || data.scale) && data.treated && Boolean(swept.choices);
    const isUnknown = (control) => !control.choices && this.state.values[control.name] === null;
    if (isUnknown(swept)) {
      part("first").hidden = part("second").hidden = true;
      return;
    }
    const mapped = data.controls[data.mapped];
    write(part("curve-title"), data.captions.curve);
    drawCurve(part("curve"), data, {
      slice: cell.slice,
      control: swept,
      values: cell.slice.columns,
      current: cell.column,
      read: (key, column) => cell.number(key, cell.row, column),
    });
    part("second").hidden = !mapped || isUnknown(mapped);
    const mapCell = mapped && cells.find((candidate) => candidate.slice.name === mapped.name);
    part("second").style.opacity = mapCell ? 1 : 0.25;
    if (!mapCell) return;
    write(part("map-title"), part("first").hidden ? data.captions.along : data.captions.map);
    if (swept.choices) {
      drawCurve(part("map"), data, {
        slice: mapCell.slice,
        control: mapped,
        values: mapCell.slice.rows,
        current: mapCell.row,
        read: (key, row) => mapCell.number(key, row),
      });
    } else {
      drawMap(part("map"), data, { cell: mapCell, mapped, swept });
    }
  }

  drawPins(cell) {
    const { part, data, state, swept } = this;
    const [head, body] = part("pins").children;
    part("pin").disabled = state.pins.length >= data.pins || state.pins.includes(state.values[swept.name]);
    part("pins").hidden = !state.pins.length;
    const rows = state.pins.map((pin) => {
      const column = cell.slice.columns.indexOf(pin);
      const text = (key) => (column < 0 ? "" : cell.text(key, column));
      return [spelled(swept, pin), text("brief") || data.captions.none, text("gain"), ...(data.harmed ? [text("harm")] : [])];
    });
    const shown = JSON.stringify([data.captions.measure, rows]);
    if (shown === this.shownPins) return;
    this.shownPins = shown;
    const headings = [swept.title, data.captions.measure, data.captions.against, ...(data.harmed ? ["Harm"] : [])];
    head.replaceChildren(html("tr", {}, ...headings.map((text) => html("th", { scope: "col" }, text)), html("td")));
    body.replaceChildren(...rows.map((texts, index) => {
      const remove = html("button", { type: "button", "aria-label": `Unpin ${texts[0]}` }, "Unpin");
      remove.onclick = () => {
        state.pins.splice(index, 1);
        this.changed(true);
        part("pin").focus();
      };
      return html("tr", {}, ...[...texts, remove].map((content) => html("td", {}, content)));
    }));
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".panel");
  if (root.panel?.data.study !== data.study) root.panel = new Panel(parentElement, data);
  root.panel.receive(data, setStateValue);
}
