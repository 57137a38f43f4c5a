import { api } from "../core/api.js";
import { confirmDialog, dialog, formDialog } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { check, field, group, pair, select, textArea, valuesOf } from "../core/forms.js";
import { changing } from "../core/router.js";
import { badge, button, heading, latestInto, paged, panel, row, table } from "../core/widgets.js";
import { capital, count, moment, spaced } from "../core/words.js";
import { cameraName, loadCameras } from "../parts/directory.js";

const AUDIT_PAGE = 20;
const ROLES = [
  ["viewer", "Viewer: may look"],
  ["operator", "Operator: may also enrol, search and erase"],
  ["admin", "Admin: may also set cameras, keys and webhooks"],
];
const TEMPLATES = [
  ["json", "JSON"],
  ["milestone", "Milestone XProtect"],
  ["nx", "Nx Witness"],
];
const EVENTS = [
  "person.matched",
  "person.possible",
  "person.seen",
  "person.erased",
  "identity.revised",
  "camera.down",
  "camera.up",
];

const removing = (verb, what, text, path) =>
  changing(verb, () => confirmDialog(`${verb} ${what}?`, text, verb, () => api.delete(path)), {
    "aria-label": `${verb} ${what}`,
  });

async function showSecret(label, value) {
  await dialog("Copy it now", (close) => [
    field(label, "secret", {
      value,
      readonly: true,
      hint: "It is never shown again.",
      onfocus: (event) => event.target.select(),
    }),
    h(
      "div.actions",
      button("Done", () => close(), { kind: "primary" }),
    ),
  ]);
  return true;
}

function keysPanel(keys) {
  async function add() {
    const fields = [field("Name", "name", { required: true, maxlength: 200 }), select("Role", "role", ROLES)];
    const made = await formDialog("Make a key", fields, "Make", (values) => api.post("/v1/keys", values));
    return made && showSecret("New key", made.key);
  }
  const rows = keys.map(({ id, name, role, created_at, revoked_at }) =>
    row(
      name,
      capital(role),
      moment(created_at),
      revoked_at
        ? badge("Revoked")
        : removing("Revoke", name, "Whoever uses it is signed out at once.", `/v1/keys/${id}`),
    ),
  );
  return panel(
    "Keys",
    changing("Make a key", add),
    rows.length
      ? table(["Name", "Role", "Made", ""], rows)
      : h("p.muted", "None yet. Give each person and each system a key of their own."),
  );
}

function webhooksPanel(webhooks) {
  async function add() {
    const fields = [
      field("Address", "url", { type: "url", required: true }),
      pair(
        select("Format", "template", TEMPLATES),
        field("Authorization header", "authorization", { type: "password" }),
      ),
      group(
        "Events (all, if none is ticked)",
        EVENTS.map((type) => check(type, "types", { value: type })),
      ),
      textArea("CA certificate", "ca_certificate", { hint: "PEM, for a receiver that signs its own." }),
    ];
    const submit = (values) => api.post("/v1/webhooks", { ...values, types: values.all("types") });
    const made = await formDialog("Add a webhook", fields, "Add", submit);
    return made && showSecret("Signing secret", made.secret);
  }
  const rows = webhooks.map(({ id, url, template, types, last_error }) =>
    row(
      h("code", url),
      new Map(TEMPLATES).get(template),
      types.join(", ") || "All",
      last_error ? [badge("Failing", "bad"), ` ${last_error}`] : badge("No errors", "good"),
      removing("Remove", `webhook ${id}`, "Events that it has not yet taken are not sent.", `/v1/webhooks/${id}`),
    ),
  );
  const content = rows.length
    ? table(["Address", "Format", "Events", "State", ""], rows)
    : h("p.muted", "None. A webhook posts each event to your VMS.");
  return panel("Webhooks", changing("Add a webhook", add), content);
}

function routesPanel(site, cameras) {
  const choices = cameras.map(({ id }) => [id, cameraName(id)]);
  const set = () =>
    formDialog(
      "Set a route",
      [
        pair(select("From", "a", choices), select("To", "b", choices, { value: choices[1][0] })),
        field("Least travel time, in seconds", "seconds", {
          type: "number",
          min: 0,
          max: 86400,
          step: "any",
          hint: "Leave empty if both can see one person at once.",
        }),
      ],
      "Set",
      ({ a, b, seconds }) =>
        api.put(`/v1/site/routes/${a}/${b}`, { overlap: seconds === null, min_travel_s: Number(seconds) }),
    );
  const rows = site.routes.map(({ cameras: ids, overlap, min_travel_s, source, journeys }) => {
    const names = ids.map(cameraName).join(" and ");
    return row(
      names,
      overlap ? "They overlap" : `At least ${Number(min_travel_s.toFixed(1))} s apart`,
      source === "set" ? "Set by an admin" : `Learned from ${count(journeys, "journey")}`,
      source === "set" &&
        removing("Clear", names, "The route is then left to what is learned.", `/v1/site/routes/${ids.join("/")}`),
    );
  });
  const calibrated = `The site is calibrated on ${count(site.calibrated_on_people, "person", "people")}, ${site.gait_calibrated ? "with" : "without"} gait.`;
  return panel(
    "Routes",
    cameras.length > 1 && changing("Set a route", set),
    h("p.muted", `A journey faster than its route is never linked. Cameras with no route may overlap. ${calibrated}`),
    rows.length > 0 && table(["Cameras", "Travel", "Source", ""], rows),
  );
}

function auditPanel(keys) {
  const names = new Map(keys.map(({ id, name }) => [id, name]));
  const actions = ["enrol", "search", "view", "confirm", "reject", "merge", "split", "export", "erase", "sign_in"];
  const filters = h(
    "form.filters",
    select("By key", "key_id", [["", "Any"], ...names]),
    select("Action", "action", [["", "Any"], ...actions.map((action) => [action, capital(spaced(action))])]),
  );
  const outlet = h("div.stack");
  const show = latestInto(outlet);
  const entry = ({ time, key_id, action, subjects }) => {
    const about = Object.entries(subjects).map(([name, value]) => `${name}=${value}`);
    return row(moment(time), names.get(key_id) ?? key_id, capital(spaced(action)), h("code.muted", about.join("  ")));
  };
  async function listing() {
    const [body, filter] = [h("tbody"), valuesOf(filters)];
    const more = await paged(body, (cursor) => api.get("/v1/audit", { ...filter, cursor, limit: AUDIT_PAGE }), entry);
    return body.children.length
      ? [table(["Time", "Key", "Action", "Subjects"], body), more]
      : h("p.muted", "No entry fits.");
  }
  filters.addEventListener("change", () => show(listing));
  show(listing);
  return panel("Audit log", null, filters, outlet);
}

export async function settingsPage() {
  const [cameras, keys, webhooks, site] = await Promise.all([
    loadCameras(),
    ...["keys", "webhooks", "site"].map((name) => api.get(`/v1/${name}`)),
  ]);
  const panels = [
    keysPanel(keys.items),
    webhooksPanel(webhooks.items),
    routesPanel(site, cameras),
    auditPanel(keys.items),
  ];
  return [heading("Settings", "Who has access, where events go, and how the cameras lie."), h("div.stack", panels)];
}
