// A control's words.

function titled(control) {
  const needsUnit = control.unit && !control.label.includes(control.unit);
  return needsUnit ? `${control.label} (${control.unit})` : control.label;
}

function spelled(control, value) {
  const choice = control.choices?.[control.values.indexOf(value)];
  return choice ?? `${value} ${control.unit}`.trim();
}
