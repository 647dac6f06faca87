// The lists of reports and grids, and adding to them.

import { call } from "./api.js";
import { $, attempt, count, el, fill } from "./dom.js";

export const library = Object.assign(new EventTarget(), { reports: [], grids: [] });

export async function refreshLists() {
  const [{ reports }, { grids }] = await Promise.all([call("GET", "reports"), call("GET", "grids")]);
  Object.assign(library, { reports, grids });
  const item = (href, name, detail) =>
    el("li", {}, el("a", { href, title: name }, el("span", {}, name), detail && el("span.quiet", {}, detail)));
  const detail = (report) => [report.company && report.name, report.answers && count(report.answers, "answer")];
  const none = () => el("li.quiet", {}, "None yet");
  const links = reports.map((one) =>
    item(`#/reports/${one.id}`, one.company || one.name, detail(one).filter(Boolean).join(" · ")),
  );
  fill($("#reports"), links.length ? links : none());
  fill($("#grids"), grids.length ? grids.map((grid) => item(`#/grids/${grid.id}`, grid.name)) : none());
  markCurrent(false);
}

export function markCurrent(closeMenu = true) {
  for (const link of document.querySelectorAll("#lists a")) {
    link.ariaCurrent = location.hash.startsWith(link.hash) ? "page" : null;
  }
  if (closeMenu) $("#menu").ariaExpanded = false;
}

export function upload(file) {
  const form = new FormData();
  form.append("file", file);
  return call("POST", "reports", form);
}

// A file that cannot be read does not stop the others. A view may take the reports, by cancelling "added".
async function uploadAll(files) {
  const [added, failures] = [[], []];
  for (const [index, file] of files.entries()) {
    $("#reading").textContent = `Reading ${file.name}${files.length > 1 ? ` (${index + 1} of ${files.length})` : ""}…`;
    await upload(file).then(
      (report) => added.push(report.id),
      ({ message }) => failures.push(message.startsWith(file.name) ? message : `${file.name}: ${message}`),
    );
  }
  $("#reading").textContent = "";
  if (added.length) {
    await refreshLists();
    const untaken = library.dispatchEvent(new CustomEvent("added", { detail: added, cancelable: true }));
    if (untaken) location.hash = `#/reports/${added.at(-1)}`;
  }
  if (failures.length) throw new Error(failures.join("\n"));
}

const add = (files) => files.length && attempt($("#upload-error"), () => uploadAll(files));

$("#add").onclick = () => $("#file").click();
$("#menu").onclick = () => ($("#menu").ariaExpanded = $("#menu").ariaExpanded !== "true");
$("#file").onchange = () => {
  add([...$("#file").files]);
  $("#file").value = ""; // so that the same file can be chosen again after an edit
};
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") add([...event.dataTransfer.files]);
  });
}
