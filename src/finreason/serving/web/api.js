// Requests to the service. One that needs the token waits for it, and is then sent again.

import { $, attempt, button, el } from "./dom.js";

let unlocking = null;

function unlock(refused) {
  const dialog = $("#unlock");
  unlocking ??= new Promise((resolve) => {
    $(".error", dialog).textContent = refused ? "That token is not the right one." : "";
    $("#token").value = "";
    dialog.showModal();
    $("form", dialog).onsubmit = (event) => {
      event.preventDefault();
      // A header holds ASCII only, as every real token does.
      sessionStorage.setItem("token", $("#token").value.trim().replace(/[^ -~]/g, "?"));
      dialog.close();
    };
    dialog.onclose = () => {
      unlocking = null;
      resolve();
    };
  });
  return unlocking;
}

async function send(method, path, body) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const json = body && !(body instanceof FormData);
  if (json) headers["Content-Type"] = "application/json";
  const response = await fetch(`v1/${path}`, { method, headers, body: json ? JSON.stringify(body) : body }).catch(() => {
    throw new Error("The service cannot be reached. Try again once it is back.");
  });
  if (response.status === 401) {
    if (token === sessionStorage.getItem("token")) await unlock(Boolean(token));
    return send(method, path, body);
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.error ?? `The service answered with status ${response.status}.`);
}

export async function call(method, path, body) {
  const response = await send(method, path, body);
  return response.status === 204 ? null : response.json();
}

// A link could not carry the token, so the file is fetched first.
async function download(path) {
  const response = await send("GET", path);
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function exportButtons(path, errors) {
  return ["xlsx", "csv"].map((kind) =>
    button(`Export ${kind.toUpperCase()}`, () => attempt(errors, () => download(`${path}/export.${kind}`))),
  );
}
