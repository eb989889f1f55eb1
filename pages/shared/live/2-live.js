// The panel on the Patient page, which tells Python once what has been entered has settled.

class LivePanel extends Panel {
  constructor(root, data) {
    super(root, data);
    this.reporter = new Reporter(root.querySelector(".panel"), () => this.send("entered", structuredClone(this.state)));
  }

  receive(data, send) {
    Object.assign(this, { data, send, answers: new Slices(data) });
    this.draw();
    if (data.handout && data.handout.ticket === this.state.ticket) this.save(data.handout.page);
  }

  // The request travels with the patient, so the handout cannot be for an earlier one.
  handOut() {
    this.state.ticket = Date.now();
    this.reporter.now();
  }

  save(page) {
    delete this.state.ticket;
    this.reporter.now(); // Or Python would write a handout at every later draw.
    const href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
    html("a", { href, download: "handout.html" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10000);
  }

  changed(settled) {
    this.draw();
    this.reporter.soon(settled);
  }
}

export default function ({ data: [data], parentElement, setStateValue }) {
  const root = parentElement.querySelector(".panel");
  if (root.panel?.data.study !== data.study) root.panel = new LivePanel(parentElement, data);
  root.panel.receive(data, setStateValue);
}
