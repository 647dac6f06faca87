// Building the page. Whatever comes from a report or a user becomes a text node, never markup.

export const $ = (selector, within = document) => within.querySelector(selector);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const isNarrow = () => matchMedia("(max-width: 60rem)").matches;

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

// el("p.quiet", { title: "…" }, "text", otherElement). Children that are false or null are left out.
export function el(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes.filter(Boolean));
  element.append(...present(children));
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...present(children));
export const button = (text, onclick, kind = "") => el(`button.${kind}`, { type: "button", onclick }, text);
export const errorLine = () => el("p.error", { role: "alert" });

// Runs an action, and shows its failure in `line`, which stands beside the control that started it.
export async function attempt(line, action) {
  line.textContent = "";
  try {
    return await action();
  } catch (error) {
    line.textContent = error.message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
    line.scrollIntoView({ block: "nearest" });
  }
}

export function confirmed(question) {
  const dialog = $("#confirm");
  $("#confirm-text").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "delete")));
}

// Makes a table one stop for the Tab key. The arrow keys move among `rows`, a list of lists of elements.
export function withArrowKeys(table, rows, first = rows.flat().find(Boolean)) {
  const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  const cells = rows.flat().filter(Boolean);
  const stopAt = (chosen) => cells.forEach((cell) => (cell.tabIndex = cell === chosen ? 0 : -1));
  stopAt(first);
  table.addEventListener("focusin", ({ target }) => cells.includes(target) && stopAt(target));
  table.addEventListener("keydown", (event) => {
    let row = rows.findIndex((line) => line.includes(event.target));
    if (row < 0 || !steps[event.key]) return;
    event.preventDefault();
    let column = rows[row].indexOf(event.target);
    do {
      row += steps[event.key][0];
      column += steps[event.key][1];
    } while (rows[row]?.[column] === null);
    rows[row]?.[column]?.focus();
  });
}
