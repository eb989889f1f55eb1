// The curves and the map, in a 400 by 200 box.

const LEFT = 44;
const TOP = 8;
const BOTTOM = 162;
const CURVE_RIGHT = 392;
const MAP_RIGHT = 340;
const LETTER = 7;

// The least of ..., 0.5, 1, 2, 5, 10, ... that reaches a positive value.
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return Number((power * [1, 2, 5, 10].find((times) => times * power >= value * (1 - 1e-12))).toPrecision(1));
}

// Round values from low to high, at most `gaps` steps apart.
function ticks(low, high, gaps = 5) {
  const step = roundUp((0.99 * (high - low)) / gaps);
  const values = [];
  for (let i = Math.ceil(low / step - 1e-9); i * step <= high + step * 1e-9; i++) {
    values.push(Number((i * step).toPrecision(13)));
  }
  return values;
}

// A function from values to positions, which also carries its range and its [position, text] marks.
function scale(low, high, from, to, logarithmic = false, gaps = 5) {
  if (!(high > low)) [low, high] = [low - 1, low + 1];
  const transform = logarithmic ? Math.log10 : (value) => value;
  const place = (value) => from + ((to - from) * (transform(value) - transform(low))) / (transform(high) - transform(low));
  let values = ticks(transform(low), transform(high), gaps);
  if (logarithmic) values = values.map((power) => Number((10 ** power).toPrecision(2)));
  return Object.assign(place, { low, high, marks: values.map((value) => [place(value), `${value}`]) });
}

const shortened = (text, mostLetters) => (text.length > mostLetters ? `${text.slice(0, mostLetters - 1)}…` : text);

// A control's axis. Its choices, if it has any, are evenly spaced.
function controlScale(control, from, to) {
  if (!control.choices) return scale(control.low, control.high, from, to);
  const count = control.values.length;
  const mostLetters = Math.max(Math.floor(52 / count), 2);
  const place = (value) => from + ((to - from) * (control.values.indexOf(value) + 0.5)) / count;
  return Object.assign(place, { marks: control.values.map((value, i) => [place(value), shortened(control.choices[i], mostLetters)]) });
}

// From the lowest of some intervals to the highest.
function extent(lower, upper) {
  const ends = [
    lower.filter(Number.isFinite).reduce((a, b) => Math.min(a, b), Infinity),
    upper.filter(Number.isFinite).reduce((a, b) => Math.max(a, b), -Infinity),
  ];
  return Number.isFinite(ends[0]) ? ends : [1, 2];
}

const upright = (x, text) => svg("text", { transform: `translate(${x} ${(TOP + BOTTOM) / 2}) rotate(-90)`, "text-anchor": "middle" }, text);

function axes({ x, y, left = LEFT, right, xTitle, yTitle = "" }) {
  return [
    ...y.marks.flatMap(([position, text]) => [
      svg("line", { class: "rule", x1: left, x2: right, y1: position, y2: position }),
      svg("text", { x: left - 5, y: position + 4, "text-anchor": "end" }, text),
    ]),
    ...x.marks.map(([position, text]) => svg("text", { x: position, y: BOTTOM + 16, "text-anchor": "middle" }, text)),
    svg("text", { x: (left + right) / 2, y: BOTTOM + 33, "text-anchor": "middle" }, xTitle),
    upright(9, yTitle),
  ];
}

function choiceMarks(points) {
  return points.flatMap(({ x, estimate, lower, upper }) => [
    svg("rect", { class: "band", x: x - 9, width: 18, y: upper, height: lower - upper }),
    svg("circle", { class: "level", cx: x, cy: estimate, r: 4 }),
  ]);
}

function lineMarks(points) {
  const steps = (key) => points.map((point) => `${point.x.toFixed(1)} ${point[key].toFixed(1)}`);
  const outline = [...steps("lower"), ...steps("upper").reverse()];
  return [
    svg("path", { class: "band", d: `M${outline.join("L")}Z` }),
    svg("path", { class: "line", d: `M${steps("estimate").join("L")}` }),
  ];
}

