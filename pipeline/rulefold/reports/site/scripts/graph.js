// While a rule of a graph is pointed at or has the focus, all but its own arrows and their ends fade.

const SMALLEST_SCALE = 0.75; // a graph shrinks to fit its place, but only while it can still be read

function pickOut(graph, ref) {
  const near = new Set([ref]);
  for (const arrow of graph.querySelectorAll(".arrow")) {
    const ends = [arrow.dataset.source, arrow.dataset.target];
    if (ends.includes(ref)) ends.forEach((end) => near.add(end));
    arrow.classList.toggle("faded", ref !== undefined && !ends.includes(ref));
  }
  for (const box of graph.querySelectorAll(".box")) {
    box.classList.toggle("faded", ref !== undefined && !near.has(box.dataset.ref));
  }
}

for (const graph of document.querySelectorAll(".graph")) {
  graph.style.maxWidth = `max(100%, ${SMALLEST_SCALE * graph.getAttribute("width")}px)`;
  for (const type of ["pointerover", "focusin"]) {
    graph.addEventListener(type, (event) => pickOut(graph, event.target.closest(".box")?.dataset.ref));
  }
  for (const type of ["pointerleave", "focusout"]) graph.addEventListener(type, () => pickOut(graph, undefined));
}
