// Small tools for the other scripts. An author's text reaches a page only through `element`, and so stays text.
"use strict";

const byId = (id) => document.getElementById(id);
const withCommas = (number) => number.toLocaleString("en");
const plural = (count, noun) => `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;

// A new element with these properties. Its children are elements or plain strings.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A link to an address that starts at the site's folder.
function linkTo(address, ...children) {
  return element("a", { href: document.body.dataset.root + address }, ...children);
}

function codeName(rule) {
  return element("span", { className: "code-name" }, rule.code);
}

// A title or a condition, with what stands in backticks set as code. `show` gives the children for a piece of text.
function withCode(text, show = (piece) => [piece]) {
  const isCode = (place) => place % 2 === 1;
  const pieces = text.split(/`([^`]+)`/);
  return pieces.flatMap((piece, place) => (isCode(place) ? element("code", {}, ...show(piece)) : show(piece)));
}
