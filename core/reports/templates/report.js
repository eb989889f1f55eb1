// Takes tables and figures into a manuscript. Everything is made here, in the browser.

const PRINT_SCALE = 4; // Over 300 dots an inch.
const MAY_RUN = /^[\p{Z}\p{Cc}\p{Cf}"]*[-=+@－＝＋＠﹣﹦﹢﹫−]/u; // As in `spreadsheets.py`.

function tools(actions) {
  const bar = Object.assign(document.createElement("span"), { className: "tools" });
  for (const [text, about, act] of actions) {
    const button = Object.assign(document.createElement("button"), { textContent: text, title: about });
    button.onclick = () => act(button);
    bar.append(button);
  }
  return bar;
}

// A word processor reads only the styles that are on the elements themselves.
function forPasting(original) {
  const table = original.cloneNode(true);
  table.querySelector(".tools").remove();
  const caption = document.createElement("p");
  caption.append(...table.caption.childNodes);
  table.deleteCaption();
  table.setAttribute("style", "border-collapse:collapse;border-top:1pt solid;border-bottom:1pt solid");
  const lines = [...table.rows].map((row) =>
    [...row.cells].map((cell) => {
      const text = cell.textContent;
      const mayRun = MAY_RUN.test(text) && Number.isNaN(Number(text));
      const rule = cell.tagName === "TH" ? ";border-bottom:.5pt solid" : "";
      const asText = mayRun ? ';mso-number-format:"\\@"' : "";
      cell.setAttribute("style", `text-align:left;vertical-align:top;padding:2pt 6pt${rule}${asText}`);
      return (mayRun ? "'" : "") + text.replace(/\s+/g, " ");
    }),
  );
  return { html: caption.outerHTML + table.outerHTML, plain: lines.map((cells) => cells.join("\t")).join("\n") };
}

// The newer clipboard interface is missing from pages served over plain HTTP.
function copy(table, button) {
  const { html, plain } = forPasting(table);
  const fill = (event) => {
    event.clipboardData.setData("text/html", html);
    event.clipboardData.setData("text/plain", plain);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  button.textContent = document.execCommand("copy") ? "Copied" : "Not copied";
  document.removeEventListener("copy", fill);
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

for (const table of document.querySelectorAll("table")) {
  table.caption.prepend(tools([["Copy", "Copy this table, to paste into Word", (button) => copy(table, button)]]));
}

document.querySelectorAll("figure").forEach((figure, index) => {
  const charts = figure.querySelectorAll(".chart");
  charts.forEach((chart, panel) => {
    const plot = chart.querySelector(".plotly-graph-div");
    const filename = `figure-${index + 1}${charts.length > 1 ? String.fromCharCode(97 + panel) : ""}`;
    const save = (format, scale) => {
      const { width, height } = plot.layout;
      Plotly.downloadImage(plot, { format, scale, width, height, filename, setBackground: "opaque" });
    };
    chart.append(
      tools([
        ["SVG", `Save ${filename}.svg`, () => save("svg", 1)],
        ["PNG", `Save ${filename}.png`, () => save("png", PRINT_SCALE)],
      ]),
    );
  });
});
