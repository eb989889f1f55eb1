"""From the click on Cohort or Models to its first painted picture, timed in the browser."""

from collections.abc import Iterator

from .dashboard import Visitor, chromium, serve
from .measure import Row
from .python import SEED
from .truths import trial

_READING = 4000
"""Milliseconds on the Patient page before the click."""
_CLICK_TO_PAINT = """async (link) => {
  const painted = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
  const topmost = () => document.querySelector(".stPlotlyChart");
  const marks = () => topmost()?.querySelector(".point, .js-line, .hm image");
  const start = performance.now();
  link.click();
  while (!marks()?.checkVisibility({ visibilityProperty: true })) await painted();
  await painted();
  return (performance.now() - start) / 1000;
}"""


def click_to_picture(visitor: Visitor, title: str) -> float:
    """From the Patient page, which has no Plotly chart."""
    visitor.headline()
    visitor.page.wait_for_timeout(_READING)
    return visitor.page.get_by_role("link", name=title, exact=True).first.evaluate(_CLICK_TO_PAINT)


def first_pictures() -> Iterator[Row]:
    """Each in a new browser profile, and on a page that has not been opened for that study."""
    with chromium() as browser, serve() as server:
        for rows in (None, 2000, 20_000):
            for title in ("Cohort", "Models"):
                visitor = Visitor(browser, server.url)
                visitor.headline()
                if rows:
                    visitor.upload(trial("saturating", rows, SEED).drop(columns="p"))
                    visitor.fit("At random")
                study = f"an upload of {rows:,} rows" if rows else "the demonstration"
                yield Row(f"First picture on {title}: {study}", click_to_picture(visitor, title))
                visitor.page.close()
