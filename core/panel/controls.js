// The inputs. `change(value, settled)` is called as they move, and again when they are let go.

const typed = (box) => (box.value === "" || !(Math.abs(box.valueAsNumber) < 1e15) ? null : box.valueAsNumber);

function sliderControl(control, value, change) {
  const slider = html("input", { type: "range", min: control.ends[0], max: control.ends[1], step: control.step, "aria-label": control.title });
  const box = html("input", { type: "number", step: "any", "aria-label": `${control.title}, exact value` });
  if (control.unknowable) box.placeholder = "not known";
  const unknown = html("input", { type: "checkbox", "aria-label": `${control.title} is not known` });
  const offersUnknown = control.unknowable && !control.optional;
  let lastKnown = value ?? control.typical;
  const show = (newValue) => {
    value = newValue;
    lastKnown = value ?? lastKnown;
    unknown.checked = value === null;
    // A predictor keeps its slider's place, so that nothing moves under the pointer.
    slider[offersUnknown ? "disabled" : "hidden"] = value === null;
    slider.value = lastKnown <= control.low ? control.ends[0] : lastKnown >= control.high ? control.ends[1] : lastKnown;
    box.value = value ?? "";
  };
  for (const event of ["input", "change"])
    slider.addEventListener(event, () => {
      show(Math.min(Math.max(Number(slider.value), control.low), control.high));
      change(value, event === "change");
    });
  box.addEventListener("change", () => {
    const isPossible = typed(box) !== null && !(control.positive && typed(box) <= 0);
    show(isPossible ? typed(box) : control.unknowable ? null : value);
    change(value, true);
  });
  unknown.addEventListener("change", () => {
    show(unknown.checked ? null : lastKnown);
    change(value, true);
  });
  show(value);
  const heading = html("div", { class: "row" }, html("span", { class: "name" }, titled(control)), box);
  const track = offersUnknown ? html("div", { class: "track" }, slider, html("label", {}, unknown, " Not known")) : slider;
  return html("div", { class: "control" }, heading, track);
}

function choiceControl(control, value, change, group) {
  const chosen = control.values.indexOf(value);
  if (control.choices.length > 4) {
    const select = html("select", {}, ...control.choices.map((text) => html("option", {}, text)));
    select.selectedIndex = chosen;
    select.addEventListener("change", () => change(control.values[select.selectedIndex], true));
    return html("div", { class: "control" }, html("label", {}, html("span", { class: "name" }, titled(control)), select));
  }
  const choices = control.choices.map((text, i) => {
    const radio = html("input", { type: "radio", name: group });
    radio.checked = i === chosen;
    radio.addEventListener("change", () => change(control.values[i], true));
    return html("label", {}, radio, ` ${text}`);
  });
  return html("fieldset", { class: "control" }, html("legend", { class: "name" }, titled(control)), html("div", { class: "choices" }, ...choices));
}

// Moves the cut along a scale of grades. `change` is given the cut's class.
function cutControl(title, scale, focus, change) {
  const slider = html("input", { type: "range", min: 0, max: scale.cuts.length - 1, step: 1, "aria-label": title });
  const words = html("output");
  const show = () => {
    write(words, scale.words[slider.value]);
    slider.setAttribute("aria-valuetext", scale.words[slider.value]);
  };
  for (const event of ["input", "change"])
    slider.addEventListener(event, () => {
      show();
      change(scale.cuts[slider.value], event === "change");
    });
  slider.value = scale.cuts.indexOf(focus);
  show();
  return html("div", { class: "control" }, html("div", { class: "row" }, html("span", { class: "name" }, title), words), slider);
}
