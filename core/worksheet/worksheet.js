// Works through the steps that Python wrote down. Each fills one cell from earlier ones.

class Worksheet {
  constructor(packed) {
    const { outputs, words, blanks, sentences, said } = packed;
    Object.assign(this, { inputs: new Map(packed.inputs), outputs, words, blanks, sentences, said, formats: [] });
    this.steps = unpack(packed.steps, Int32Array);
    this.factors = unpack(packed.factors, Int32Array);
    this.tables = unpack(packed.tables, Float32Array);
    this.cells = new Float64Array(this.steps.length / 4);
    this.cells.set(unpack(packed.constants, Float64Array));
  }

  // Inputs are given in the order that they are listed. Earlier ones keep their values.
  give(name, values) {
    const input = this.inputs.get(name);
    if (!input) return this;
    this.cells.set(values, input.at);
    const first = input.at + input.size;
    work(this.steps, this.factors, this.tables, this.cells, first, first + input.steps);
    return this;
  }

  read(name) {
    return this.outputs[name].map((cell) => this.cells[cell]);
  }

  addTo(totals, name, weight) {
    const cells = this.outputs[name];
    for (let i = 0; i < cells.length; i++) totals[i] += weight * this.cells[cells[i]];
  }

  text(sentence) {
    const [choice, texts] = this.sentences[sentence];
    return texts[this.cells[choice]].map((piece, i) => (i % 2 ? this.filled(piece) : this.words[piece])).join("");
  }

  filled(blank) {
    const [cell, style] = this.blanks[blank];
    if (typeof style === "number") return this.text(style);
    this.formats[blank] ??= new Intl.NumberFormat("en-US", style);
    return this.formats[blank].format(this.cells[cell] + 0);
  }
}

// The operations are numbered as in `packing.py`.
function work(steps, factors, tables, cells, first, end) {
  for (let cell = first; cell < end; cell++) {
    const a = steps[4 * cell + 1];
    const b = steps[4 * cell + 2];
    const c = steps[4 * cell + 3];
    let result = 0;
    switch (steps[4 * cell]) {
      case 0: result = cells[a] + cells[b]; break;
      case 1: result = cells[a] - cells[b]; break;
      case 2: result = cells[a] * cells[b]; break;
      case 3: result = cells[a] / cells[b]; break;
      case 4: result = Math.min(cells[a], cells[b]); break;
      case 5: result = Math.max(cells[a], cells[b]); break;
      case 6: result = cells[a] < cells[b] ? 1 : 0; break;
      case 7: result = cells[a] <= cells[b] ? 1 : 0; break;
      case 8: result = cells[a] === cells[b] ? 1 : 0; break;
      case 9: result = cells[a] !== 0 ? cells[b] : cells[c]; break;
      case 10: result = Math.abs(cells[a] % 1) === 0.5 ? 2 * Math.round(cells[a] / 2) : Math.round(cells[a]); break;
      case 11: result = Math.floor(cells[a]); break;
      case 12: result = Math.exp(cells[a]); break;
      case 13: result = Math.expm1(cells[a]); break;
      case 14: result = Math.log(cells[a]); break;
      case 15: result = Math.log1p(cells[a]); break;
      case 16: result = Math.sqrt(cells[a]); break;
      case 17: result = Math.tanh(cells[a]); break;
      case 18: for (let i = a; i < b; i += 2) result += cells[factors[i]] * cells[factors[i + 1]]; break;
      case 19: result = placeAmong(tables, b, b + c - 1, cells[a]) - b; break;
      case 20: result = between(tables, b, b + c - 1, b + cells[a]); break;
    }
    cells[cell] = result;
  }
}

function placeAmong(knots, low, high, value) {
  if (value <= knots[low]) return low;
  if (value >= knots[high]) return high;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (knots[middle] <= value) low = middle;
    else high = middle;
  }
  return low + (value - knots[low]) / (knots[high] - knots[low]);
}

function between(values, low, high, place) {
  if (!(place >= low)) return NaN;
  const before = Math.floor(place);
  return before >= high ? values[high] : values[before] + (place - before) * (values[before + 1] - values[before]);
}
