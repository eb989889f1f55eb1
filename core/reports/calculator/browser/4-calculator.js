// The panel on a page of its own. Nothing that is entered is kept, or sent anywhere.

class Calculator extends Panel {
  constructor(root, data) {
    super(root, data);
    this.answers = new Calculated(data, () => this.draw());
    addEventListener("beforeprint", () => this.prepareHandout());
    this.draw();
  }

  // A drag may report more often than the screen can be drawn.
  changed() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  handOut() {
    print();
  }

  prepareHandout() {
    const { data, state } = this;
    this.draw();
    this.answers.finish();
    this.draw();
    const isListed = (control) => control.name !== this.answers.horizon && !(control.optional && state.values[control.name] === null);
    const entries = data.controls.filter(isListed).map((control) => {
      const value = state.values[control.name];
      const label = control.label.endsWith("?") ? control.label : `${control.label}:`;
      return html("li", {}, `${label} `, html("b", {}, value === null ? "not known" : spelled(control, value)));
    });
    document.getElementById("entered").replaceChildren(...entries);
  }
}

function start() {
  const data = JSON.parse(document.getElementById("model").textContent);
  window.calculator = new Calculator(document.getElementById("calculator"), data);
  document.getElementById("not-started").remove();
}
