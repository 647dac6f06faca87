// A grid: measures down, reports and periods across. It fills while it is open, and each cell opens its working.

import { call, exportButtons } from "./api.js";
import { Card } from "./card.js";
import { drawChart } from "./chart.js";
import { $, attempt, button, confirmed, el, errorLine, fill, withArrowKeys } from "./dom.js";

const FILL_SECONDS = 1; // between two drawings
const MARKS = { right: "✓ ", corrected: "✎ " };

function drawHead(columns) {
  const starts = columns.filter((column, at) => column.report !== columns[at - 1]?.report);
  const span = ({ report }) => columns.filter((column) => column.report === report).length;
  const title = (column) =>
    el("th.report.first", { scope: "colgroup", colSpan: span(column) }, el("a", { href: `#/reports/${column.report}` }, column.title));
  const period = (column) => el(starts.includes(column) ? "th.first" : "th", { scope: "col" }, column.period);
  return el("thead", {}, el("tr", {}, el("td.label", { rowSpan: 2 }), starts.map(title)), el("tr", {}, columns.map(period)));
}

function cellText({ answer, value, text, note, verdict }) {
  if (!answer) return "…";
  if (value === null) return verdict === "wrong" ? "wrong" : "can't tell";
  return `${MARKS[verdict] ?? (note ? "* " : "")}${text}`;
}

export async function gridView(page, signal, id, answerId) {
  let grid = await call("GET", `grids/${id}`);
  let [selected, charted] = [answerId, null];
  const [errors, box, chart] = [errorLine(), el("div.scroll.grid"), el("div.chart")];
  const [bar, progress] = [el("progress", { ariaLabel: "Cells answered" }), el("span.quiet", { role: "status" })];
  const resume = button("Go on filling", () => attempt(errors, fillCells));
  const cellNote = el("p.quiet");
  const cellOf = (answer) => grid.rows.flatMap((row) => row.cells).find((cell) => cell.answer === answer);

  function drawRow(row, r) {
    const name = button([row.label, " ", el("span.quiet", {}, row.unit)], () => toggleChart(r));
    Object.assign(name, { title: "Show this row as a chart", ariaPressed: charted === r });
    const cells = row.cells.map((cell, c) => {
      const opener = button(cellText(cell), () => cell.answer && attempt(errors, () => open(cell.answer)));
      opener.title = cell.note;
      opener.classList.toggle("quiet", cell.value === null);
      opener.classList.toggle("selected", Boolean(selected) && cell.answer === selected);
      return el(grid.columns[c].report === grid.columns[c - 1]?.report ? "td" : "td.first", {}, opener);
    });
    return el("tr", {}, el("th.label", { scope: "row" }, name), cells);
  }

  function draw() {
    const focused = [...box.querySelectorAll("tbody button")].indexOf(document.activeElement);
    const lines = grid.rows.map(drawRow);
    const table = el("table", {}, drawHead(grid.columns), el("tbody", {}, lines));
    const stops = lines.map((line) => [...line.querySelectorAll("button")]);
    withArrowKeys(table, stops, $(".selected", table) ?? undefined);
    fill(box, grid.total ? table : el("p.quiet", {}, "Its reports have been deleted. Change the grid to choose others."));
    stops.flat()[focused]?.focus({ preventScroll: true });
    Object.assign(bar, { max: grid.total || 1, value: grid.done, hidden: grid.done === grid.total });
    progress.textContent = `${grid.done} of ${grid.total} cells`;
    cellNote.textContent = cellOf(selected)?.value === null ? "" : (cellOf(selected)?.note ?? "");
    fill(chart, charted !== null && drawChart(grid.rows[charted], grid.columns));
  }

  function toggleChart(row) {
    charted = charted === row ? null : row;
    draw();
    chart.scrollIntoView({ block: "nearest" });
  }

  async function refresh() {
    grid = await call("GET", `grids/${id}`);
    draw();
  }

  async function open(wanted) {
    selected = wanted;
    draw();
    const answer = await call("GET", `answers/${wanted}`);
    if (signal.aborted || selected !== wanted) return;
    history.replaceState(null, "", `#/grids/${id}/answers/${wanted}`);
    const card = new Card(answer, { onVerdict: refresh });
    card.setOpen(true);
    fill($("#working"), card.element, cellNote);
    await card.showSource();
    $(".selected", box)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  async function fillCells() {
    resume.hidden = true;
    try {
      while (grid.done < grid.total && !signal.aborted) {
        grid = await call("POST", `grids/${id}/fill?seconds=${FILL_SECONDS}`);
        draw();
      }
    } finally {
      resume.hidden = grid.done === grid.total;
    }
  }

  async function remove() {
    if (!(await confirmed(`Delete the grid “${grid.name}”? Its reports stay.`))) return;
    await call("DELETE", `grids/${id}`);
    location.hash = "#/";
  }

  if (signal.aborted) return;
  document.title = `${grid.name} · finreason`;
  const tools = [
    button("Change", () => (location.hash = `#/grids/${id}/edit`)),
    exportButtons(`grids/${id}`, errors),
    button("Delete grid", () => attempt(errors, remove)),
  ];
  const legend = "Choose a cell for its working, or a row's name for a chart. Costs and payments are positive. * has a note, ✓ is confirmed, ✎ is corrected.";
  fill(
    page,
    el("header", {}, el("h1", {}, grid.name), el("div.bar.small", {}, tools, bar, progress, resume), errors),
    box,
    el("p.quiet", {}, legend),
    chart,
  );
  draw();
  await attempt(errors, () => Promise.all([fillCells(), answerId && open(answerId)]));
}
