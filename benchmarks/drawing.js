// Gives a page `isDrawn()`, which says whether the browser has any work left that could change it.
{
  const LONGEST_DEBOUNCE = 250; // ms. Longer timers wait for the user, or tidy up.
  const pending = new Set();
  const { setTimeout } = window;
  const { createObjectURL } = URL;

  window.setTimeout = (act, delay, ...values) => {
    const timer = setTimeout(act, delay, ...values);
    if (!(delay > LONGEST_DEBOUNCE)) {
      pending.add(timer);
      setTimeout(() => pending.delete(timer), delay);
    }
    return timer;
  };

  // Streamlit imports a component's code from a blob, with no placeholder meanwhile.
  URL.createObjectURL = (blob) => {
    const url = createObjectURL(blob);
    if (blob.type === "text/javascript") {
      pending.add(url);
      import(url).finally(() => pending.delete(url));
    }
    return url;
  };

  const painted = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
  const isEnding = (animation) => animation.playState === "running" && animation.effect.getComputedTiming().endTime < Infinity;
  const isBlank = (chart) => chart.checkVisibility() && !chart.querySelector(".main-svg");

  const isAtRest = () =>
    !pending.size &&
    document.fonts.status === "loaded" &&
    !document.querySelector("[data-testid^=stSkeleton]") &&
    !document.getAnimations().some(isEnding) &&
    ![...document.querySelectorAll(".stPlotlyChart")].some(isBlank);

  // React and the resize observers may each leave work to the next frame.
  window.isDrawn = async (selector) => {
    for (let frame = 0; frame < 3; frame++) {
      await painted();
      if (!isAtRest() || !document.querySelector(selector)) return false;
    }
    return true;
  };
}
