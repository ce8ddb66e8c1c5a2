// The front page's search, filters and picker. DATA comes from data.js, whose shape site/picker.py describes.
// Rule text only ever reaches the page through textContent.
const byId = (id) => document.getElementById(id);
const withCommas = (number) => number.toLocaleString("en");
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

const invitation = byId("cost").textContent;
const skills = new Map(DATA.skills.map((skill) => [skill.name, skill]));
// In index order. Each has its data, the data attributes of its row, and the row itself.
const rules = [...byId("list").children].map((row, place) => ({
  indexParts: [],
  requires: [],
  reviewWith: [],
  brings: {},
  ...DATA.rules[place],
  ...row.dataset,
  row,
  checkbox: row.querySelector("input"),
  searchText: `${row.textContent.toLowerCase()} ${DATA.rules[place].text}`,
}));
const rulesAt = (places) => places.map((place) => rules[place]);

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const skill = byId("skill").value;
  const impact = byId("impact").value;
  let shown = 0;
  for (const rule of rules) {
    const fits =
      (!skill || rule.skill === skill) &&
      (!impact || rule.impact === impact) &&
      words.every((word) => rule.searchText.includes(word));
    rule.row.hidden = !fits;
    if (fits) shown += 1;
  }
  byId("shown").textContent = `${withCommas(shown)} shown`;
}

// The ticked rules with all that they bring in: the union of closures that are complete already.
function selectionOf(ticked) {
  const ownSkills = ticked.map((rule) => rule.skill);
  const furtherSkills = ticked.flatMap((rule) => rule.brings.skills ?? []);
  const activated = [...new Set([...ownSkills, ...furtherSkills])];
  const closures = [...ticked.map((rule) => rule.brings), ...activated.map((name) => skills.get(name).brings)];

  const skillNames = new Set(activated);
  const selected = new Set(ticked);
  for (const closure of closures) {
    for (const name of closure.skills ?? []) skillNames.add(name);
    for (const [first, last] of closure.rules ?? []) {
      for (const rule of rules.slice(first, last + 1)) selected.add(rule);
    }
  }
  return { ticked, skills: [...skillNames], rules: rules.filter((rule) => selected.has(rule)) };
}

// What an agent reads: the router of the first ticked rule's skill, each active index, and each rule's page.
function tokensOf(selection) {
  const router = skills.get(selection.ticked[0].skill).routerTokens;
  const indexes = selection.skills.map((name) => skills.get(name).indexTokens);
  const indexParts = new Set(selection.rules.flatMap((rule) => rule.indexParts));
  const parts = [...indexParts].map((path) => DATA.indexPartTokens[path]);
  const pages = selection.rules.map((rule) => rule.pageTokens);
  return router + sum(indexes) + sum(parts) + sum(pages);
}

function costText(selection) {
  if (selection.ticked.length === 0) return invitation;
  const tokens = withCommas(tokensOf(selection));
  const handbooks = withCommas(DATA.allHandbooks);
  return `${tokens} tokens, with the router and the index of ${selection.skills.join(", ")}. All handbooks: ${handbooks}.`;
}

// A list item for each selected rule, with one reason. What is neither ticked nor required came with its skill.
function listItems(selection) {
  const reasons = new Map(selection.ticked.map((rule) => [rule, "ticked"]));
  for (const rule of [...selection.ticked, ...selection.rules]) {
    for (const required of rulesAt(rule.requires)) {
      if (!reasons.has(required)) reasons.set(required, `required by ${rule.code}`);
    }
  }
  return selection.rules.map((rule) => {
    const item = document.createElement("li");
    item.textContent = `${rule.code} ${rule.ref} (${reasons.get(rule) ?? "on completion"})`;
    return item;
  });
}

function reviewText(selection) {
  const selected = new Set(selection.rules);
  const askedFor = new Set(selection.rules.flatMap((rule) => rulesAt(rule.reviewWith)));
  const codes = [...askedFor].filter((rule) => !selected.has(rule)).map((rule) => rule.code);
  return codes.length > 0 ? `Judge again: ${codes.join(" ")}` : "";
}

function pick() {
  const selection = selectionOf(rules.filter((rule) => rule.checkbox.checked));
  byId("cost").textContent = costText(selection);
  byId("closure").replaceChildren(...listItems(selection));
  byId("review").textContent = reviewText(selection);
}

for (const id of ["search", "skill", "impact"]) byId(id).addEventListener("input", filter);
byId("list").addEventListener("change", pick);
// After going back, the browser restores the fields only once the page shows.
addEventListener("pageshow", () => {
  filter();
  pick();
});
