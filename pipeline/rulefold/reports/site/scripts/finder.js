// The finder's page: it starts from its address, and each change goes back into the address.

const view = viewFromAddress();
const filters = byId("filters").elements;

const focusFirstResult = () => document.querySelector("#found-skills a, #list a")?.focus({ preventScroll: true });

// An address may be older than the rules, and name what is gone.
const unknown = [...view.picked].filter((name) => !canBePicked(name));
byId("unknown").textContent = `This address also picks what is gone or disabled: ${unknown.join(", ")}.`;
byId("unknown").hidden = unknown.length === 0;
view.picked = new Set([...view.picked].filter(canBePicked));
for (const name of FILTERS) {
  filters[name].value = view[name];
  if (filters[name].selectedIndex === -1) filters[name].value = "";
  view[name] = filters[name].value;
}

byId("filters").addEventListener("submit", (event) => {
  event.preventDefault();
  focusFirstResult();
});
byId("filters").addEventListener("input", () => {
  for (const name of FILTERS) view[name] = filters[name].value;
  view.rows = ROWS_AT_A_TIME;
  showResults(view);
  keepInAddress(view);
});

byId("more").addEventListener("click", () => {
  const firstNewRow = view.rows;
  view.rows += ROWS_AT_A_TIME;
  showResults(view);
  byId("list").children[firstNewRow].querySelector("a").focus();
  keepInAddress(view);
});

byId("list").addEventListener("change", ({ target: checkbox }) => {
  if (checkbox.checked) view.picked.add(checkbox.value);
  else view.picked.delete(checkbox.value);
  // A scenario's address also picks skills, which have no box to untick.
  if (![...view.picked].some((name) => isRule(nodes.get(name)))) view.picked.clear();
  showSelection(view);
  keepInAddress(view);
});

byId("clear").addEventListener("click", () => {
  history.pushState(null, "", location.href); // so that Back brings the selection back
  view.picked.clear();
  showResults(view);
  showSelection(view);
  byId("list").querySelector("input")?.focus({ preventScroll: true });
  keepInAddress(view);
});

addEventListener("popstate", () => {
  if (!location.hash) location.reload();
});

// On a narrow screen the panel lies over the list, and so starts folded.
byId("selection").open = getComputedStyle(byId("picker")).position !== "fixed";
showResults(view);
showSelection(view);
if (view.q && performance.getEntriesByType("navigation")[0]?.type === "navigate") focusFirstResult();
