// All that the reader chose on the finder's page is kept in its address, so that a reload, Back or a link restores it.
"use strict";

const FILTERS = ["q", "skill", "impact"];
const ROWS_AT_A_TIME = 100;

// `picked` has the names of rules and skills, in the order in which they were ticked. Unlike codes, names never move.
function viewFromAddress() {
  const parameters = new URLSearchParams(location.search);
  const view = Object.fromEntries(FILTERS.map((name) => [name, parameters.get(name) ?? ""]));
  view.picked = new Set(parameters.getAll("pick"));
  view.rows = Math.max(Number.parseInt(parameters.get("rows")) || 0, ROWS_AT_A_TIME);
  return view;
}

function keepInAddress(view) {
  const parameters = new URLSearchParams(FILTERS.filter((name) => view[name]).map((name) => [name, view[name]]));
  for (const name of view.picked) parameters.append("pick", name);
  if (view.rows > ROWS_AT_A_TIME) parameters.set("rows", view.rows);
  const address = new URL(location.href);
  address.search = parameters.toString().replaceAll("%2F", "/");
  address.hash = "";
  history.replaceState(null, "", address);
}
