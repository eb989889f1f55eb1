// The inputs. `change(value, settled)` is called as they move, and again when they are let go.

// After Back or a reload, a browser would refill the boxes, beside the number for another patient.
const field = (tag, attributes, ...children) => html(tag, { ...attributes, autocomplete: "off" }, ...children);

// The number that was typed: null for none, and NaN for what is no number. "1,200" could be two.
function typed(text) {
  text = text.trim().replace("−", "-");
  if (!text) return null;
  if (!/^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(text) || /^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) return NaN;
  const number = Number(text.replace(",", "."));
  return Math.abs(number) < 1e15 ? number : NaN;
}

// A browser's own box for numbers drops a decimal comma, so that 4,5 is 45.
// `take` is given what was typed, and `restore` puts back what was there before something unusable.
// `objection` says why a number cannot be used, if it cannot.
function takeNumbers(box, take, restore, objection = () => "") {
  box.oninput = box.onblur = () => box.setCustomValidity("");
  box.onchange = () =>
    oncePointerIsUp(() => {
      const text = box.value;
      const problem = Number.isNaN(typed(text)) ? "Type a number such as 1200 or 1.2." : objection(typed(text));
      if (!problem) return take(typed(text));
      restore();
      box.setCustomValidity(`“${text}” was not used. ${problem}`);
      box.reportValidity();
      return REFUSED;
    });
}

// Pressing a button makes a box report. If the page moved then, the button would miss its click.
let awaitingPointer = null;
const REFUSED = Symbol();

function oncePointerIsUp(act) {
  if (awaitingPointer) awaitingPointer.push(act);
  else act();
}

// A click that followed something unreadable would be for another patient than was meant.
function releasePointer(event) {
  const acts = awaitingPointer ?? [];
  awaitingPointer = null;
  if (acts.map((act) => act()).includes(REFUSED) && event?.type === "click") event.stopPropagation();
}

addEventListener("mousedown", (event) => (awaitingPointer = event.composedPath()[0].matches?.("select, [type=range]") ? null : []), true);
addEventListener("mouseup", () => setTimeout(releasePointer), true);
for (const event of ["click", "contextmenu", "dragend", "keydown"]) addEventListener(event, releasePointer, true);

const isWithinLimits = ({ limits }, number) => !limits || (limits[0] <= number && number <= limits[1]);

// The node's `show(value)` moves it from outside, and takes up any change in the control's ends.
function sliderControl(control, value, change) {
  const slider = field("input", { type: "range", "aria-label": control.title });
  const box = field("input", { class: "number", inputmode: control.low < 0 ? "text" : "decimal", "aria-label": `${control.title}, exact value` });
  if (control.unknowable) box.placeholder = "not known";
  const unknown = field("input", { type: "checkbox", "aria-label": `${control.title} is not known` });
  const offersUnknown = control.unknowable && !control.optional;
  let lastKnown = value ?? control.typical;
  const show = (newValue) => {
    value = newValue;
    lastKnown = value ?? lastKnown;
    unknown.checked = value === null;
    // A predictor keeps its slider's place, so that nothing moves under the pointer.
    slider[offersUnknown ? "disabled" : "hidden"] = value === null;
    fill(slider, { min: control.ends[0], max: control.ends[1], step: control.step }, []);
    slider.value = lastKnown <= control.low ? control.ends[0] : lastKnown >= control.high ? control.ends[1] : lastKnown;
    box.value = value ?? "";
  };
  for (const event of ["input", "change"])
    slider.addEventListener(event, () => {
      show(Math.min(Math.max(Number(slider.value), control.low), control.high));
      change(value, event === "change");
    });
  const take = (number) => {
    const isPossible = number !== null && !(control.positive && number <= 0) && isWithinLimits(control, number);
    show(isPossible ? number : control.unknowable ? null : value);
    change(value, true);
  };
  takeNumbers(box, take, () => show(value), (number) => (number === null || isWithinLimits(control, number) ? "" : control.refusal));
  box.onkeydown = (event) => {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const from = Number.isFinite(typed(box.value)) ? typed(box.value) : lastKnown;
    take(Number((from + direction * control.step).toPrecision(10)));
  };
  unknown.addEventListener("change", () => {
    show(unknown.checked ? null : lastKnown);
    change(value, true);
  });
  show(value);
  const heading = html("div", { class: "row" }, html("span", { class: "name" }, titled(control)), box);
  const track = offersUnknown ? html("div", { class: "track" }, slider, html("label", {}, unknown, " Not known")) : slider;
  return Object.assign(html("div", { class: "control" }, heading, track), { show });
}

function choiceControl(control, value, change, group) {
  const chosen = control.values.indexOf(value);
  if (control.choices.length > 4) {
    const select = field("select", {}, ...control.choices.map((text) => html("option", {}, text)));
    select.selectedIndex = chosen;
    select.addEventListener("change", () => change(control.values[select.selectedIndex], true));
    return html("div", { class: "control" }, html("label", {}, html("span", { class: "name" }, titled(control)), select));
  }
  const choices = control.choices.map((text, i) => {
    const radio = field("input", { type: "radio", name: group });
    radio.checked = i === chosen;
    radio.addEventListener("change", () => change(control.values[i], true));
    return html("label", {}, radio, ` ${text}`);
  });
  return html("fieldset", { class: "control" }, html("legend", { class: "name" }, titled(control)), html("div", { class: "choices" }, ...choices));
}

// A slider with some words for each of its positions. `change` is given the position's number.
function stopsControl(title, stops, position, change) {
  const slider = field("input", { type: "range", min: 0, max: stops.length - 1, step: 1, "aria-label": title });
  const words = html("output");
  const show = (newPosition) => {
    slider.value = newPosition;
    write(words, stops[slider.value]);
    slider.setAttribute("aria-valuetext", stops[slider.value]);
  };
  for (const event of ["input", "change"])
    slider.addEventListener(event, () => {
      show(slider.value);
      change(Number(slider.value), event === "change");
    });
  show(position);
  const heading = html("div", { class: "row" }, html("span", { class: "name" }, title), words);
  return Object.assign(html("div", { class: "control" }, heading, slider), { show });
}

// Moves the cut along a scale of grades. `change` is given the cut's class.
function cutControl(title, scale, focus, change) {
  return stopsControl(title, scale.words, scale.cuts.indexOf(focus), (position, settled) => change(scale.cuts[position], settled));
}
