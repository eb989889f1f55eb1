// An answer's length changes with the patient, and the buttons below it must not run from the pointer.

function keepingStill(root, redraw) {
  const pointedAt = root.querySelector(".dose:hover");
  const before = pointedAt?.getBoundingClientRect().top;
  redraw();
  keepRoom([...root.querySelectorAll(".answer, .charts")]);
  if (pointedAt) scrollerOf(pointedAt).scrollBy({ top: pointedAt.getBoundingClientRect().top - before, behavior: "instant" });
}

// Each keeps the most height that it has needed at its present width.
function keepRoom(sections) {
  for (const section of sections) {
    if (section.roomAtWidth !== section.offsetWidth) section.style.removeProperty("--room");
    section.roomAtWidth = section.offsetWidth;
  }
  const heights = sections.map((section) => section.getBoundingClientRect().height);
  sections.forEach((section, index) => section.style.setProperty("--room", `${heights[index]}px`));
}

function scrollerOf(node) {
  const parent = node.parentElement ?? node.getRootNode().host;
  if (!parent) return document.scrollingElement;
  const scrolls = /auto|scroll/.test(getComputedStyle(parent).overflowY) && parent.scrollHeight > parent.clientHeight;
  return scrolls ? parent : scrollerOf(parent);
}
