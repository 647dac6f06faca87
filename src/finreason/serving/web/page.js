// Whatever comes from a report or a user reaches the page through textContent, never as markup.

const $ = (selector, within = document) => within.querySelector(selector);
const state = { token: "", report: null, selected: null, shown: null, busy: false, retry: null };

function make(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

async function call(path, body) {
  const headers = state.token ? { Authorization: `Bearer ${state.token}` } : {};
  const json = body && !(body instanceof FormData);
  if (json) headers["Content-Type"] = "application/json";
  const request = { method: body ? "POST" : "GET", headers, body: json ? JSON.stringify(body) : body };
  const response = await fetch(`v1/${path}`, request).catch(() => {
    throw new Error("The service cannot be reached.");
  });
  $("#token-form").hidden = response.status !== 401;
  if (response.status === 401) {
    $("#token").focus();
    throw new Error(state.token ? "That token is not the right one." : "This service needs its access token.");
  }
  const result = await response.json().catch(() => ({ error: `The service answered ${response.status}.` }));
  if (!response.ok) throw new Error(result.error);
  return result;
}

function enableControls() {
  $("#question").disabled = !state.report;
  $("#ask").disabled = !state.report || state.busy;
  $("#follow-up").disabled = !state.selected || state.busy;
  $("#file").disabled = state.busy;
}

// Runs one action, and shows its error. A refused action runs again once the token is given.
async function attempt(action) {
  $("#error").hidden = true;
  try {
    await action();
  } catch (error) {
    state.retry = action;
    Object.assign($("#error"), { textContent: error.message, hidden: false });
  }
}

function exclusively(action) {
  return attempt(async () => {
    if (state.busy) return;
    state.busy = true;
    enableControls();
    try {
      await action();
    } finally {
      state.busy = false;
      enableControls();
    }
  });
}

// The report

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

async function upload(file) {
  const form = new FormData();
  form.append("file", file);
  const before = $("#file-detail").textContent;
  $("#file-detail").textContent = `Reading ${file.name}…`;
  const report = await call("reports", form).finally(() => ($("#file-detail").textContent = before));
  Object.assign(state, { report, selected: null });
  const tables = report.excerpts.filter((item) => item.rows).length;
  const passages = report.excerpts.length - tables;
  const found = [tables && count(tables, "table"), passages && count(passages, "passage")].filter(Boolean);
  $("#file-name").textContent = report.name;
  $("#file-detail").textContent = [`${found.join(" and ")}.`, ...report.notes].join(" ");
  $("#answers").replaceChildren();
  const options = report.excerpts.map(
    (item, index) => new Option(`${item.title || report.name}${item.rows ? "" : " (text)"}`, index),
  );
  $("#contents").replaceChildren(...options);
  $("#contents").hidden = false;
  await showExcerpt(Math.max(0, report.excerpts.findIndex((item) => item.rows)));
  enableControls();
  $("#question").focus();
}

const letter = (index) => (index < 26 ? "" : letter(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));

// A cell of a workbook or CSV file is shown with the address that a spreadsheet gives it.
function ownAddress(place = "") {
  const inWorkbook = /!([A-Z]+)(\d+)$/.exec(place);
  const inText = /^line (\d+), column (\d+)$/.exec(place);
  if (inWorkbook) return { column: inWorkbook[1], row: inWorkbook[2] };
  return inText && { column: letter(inText[2] - 1), row: inText[1] };
}

function drawTable(excerpt, evidence) {
  const table = make("table");
  const addresses = excerpt.places.map((row) => row.map((place) => ownAddress(place)));
  const rulers = excerpt.table[0].map((_, column) => addresses.find((row) => row[column])?.[column].column ?? "");
  table.insertRow().append(...["", ...rulers].map((text) => make("td", text, "ruler")));
  excerpt.shown.forEach((cells, row) => {
    const section = excerpt.sections[row];
    if (section && section !== excerpt.sections[row - 1]) {
      const group = Object.assign(make("th", section, "group"), { colSpan: cells.length });
      table.insertRow().append(make("td", "", "ruler"), group);
    }
    const number = addresses[row]?.findLast(Boolean)?.row ?? "";
    const line = table.insertRow();
    line.append(make("td", number, "ruler"));
    cells.forEach((text, column) => {
      const heading = row === 0 || column === 0;
      const cell = make(heading ? "th" : "td", text || excerpt.table[row][column]);
      if (heading) cell.scope = row ? "row" : "col";
      if (column === 0) cell.className = section ? "label grouped" : "label";
      const value = /-?\d[\d,]*(\.\d+)?%?/.exec(excerpt.table[row][column])?.[0].replaceAll(",", "");
      if (!heading && value) cell.dataset.operand = value.startsWith("-") ? `(${value})` : value;
      cell.title = [excerpt.units[row]?.[column], excerpt.places[row]?.[column]].filter(Boolean).join(" · ");
      const cites = (item) => item.row === row && (item.kind === "row" ? column > 0 : item.column === column);
      cell.classList.toggle("used", evidence.some(cites));
      line.append(cell);
    });
  });
  return table;
}

async function showExcerpt(index) {
  const wanted = (state.shown = {});
  const excerpt = await call(`reports/${state.report.id}/excerpts/${index}`);
  if (state.shown !== wanted) return; // another was chosen meanwhile
  const evidence = (state.selected?.answer.evidence ?? []).filter((item) => item.excerpt === index);
  const paragraphs = [...excerpt.pre_text, ...excerpt.post_text].map((text, at) =>
    make("p", text, evidence.some((item) => item.kind === "sentence" && item.sentence === at) ? "used" : ""),
  );
  if (excerpt.table.length) paragraphs.splice(excerpt.pre_text.length, 0, drawTable(excerpt, evidence));
  $("#contents").value = index;
  $("#excerpt").replaceChildren(...paragraphs);
  $("#excerpt .used")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// Answers

async function select(card, answer) {
  state.selected?.card.classList.remove("selected");
  state.selected = { card, answer };
  card.classList.add("selected");
  enableControls();
  await showExcerpt(answer.excerpt ?? Number($("#contents").value));
}

async function judge(card, answer, right, correction = null) {
  const saved = await call(`answers/${answer.id}/feedback`, { right, correction });
  $(".right", card).ariaPressed = right;
  $(".wrong", card).ariaPressed = !right;
  $(".correct", card).hidden = right || Boolean(saved.program);
  const choices = saved.program ? [] : saved.candidates;
  let message = right ? "Marked right." : "Marked wrong.";
  if (correction && saved.program) message = `Corrected to ${saved.program}`;
  else if (choices.length) message = "Saved. Which of these is the working?";
  else if (correction) message = "Saved for review: no working was found for that number.";
  $(".saved", card).textContent = message;
  $(".candidates", card).replaceChildren(
    ...choices.map(({ program }) =>
      Object.assign(make("button", program), { onclick: () => attempt(() => judge(card, answer, false, program)) }),
    ),
  );
  if (!$(".correct", card).hidden) $(".correction", card).focus();
}

function drawAnswer(answer, follows) {
  const card = $("#answer-template").content.firstElementChild.cloneNode(true);
  card.classList.toggle("declined", answer.answer === null);
  card.classList.toggle("follows", follows);
  $(".question", card).textContent = answer.question;
  $(".display", card).textContent = answer.display;
  $(".confidence", card).textContent = answer.answer === null ? "" : `${Math.floor(100 * answer.confidence)}% confident`;
  $(".steps", card).append(...answer.steps.map((step) => make("li", step)));
  $(".steps", card).title = answer.program ?? "";
  for (const item of answer.evidence) {
    const line = make("li");
    line.append(make("mark", item.text), ` ${item.context} (${item.place})`);
    $(".evidence", card).append(line);
  }
  $(".stamp", card).textContent = `audit id ${answer.id}`;
  $(".stamp", card).title = `model ${answer.version}`;
  $(".right", card).onclick = () => attempt(() => judge(card, answer, true));
  $(".wrong", card).onclick = () => attempt(() => judge(card, answer, false));
  $(".correct", card).onsubmit = (event) => {
    event.preventDefault();
    attempt(() => judge(card, answer, false, $(".correction", card).value));
  };
  card.addEventListener("focusin", () => state.selected?.card === card || attempt(() => select(card, answer)));
  return card;
}

async function ask(question, after) {
  const answer = await call("ask", { report: state.report.id, question, after });
  const card = drawAnswer(answer, Boolean(after));
  $("#answers").prepend(card);
  if ($("#question").value === question) $("#question").value = "";
  await select(card, answer);
  $("#question").focus();
}

// Wiring

$("#ask-form").onsubmit = (event) => {
  event.preventDefault();
  const question = $("#question").value;
  const after = event.submitter === $("#follow-up") ? state.selected.answer.id : null;
  exclusively(() => ask(question, after));
};
$("#token-form").onsubmit = (event) => {
  event.preventDefault();
  state.token = $("#token").value.trim();
  attempt(state.retry);
};
$("#file").onchange = () => {
  const [file] = $("#file").files;
  $("#file").value = ""; // so that the same file can be chosen again after an edit
  if (file) exclusively(() => upload(file));
};
$("#contents").onchange = () => attempt(() => showExcerpt(Number($("#contents").value)));
$("#excerpt").onclick = ({ target }) => {
  const form = state.selected && $(".correct", state.selected.card);
  if (!target.dataset.operand || !form || form.hidden) return;
  const input = $(".correction", form);
  input.value = (input.value.startsWith("=") ? "" : "=") + input.value + target.dataset.operand;
  input.focus();
};
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    const [file] = type === "drop" ? event.dataTransfer.files : [];
    if (file) exclusively(() => upload(file));
  });
}
