// Averages over a patient's particles: the blanks of `predictions.py`. Each part is by class.

class Regression {
  constructor(packed) {
    this.theta = packed.theta;
    this.root = unpack(packed.root, Float32Array);
    this.contrastRoot = unpack(packed.contrastRoot, Float32Array);
    this.sheet = new Worksheet(packed.sheet);
    this.link = new Worksheet(packed.link);
    this.classes = packed.sheet.outputs.linked.length;
    const draws = unpack(packed.draws ?? "", Float32Array);
    const size = this.theta.length;
    this.draws = sequence(draws.length / size, (i) => draws.subarray(i * size, (i + 1) * size));
  }
}

class Prediction {
  // `others(side)` is the prediction for the control, or for the typical patient.
  // For a chart, only one in `thinning` of a sampled model's draws is used.
  constructor({ model, regression, particles, treatment, time, thinning, others }) {
    Object.assign(this, { model, regression, particles, time, thinning, others, parts: {} });
    this.xs = particles.map(({ x }) => (model.treatment === null ? x : x.with(model.treatment, treatment)));
  }

  part(name) {
    return (this.parts[name] ??= this[name]());
  }

  byClass(make) {
    return sequence(this.regression.classes, make);
  }

  // For each θ in turn, the average mean on the link's scale, and that one's slope in the mean.
  // `visit` is shown the worksheet at each particle.
  averages(thetas, visit = () => {}) {
    const { sheet, link } = this.regression;
    const isSingle = this.particles.length === 1;
    const totals = thetas.map(() => this.byClass(() => 0));
    this.particles.forEach((particle, i) => {
      sheet.give("x", this.xs[i]).give("time", [this.time]);
      thetas.forEach((theta, draw) => sheet.give("theta", theta).addTo(totals[draw], isSingle ? "linked" : "mean", particle.weight));
      visit(sheet, particle);
    });
    const linked = (mean) => ({ mean, linked: link.give("mean", [mean]).read("linked")[0], slope: link.read("slope")[0] });
    return totals.map((means) => means.map((mean) => (isSingle ? { linked: mean, slope: 1 } : linked(mean))));
  }

  fitted() {
    const averages = this.regression.sheet.inputs.has("classes") ? this.part("linearised") : this.averages([this.regression.theta])[0];
    return averages.map(({ linked }) => linked);
  }

  // Each class's average, with its gradient in θ and what each particle gave.
  linearised() {
    const { theta } = this.regression;
    const isSingle = this.particles.length === 1;
    const found = this.byClass(() => ({ gradient: theta.map(() => 0), particles: [] }));
    const [averages] = this.averages([theta], (sheet, { weight }) => {
      const [linked, means, slopes] = ["linked", "mean", "mean's slope"].map((name) => sheet.read(name));
      found.forEach(({ gradient, particles }, c) => {
        sheet.give("classes", this.byClass((other) => Number(other === c))).addTo(gradient, "gradient", isSingle ? 1 : weight * slopes[c]);
        particles.push({ linked: linked[c], mean: means[c] });
      });
    });
    return averages.map((average, c) => ({ ...average, ...found[c], gradient: found[c].gradient.map((part) => part * average.slope) }));
  }

  errors() {
    const all = this.model.measurements.toReversed();
    return this.part("linearised").flatMap((average) => [...times(average.gradient, this.regression.root), ...this.errorsFrom(all, average)]);
  }

  contrastErrors() {
    return this.part("linearised").flatMap(({ gradient }) => times(gradient, this.regression.contrastRoot));
  }

  // The measurements' models move the average by moving the particles' weights.
  errorsFrom(measurements, { mean, slope, particles }) {
    return measurements.flatMap((measurement) => {
      const gradient = measurement.theta.map(() => 0);
      this.particles.forEach(({ weight, gradients }, i) => {
        if (gradients.has(measurement)) addTo(gradient, gradients.get(measurement), weight * slope * (particles[i].mean - mean));
      });
      return times(gradient, measurement.root);
    });
  }

  // These three are for the range of a score.

  eta() {
    return this.overParticles("eta");
  }

