// The panel that shows the selection and its cost.

// In whole percent, and rounded so that it never flatters.
function showCost({ tokens, allHandbooks }) {
  const saving = Math.floor(((allHandbooks - tokens) * 100) / allHandbooks);
  byId("tokens").textContent = withCommas(tokens);
  byId("all-handbooks").textContent = withCommas(allHandbooks);
  byId("difference").textContent = saving < 0 ? `${-saving}% more` : `${saving}% fewer`;
  byId("difference").className = `badge ${saving > 0 ? "pass" : "warn"}`;
  byId("share").setAttribute("width", `${Math.min((100 * tokens) / allHandbooks, 100)}%`);
}

function selectedItem(rule, reason) {
  const link = linkTo(rule.address, codeName(rule), " ", ...withCode(rule.title));
  const item = element("li", {}, link, element("small", {}, reason));
  item.dataset.ref = rule.name;
  return item;
}

function reviewLinks(review) {
  if (review.length === 0) return [];
  const links = review.map((rule) => Object.assign(linkTo(rule.address, codeName(rule)), { title: rule.title }));
  return ["Judge again:", ...links.flatMap((link) => [" ", link])];
}

// The command that prints the same rules. A skill is named only if no picked rule makes it active.
function packCommand(picked) {
  const pickedRules = picked.map((name) => nodes.get(name)).filter(isRule);
  const ownSkills = new Set(pickedRules.map((rule) => rule.skill));
  const otherSkills = picked.filter((name) => !isRule(nodes.get(name)) && !ownSkills.has(name));
  const flags = otherSkills.map((name) => `--skill ${name}`);
  return ["rulefold pack", ...pickedRules.map((rule) => rule.code), ...flags].join(" ");
}

function showSelection(view) {
  const picked = [...view.picked];
  const isEmpty = picked.length === 0;
  byId("invitation").hidden = !isEmpty;
  byId("figures").hidden = isEmpty;
  byId("selection").hidden = isEmpty;
  if (isEmpty) return;

  const selection = selectionOf(picked);
  const skills = selection.skills.map((skill) => skill.name).join(", ");
  showCost(selection);
  byId("count").textContent = plural(selection.rules.length, "rule");
  byId("skills").textContent = `With the router of ${selection.entrySkill.name}, and the index of ${skills}.`;
  byId("closure").replaceChildren(...selection.rules.map((rule) => selectedItem(rule, selection.reasons.get(rule))));
  byId("review").replaceChildren(...reviewLinks(selection.review));
  byId("command").textContent = packCommand(picked);
}
