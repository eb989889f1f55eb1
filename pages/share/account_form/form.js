// The user's own words. They are sent after each pause in typing, and a click on a download or a
// link waits until Python has them.

const PAUSE = 500;
const LONGEST_WAIT = 5000;
const LINK = "a[href]";
const NEEDS_THE_WORDS = `[data-testid=stDownloadButton] button, ${LINK}`;

class AccountForm {
  constructor(root, data) {
    this.study = data.study;
    this.edits = {}; // Those that Python may not have yet.
    this.boxes = {};
    this.tallies = [];
    root.replaceChildren(...Object.entries(data.groups).map(([name, topics]) => this.group(name, topics, data.most)));

    const hold = (event) => {
      if (!root.isConnected || root.form !== this) return document.removeEventListener("click", hold, true);
      const target = event.target.closest?.(NEEDS_THE_WORDS);
      if (!target || !event.isTrusted || !Object.keys(this.edits).length) return;
      event.preventDefault();
      event.stopPropagation();
      this.held = target;
      this.send();
      // A link carries the words with it, but a download would be made without them.
      if (target.matches(LINK)) setTimeout(() => this.held === target && this.release(), LONGEST_WAIT);
    };
    document.addEventListener("click", hold, true);
  }

  group(name, topics, most) {
    const tally = html("span");
    const fields = Object.entries(topics).flatMap(([topic, [title, prompt]]) => {
      // The browser's spelling check may send text to its maker.
      const box = html("textarea", { maxlength: most, spellcheck: false, autocomplete: "off" });
      const limit = html("p", { role: "status" });
      box.oninput = () => {
        write(limit, box.value.length < most ? "" : `This box holds only ${most.toLocaleString("en")} characters.`);
        this.edit(topic, box.value);
      };
      box.onchange = () => this.send();
      this.boxes[topic] = box;
      return [html("label", {}, title, html("span", {}, prompt), box), limit];
    });
    this.tallies.push([tally, Object.keys(topics)]);
    return html("details", { name: "group" }, html("summary", {}, name, tally), ...fields);
  }

  edit(topic, text) {
    this.edits[topic] = text.toWellFormed();
    this.revision = null;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send(), PAUSE);
    this.count();
  }

  send() {
    clearTimeout(this.timer);
    if (!Object.keys(this.edits).length) return;
    this.revision = `${Date.now()}-${Math.random()}`;
    this.setStateValue("typed", { revision: this.revision, edits: { ...this.edits } });
  }

  receive(data, setStateValue) {
    this.setStateValue = setStateValue;
    if (this.revision && data.revision === this.revision) {
      this.edits = {};
      this.release();
    }
    for (const [topic, box] of Object.entries(this.boxes)) {
      const text = data.account[topic] ?? "";
      if (!(topic in this.edits) && box.value.trim() !== text) box.value = text;
    }
    this.count();
  }

  release() {
    this.held?.click();
    this.held = null;
  }

  count() {
    for (const [tally, topics] of this.tallies) {
      const written = topics.filter((topic) => this.boxes[topic].value.trim()).length;
      write(tally, `${written} of ${topics.length} written`);
    }
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".account");
  if (root.form?.study !== data.study) root.form = new AccountForm(root, data);
  root.form.receive(data, setStateValue);
}