// `read(key, i)` gives a number for the control's i-th value. The curve breaks where there is none.
// `here` is the patient's own value and estimate.
function drawCurve(target, data, control, { values, read, extent }, here) {
  const x = controlScale(control, LEFT, CURVE_RIGHT);
  const y = scale(...(data.limits ?? extent), BOTTOM, TOP, data.logarithmic);
  const runs = [[]];
  values.forEach((value, i) => {
    if (Number.isFinite(read("estimate", i))) {
      const height = (key) => y(read(key, i));
      runs.at(-1).push({ x: x(value), estimate: height("estimate"), lower: height("lower"), upper: height("upper") });
    } else {
      runs.push([]);
    }
  });
  const marks = runs.filter((run) => run.length).flatMap(control.choices ? choiceMarks : lineMarks);
  if (Number.isFinite(here.estimate)) marks.push(svg("circle", { class: "here", cx: x(here.value), cy: y(here.estimate), r: 6 }));
  target.replaceChildren(...axes({ x, y, right: CURVE_RIGHT, xTitle: titled(control), yTitle: data.axis }), ...marks);
}

// A curve for each choice of treatment, the control's first, and a rule at the horizon.
function drawCourse(target, key, data, { course, control, horizon }) {
  const { times, names, number } = course;
  const known = (curve) => times.map((_, time) => time).filter((time) => Number.isFinite(number("estimate", curve, time)));
  const highest = Math.max(0, ...names.flatMap((_, curve) => known(curve).map((time) => number("upper", curve, time))));
  const x = scale(0, times.at(-1), LEFT, CURVE_RIGHT);
  const y = scale(0, data.tops.find((top) => top >= highest) ?? 100, BOTTOM, TOP);
  const style = (curve) => `curve-${names.length > 1 ? curve : 1}`;
  const curves = names.map((_, curve) => {
    const height = (part, time) => y(number(part, curve, time));
    const points = known(curve).map((time) => ({ x: x(times[time]), estimate: height("estimate", time), lower: height("lower", time), upper: height("upper", time) }));
    return svg("g", { class: style(curve) }, ...(points.length ? lineMarks(points) : []));
  });
  const rule = horizon <= x.high * 1.01 ? [svg("line", { class: "horizon", x1: x(horizon), x2: x(horizon), y1: TOP, y2: BOTTOM })] : [];
  target.replaceChildren(...axes({ x, y, right: CURVE_RIGHT, xTitle: control.title, yTitle: data.axis }), ...curves, ...rule);
  const sample = (curve) => svg("svg", { viewBox: "0 0 28 10", class: style(curve), "aria-hidden": true }, svg("path", { class: "line", d: "M0 5h28" }));
  key.replaceChildren(...names.flatMap((name, curve) => (name ? [html("li", {}, sample(curve), name)] : [])));
}

// A bar of 100 patients for the treatment and one for the control, with a line through the cut.
function drawShift(target, key, { scale, shades }, cell, focus) {
  const x = (count) => 4 + 3.92 * count;
  const bars = ["treated", "control"]
    .map((name) => [0, ...scale.cuts.map((cut) => cell.number(`${name} ${cut}`)), 100])
    .filter((ends) => Number.isFinite(ends[1]));
  const top = (bar) => 20 + 62 * bar;
  const marks = bars.flatMap((ends, bar) => [
    svg("text", { x: x(0), y: top(bar) - 6 }, scale.bars[bar]),
    ...shades.flatMap(([colour, ink], grade) => {
      const count = ends[grade + 1] - ends[grade];
      const middle = { x: x(ends[grade] + count / 2), y: top(bar) + 21, "text-anchor": "middle", style: `fill: ${ink}` };
      const box = svg("rect", { class: "grade", x: x(ends[grade]), y: top(bar), width: 3.92 * count, height: 34, fill: colour });
      return count >= 4 ? [box, svg("text", middle, `${count}`)] : [box];
    }),
    svg("path", { class: "horizon", d: `M${x(ends[scale.cuts.indexOf(focus) + 1])} ${top(bar) - 3}v42` }),
  ]);
  fill(target, { viewBox: `0 0 400 ${62 * Math.max(bars.length, 1)}` }, []);
  target.replaceChildren(...marks);
  if (key.children.length) return;
  const swatch = (colour) => svg("svg", { viewBox: "0 0 12 12", "aria-hidden": true }, svg("rect", { class: "grade", width: 12, height: 12, fill: colour }));
  key.replaceChildren(...scale.grades.map((name, grade) => html("li", {}, swatch(shades[grade][0]), name)));
}

