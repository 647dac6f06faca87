// One report: the question box, and the answers so far.

import { call, exportButtons } from "./api.js";
import { Card } from "./card.js";
import { attempt, button, confirmed, count, el, errorLine, fill, isNarrow } from "./dom.js";
import { refreshLists } from "./library.js";
import { openSource } from "./source.js";

const REMEMBERED = 3; // earlier turns that are sent with a question, besides those that they lean on
const FIRST_SHOWN = 200;

function heading(report) {
  const errors = errorLine();
  const tables = report.excerpts.filter((item) => item.rows).length;
  const passages = report.excerpts.length - tables;
  const found = [tables && count(tables, "table"), passages && count(passages, "passage")].filter(Boolean);
  async function remove() {
    if (!(await confirmed(`Delete ${report.name}, with every answer and correction on it?`))) return;
    await call("DELETE", `reports/${report.id}`);
    location.hash = "#/";
  }
  return el(
    "header",
    {},
    el("h1", {}, report.company || report.name),
    el("p.quiet", {}, [report.company && `${report.name}:`, `${found.join(" and ")}.`, ...report.notes].join(" ")),
    el(
      "div.bar.small",
      {},
      button("Tables", () => attempt(errors, () => openSource(report.id))),
      exportButtons(`reports/${report.id}`, errors),
      button("Delete report", () => attempt(errors, remove)),
    ),
    errors,
  );
}

export async function reportView(page, signal, id, answerId) {
  const report = await call("GET", `reports/${id}`);
  const box = el("input", { ariaLabel: "Question", autocomplete: "off", placeholder: "Ask about this report" });
  const [errors, context, offers] = [errorLine(), el("p.quiet.context"), el("div.chips")];
  const list = el("div.answers", { ariaLive: "polite" });
  const earlier = button("Show earlier answers", () => attempt(errors, () => load(cards.size * 5)));
  const cards = new Map();
  let [selected, asking] = [null, false];

  async function select(card, reveal = true) {
    if (signal.aborted) return;
    if (selected !== card) selected?.setOpen(false);
    selected = card;
    context.textContent = card ? `A follow-up continues from “${card.answer.question}”` : "";
    history.replaceState(null, "", `#/reports/${id}${card ? `/answers/${card.answer.id}` : ""}`);
    card?.setOpen(true);
    if (reveal) await (card ? card.showSource() : openSource(id));
    if (card && selected === card) card.element.scrollIntoView({ block: "nearest" });
  }

  async function remove({ answer }) {
    if (!(await confirmed(`Delete the answer to “${answer.question}”, and its follow-ups?`))) return;
    for (const gone of (await call("DELETE", `answers/${answer.id}`)).answers) {
      cards.get(gone)?.element.remove();
      cards.delete(gone);
    }
    box.focus();
    await Promise.all([select(newest(), !isNarrow()), refreshLists()]);
  }

  const newest = () => [...cards.values()].find((card) => card.element === list.firstElementChild) ?? null;

  function cardFor(answer) {
    if (!cards.has(answer.id)) cards.set(answer.id, new Card(answer, { onSelect: select, onDelete: remove, onRephrase }));
    return cards.get(answer.id);
  }

  function onRephrase(line, { question }) {
    const year = question.match(/\b(19|20)\d\d\b/g)?.at(-1);
    box.value = `What was ${line}${year ? ` in ${year}` : ""}?`;
    box.focus();
  }

  async function load(limit) {
    const { answers } = await call("GET", `reports/${id}/answers?limit=${Math.min(limit, 10_000)}`);
    fill(list, answers.reverse().map((answer) => cardFor(answer).element));
    earlier.hidden = answers.length < limit;
  }

  async function ask(question) {
    if (!question.trim()) throw new Error("Type a question first.");
    if (asking) throw new Error("The last question is still being answered.");
    asking = list.ariaBusy = true;
    const body = { report: id, question, after: selected?.answer.id, remember: REMEMBERED };
    const answer = await call("POST", "ask", body).finally(() => (asking = list.ariaBusy = false));
    list.prepend(cardFor(answer).element);
    if (box.value === question) box.value = "";
    [...offers.children].find((offer) => offer.textContent === question)?.remove();
    box.focus();
    await Promise.all([select(cardFor(answer)), refreshLists()]);
  }

  async function suggest() {
    const { questions } = await call("GET", `reports/${id}/suggestions`);
    const asked = new Set([...cards.values()].map((card) => card.answer.question));
    const fresh = questions.filter((question) => !asked.has(question));
    fill(offers, fresh.map((question) => button(question, () => attempt(errors, () => ask(question)))));
  }

  function onsubmit(event) {
    event.preventDefault();
    attempt(errors, () => ask(box.value));
  }

  await load(FIRST_SHOWN);
  if (answerId && !cards.has(answerId)) {
    const linked = await call("GET", `answers/${answerId}`).catch(() => null);
    if (linked?.report === id) list.append(cardFor(linked).element);
    else errors.textContent = "The answer at this address is no longer stored.";
  }
  if (signal.aborted) return;
  document.title = `${report.name} · finreason`;
  const form = el("form.bar", { onsubmit }, box, el("button.primary", {}, "Ask"));
  fill(page, heading(report), el("div.asking", {}, form, errors, context), list, earlier, offers);
  if (!isNarrow()) box.focus(); // a phone's keyboard would cover the answers
  const opened = select(cards.get(answerId) ?? newest(), cards.has(answerId) || !isNarrow());
  await Promise.all([opened, cards.size < 3 && suggest()]);
}
