// The API's client, and who is signed in. The key is traded for an HttpOnly cookie and never kept.

const ROLES = ["viewer", "operator", "admin"];

/** Fires `end` when the server no longer knows this browser. */
export const session = Object.assign(new EventTarget(), { caller: null });

export const may = (role) => ROLES.indexOf(session.caller?.role) >= ROLES.indexOf(role);

export class Refusal extends Error {
  constructor(status, problem) {
    super(problem?.detail ?? (status ? `the server answered ${status}` : "the server cannot be reached"));
    this.status = status;
    this.choices = problem?.choices;
  }
}

function appendAll(target, values) {
  for (const [name, value] of Object.entries(values)) {
    for (const one of [value].flat()) if (one != null && one !== "") target.append(name, one);
  }
  return target;
}

export function address(path, query = {}) {
  const search = appendAll(new URLSearchParams(), query).toString();
  return search ? `${path}?${search}` : path;
}

function end() {
  if (!session.caller) return;
  session.caller = null;
  session.dispatchEvent(new Event("end"));
}

function send(method, path, { query, json, form, headers = {}, onProgress } = {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest(); // fetch cannot tell how much of an upload has gone
    request.open(method, address(path, query));
    request.responseType = "json";
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    if (method !== "GET" && session.caller) request.setRequestHeader("X-CSRF-Token", session.caller.csrf_token);
    if (json) request.setRequestHeader("Content-Type", "application/json");
    if (onProgress) request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      if (request.status === 401) end();
      if (request.status >= 200 && request.status < 300) resolve(request.response);
      else reject(new Refusal(request.status, request.response));
    };
    request.send(form ? appendAll(new FormData(), form) : json && JSON.stringify(json));
  });
}

async function change(method, path, options) {
  const token = session.caller?.csrf_token;
  try {
    return await send(method, path, options);
  } catch (error) {
    // Signing in from another tab replaces the cookie, and with it the token.
    if (error.status !== 403 || (await resume())?.csrf_token === token) throw error;
    return send(method, path, options);
  }
}

export const api = {
  get: (path, query) => send("GET", path, { query }),
  post: (path, json) => change("POST", path, { json }),
  put: (path, json) => change("PUT", path, { json }),
  patch: (path, json) => change("PATCH", path, { json }),
  delete: (path) => change("DELETE", path),
  form: (path, form, onProgress) => change("POST", path, { form, onProgress }),
};

export async function signIn(key) {
  const utf8 = String.fromCharCode(...new TextEncoder().encode(key.trim())); // a header holds bytes
  session.caller = await send("POST", "/v1/session", { headers: { Authorization: `Bearer ${utf8}` } });
}

export async function resume() {
  return (session.caller = await api.get("/v1/session"));
}

export async function signOut() {
  await api.delete("/v1/session");
  end();
}
