// Tells Python what has been entered, once it has settled or the user has turned to something else.

class Reporter {
  constructor(node, report) {
    this.report = report;
    for (const event of ["mouseleave", "focusout"]) node.addEventListener(event, () => this.unsent && this.now());
  }

  // Keys repeat quickly, so a settled value waits a moment for the next.
  soon(settled) {
    clearTimeout(this.timer);
    this.unsent = true;
    this.timer = setTimeout(() => this.now(), settled ? 120 : 1500);
  }

  now() {
    clearTimeout(this.timer);
    this.unsent = false;
    this.report();
  }
}
