// The panel with the report's own tables: those that an answer cites, or one that the user finds.

import { call } from "./api.js";
import { $, attempt, button, count, el, fill } from "./dom.js";
import { drawSheet, revealEvidence } from "./sheet.js";

const state = { report: null, evidence: [], tables: [], wanted: null, picked: null };

export const openTables = () => state.tables;
export const onCellPicked = (handler) => (state.picked = handler);
export const focusTable = () => ($("#sheets [tabindex='0'][data-reference]") ?? $("#search")).focus();

export function closeSource() {
  Object.assign(state, { tables: [], wanted: null });
  $("aside").hidden = true;
  fill($("#working"));
}

// Shows every table that the evidence cites; with none, the excerpt `nearest`, or the report's first statement.
export async function openSource(reportId, evidence = [], nearest = null) {
  const wanted = (state.wanted = {});
  const report = state.report?.id === reportId ? state.report : await call("GET", `reports/${reportId}`);
  if (state.wanted !== wanted) return; // something else was chosen meanwhile
  Object.assign(state, { report, evidence: evidence.filter((item) => item.kind !== "question") });
  const cited = [...new Set(state.evidence.map((item) => item.excerpt))];
  $("#search").value = "";
  $("#search").placeholder = `Find among ${count(report.excerpts.filter((item) => item.rows).length, "table")}`;
  await show(cited.length ? cited : [nearest ?? inOrder()[0]]);
}

async function show(tables) {
  const wanted = (state.wanted = {});
  const { report, evidence } = state;
  const excerpts = await Promise.all(tables.map((index) => call("GET", `reports/${report.id}/excerpts/${index}`)));
  if (state.wanted !== wanted) return;
  state.tables = tables;
  const sheets = tables.map((index, at) =>
    drawSheet(excerpts[at], report.excerpts[index], evidence.filter((item) => item.excerpt === index)),
  );
  $("aside").hidden = false;
  fill($("#sheets"), sheets);
  sheets.forEach(revealEvidence);
}

// The main statements, then the other tables, then the passages.
function inOrder() {
  const { excerpts, statements } = state.report;
  const rest = [...excerpts.keys()].filter((index) => !statements.includes(index));
  return [...statements, ...rest.filter((index) => excerpts[index].rows), ...rest.filter((index) => !excerpts[index].rows)];
}

function listContents() {
  const words = $("#search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const entry = (index) => {
    const { title, statement, sheet, rows, lines } = state.report.excerpts[index];
    const name = `${statement ?? ""} ${title} ${sheet}`.toLowerCase();
    const wanted = words.filter((word) => !name.includes(word));
    const matching = lines.filter((line) => wanted.every((word) => line.toLowerCase().includes(word)));
    if (wanted.length && !matching.length) return null;
    // Tables often share a title, so each also shows its place and its first lines, or those that match.
    const detail = [statement, rows ? sheet : "text", matching.slice(0, 4).join("; ").slice(0, 200)].filter(Boolean);
    const label = [el("strong", {}, title || state.report.name), el("span.quiet", {}, detail.join(" · "))];
    return el("li", {}, button(label, () => choose(index)));
  };
  const entries = inOrder().map(entry).filter(Boolean);
  fill($("#contents"), entries.length ? entries : el("li.quiet", {}, "No title or line has those words."));
  $("#contents").hidden = false;
}

async function choose(index) {
  await attempt($("#source-error"), () => show([index]));
  $("#search").value = "";
  ($("#sheets [tabindex='0'][data-reference]") ?? $("#sheets .scroll")).focus({ preventScroll: true });
}

const inContents = (element) => element === $("#search") || $("#contents").contains(element);

$("#search").oninput = $("#search").onclick = listContents;
$("#contents").onmousedown = (event) => event.preventDefault(); // Safari would take the focus away, and close it
$("aside").addEventListener("focusout", ({ relatedTarget }) => inContents(relatedTarget) || ($("#contents").hidden = true));
$("aside").addEventListener("keydown", (event) => {
  if (!inContents(event.target)) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") {
    $("#search").focus();
    $("#contents").hidden = true;
  } else if (step || (event.key === "Enter" && event.target === $("#search"))) {
    event.preventDefault();
    if ($("#contents").hidden) listContents();
    const stops = [$("#search"), ...$("#contents").querySelectorAll("button")];
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else stops[1]?.click();
  }
});
for (const type of ["click", "keydown"]) {
  $("#sheets").addEventListener(type, (event) => {
    const { reference } = event.target.dataset;
    if (!reference || (type === "keydown" && event.key !== "Enter")) return;
    event.preventDefault();
    state.picked?.(reference);
  });
}
$("#close-source").onclick = () => {
  closeSource();
  ($("main .selected button, main button.selected") ?? $("main")).focus();
};
