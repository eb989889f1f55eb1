// The panel's answers, looked up in the slices that Python sent. Nothing is interpolated.

class Slices {
  constructor(data) {
    const floats = (numbers) => mapValues(numbers, (packed) => unpack(packed, Float32Array));
    const coded = ({ texts, codes }) => ({ texts, codes: unpack(codes, Uint16Array) });
    this.swept = data.controls[data.across].name;
    this.slices = data.slices.map((slice) => ({ ...slice, said: mapValues(slice.said, coded), numbers: floats(slice.numbers) }));
    this.courses = data.courses.map((course) => ({ ...course, numbers: floats(course.numbers) }));
  }

  // The first slice that holds this very patient and suits, with their place in it.
  // A slice with no focus has a row for each.
  find(state, suits = () => true) {
    for (const slice of this.slices) {
      if ((slice.focus ?? state.focus) !== state.focus || !isFixedAs(slice, state) || !suits(slice)) continue;
      let row = slice.focus === null ? state.focus : 0;
      if (slice.name !== null) row = slice.rows.indexOf(state.values[slice.name]);
      const column = slice.columns.indexOf(state.values[this.swept]);
      if (row >= 0 && column >= 0) return { slice, row, column };
    }
    return null;
  }

  patient(state, suits) {
    const found = this.find(state, suits);
    if (!found) return null;
    const { said, numbers, columns } = found.slice;
    const place = found.row * columns.length + found.column;
    return { text: (key) => said[key]?.texts[said[key].codes[place]] ?? "", number: (key) => numbers[key]?.[place] };
  }

  advice(state) {
    return this.patient(state, (slice) => slice.target === state.target)?.text("dose") ?? null;
  }

  along(state, control) {
    const isSwept = control.name === this.swept;
    const found = this.find(state, (slice) => isSwept || slice.name === control.name);
    if (!found) return null;
    const { slice, row, column } = found;
    const place = (i) => (isSwept ? row * slice.columns.length + i : i * slice.columns.length + column);
    return { values: isSwept ? slice.columns : slice.rows, read: (key, i) => slice.numbers[key][place(i)], extent: extentOf(slice) };
  }

  map(state, control) {
    const slice = this.find(state, ({ name }) => name === control.name)?.slice;
    if (!slice) return null;
    return (slice.map ??= { rows: slice.rows, columns: slice.columns, estimates: slice.numbers.estimate, extent: extentOf(slice) });
  }

  course(state) {
    for (const course of this.courses) {
      if (!isFixedAs(course, state) || (course.pins && String(course.pins) !== String(state.pins))) continue;
      const row = course.name === null ? 0 : course.rows.indexOf(state.values[course.name]);
      const { times, names, numbers } = course;
      if (row >= 0) return { times, names, number: (key, curve, time) => numbers[key][(row * names.length + curve) * times.length + time] };
    }
    return null;
  }
}

function isFixedAs(slice, state) {
  return slice.fixed.every(([name, value]) => state.values[name] === value);
}

// Of all of a slice, so that an axis stands still during a drag.
function extentOf(slice) {
  return (slice.extent ??= extent(slice.numbers.lower, slice.numbers.upper));
}
