// Search, filters and the picker. Rule text only ever reaches the page through textContent.
const [brings, reads, review, text, tokens] = ["brings", "reads", "review", "text", "tokens"].map((key) => new Map(DATA[key]));
const byId = (id) => document.getElementById(id);
const rows = new Map([...byId("list").children].map((row) => [row.dataset.ref, row]));
const haystacks = new Map([...rows].map(([ref, row]) => [ref, `${row.textContent.toLowerCase()} ${text.get(ref)}`]));
const code = (ref) => rows.get(ref).dataset.code;
const count = (number) => number.toLocaleString("en");
const invitation = byId("cost").textContent;

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const fits = (row, key) => ["", row.dataset[key]].includes(byId(key).value);
  for (const [ref, row] of rows) {
    row.hidden = !(fits(row, "skill") && fits(row, "impact") && words.every((word) => haystacks.get(ref).includes(word)));
  }
  byId("shown").textContent = `${count([...rows.values()].filter((row) => !row.hidden).length)} shown`;
}

// Each rule or skill that the ticked rules bring in, with what brought it.
function closure(ticked) {
  const causes = new Map(ticked.map((ref) => [ref, null]));
  for (const node of causes.keys()) {
    for (const target of brings.get(node)) if (!causes.has(target)) causes.set(target, node);
  }
  return causes;
}

function pick() {
  const ticked = [...rows.keys()].filter((ref) => rows.get(ref).querySelector("input").checked);
  const causes = closure(ticked);
  const rules = [...rows.keys()].filter((ref) => causes.has(ref));
  const routers = ticked.slice(0, 1).map((ref) => `${rows.get(ref).dataset.skill}/SKILL.md`);
  const files = new Set([...routers, ...[...causes.keys()].flatMap((node) => reads.get(node))]);
  const cost = [...files].reduce((sum, path) => sum + tokens.get(path), 0);
  const skills = [...causes.keys()].filter((node) => !rows.has(node)).join(", ");
  byId("cost").textContent = ticked.length
    ? `${count(cost)} tokens, with the router and the index of ${skills}. All handbooks: ${count(DATA.handbooks)}.`
    : invitation;
  byId("closure").replaceChildren(
    ...rules.map((ref) => {
      const cause = causes.get(ref);
      const why = cause === null ? "ticked" : rows.has(cause) ? `required by ${code(cause)}` : "on completion";
      return Object.assign(document.createElement("li"), { textContent: `${code(ref)} ${ref} (${why})` });
    }),
  );
  const again = new Set(rules.flatMap((ref) => review.get(ref)).filter((ref) => !causes.has(ref)));
  byId("review").textContent = again.size ? `Judge again: ${[...again].map(code).join(" ")}` : "";
}

for (const id of ["search", "skill", "impact"]) byId(id).addEventListener("input", filter);
byId("list").addEventListener("change", pick);
// After going back, the browser restores the fields only once the page shows.
addEventListener("pageshow", () => {
  filter();
  pick();
});
