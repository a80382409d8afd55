// Requests to the server: the token, errors, timings and assets.

// The page is the server's root, also where a proxy gives it a prefix with no final slash.
const ROOT = location.origin + location.pathname.replace(/\/?$/, "/");
const BUSY_RETRIES = 5;

class ServerError extends Error {
  constructor({ message, code, ids }) {
    super(message);
    Object.assign(this, { code, ids });
  }
}

function takeTokenFromAddress() {
  const address = new URL(location);
  // A token has no spaces, so any that we read here were written as "+".
  const given = address.searchParams.get("token")?.replaceAll(" ", "+");
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
  return given;
}

let token = takeTokenFromAddress();
let tokenQuestion = null;

// Resolves to whether one was given. Requests that are refused together share one question.
function askForToken(reason) {
  const dialog = byId("token-dialog");
  tokenQuestion ??= new Promise((resolve) => {
    byId("token-reason").textContent = reason;
    dialog.returnValue = "";
    dialog.onclose = () => {
      if (dialog.returnValue) token = byId("token").value.trim();
      byId("token").value = "";
      tokenQuestion = null;
      resolve(Boolean(dialog.returnValue));
    };
    dialog.showModal();
  });
  return tokenQuestion;
}

async function errorOf(response) {
  const body = await response.json().catch(() => null);
  const fallback = { message: `The server answered ${response.status} ${response.statusText}` };
  return new ServerError(body?.error?.message ? body.error : fallback);
}

async function call(path, { headers, ...request } = {}) {
  for (let retries = 0; ; ) {
    const authorization = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch(ROOT + path, {
      ...request,
      headers: { ...headers, ...authorization },
    }).catch((error) => {
      throw new ServerError({ message: `The request did not reach the server: ${error.message}` });
    });
    if (response.ok) return response;
    const error = await errorOf(response);
    if (response.status === 503 && retries++ < BUSY_RETRIES) {
      const seconds = Number(response.headers.get("Retry-After")) || 1;
      await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    } else if (error.code !== "unauthorized" || !(await askForToken(error.message))) {
      throw error;
    }
  }
}

const getJson = async (path) => (await call(path)).json();

// `options` has dotted keys.
function queryOf(options) {
  const isFlat = (value) => Array.isArray(value) && value.length && !value.some(isObject);
  const word = (value) =>
    typeof value === "object" && !isFlat(value) ? JSON.stringify(value) : String(value);
  const encode = (text) => encodeURIComponent(text).replaceAll("%2C", ",");
  return Object.entries(options)
    .map(([key, value]) => `${encode(key)}=${encode(word(value))}`)
    .join("&");
}

function timingsOf(response) {
  const entries = (response.headers.get("Server-Timing") ?? "").matchAll(
    /([^\s,;]+)[^,]*?;\s*dur=([\d.]+)/g,
  );
  return [...entries].map(([, name, milliseconds]) => [name, Number(milliseconds)]);
}

// Resolves to the reply's JSON, the first output's file and the timings.
async function postRender(body, options, signal) {
  const start = performance.now();
  const headers = { Accept: "multipart/form-data" };
  const response = await call(`v1/render?${queryOf(options)}`, {
    method: "POST",
    body,
    headers,
    signal,
  });
  const [reply, file] = (await response.formData()).values();
  const timings = [...timingsOf(response), ["round trip", performance.now() - start]];
  return { reply: JSON.parse(await reply.text()), file, timings };
}

async function postAsset(main, sideFiles) {
  const body = new FormData();
  body.append("scene", main.blob, main.name);
  for (const file of sideFiles) body.append("file", file.blob, file.name);
  return (await (await call("v1/assets", { method: "POST", body })).json()).id;
}
