// Which view an address shows. A view gets a signal that is aborted when the user leaves it.

import { $, attempt, el, errorLine, fill } from "./dom.js";
import { gridView } from "./grid.js";
import { gridForm } from "./grid-form.js";
import { markCurrent, refreshLists } from "./library.js";
import { reportView } from "./report.js";
import { closeSource } from "./source.js";
import { welcomeView } from "./welcome.js";

const VIEWS = [
  [/^#\/reports\/(\w+)(?:\/answers\/(\w+))?$/, reportView],
  [/^#\/grids\/(?:new|(\w+)\/edit)$/, gridForm],
  [/^#\/grids\/(\w+)(?:\/answers\/(\w+))?$/, gridView],
  [/^/, welcomeView],
];
let leaving = new AbortController();

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [pattern, view] = VIEWS.find(([pattern]) => pattern.test(location.hash));
  const [errors, page] = [errorLine(), el("div.view")];
  closeSource();
  markCurrent();
  fill($("main"), errors, page);
  await attempt(errors, async () => {
    await refreshLists(); // the first request, so a token is asked for before anything else
    if (!signal.aborted) await view(page, signal, ...pattern.exec(location.hash).slice(1));
  });
}

addEventListener("hashchange", () => {
  $("main").focus();
  show();
});
show();
