// The finder's page: it starts from its address, and each change goes back into the address.

const view = viewFromAddress();
const filters = byId("filters").elements;

// An address may be older than the rules, and name what is gone.
view.picked = new Set([...view.picked].filter(canBePicked));
for (const name of FILTERS) {
  filters[name].value = view[name];
  if (filters[name].selectedIndex === -1) filters[name].value = "";
  view[name] = filters[name].value;
}

byId("filters").addEventListener("submit", (event) => event.preventDefault());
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
  showSelection(view);
  keepInAddress(view);
});

byId("clear").addEventListener("click", () => {
  view.picked.clear();
  showResults(view);
  showSelection(view);
  byId("list").querySelector("input")?.focus({ preventScroll: true });
  keepInAddress(view);
});

// On a narrow screen the panel lies over the list, and so starts folded.
byId("selection").open = getComputedStyle(byId("picker")).position !== "fixed";
showResults(view);
showSelection(view);
