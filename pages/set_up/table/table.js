// The table of columns. An edit is sent again with each later one, until Python says it is done.

const MOST_WITHOUT_SEARCH = 12;

function drawBars(heights) {
  const width = 48 / Math.max(heights.length, 4);
  const bars = heights.map((height, i) => {
    const size = height > 0 ? Math.max(15 * height, 1) : 0;
    return svg("rect", { x: i * width, y: 15 - size, width: 0.85 * width, height: size });
  });
  return svg("svg", { viewBox: "0 0 48 15", "aria-hidden": true }, ...bars);
}

function setUnlessTyping(input, value) {
  if (!input.matches(":focus")) input.value = value;
}

class Row {
  constructor(column, words, edit) {
    const { name } = column;
    const textBox = (label, placeholder, about) => {
      const box = html("input", { type: "text", "aria-label": label, placeholder });
      box.onchange = () => edit([{ name, ...about, label: box.value }]);
      return box;
    };
    const options = column.roles.map((role) => html("option", { value: role }, words[role]));
    this.role = html("select", { "aria-label": `Role of ${name}` }, ...options);
    this.role.onchange = () => edit([{ name, role: this.role.value }]);
    this.categorical = html("input", { type: "checkbox", "aria-label": `${name} holds categories` });
    this.categorical.onchange = () => edit([{ name, categorical: this.categorical.checked }]);
    this.codes = html("label", { class: "codes" }, this.categorical, " Codes for categories");
    this.label = textBox(`Label of ${name}`, "", {});
    this.values = column.values.map(([value]) => textBox(`Label of ${name} ${value}`, "", { value }));
    const lines = column.values.map(([value], i) => html("label", {}, value, this.values[i]));
    const values = html("details", {}, html("summary", { "aria-label": `Values of ${name}` }, "Values"), ...lines);
    values.hidden = !lines.length;
    this.node = html(
      "tr",
      {},
      html("th", { scope: "row" }, name),
      html("td", {}, html("div", { class: "sketch" }, column.bars.length ? drawBars(column.bars) : "", html("span", {}, column.caption))),
      html("td", { class: "gaps" }, column.gaps),
      html("td", {}, this.role, this.codes),
      html("td", {}, html("div", { class: "naming" }, this.label, values)),
    );
  }

  show(column) {
    const isUsed = column.role !== "unused";
    this.node.classList.toggle("used", isUsed);
    this.role.value = column.role;
    this.codes.hidden = column.categorical === null || !isUsed;
    this.categorical.checked = Boolean(column.categorical);
    setUnlessTyping(this.label, column.label);
    column.values.forEach(([, words], i) => setUnlessTyping(this.values[i], words));
  }
}

class ColumnTable {
  constructor(root, data) {
    this.part = (selector) => root.querySelector(selector);
    this.file = data.file;
    this.pending = [];
    this.rows = data.rows.map((column) => new Row(column, data.words, (edits) => this.edit(edits)));
    this.part("tbody").replaceChildren(...this.rows.map((row) => row.node));
    this.part("#search").hidden = data.rows.length <= MOST_WITHOUT_SEARCH;
    this.part("#search").oninput = () => this.filter();
    this.part("#last").onchange = () => {
      this.last = this.part("#last").value;
      this.filter();
    };
    this.part("#mark").onclick = () => this.edit(this.markable().map(({ name }) => ({ name, role: "predictor" })));
  }

  receive(data, send) {
    Object.assign(this, { data, send });
    this.pending = this.pending.filter((edit) => !data.done.includes(edit.id));
    if (!this.pending.length) this.rows.forEach((row, i) => row.show(data.rows[i]));
    this.filter();
  }

  edit(edits) {
    this.pending.push(...edits.map((edit) => ({ ...edit, id: `${Math.random()}` })));
    this.send("edits", [...this.pending]);
  }

  matches(column) {
    return `${column.name} ${column.label}`.toLowerCase().includes(this.part("#search").value.trim().toLowerCase());
  }

  // Files mostly run in the order of time, so the last one to mark can be chosen.
  markable() {
    const columns = this.data.rows.filter((column) => column.markable && this.matches(column));
    const last = columns.findIndex((column) => column.name === this.part("#last").value);
    return columns.slice(0, last + 1);
  }

  filter() {
    const { data, part } = this;
    this.rows.forEach((row, i) => (row.node.hidden = !this.matches(data.rows[i])));
    const choices = data.rows.filter((column) => column.markable && this.matches(column)).map(({ name }) => name);
    part("#last").replaceChildren(...choices.map((name) => html("option", { value: name }, name)));
    part("#last").value = [this.last, data.last].find((name) => choices.includes(name)) ?? choices.at(-1);
    const names = this.markable().map(({ name }) => name);
    part("#marking").hidden = part("#marked").hidden = !names.length;
    write(part("#mark"), `Mark ${names.length} more as known before treatment`);
    write(part("#marked"), `That is ${names.join(", ")}. Leave out anything measured later: it would hide the benefit.`);
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".columns");
  if (root.table?.file !== data.file) root.table = new ColumnTable(parentElement, data);
  root.table.receive(data, setStateValue);
}
