// A control's words.

function titled(control) {
  const words = control.label.toLowerCase().split(/[\s,()[\]]+/);
  const needsUnit = control.unit && !words.includes(control.unit.toLowerCase());
  return needsUnit ? `${control.label} (${control.unit})` : control.label;
}

function spelled(control, value) {
  const choice = control.choices?.[control.values.indexOf(value)];
  if (choice !== undefined && choice !== String(value)) return choice;
  const unit = value === 1 ? control.unit.replace(/^(year|month|week|day|hour)s$/, "$1") : control.unit;
  return `${value} ${unit}`.trim();
}
