// Unknown measurements as weighted values, in the order and at the levels of `posterior/particles.py`.

class Measurement {
  constructor(packed) {
    Object.assign(this, packed);
    this.root = unpack(packed.root, Float32Array);
    this.sheet = new Worksheet(packed.sheet).give("theta", packed.theta);
  }

  draw(x, level) {
    return this.sheet.give("x", x).give("level", [level]).read("drawn")[0];
  }

  // The particle with this value. One that was not drawn is weighed by how likely it is.
  settle(particle, value, isDrawn) {
    const sheet = this.sheet.give("x", particle.x).give("value", [value]);
    return {
      x: particle.x.with(this.row, value),
      point: particle.point,
      logWeight: particle.logWeight + (isDrawn ? 0 : sheet.read("log-density")[0]),
      gradients: new Map(particle.gradients).set(this, sheet.read("gradient")),
    };
  }
}

function fillIn({ measurements, lattice, mostListed }, x) {
  const isUnknown = (row) => Number.isNaN(x[row]);
  const unknown = measurements.filter(({ row }) => isUnknown(row));
  const areAllDrawn = unknown.length > 1 && unknown.some(({ isPredictor }) => isPredictor);
  let particles = [{ x, point: 0, logWeight: 0, gradients: new Map() }];
  let combinations = 1;
  let drawn = 0;
  for (const measurement of measurements) {
    const { row, inputs, listed } = measurement;
    if (!isUnknown(row)) {
      if (inputs.some(isUnknown)) particles = particles.map((one) => measurement.settle(one, x[row], false));
    } else if (!areAllDrawn && listed.length && combinations * listed.length <= mostListed) {
      particles = particles.flatMap((one) => listed.map((value) => measurement.settle(one, value, false)));
      combinations *= listed.length;
    } else {
      const levels = lattice[drawn];
      if (!drawn++) particles = particles.flatMap((one) => levels.map((_, point) => ({ ...one, point })));
      particles = particles.map((one) => measurement.settle(one, measurement.draw(one.x, levels[one.point]), true));
    }
  }
  const highest = Math.max(...particles.map(({ logWeight }) => logWeight));
  const weights = particles.map(({ logWeight }) => Math.exp(logWeight - highest));
  const total = sum(weights);
  return particles.map((one, i) => ({ ...one, weight: weights[i] / total }));
}
