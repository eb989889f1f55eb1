// Keeps the secret that ties this tab to its visit, and holds the page still while the server is away.
// The browser gives each tab its own sessionStorage, which outlasts a reload.

const STORED = "visit";
const app = document.querySelector("[data-test-connection-state]");
const banner = Object.assign(document.createElement("p"), { className: "away", role: "alert" });
banner.textContent = "Not connected. This page is paused, and will go on when the server answers.";

let session, secret, send;
let greetings = 0;

const isConnected = () => app.dataset.testConnectionState === "CONNECTED";

function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(STORED));
  } catch {
    return null;
  }
}

// `hasLeft` tells a reload from a duplicate, which is made while this page is still here.
function store(hasLeft) {
  if (!secret) return false;
  try {
    sessionStorage.setItem(STORED, JSON.stringify({ secret, hasLeft }));
    return true;
  } catch {
    return false;
  }
}

function greet() {
  const known = secret ? { secret, hasLeft: true } : recall();
  send("greeting", { session, count: ++greetings, secret: known?.secret ?? null, hasLeft: known?.hasLeft ?? false });
}

function pause(isPaused) {
  document.querySelector("[data-testid=stMain]")?.toggleAttribute("inert", isPaused);
  if (!isPaused) banner.remove();
  else if (!banner.isConnected) document.body.append(banner);
}

// Streamlit runs nothing when it reconnects, even to a server that has never seen this page.
new MutationObserver(() => (isConnected() ? greet() : pause(true))).observe(app, { attributeFilter: ["data-test-connection-state"] });
addEventListener("pagehide", () => store(true));
addEventListener("pageshow", () => store(false));

export default function ({ data, setStateValue }) {
  send = setStateValue;
  if (data.session !== session) {
    // What is on screen belongs to a session that the server no longer has.
    if (store(true)) return location.reload();
    session = data.session;
    return greet();
  }
  secret = data.secret;
  store(false);
  if (data.heard === greetings && isConnected()) pause(false);
}