  slope() {
    return this.overParticles("f's slope");
  }

  scatter() {
    const average = (values) => sum(values.map((value, i) => value * this.particles[i].weight));
    return this.part("linearised").map(({ particles }) => {
      const middle = average(particles.map(({ linked }) => linked));
      return average(particles.map(({ linked }) => (linked - middle) ** 2));
    });
  }

  overParticles(name) {
    const totals = this.regression.sheet.outputs[name].map(() => 0);
    this.averages([this.regression.theta], (sheet, { weight }) => sheet.addTo(totals, name, weight));
    return totals;
  }

  // The rest are for a sampled model. Its measurements' errors are drawn as Normals.

  draws() {
    const thetas = this.regression.draws.filter((_, draw) => draw % this.thinning === 0);
    const averages = this.averages(thetas);
    const needed = [...this.particles[0].gradients.keys()].toReversed();
    const noise = (row) => sequence(thetas.length, (i) => this.model.noise[row * this.regression.draws.length + i * this.thinning]);
    return this.part("linearised").map((linearised, c) => {
      const draws = averages.map((average) => average[c].linked);
      const [centre] = quantiles(draws, [0.5]);
      this.errorsFrom(needed, linearised).forEach((error, row) => addTo(draws, noise(row), error));
      return { centre, draws };
    });
  }

  values() {
    const { link } = this.regression;
    return this.part("draws").map(({ draws }) => draws.map((linked) => link.give("linked", [linked]).read("value")[0]));
  }

  mean() {
    return this.part("values").map((values) => sum(values) / values.length);
  }

  variance() {
    return this.part("draws").map(({ centre, draws }) => sum(draws.map((draw) => (draw - centre) ** 2)) / draws.length);
  }

  interval() {
    return this.part("draws").flatMap(({ centre, draws }) => [centre, ...quantiles(draws, this.model.tails)]);
  }

  benefit() {
    const control = this.others("control").part("values");
    return this.part("values").flatMap((values, c) => quantiles(values.map((value, i) => value - control[c][i]), this.model.tails));
  }

  lessControl() {
    return this.less(this.others("control").part("draws"));
  }

  lessTypical() {
    return this.less(this.others("typical").part("draws"));
  }

  less(other) {
    return this.part("draws").flatMap(({ centre, draws }, c) => [
      centre - other[c].centre,
      ...quantiles(draws.map((draw, i) => draw - other[c].draws[i]), this.model.tails),
    ]);
  }
}

// The outcome's model, or the side effect's.
class Model {
  constructor(packed) {
    Object.assign(this, packed);
    this.typical = [...unpack(packed.typical, Float64Array)];
    this.noise = unpack(packed.noise, Float32Array);
    this.measurements = packed.measurements.map((one) => new Measurement(one));
    this.regressions = packed.regressions.map((one) => one && new Regression(one));
    // No measurement rests on the treatment, so every treatment shares the particles.
    this.particlesOf = remembering((x) => fillIn(this, x), 4);
    this.predict = remembering(this.predict.bind(this), 40);
  }

  // A choice that this model never saw, or a blank that it cannot fill, makes a patient unusable.
  read(values) {
    const x = this.variables.map(({ name, values: choices, codes }) => (codes ? codes[choices.indexOf(values[name])] : values[name]) ?? NaN);
    const usable = this.variables.every(({ name, required }, row) => !Number.isNaN(x[row]) || (values[name] === null && !required));
    return { x: usable ? x : this.typical, usable: [Number(usable)] };
  }

  predict(place, x, side, time, thinning) {
    if (side !== "own") {
      const other = side === "typical" ? this.typical : x;
      return this.predict(place, this.withTreatment(other, this.control), "own", time, thinning);
    }
    return new Prediction({
      model: this,
      regression: this.regressions[place],
      particles: this.particlesOf(this.withTreatment(x, 0)),
      treatment: x[this.treatment],
      time,
      thinning,
      others: (other) => this.predict(place, x, other, time, thinning),
    });
  }

  withTreatment(x, value) {
    return this.treatment === null ? x : x.with(this.treatment, value);
  }
}
