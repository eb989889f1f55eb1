// The curve and the map, in a 400 by 200 box.

const LEFT = 44, TOP = 8, BOTTOM = 162;

function ticks(low, high) {
  const rough = (high - low) / 5, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((times) => times * power >= rough * 0.99), found = [];
  for (let i = Math.ceil(low / step - 1e-9); i * step <= high + step * 1e-9; i++) found.push(+(i * step).toPrecision(10));
  return found;
}

function scale(low, high, from, to, logarithmic = false) {
  if (!(high > low)) [low, high] = [low - 1, low + 1];
  const bend = logarithmic ? Math.log10 : (value) => value;
  const place = (value) => from + ((to - from) * (bend(value) - bend(low))) / (bend(high) - bend(low));
  const marks = logarithmic ? ticks(bend(low), bend(high)).map((power) => +(10 ** power).toPrecision(2)) : ticks(low, high);
  return Object.assign(place, { low, high, marks: marks.map((value) => [place(value), `${value}`]) });
}

// A control's axis. Its choices, if it has any, are evenly spaced.
function controlScale(control, from, to) {
  if (!control.choices) return scale(control.low, control.high, from, to);
  const count = control.values.length, most = Math.max(Math.floor(52 / count), 2);
  const place = (value) => from + ((to - from) * (control.values.indexOf(value) + 0.5)) / count;
  const short = (text) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
  return Object.assign(place, { marks: control.values.map((value, i) => [place(value), short(control.choices[i])]) });
}

// The range of a whole slice, so that the axis stands still during a drag.
function extent(slice, data) {
  if (data.picture === "icons") return data.bounds;
  const known = (key) => slice.numbers[key].filter(Number.isFinite);
  slice.extent ??= [known("lower").reduce((a, b) => Math.min(a, b), Infinity), known("upper").reduce((a, b) => Math.max(a, b), -Infinity)];
  return Number.isFinite(slice.extent[0]) ? slice.extent : [1, 2];
}

function axes(x, y, right, xTitle, yTitle = "") {
  return [
    ...y.marks.flatMap(([at, text]) => [
      svg("line", { class: "rule", x1: LEFT, x2: right, y1: at, y2: at }),
      svg("text", { x: LEFT - 5, y: at + 4, "text-anchor": "end" }, text),
    ]),
    ...x.marks.map(([at, text]) => svg("text", { x: at, y: BOTTOM + 16, "text-anchor": "middle" }, text)),
    svg("text", { x: (LEFT + right) / 2, y: BOTTOM + 33, "text-anchor": "middle" }, xTitle),
    svg("text", { transform: `translate(9 ${(TOP + BOTTOM) / 2}) rotate(-90)`, "text-anchor": "middle" }, yTitle),
  ];
}

// `read(key, i)` gives a number for the control's i-th value. The curve breaks where there is none.
function drawCurve(target, data, slice, control, values, here, read) {
  const x = controlScale(control, LEFT, 392), y = scale(...extent(slice, data), BOTTOM, TOP, data.picture === "odds");
  const runs = [[]], marks = [];
  values.forEach((value, i) => {
    if (!Number.isFinite(read("estimate", i))) return runs.push([]);
    runs.at(-1).push([x(value), ...["estimate", "lower", "upper"].map((key) => y(read(key, i)))]);
  });
  const path = (run, part) => run.map((point) => `${point[0].toFixed(1)} ${point[part].toFixed(1)}`).join("L");
  for (const run of runs.filter((own) => own.length)) {
    if (control.choices) {
      for (const [at, middle, lower, upper] of run)
        marks.push(svg("rect", { class: "band", x: at - 9, width: 18, y: upper, height: lower - upper }), svg("circle", { class: "level", cx: at, cy: middle, r: 4 }));
    } else {
      marks.push(svg("path", { class: "band", d: `M${path(run, 2)}L${path([...run].reverse(), 3)}Z` }), svg("path", { class: "line", d: `M${path(run, 1)}` }));
    }
  }
  if (Number.isFinite(read("estimate", here))) marks.push(svg("circle", { class: "here", cx: x(values[here]), cy: y(read("estimate", here)), r: 6 }));
  target.replaceChildren(...axes(x, y, 392, titled(control), data.axis), ...marks);
}

function colourAt(colours, share) {
  const place = Math.min(Math.max(share, 0), 0.9999) * (colours.length - 1), index = Math.floor(place);
  const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  return [1, 3, 5].map((at) => channel(colours[index], at) * (index + 1 - place) + channel(colours[index + 1], at) * (place - index));
}

// An image whose pixels have the colours of `share(column, row)`, from the bottom up.
function picture(colours, width, height, share) {
  const canvas = html("canvas", { width, height }), pixels = new ImageData(width, height);
  for (let row = 0; row < height; row++)
    for (let column = 0; column < width; column++) {
      const own = share(column, height - 1 - row);
      if (Number.isFinite(own)) pixels.data.set([...colourAt(colours, own), 255], 4 * (row * width + column));
    }
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return canvas.toDataURL();
}

// The map is drawn once for each slice. During a drag only the patient's mark moves.
function drawMap(target, data, cell, mapped, swept) {
  const { slice } = cell, right = 345, x = controlScale(mapped, LEFT, right), y = controlScale(swept, BOTTOM, TOP);
  if (target.slice !== slice) {
    const shade = scale(...extent(slice, data), 0, 1, data.picture === "odds"), box = { y: TOP, height: BOTTOM - TOP, preserveAspectRatio: "none" };
    const nearest = (values, axis, count) =>
      Array.from({ length: count }, (_, i) => {
        const wanted = axis.low + ((axis.high - axis.low) * (i + 0.5)) / count;
        return values.reduce((best, value, at) => (Math.abs(value - wanted) < Math.abs(values[best] - wanted) ? at : best), 0);
      });
    const rows = nearest(slice.rows, x, 150), columns = nearest(slice.columns, y, 100);
    target.slice = slice;
    target.replaceChildren(
      ...axes(x, y, right, titled(mapped), titled(swept)),
      svg("image", { ...box, x: LEFT, width: right - LEFT, href: picture(data.colours, 150, 100, (i, j) => shade(cell.number("estimate", rows[i], columns[j]))) }),
      svg("image", { ...box, x: right + 10, width: 10, href: picture(data.colours, 1, 50, (_, j) => j / 49) }),
      ...shade.marks.map(([at, text]) => svg("text", { x: right + 24, y: BOTTOM + 4 - at * (BOTTOM - TOP) }, text)),
      svg("circle", { class: "here", r: 6 }),
    );
  }
  const within = (axis, value) => axis(Math.min(Math.max(value, axis.low), axis.high));
  fill(target.lastChild, { cx: within(x, slice.rows[cell.row]), cy: within(y, slice.columns[cell.column]) }, []);
}
