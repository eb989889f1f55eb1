// Finding the current patient in the slices that Python sent.

function unpack(text, Kind) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Kind(bytes.buffer);
}

function mapValues(table, change) {
  return Object.fromEntries(Object.entries(table).map(([key, value]) => [key, change(value)]));
}

function unpackSlice(slice) {
  return {
    ...slice,
    said: mapValues(slice.said, ({ texts, codes }) => ({ texts, codes: unpack(codes, Uint16Array) })),
    numbers: mapValues(slice.numbers, (packed) => unpack(packed, Float32Array)),
  };
}

// The cell of one slice that holds this very patient, or null. Nothing is interpolated.
// A slice with no focus has a row for each.
function locate(slice, state, swept) {
  if ((slice.focus ?? state.focus) !== state.focus || slice.fixed.some(([name, value]) => state.values[name] !== value)) return null;
  let row = slice.focus === null ? state.focus : 0;
  if (slice.name !== null) row = slice.rows.indexOf(state.values[slice.name]);
  const column = slice.columns.indexOf(state.values[swept.name]);
  if (row < 0 || column < 0) return null;
  const flatIndex = (rowIndex, columnIndex) => rowIndex * slice.columns.length + columnIndex;
  return {
    slice,
    row,
    column,
    text: (key, columnIndex = column) => slice.said[key]?.texts[slice.said[key].codes[flatIndex(row, columnIndex)]] ?? "",
    number: (key, rowIndex = row, columnIndex = column) => slice.numbers[key][flatIndex(rowIndex, columnIndex)],
  };
}

function unpackCourse(course) {
  return { ...course, numbers: mapValues(course.numbers, (packed) => unpack(packed, Float32Array)) };
}

// This very patient's curves over time, or null.
function locateCourse(course, state) {
  if (course.fixed.some(([name, value]) => state.values[name] !== value)) return null;
  if (course.pins && String(course.pins) !== String(state.pins)) return null;
  const row = course.name === null ? 0 : course.rows.indexOf(state.values[course.name]);
  if (row < 0) return null;
  const { times, names, numbers } = course;
  return { times, names, number: (key, curve, time) => numbers[key][(row * names.length + curve) * times.length + time] };
}
