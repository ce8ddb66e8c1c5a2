// The skills, sections and rules in the sidebar. CONTENTS comes from contents.js, whose shape contents.py describes.

const isThisPage = (listed) => listed.address === document.body.dataset.page;
const holdsThisPage = (section) => section.rules.some(isThisPage);

function navigationItem(listed, ...children) {
  const link = linkTo(listed.address, ...children);
  if (isThisPage(listed)) link.setAttribute("aria-current", "page");
  return element("li", {}, link);
}

// An item that unfolds. What it holds is made only then, so that a page of a large site loads as fast as any other.
function branch(title, isOpen, makeItems) {
  const list = element("ul", {});
  const details = element("details", { open: isOpen }, element("summary", {}, ...withCode(title)), list);
  const fill = () => {
    if (details.open && !list.hasChildNodes()) makeItems().forEach((item) => list.append(item));
  };
  details.addEventListener("toggle", fill);
  fill();
  return element("li", {}, details);
}

function ruleItems(section) {
  const title = (rule) => element("span", {}, ...withCode(rule.title));
  return section.rules.map((rule) => navigationItem(rule, codeName(rule), " ", title(rule)));
}

function sectionItems(section) {
  if (!section.title) return ruleItems(section);
  return [branch(section.title, holdsThisPage(section), () => ruleItems(section))];
}

function skillItem(skill) {
  if (skill.sections.length === 0) return navigationItem(skill, skill.title);
  const isOpen = isThisPage(skill) || skill.sections.some(holdsThisPage);
  const items = () => [navigationItem(skill, "All rules"), ...skill.sections.flatMap(sectionItems)];
  return branch(skill.title, isOpen, items);
}

function showNavigation() {
  const sidebar = byId("contents");
  sidebar.append(element("h2", {}, "Skills"), element("ul", { className: "skills" }, ...CONTENTS.map(skillItem)));

  const revealThisPage = () => {
    const current = sidebar.querySelector("[aria-current]");
    if (current && current.offsetTop + current.offsetHeight > sidebar.clientHeight) {
      sidebar.scrollTop = current.offsetTop - sidebar.clientHeight / 2;
    }
  };
  revealThisPage();
  sidebar.addEventListener("toggle", revealThisPage); // on a phone, it has a size only once it is opened
}

showNavigation();
