// Starts the console: the sign-in page, or the pages behind it.

import { resume, session, signIn } from "./core/api.js";
import { fill } from "./core/dom.js";
import { failure, loading } from "./core/widgets.js";
import { signInPage } from "./pages/sign-in.js";
import { openShell } from "./shell.js";

const KEY_PREFIX = "#key=";

const app = document.getElementById("app");
let shell = null;

function clear() {
  shell?.abort();
  document.title = "Passerby";
  for (const open of document.querySelectorAll("dialog, .toast")) open.remove();
}

function enter() {
  clear();
  shell = new AbortController();
  openShell(app, shell.signal);
}

function askForKey(error) {
  clear();
  fill(app, signInPage(enter, error));
  app.querySelector("input").focus();
}

/** The key that a link carries, taken out of the address and the tab's history. */
function takeKey() {
  if (!location.hash.startsWith(KEY_PREFIX)) return null;
  const key = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("key");
  history.replaceState(null, "", "#/");
  return key;
}

async function start(key) {
  clear();
  fill(app, loading());
  try {
    await (key ? signIn(key) : resume());
    enter();
  } catch (error) {
    if (key) askForKey(error);
    else if (error.status === 401) askForKey();
    else
      fill(
        app,
        failure(error, () => start()),
      );
  }
}

session.addEventListener("end", () => askForKey());
window.addEventListener("hashchange", () => {
  const key = takeKey();
  if (key) start(key);
});
// A file dropped beside its target would otherwise replace the console.
for (const type of ["dragover", "drop"]) {
  window.addEventListener(type, (event) => event.target.type !== "file" && event.preventDefault());
}
start(takeKey());
