// One table or passage as it was read, with the cited cells lit. Its name and headers stay in view.

import { $, el, withArrowKeys } from "./dom.js";

function drawCell(excerpt, row, column, evidence) {
  const text = excerpt.shown[row][column] || excerpt.table[row][column];
  const address = excerpt.addresses[row][column];
  const cell = column ? el("td", {}, text) : el("th.label", { scope: "row" }, text);
  if (address) cell.dataset.reference = excerpt.prefix + address;
  cell.title = [address, excerpt.units[row]?.[column]].filter(Boolean).join(" · ");
  const cites = (item) => item.row === row && (item.kind === "row" ? column > 0 : item.column === column);
  cell.classList.toggle("used", evidence.some(cites));
  cell.classList.toggle("grouped", !column && Boolean(excerpt.sections[row]));
  return cell;
}

function drawTable(excerpt, evidence) {
  const ruler = (name) => el("td.ruler", {}, name);
  const header = (text, column) =>
    el(column ? "th" : "th.label", { scope: "col" }, el("span.ruler", {}, excerpt.column_names[column]), text);
  const headers = excerpt.table[0].map((text, column) => header(excerpt.shown[0][column] || text, column));
  const [body, figures] = [el("tbody"), []];
  for (let row = 1; row < excerpt.table.length; row++) {
    const section = excerpt.sections[row];
    if (section && section !== excerpt.sections[row - 1]) {
      body.append(el("tr", {}, ruler(), el("th.label.group", {}, section), el("td", { colSpan: headers.length - 1 })));
    }
    const cells = excerpt.table[row].map((_, column) => drawCell(excerpt, row, column, evidence));
    figures.push(cells.map((cell) => (cell.dataset.reference ? cell : null)));
    body.append(el("tr", {}, ruler(excerpt.row_names[row]), cells));
  }
  const table = el("table", {}, el("thead", {}, el("tr", {}, ruler(), headers)), body);
  withArrowKeys(table, figures, $("td.used[data-reference]", table) ?? undefined);
  return table;
}

function commonest(values) {
  const counts = new Map();
  values.forEach((value) => counts.set(value, (counts.get(value) ?? 0) + 1));
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

export function drawSheet(excerpt, { sheet, statement }, evidence) {
  const lit = (at) => evidence.some((item) => item.kind === "sentence" && item.sentence === at);
  const parts = [...excerpt.pre_text, ...excerpt.post_text].map((text, at) => el(lit(at) ? "p.used" : "p", {}, text));
  if (excerpt.table.length) parts.splice(excerpt.pre_text.length, 0, drawTable(excerpt, evidence));
  const title = excerpt.title || statement || (excerpt.table.length ? "Table" : "Text");
  const detail = [sheet, commonest(excerpt.units.flat().filter(Boolean))].filter(Boolean).join(" · ");
  return el(
    "section.sheet",
    { ariaLabel: title },
    el("h2", { title }, el("span", {}, title), el("span.quiet", {}, detail)),
    el("div.scroll", { tabIndex: excerpt.table.length ? -1 : 0 }, parts),
  );
}

// Scrolls the lit cells to the middle of the room that the fixed headers and labels leave.
export function revealEvidence(sheet) {
  const box = $(".scroll", sheet);
  const lit = [...box.querySelectorAll(".used")].map((cell) => cell.getBoundingClientRect());
  if (!lit.length) return;
  const view = box.getBoundingClientRect();
  const corner = $("td.used", box) && $("thead .label", box).getBoundingClientRect();
  const [top, left] = corner ? [view.top + corner.height, corner.right] : [view.top, view.left];
  const offset = (from, to, start, end) => {
    const last = Math.max(...lit.map((cell) => cell[to]));
    const span = last - lit[0][from] <= end - start ? last : lit[0][to]; // all of them, if they fit
    return span <= end ? 0 : (lit[0][from] + span - start - end) / 2;
  };
  box.scrollBy(offset("left", "right", left, view.left + box.clientWidth), offset("top", "bottom", top, view.top + box.clientHeight));
}
