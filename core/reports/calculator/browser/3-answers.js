// The panel's answers, worked out here. A chart is drawn at once if it is quick, and else when there is time.

const CURVE_POINTS = 33;
const MAP_POINTS = 25;
const CHART_THINNING = 5;
const MOMENT = 30;
const PAUSE = 60; // These two are in milliseconds.

class Calculated {
  // `redraw` is called when a chart that was not ready is.
  constructor(data, redraw) {
    Object.assign(this, { data, redraw, waiting: new Map() });
    this.swept = data.controls[data.across];
    this.horizon = data.timed ? data.controls.at(-1).name : null;
    this.models = data.answers.models.map((model) => new Model(model));
    this.whole = new Worksheet(data.answers.whole);
    this.charted = new Worksheet(data.answers.charted);
    this.answer = remembering(this.answer.bind(this), 8);
    this.advising = data.answers.advice && new Worksheet(data.answers.advice.sheet);
    this.job = remembering(this.job, 8);
  }

  fill(sheet, values, thinning) {
    const patients = this.models.map((model) => model.read(values));
    for (const name of sheet.inputs.keys()) {
      const { model, regression, side, part } = this.data.answers.wanted[name];
      const predicted = () => this.models[model].predict(regression, patients[model].x, side, sheet.read("time")[0], thinning);
      sheet.give(name, side ? predicted().part(part) : (patients[model][part] ?? [values[this.horizon]]));
    }
    return sheet;
  }

  answer(values, focus) {
    const sheet = this.fill(this.whole, values, 1);
    const ofFocus = (table, make) => {
      const names = Object.keys(table).filter((name) => name.startsWith(`${focus} `));
      return Object.fromEntries(names.map((name) => [name.slice(`${focus} `.length), make(name)]));
    };
    return { texts: ofFocus(sheet.said, (name) => sheet.text(sheet.said[name])), numbers: ofFocus(sheet.outputs, (name) => sheet.read(name)[0]) };
  }

  patient({ values, focus }) {
    const { texts, numbers } = this.answer(values, focus);
    return { text: (key) => texts[key] ?? "", number: (key) => numbers[key] };
  }

  advice({ values, focus, target }) {
    if (target === null || !this.data.answers.advice) return "";
    const { doses, parts } = this.data.answers.advice;
    const patients = doses.map((dose) => ({ ...values, [this.swept.name]: dose }));
    const table = this.tabulated("advice", "whole", parts.map((part) => `dose ${part}`), focus, patients);
    if (!table) return null;
    for (const part of parts) this.advising.give(part, table[`dose ${part}`]);
    return this.advising.give("target", [target]).text(this.advising.said[focus]);
  }

  charts(place, focus, patients) {
    return this.tabulated(place, "charted", ["estimate", "lower", "upper"], focus, patients);
  }

  // Some outputs of a worksheet for many patients; or null, until `redraw`.
  // A newer request for the same `place` takes over. The map is never worth holding up a drag.
  tabulated(place, ...request) {
    const job = this.job(...request);
    this.waiting.delete(place);
    if (this.advance(job, place === "map" ? 0 : MOMENT)) return job.columns;
    this.waiting.set(place, job);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.carryOn(), PAUSE);
    return null;
  }

  job(sheet, keys, focus, patients) {
    return { sheet, keys, focus, patients, done: 0, columns: Object.fromEntries(keys.map((key) => [key, []])) };
  }

  advance(job, milliseconds) {
    const { sheet, keys, focus, patients, columns } = job;
    const end = performance.now() + milliseconds;
    for (; job.done < patients.length && performance.now() < end; job.done++) {
      this.fill(this[sheet], patients[job.done], sheet === "charted" ? CHART_THINNING : 1);
      for (const key of keys) columns[key].push(this[sheet].read(`${focus} ${key}`)[0]);
    }
    return job.done === patients.length;
  }

  carryOn() {
    const [[place, job] = []] = this.waiting;
    if (!job) return;
    this.timer = setTimeout(() => this.carryOn());
    if (!this.advance(job, MOMENT)) return;
    this.waiting.delete(place);
    this.redraw();
  }

  finish() {
    for (const [place, job] of this.waiting) if (place !== "map") this.advance(job, Infinity);
  }

  along({ values, focus }, control) {
    const tried = spread(control, CURVE_POINTS);
    const chart = this.charts(control.name, focus, tried.map((value) => ({ ...values, [control.name]: value })));
    return chart && { values: tried, read: (key, i) => chart[key][i], extent: extent(chart.lower, chart.upper) };
  }

  map({ values, focus }, control) {
    const [rows, columns] = [control, this.swept].map((one) => spread(one, MAP_POINTS));
    const patients = rows.flatMap((row) => columns.map((column) => ({ ...values, [control.name]: row, [this.swept.name]: column })));
    const chart = this.charts("map", focus, patients);
    return chart && (chart.map ??= { rows, columns, estimates: chart.estimate, extent: extent(chart.lower, chart.upper) });
  }

  course({ values, pins }) {
    const { times, curves, pinned } = this.data.course;
    const control = curves[0].value;
    const all = [...curves, ...(pinned ? pins.filter((pin) => pin !== control).map((value) => ({ name: spelled(this.swept, value), value })) : [])];
    const treated = (value) => (value === null ? values : { ...values, [this.swept.name]: value });
    const chart = this.charts("course", 0, all.flatMap(({ value }) => times.map((time) => ({ ...treated(value), [this.horizon]: time }))));
    if (!chart) return null;
    const number = (key, curve, time) => (time ? 1 : 0) * chart[key][curve * times.length + Math.max(time - 1, 0)];
    return { times: [0, ...times], names: all.map(({ name }) => name), number };
  }
}

// Up to `most` of a control's values, with both of its ends.
function spread({ values, choices }, most) {
  if (choices || values.length <= most) return values;
  return sequence(most, (i) => values[Math.round((i * (values.length - 1)) / (most - 1))]);
}