const channelsOf = (colour) => [1, 3, 5].map((offset) => parseInt(colour.slice(offset, offset + 2), 16));

// Red, green and blue, blended between the two nearest colours of a palette.
function colourAt(palette, share) {
  const place = Math.min(Math.max(share, 0), 0.9999) * (palette.length - 1);
  const index = Math.floor(place);
  return palette[index].map((channel, i) => channel * (index + 1 - place) + palette[index + 1][i] * (place - index));
}

// An image whose pixels have the colours of `shareAt(column, row)`, from the bottom up.
function heatImage(colours, width, height, shareAt) {
  const canvas = html("canvas", { width, height });
  const pixels = new ImageData(width, height);
  const palette = colours.map(channelsOf);
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const share = shareAt(column, height - 1 - row);
      if (Number.isFinite(share)) pixels.data.set([...colourAt(palette, share), 255], 4 * (row * width + column));
    }
  }
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(pixels, 0, 0);
  return canvas.toDataURL();
}

// An image that fills the chart's height. Unless it is `smooth`, each pixel keeps its own colour.
function heatLayer(href, left, right, smooth = false) {
  const style = `image-rendering: ${smooth ? "auto" : "pixelated"}`;
  return svg("image", { href, style, x: left, width: right - left, y: TOP, height: BOTTOM - TOP, preserveAspectRatio: "none" });
}

// Beside a map that ends at `right`. `shade` is a scale from 0 to 1.
function colourBar(colours, shade, right, title) {
  const beyond = right + 36 + LETTER * Math.max(...shade.marks.map(([, text]) => text.length));
  return [
    heatLayer(heatImage(colours, 1, 50, (_, j) => j / 49), right + 10, right + 20),
    ...shade.marks.map(([share, text]) => svg("text", { x: right + 24, y: BOTTOM + 4 - share * (BOTTOM - TOP) }, text)),
    upright(beyond, title),
  ];
}

// For each of `count` pixels along an axis, the index of the nearest value.
function nearestIndices(values, axis, count) {
  return Array.from({ length: count }, (_, pixel) => {
    const wanted = axis.low + ((axis.high - axis.low) * (pixel + 0.5)) / count;
    const distance = (index) => Math.abs(values[index] - wanted);
    return values.reduce((best, _value, index) => (distance(index) < distance(best) ? index : best), 0);
  });
}

// Each map is drawn once. During a drag only the patient's mark moves.
function drawMap(target, data, found, { mapped, swept, values }) {
  const x = controlScale(mapped, LEFT, MAP_RIGHT);
  const y = controlScale(swept, BOTTOM, TOP);
  if (target.drawn !== found) {
    const shade = scale(...(data.limits ?? found.extent), 0, 1, data.logarithmic);
    const rows = nearestIndices(found.rows, x, 150);
    const columns = nearestIndices(found.columns, y, 100);
    const map = heatImage(data.colours, rows.length, columns.length, (i, j) => shade(found.estimates[rows[i] * found.columns.length + columns[j]]));
    target.drawn = found;
    target.replaceChildren(
      ...axes({ x, y, right: MAP_RIGHT, xTitle: titled(mapped), yTitle: titled(swept) }),
      heatLayer(map, LEFT, MAP_RIGHT),
      ...colourBar(data.colours, shade, MAP_RIGHT, data.axis || shortened(data.captions.measure, 30)),
      svg("circle", { class: "here", r: 6 }),
    );
  }
  const isOnIt = [mapped, swept].every(({ name, low, high }) => low <= values[name] && values[name] <= high);
  fill(target.lastChild, { cx: x(values[mapped.name]), cy: y(values[swept.name]), visibility: isOnIt ? "visible" : "hidden" }, []);
}
