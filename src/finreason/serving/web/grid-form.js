// Choosing a grid's rows, reports, periods and scale.

import { call } from "./api.js";
import { $, attempt, el, errorLine, fill } from "./dom.js";
import { library } from "./library.js";

const USUAL_ROWS = ["revenue", "operating income", "net income", "operating margin", "free cash flow", "total assets"];
const SCALES = { "": "As most reports have it", unit: "Units", thousand: "Thousands", million: "Millions", billion: "Billions" };

const field = (name, hint, control) => el("label.field", {}, el("strong", {}, name), el("span.quiet", {}, hint), control);

export async function gridForm(page, signal, id) {
  const grid = id ? await call("GET", `grids/${id}`) : null;
  const rows = el("textarea", { rows: 8, value: (grid?.rows.map((row) => row.label) ?? USUAL_ROWS).join("\n") });
  const periods = el("input", { value: grid?.periods.join("; ") ?? "", placeholder: "2023; 2024" });
  const name = el("input", { value: grid?.name ?? "" });
  const scale = el("select", {}, Object.entries(SCALES).map(([value, text]) => el("option", { value }, text)));
  scale.value = grid?.scale ?? "";
  const [choices, errors] = [el("div.choices"), errorLine()];
  const chosen = new Set(grid?.reports ?? (library.reports.length === 1 ? [library.reports[0].id] : []));

  function listReports() {
    const choice = (report) => {
      const onchange = ({ target }) => (target.checked ? chosen.add(report.id) : chosen.delete(report.id));
      const box = el("input", { type: "checkbox", checked: chosen.has(report.id), onchange });
      return el("label", {}, box, ` ${report.company} `, el(report.company ? "span.quiet" : "span", {}, report.name));
    };
    fill(choices, library.reports.map(choice), el("p.quiet", {}, "Drop files on this page to add more."));
  }

  async function save() {
    if (!chosen.size) throw new Error("Choose at least one report.");
    const body = {
      reports: [...chosen],
      rows: rows.value.split("\n"),
      // A comma parts periods too, unless it is the one in a date such as June 30, 2024.
      periods: periods.value.split(/;|(?<![A-Za-z]{3}\.? \d{1,2}),/).map((period) => period.trim()),
      scale: scale.value || null,
      name: name.value,
    };
    location.hash = `#/grids/${(await (id ? call("PUT", `grids/${id}`, body) : call("POST", "grids", body))).id}`;
  }

  function onAdded(event) {
    event.preventDefault();
    event.detail.forEach((report) => chosen.add(report));
    listReports();
  }

  function onsubmit(event) {
    event.preventDefault();
    const submit = Object.assign($("button.primary", page), { disabled: true });
    attempt(errors, save).finally(() => (submit.disabled = false));
  }

  if (signal.aborted) return;
  library.addEventListener("added", onAdded, { signal });
  listReports();
  document.title = "Grid · finreason";
  fill(
    page,
    el("h1", {}, id ? "Change the grid" : "New grid"),
    el(
      "form.grid-form",
      { onsubmit },
      field("Rows", "A measure or a question on each line. Each column adds its own period.", rows),
      el("fieldset", {}, el("legend", {}, "Reports"), choices),
      field("Periods", "Leave this empty for each report's latest two.", periods),
      field("Scale", "Currencies are not converted.", scale),
      field("Name", "Optional.", name),
      el("div.bar", {}, el("button.primary", {}, "Fill the grid")),
      errors,
    ),
  );
  rows.focus();
}
