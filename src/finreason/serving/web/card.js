// One answer: its figure, its working, and the user's verdict on it.

import { call } from "./api.js";
import { $, attempt, button, el, errorLine, fill } from "./dom.js";
import { insertReference } from "./formula.js";
import { focusTable, onCellPicked, openSource, openTables } from "./source.js";

function evidenceLine(item) {
  // The address is what the table's rulers show, so it stands for the place's row and column.
  const table = item.place.replace(/(^|, )(line|row) \d+, column \d+$|![A-Z]+\d+$/, "");
  const place = item.address ? [table, `cell ${item.address}`].filter(Boolean).join(", ") : item.place;
  return el("li", {}, el("mark", {}, item.text), ` ${item.context} (${place})`);
}

function working({ definition, steps, program, evidence }) {
  return [
    definition && el("p.definition", {}, definition),
    el("ol.steps", { title: program ?? "" }, steps.map((step) => el("li", {}, step))),
    el("ul.evidence", {}, evidence.map(evidenceLine)),
  ];
}

function verdictText({ right, program, value, candidates, left_out }) {
  if (candidates.length) return "Which of these is the working? Choose one, or give a formula.";
  if (value && !program) return `Saved for review: no working was found for ${value}. A formula would settle it.`;
  const said = right ? "Marked right." : program ? `Corrected to ${program}.` : "Marked wrong.";
  return left_out ? `${said} It gives no label for training: ${left_out}.` : said;
}

export class Card {
  // `on` may hold onSelect(card), onDelete(card), onVerdict() and onRephrase(line, answer).
  constructor(answer, on) {
    Object.assign(this, { answer, on, errors: errorLine(), status: el("p.quiet.saved", { role: "status" }) });
    this.box = el("input.correction", { ariaLabel: "Correction", autocomplete: "off", placeholder: "14.1%, or =B4-C4" });
    const onsubmit = (event) => {
      event.preventDefault();
      if (this.box.value.trim()) this.judge(false, this.box.value);
      else this.errors.textContent = "Type the right number or a formula, or click cells in the table.";
    };
    this.form = el(
      "form.correct",
      { hidden: true, onsubmit },
      el("div.bar", {}, this.box, el("button.primary", {}, "Correct"), button("Pick cells", focusTable)),
      el("p.quiet", {}, "Give the right number or a formula. B4 is a cell of the table on show; click a cell to add it."),
    );
    this.question = el("button.question", { type: "button", ariaExpanded: false }, answer.question);
    [this.result, this.working, this.candidates] = [el("p.result"), el("div"), el("div.candidates")];
    this.right = button("Right", () => this.judge(true));
    this.wrong = button("Wrong", () => this.judge(false));
    const verdict = el(
      "div.bar.small",
      {},
      this.right,
      this.wrong,
      on.onDelete && button("Delete", () => attempt(this.errors, () => on.onDelete(this))),
      el("span.stamp.quiet", {}, `model ${answer.version} · id ${answer.id}`),
    );
    const onclick = () => attempt(this.errors, () => (on.onSelect ? on.onSelect(this) : this.showSource()));
    const follows = answer.follows && answer.after && el("p.quiet.follows", {}, `↳ follows “${answer.after_question}”`);
    this.details = el("div", { hidden: true }, this.working, verdict, this.form, this.errors, this.status, this.candidates);
    this.element = el("article.answer", {}, el("div.summary", { onclick }, follows, this.question, this.result), this.details);
    this.draw();
  }

  get shown() {
    return this.answer.feedback?.corrected ?? this.answer;
  }

  setOpen(open) {
    this.element.classList.toggle("selected", open);
    this.details.hidden = !open;
    this.question.ariaExpanded = open;
    if (open) onCellPicked((reference) => this.form.offsetParent && insertReference(this.box, reference));
  }

  showSource() {
    return openSource(this.answer.report, this.shown.evidence, this.answer.excerpt);
  }

  draw() {
    const { answer, shown } = this;
    const { feedback } = answer;
    const declined = shown.answer === null;
    let remark = declined ? "" : `${Math.floor(100 * answer.confidence)}% confident`;
    if (feedback) remark = feedback.right ? "marked right" : "marked wrong";
    if (feedback?.corrected) remark = `corrected; the model said “${answer.display}”`;
    this.element.classList.toggle("declined", declined);
    this.element.classList.toggle("rejected", Boolean(feedback) && !feedback.right && !feedback.corrected);
    fill(this.result, el("strong.display", {}, shown.display), " ", el("span.quiet", {}, remark));
    const offer = (line) =>
      this.on.onRephrase ? button(line, () => this.on.onRephrase(line, answer)) : el("span.quiet", {}, `“${line}”`);
    const nearest = declined && answer.suggestions.length > 0;
    fill(this.working, working(shown), nearest && el("div.chips", {}, "Nearest lines:", answer.suggestions.map(offer)));
    // Under a corrected figure, "Right" would seem to confirm that figure, while it confirms the model's.
    this.right.textContent = feedback?.corrected ? "Undo: the model was right" : "Right";
    this.right.ariaPressed = feedback?.right === true;
    this.wrong.ariaPressed = feedback?.right === false;
    this.status.textContent = feedback ? verdictText(feedback) : "";
    const choice = (candidate) => button(working(candidate), () => this.judge(false, candidate.program));
    fill(this.candidates, (feedback?.candidates ?? []).map(choice));
  }

  judge(right, correction = null) {
    const excerpts = openTables();
    if (!correction) this.form.hidden = right;
    if (!correction && !right) this.box.focus();
    const send = async () => {
      const feedback = await call("POST", `answers/${this.answer.id}/feedback`, { right, correction, excerpts });
      const changed = feedback.program !== (this.answer.feedback?.program ?? null);
      this.answer.feedback = feedback;
      this.draw();
      if (correction && feedback.program) {
        this.form.hidden = true;
        this.box.value = "";
        this.question.focus();
      } else if (correction) $("button", this.candidates)?.focus();
      await Promise.all([changed && this.details.offsetParent && this.showSource(), this.on.onVerdict?.()]);
    };
    // One at a time, since the last to arrive counts.
    this.sending = Promise.resolve(this.sending).then(() => attempt(this.errors, send));
  }
}
