// Finding the current patient in the slices that Python sent.

function unpack(text, Kind) {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Kind(bytes.buffer);
}

function unpackSlice(slice) {
  const each = (table, change) => Object.fromEntries(Object.entries(table).map(([key, own]) => [key, change(own)]));
  return {
    ...slice,
    said: each(slice.said, (own) => ({ texts: own.texts, codes: unpack(own.codes, Uint16Array) })),
    numbers: each(slice.numbers, (own) => unpack(own, Float32Array)),
  };
}

// The cell of one slice that holds this very patient, or null. Nothing is interpolated.
function locate(slice, state, swept) {
  if (slice.focus !== state.focus || slice.fixed.some(([name, value]) => state.values[name] !== value)) return null;
  const row = slice.name === null ? 0 : slice.rows.indexOf(state.values[slice.name]);
  const column = slice.columns.indexOf(state.values[swept.name]);
  if (row < 0 || column < 0) return null;
  const at = (r, c) => r * slice.columns.length + c;
  return {
    slice,
    row,
    column,
    text: (key, c = column) => slice.said[key]?.texts[slice.said[key].codes[at(row, c)]] ?? "",
    number: (key, r = row, c = column) => slice.numbers[key][at(r, c)],
  };
}
