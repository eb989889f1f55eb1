// Sums of lists of numbers.

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

function addTo(totals, values, weight) {
  for (let i = 0; i < values.length; i++) totals[i] += weight * values[i];
}

// A vector's product with each of a matrix's columns, which lie one after another.
function times(vector, columns) {
  const products = new Array(columns.length / vector.length).fill(0);
  for (let column = 0, at = 0; column < products.length; column++) {
    let product = 0;
    for (let i = 0; i < vector.length; i++) product += vector[i] * columns[at++];
    products[column] = product;
  }
  return products;
}

function quantiles(values, levels) {
  const sorted = Float64Array.from(values).sort();
  return levels.map((level) => between(sorted, 0, sorted.length - 1, level * (sorted.length - 1)));
}

function sequence(count, make) {
  return Array.from({ length: count }, (_, i) => make(i));
}

// The last few results are kept.
function remembering(make, most) {
  const known = new Map();
  return (...keys) => {
    const key = JSON.stringify(keys);
    const result = known.get(key) ?? make(...keys);
    known.delete(key);
    known.set(key, result);
    if (known.size > most) known.delete(known.keys().next().value);
    return result;
  };
}
