// The list of the rules that fit the search and the filters.

// The children for a piece of text, with the words that matched marked.
function withMarks(text, words) {
  const children = [];
  let shown = 0;
  const mark = (start, end) => {
    children.push(text.slice(shown, start), element("mark", {}, text.slice(Math.max(start, shown), end)));
    shown = end;
  };
  for (const run of text.matchAll(RUN)) {
    wordsOfRun(run[0]).forEach((word, offset) => {
      if (words.has(folded(word))) mark(run.index + offset, run.index + offset + word.length);
    });
  }
  return [...children, text.slice(shown)];
}

function resultRow(rule, words, isPicked) {
  const marked = (text) => withCode(text, (piece) => withMarks(piece, words));
  const checkbox = element("input", { type: "checkbox", value: rule.name, checked: isPicked, disabled: rule.disabled });
  checkbox.setAttribute("aria-label", `Select ${rule.code}`);

  const names = withMarks([rule.name, ...rule.tags].join(" · "), words);
  const cost = rule.disabled ? "disabled" : plural(rule.pageTokens, "token");
  const impact = element("span", { className: `impact ${rule.impact.toLowerCase()}` }, rule.impact);
  const text = element("div", {}, impact, linkTo(rule.address, codeName(rule), " ", ...marked(rule.title)));
  if (rule.appliesWhen !== rule.title) text.append(element("p", {}, ...marked(rule.appliesWhen)));
  text.append(element("small", {}, ...names, ` · ${cost}`));
  if (words.size > 0 && !text.querySelector("mark")) text.lastChild.append(" · matches on its page");

  const row = element("li", {}, element("label", {}, checkbox), text);
  row.dataset.ref = rule.name;
  return row;
}

function countText(count, isSearch, lacksWords) {
  if (count === 0) return "No rule fits. Try other words, or another filter.";
  if (lacksWords) return `No rule has all these words. With some of them: ${plural(count, "rule")}`;
  return isSearch && count > 1 ? `${plural(count, "rule")}, the best first` : plural(count, "rule");
}

// A skill that is installed as it is has no rules to list, so it is named above them.
function showSkills(skills) {
  const links = skills.flatMap((skill, at) => [at > 0 ? ", " : " ", linkTo(skill.address, skill.title)]);
  byId("found-skills").replaceChildren("Skills that fit:", ...links);
  byId("found-skills").hidden = skills.length === 0;
}

function showResults(view) {
  const isSearch = view.q.trim() !== "";
  const { places, words, lacksWords } = search(view.q);
  const found = (isSearch ? places.map((place) => rules[place]) : rules)
    .filter((rule) => !view.skill || rule.skill === view.skill)
    .filter((rule) => !view.impact || rule.impact === view.impact);

  const rows = found.slice(0, view.rows).map((rule) => resultRow(rule, words, view.picked.has(rule.name)));
  byId("list").replaceChildren(...rows);
  byId("shown").textContent = countText(found.length, isSearch, lacksWords);
  showSkills(skillsFor(view.q));
  byId("more").hidden = rows.length === found.length;
}
