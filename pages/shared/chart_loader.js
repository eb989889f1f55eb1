// Plotly holds the page still while it starts, which takes longer than drawing any one chart.
// So it starts when the user's hands are at rest and off the sliders, or when they reach for another page.

const REST = 1500; // ms
const USES = ["pointerdown", "pointermove", "pointerup", "keydown", "input", "wheel"];

let hasBegun = false;

const painted = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));

function restOrReach() {
  const listening = new AbortController();
  return new Promise((go) => {
    let timer = setTimeout(go, REST);
    function onUse(event) {
      clearTimeout(timer);
      if (event.buttons || event.composedPath().some((node) => node.matches?.(".control"))) return;
      if (event.target.closest?.("[data-testid=stTopNavLink]")) go();
      else timer = setTimeout(go, REST);
    }
    for (const use of USES) addEventListener(use, onUse, { capture: true, passive: true, signal: listening.signal });
  }).finally(() => listening.abort());
}

// The browser compiles each of Plotly's functions when it is first called.
async function rehearse() {
  const stage = document.createElement("div");
  const line = { x: [0, 1], y: [0, 1] };
  stage.style.cssText = "position: fixed; visibility: hidden";
  document.body.append(stage);
  await Plotly.newPlot(stage, [line, { type: "heatmap", z: [[0, 1]] }], { showlegend: true, width: 300, height: 200 });
  Plotly.purge(stage);
  stage.remove();
}

// Streamlit would draw all of a page's charts, at a guessed width, before the browser painted any.
// Here new charts take a frame each, from the top down. An update must never wait: Streamlit takes
// each finished figure for the latest, so two that were waiting would follow each other for ever.
function paintInTurn() {
  const draw = Plotly.react;
  const waiting = [];
  const top = ({ place }) => place.getBoundingClientRect().top;
  let turn = Promise.resolve();

  function beginTopmost() {
    waiting.sort((one, other) => top(one) - top(other));
    waiting.shift().begin();
  }

  Plotly.react = async (place, figure) => {
    if (place.firstChild) return draw(place, figure);
    await new Promise((begin) => {
      waiting.push({ place, begin });
      turn = turn.then(painted).then(beginTopmost);
    });
    figure.layout.width ??= place.closest(".stPlotlyChart")?.clientWidth || undefined;
    return draw(place, figure);
  };
}

async function load(bundles) {
  await restOrReach();
  await Promise.all(bundles.map((path) => import(new URL(path, base()))));
  paintInTurn();
  await painted();
  if (!document.querySelector("[data-testid=stPlotlyChart]")) await rehearse();
}

// The folder that Streamlit is served from, which a proxy may have moved.
const base = () => new URL("../..", document.querySelector("script[type=module][src*='static/js/']").src);

export default function ({ data }) {
  // If it fails, as with no connection, Streamlit loads Plotly when a chart needs it.
  if (!hasBegun) load(data).catch(() => {});
  hasBegun = true;
}
