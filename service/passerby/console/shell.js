// The frame around every page: the navigation, the count of alerts, and who is signed in.

import { may, session, signOut } from "./core/api.js";
import { fill, h } from "./core/dom.js";
import { icon } from "./core/icons.js";
import { startRouter } from "./core/router.js";
import { button } from "./core/widgets.js";
import { capital } from "./core/words.js";
import { alertsPage } from "./pages/alerts.js";
import { camerasPage } from "./pages/cameras.js";
import { peoplePage } from "./pages/people.js";
import { personPage } from "./pages/person.js";
import { referencePage } from "./pages/reference.js";
import { searchPage } from "./pages/search.js";
import { settingsPage } from "./pages/settings.js";
import { wallPage } from "./pages/wall.js";
import { PAGE_SIZE, inbox, isOpen, watchAlerts } from "./parts/inbox.js";

const MENU = [
  { path: "/", title: "Live", symbol: "wall", role: "viewer", page: wallPage },
  { path: "/search", title: "Search", symbol: "search", role: "operator", page: searchPage },
  { path: "/people", title: "People", symbol: "person", role: "viewer", page: peoplePage },
  { path: "/alerts", title: "Alerts", symbol: "bell", role: "viewer", page: alertsPage },
  { path: "/cameras", title: "Cameras", symbol: "camera", role: "viewer", page: camerasPage },
  { path: "/settings", title: "Settings", symbol: "sliders", role: "admin", page: settingsPage },
  { path: "/api", title: "API", symbol: "code", role: "viewer", page: referencePage },
];
const ROUTES = [
  ...MENU.map((route) => ({ ...route, pattern: new RegExp(`^${route.path}$`) })),
  { pattern: /^\/people\/(\d+)$/, title: "People", role: "viewer", page: personPage },
];

export function openShell(app, signal) {
  const outlet = h("main", { tabindex: -1 });
  const waiting = h("span.count", { "aria-live": "polite" });
  const links = new Map(
    MENU.filter(({ role }) => may(role)).map(({ path, title, symbol }) => [
      title,
      h("a", { href: `#${path}` }, icon(symbol), h("span", title), title === "Alerts" && waiting),
    ]),
  );
  let current = null;

  function mark() {
    const open = inbox.alerts?.filter(isOpen).length ?? 0;
    const shown = open >= PAGE_SIZE ? `${PAGE_SIZE - 1}+` : String(open || "");
    if (waiting.textContent !== shown) waiting.textContent = shown;
    document.title = `${open ? `(${shown}) ` : ""}${current ? `${current.title} · ` : ""}Passerby`;
    for (const [title, link] of links) link.ariaCurrent = title === current?.title ? "page" : null;
  }

  const caller = h(
    "div.caller",
    h(
      "div",
      h("strong", { title: session.caller.name }, session.caller.name),
      h("small.muted", capital(session.caller.role)),
    ),
    button(icon("leave"), signOut, { kind: "quiet", "aria-label": "Sign out", title: "Sign out" }),
  );
  const sidebar = h(
    "header.sidebar",
    button("Skip to the page", () => outlet.focus(), { kind: "skip" }),
    h("div.brand", h("img", { src: "/console/icon.svg", alt: "" }), "Passerby"),
    h("nav", { "aria-label": "Pages" }, [...links.values()]),
    caller,
  );
  fill(app, h("div.shell", sidebar, outlet));
  inbox.addEventListener("change", mark, { signal });
  watchAlerts(signal);
  startRouter(outlet, ROUTES, signal, (route) => {
    current = route;
    mark();
  });
}
