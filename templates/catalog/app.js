// Loads the list once, and shows the view that the address names.

import { listView } from "./list.js";
import { KEY, element, request } from "./shared.js";
import { skillView } from "./skill.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const signOut = /** @type {HTMLButtonElement} */ (document.querySelector("#sign-out"));

class SignedOut extends Error {}

/** @type {{list: import("./shared.js").List, view: HTMLElement} | undefined} */
let loaded;

/** @param {string} path */
async function load(path) {
  const response = await request(path);
  if (response.status === 401) throw new SignedOut();
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response.json();
}

async function currentView() {
  if (!loaded) {
    const list = await load("catalog/list.json");
    loaded = { list, view: listView(list) };
  }
  const name = decodeURIComponent(location.hash.slice("#/".length));
  document.title = name ? `${name} · Skills` : "Skills";
  if (!name) return loaded.view;
  const card = loaded.list.skills.find((skill) => skill.name === name);
  if (!card) throw new Error(`there is no skill “${name}”`);
  return skillView(card, await load(card.page), loaded.list.key);
}

function signInView() {
  const wasRefused = sessionStorage.getItem(KEY) !== null;
  sessionStorage.removeItem(KEY);
  const key = element("input", { type: "password", required: true, autocomplete: "off", pattern: "[ -~]+" });
  return element(
    "form",
    {
      className: "panel sign-in",
      onsubmit: (/** @type {Event} */ event) => {
        event.preventDefault();
        sessionStorage.setItem(KEY, key.value.trim());
        void show();
      },
    },
    element("h1", {}, "Sign in"),
    element("label", {}, "Caller key or admin token", key),
    wasRefused && element("p", { className: "error", role: "alert" }, "That key is unknown or revoked."),
    element("button", {}, "Sign in"),
  );
}

async function show() {
  const address = location.hash;
  const view = await currentView().catch((error) =>
    error instanceof SignedOut ? signInView() : element("p", { className: "error" }, `Cannot show this: ${error.message}`),
  );
  if (address !== location.hash) return;
  signOut.hidden = sessionStorage.getItem(KEY) === null;
  main.replaceChildren(view);
  scrollTo(0, 0);
}

signOut.addEventListener("click", () => {
  sessionStorage.removeItem(KEY);
  location.reload();
});
addEventListener("hashchange", show);
await show();
