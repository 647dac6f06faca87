// A grid's row as bars, grouped by report.

import { el } from "./dom.js";

const [SLOT, BAR, GAP, HEIGHT, TOP, BOTTOM] = [68, 48, 18, 130, 20, 56];

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const fitted = (text, width) => (text.length * 6.5 > width ? `${text.slice(0, width / 6.5 - 1)}…` : text);

export function drawChart(row, columns) {
  const values = row.cells.map((cell) => cell.value).filter((value) => typeof value === "number");
  if (row.unit === "mixed") return el("p.quiet", {}, "This row's cells have different units, so one chart would mislead.");
  if (!values.length) return el("p.quiet", {}, "This row has no figures to chart.");
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const y = (value) => TOP + (HEIGHT * (high - value)) / (high - low || 1);
  const foot = TOP + HEIGHT + BOTTOM;
  const shapes = [];
  let x = 0;
  for (const report of new Set(columns.map((column) => column.report))) {
    const own = [...columns.keys()].filter((at) => columns[at].report === report);
    const width = own.length * SLOT;
    shapes.push(svg("text", { x: x + width / 2, y: foot - 6, class: "name" }, fitted(columns[own[0]].title, width + GAP / 2)));
    for (const at of own) {
      const { value, text } = row.cells[at];
      const known = typeof value === "number";
      const [from, to] = known ? [y(Math.max(value, 0)), y(Math.min(value, 0))] : [y(0), y(0)];
      const kind = at === own.at(-1) ? "latest" : "earlier";
      if (known) shapes.push(svg("rect", { x: x + (SLOT - BAR) / 2, y: from, width: BAR, height: Math.max(to - from, 1), class: kind }));
      shapes.push(svg("text", { x: x + SLOT / 2, y: value < 0 ? to + 13 : from - 5 }, known ? text : "–"));
      shapes.push(svg("text", { x: x + SLOT / 2, y: foot - 22, class: "period" }, fitted(columns[at].period.slice(-12), SLOT + 12)));
      x += SLOT;
    }
    x += GAP;
  }
  const caption = `${row.label}${row.unit ? ` (${row.unit})` : ""}`;
  const spoken = columns.map(({ title, period }, at) => `${title} ${period}: ${row.cells[at].text || "none"}`).join("; ");
  const axis = svg("line", { x1: 0, x2: x - GAP, y1: y(0), y2: y(0) });
  const picture = svg("svg", { viewBox: `0 0 ${x - GAP} ${foot}`, width: x - GAP, role: "img", "aria-label": `${caption}. ${spoken}` }, axis, ...shapes);
  return el("figure", {}, el("figcaption", {}, caption), picture);
}
