// What some picked rules bring in and cost. DATA comes from data.js, whose shape picker.py describes.

const listedRules = CONTENTS.flatMap((skill) => skill.sections).flatMap((section) => section.rules);
const rules = DATA.rules.map((rule, place) => ({ ...rule, ...listedRules[place], skill: rule.name.split("/")[0] }));
const nodes = new Map([...DATA.skills, ...rules].map((node) => [node.name, node]));

const isRule = (node) => "skill" in node;
const canBePicked = (name) => nodes.has(name) && !nodes.get(name).disabled;

function tokensOf(files) {
  return [...new Set(files)].reduce((total, file) => total + DATA.fileTokens[file], 0);
}

// `picked` are names of rules and skills. The task starts from the skill of the first.
function selectionOf(picked) {
  const ownSkills = picked.map((name) => nodes.get(name).skill ?? name);
  const asked = [...picked, ...ownSkills].sort(); // in the order of `pack`, which then gives the same reasons
  const reasons = new Map(asked.map((name) => [nodes.get(name), DATA.reasonWhenAskedFor]));
  for (const cause of reasons.keys()) { // the loop also reaches what it adds
    for (const name of cause.brings) {
      if (!reasons.has(nodes.get(name))) reasons.set(nodes.get(name), cause.reason);
    }
  }

  const skills = DATA.skills.filter((skill) => reasons.has(skill));
  const selected = rules.filter((rule) => reasons.has(rule));
  const inDoubt = new Set(selected.flatMap((rule) => rule.reviewWith));
  const entrySkill = nodes.get(ownSkills[0]);
  return {
    entrySkill,
    skills,
    rules: selected,
    reasons,
    review: rules.filter((rule) => inDoubt.has(rule.name) && !reasons.has(rule)),
    tokens: tokensOf([entrySkill.router, ...[...reasons.keys()].flatMap((node) => node.reads)]),
    allHandbooks: tokensOf([...DATA.allHandbooks, ...skills.flatMap((skill) => skill.handbooks)]),
  };
}
