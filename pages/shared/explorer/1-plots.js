// Plots and heat maps, drawn at their real width so that their text is the same size on any screen.

const HEIGHT = 200;
const COLOUR_BAR = 62;
const RADII = { dots: 2.5, point: 6 };
const DASHES = { solid: "none", dot: "2 4", dash: "8 5", dashdot: "9 4 2 4" };

// The scales of a plot, with room for their labels, and a function that draws its axes.
function frame(across, up, right) {
  const longest = (axis) => Math.max(4, ...axis.marks.map(([, text]) => text.length));
  const y = scale(up.low, up.high, BOTTOM, TOP, false, 6);
  const left = 22 + LETTER * longest(y);
  const along = (gaps) => scale(across.low, across.high, left, right, across.logarithmic, gaps);
  const x = along(Math.max(2, Math.min(6, (right - left) / (LETTER * (longest(along(6)) + 1)))));
  if (across.logarithmic) x.marks = x.marks.map(([place, text]) => [place, text === "1" ? text : Number(text).toExponential()]);
  const xTitle = shortened(across.title, Math.floor((right - left) / 6));
  return { x, y, left, right, axes: () => axes({ x, y, left, right, xTitle, yTitle: shortened(up.title, 30) }) };
}

function outline({ kind, x: xs, y: ys }, x, y) {
  const at = (i) => `${x(xs[i]).toFixed(1)} ${y(ys[i]).toFixed(1)}`;
  const radius = RADII[kind];
  if (kind === "bars") return ys.map((_, i) => `M${at(i)}H${x(xs[i + 1])}V${BOTTOM}H${x(xs[i])}Z`).join("");
  if (radius) return ys.map((_, i) => `M${at(i)}m${-radius} 0a${radius} ${radius} 0 1 0 0-.01z`).join("");
  return `M${ys.map((_, i) => at(i)).join("L")}`;
}

// Later points are rings, so that they differ by more than colour and hide no earlier one.
function markPath(mark, index, d) {
  const style = `--curve: ${mark.colour}; stroke-dasharray: ${DASHES[mark.dash]}`;
  return svg("path", { class: `mark ${mark.kind}-mark${mark.kind === "point" && index > 1 ? " ring" : ""}`, style, d });
}

function keyItem(name, ...sample) {
  return html("li", {}, svg("svg", { viewBox: "0 0 28 14", "aria-hidden": true }, ...sample), name);
}

function plotKey({ marks }) {
  const sample = ({ kind }) => {
    if (kind === "bars") return "M8 1h12v12H8z";
    return RADII[kind] ? outline({ kind, x: [14], y: [7] }, Number, Number) : "M0 7h28";
  };
  return marks.flatMap((mark, index) => (mark.name ? [keyItem(mark.name, markPath(mark, index, sample(mark)))] : []));
}

// `read` gives the numbers that a part of the plot stands for. Lines stop at the plot's edge.
function drawPlot(target, width, plot, read) {
  const range = (axis) => ({ ...axis, low: read(axis.low)[0], high: read(axis.high)[0] });
  const [across, up] = [plot.x, plot.y].map(range);
  const key = String([width, across.low, across.high, up.low, up.high]);
  if (target.drawn !== key) {
    target.drawn = key;
    const { left, right, axes } = (target.frame = frame(across, up, width - 14));
    const id = `edge-of-${target.getAttribute("aria-labelledby")}`;
    const edge = svg("clipPath", { id }, svg("rect", { x: left - 8, y: TOP - 8, width: right - left + 16, height: BOTTOM - TOP + 16 }));
    target.replaceChildren(...axes(), edge, svg("g", { "clip-path": `url(#${id})` }, ...plot.marks.map((mark, index) => markPath(mark, index, ""))));
  }
  plot.marks.forEach((mark, index) => {
    const path = target.lastChild.children[index];
    const d = outline({ ...mark, x: read(mark.x), y: read(mark.y) }, target.frame.x, target.frame.y);
    if (d !== path.getAttribute("d")) path.setAttribute("d", d);
  });
}

const handle = (attributes) => svg("circle", { class: "handle", ...attributes });

// The shades change only with the axes. The point is one node throughout, so that a finger keeps its hold.
function drawHeatMap(target, width, map, read, [across, up]) {
  const range = (control) => ({ title: control.label, low: 0, high: control.reach });
  const key = String([width, across.reach, up.reach]);
  if (!target.firstChild) target.append(svg("g"), handle({ r: 8 }));
  if (target.drawn !== key) {
    target.drawn = key;
    const { left, right, axes } = (target.frame = frame(range(across), range(up), width - COLOUR_BAR));
    const shades = read(map.shades);
    const side = Math.sqrt(shades.length);
    target.firstChild.replaceChildren(
      ...axes(),
      heatLayer(heatImage(map.colours, side, side, (i, j) => shades[i * side + j]), left, right, true),
      ...colourBar(map.colours, scale(0, 1, 0, 1), right, map.measure),
    );
  }
  fill(target.lastChild, { cx: target.frame.x(across.shown), cy: target.frame.y(up.shown) }, []);
}

// `move([across, up], settled)` is given values on the axes as they were when the drag began, so
// that going past an edge asks for more. A finger must start near the point, or else it scrolls.
function letPointBeDragged(target, move) {
  let drag = null;
  let pressedBy = "";
  const placeOf = (event) => {
    const box = target.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  const valuesAt = ([px, py], { x, y, left, right }) => [(x.high * (px - left)) / (right - left), (y.high * (BOTTOM - py)) / (BOTTOM - TOP)];
  const isOnMap = ([px, py]) => px >= target.frame.left && px <= target.frame.right && py >= TOP && py <= BOTTOM;

  target.onpointerdown = (event) => {
    pressedBy = event.pointerType;
    if (event.button || drag) return;
    const place = placeOf(event);
    const offset = ["cx", "cy"].map((name, i) => target.lastChild.getAttribute(name) - place[i]);
    const isFinger = pressedBy === "touch";
    const isHeld = Math.hypot(...offset) < (isFinger ? 30 : 10);
    if (!isHeld && (isFinger || !isOnMap(place))) return;
    drag = { id: event.pointerId, frame: target.frame, offset: isHeld ? offset : [0, 0] };
    target.setPointerCapture(event.pointerId);
    if (!isHeld) target.onpointermove(event);
  };
  target.onpointermove = (event) => {
    if (drag?.id !== event.pointerId) return;
    drag.values = valuesAt(placeOf(event).map((place, i) => place + drag.offset[i]), drag.frame);
    move(drag.values, false);
  };
  target.onlostpointercapture = (event) => {
    if (drag?.id !== event.pointerId) return;
    if (drag.values) move(drag.values, true);
    drag = null;
  };
  target.addEventListener("touchstart", (event) => drag && event.preventDefault(), { passive: false });
  target.onclick = (event) => {
    if (pressedBy === "touch" && isOnMap(placeOf(event))) move(valuesAt(placeOf(event), target.frame), true);
  };
}
