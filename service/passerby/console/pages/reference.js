// The API's reference, drawn from the server's own specification.

import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { field } from "../core/forms.js";
import { badge, heading, panel, row, table } from "../core/widgets.js";
import { capital } from "../core/words.js";

const MAX_DEPTH = 3;

/** Text in which `backticks` mark code. */
const prose = (text = "") => text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

/** A schema with its reference followed, and "or null" folded into `nullable`. */
function resolved(spec, schema) {
  const { $ref, anyOf, ...own } = schema;
  if ($ref) return { ...spec.components.schemas[$ref.split("/").at(-1)], description: undefined, ...own };
  if (!anyOf) return schema;
  const kinds = anyOf.filter(({ type }) => type !== "null");
  return { ...resolved(spec, kinds[0]), ...own, nullable: kinds.length < anyOf.length };
}

function typeOf(spec, given) {
  const schema = resolved(spec, given);
  let type = schema.enum?.join(" | ") ?? schema.format ?? schema.type ?? "any";
  if (schema.contentMediaType || type === "binary") type = "file";
  if (schema.items) type = `list of ${typeOf(spec, schema.items)}`;
  return schema.nullable ? `${type}, or null` : type;
}

function fieldRow(spec, name, given, required, description) {
  const schema = resolved(spec, given);
  const sample = (label, value) => value != null && h("small.muted", ` ${label} `, h("code", JSON.stringify(value)));
  const notes = [
    prose(description ?? schema.description),
    sample("Default:", schema.default),
    sample("Example:", schema.examples?.[0]),
  ];
  return row([h("code", name), required && h("small.doubt", " required")], h("span.muted", typeOf(spec, given)), notes);
}

function fieldRows(spec, given, isRequest, prefix = "", depth = 1) {
  const schema = resolved(spec, given);
  if (schema.items) return fieldRows(spec, schema.items, isRequest, prefix.replace(/\.$/, "[]."), depth);
  if (depth > MAX_DEPTH) return [];
  return Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => [
    fieldRow(spec, prefix + name, inner, isRequest && schema.required?.includes(name)),
    ...fieldRows(spec, inner, isRequest, `${prefix}${name}.`, depth + 1),
  ]);
}

const section = (title, rows) => [h("h3", title), rows.length > 0 && table(["Field", "Type", "Meaning"], rows)];

function bodySection(spec, title, { content = {} }, isRequest) {
  const [type, body] = Object.entries(content)[0] ?? ["no body"];
  return section(`${title} · ${type}`, body?.schema ? fieldRows(spec, body.schema, isRequest) : []);
}

function details(spec, { description, parameters = [], requestBody, responses }) {
  const given = parameters.map((one) =>
    fieldRow(spec, `${one.name} (${one.in})`, one.schema, one.required, one.description),
  );
  const replies = Object.entries(responses).filter(([status]) => status.startsWith("2"));
  return h(
    "div.stack",
    description && h("p", prose(description)),
    given.length > 0 && section("Parameters", given),
    requestBody && bodySection(spec, "Request", requestBody, true),
    replies.map(([status, reply]) => bodySection(spec, `Reply ${status}`, reply, false)),
  );
}

function operation(spec, { method, path, ...about }) {
  const summary = h(
    "summary",
    h(`span.method.${method}`, method.toUpperCase()),
    h("code", path),
    h("span.muted", capital(about.summary.toLowerCase())),
    badge(about["x-role"] ?? "no key"),
  );
  const element = h("details.operation", summary);
  element.addEventListener("toggle", () => element.append(details(spec, about)), { once: true });
  return element;
}

export async function referencePage() {
  const spec = await api.get("/openapi.json");
  const operations = Object.entries(spec.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, about]) => ({ ...about, method, path })),
  );
  const groups = [...new Set(operations.map(({ tags }) => tags[0]))].map((tag) =>
    panel(
      capital(tag),
      null,
      h(
        "div",
        operations.filter(({ tags }) => tags[0] === tag).map((one) => operation(spec, one)),
      ),
    ),
  );
  function narrow({ target }) {
    for (const group of groups) {
      const shown = [...group.querySelectorAll("details")];
      for (const one of shown)
        one.hidden = !one.firstChild.textContent.toLowerCase().includes(target.value.toLowerCase());
      group.hidden = shown.every((one) => one.hidden);
    }
  }
  const conventions = panel(
    "Conventions",
    null,
    h(
      "p",
      prose("Send `Authorization: Bearer KEY`. Times carry a UTC offset. A refusal is an RFC 9457 problem document:"),
    ),
    table(["Field", "Type", "Meaning"], fieldRows(spec, spec.components.schemas.Problem, false, "", MAX_DEPTH)),
  );
  const download = h("a.button", { href: "/openapi.json", download: true }, "Download OpenAPI");
  return [
    heading(`API ${spec.info.version}`, prose(spec.info.description), download),
    h("div.filters", field("Find a route", "route", { type: "search", oninput: narrow })),
    h("div.stack", groups, conventions),
  ];
}
