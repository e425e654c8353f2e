// Talks to the server, and asks for its key when it wants one.
import { announce, byId, clearNotes, tell } from "./text.js";

const UNREACHABLE = "Seesay does not answer. Check that it is still running";
const form = byId("key-form");
const field = byId("key");
const bearer = (key) => ({ Authorization: `Bearer ${key}` });
let key = sessionStorage.getItem("key") ?? "";

const health = fetch("health").then((response) => response.json()).catch(() => ({}));
health.then(({ needs_key }) => needs_key && !key && askForKey());

/** The picture's record, or its path with an error. `canRetry` says that the fault is not the picture's. */
export async function describe(file, signal, onBusy) {
  const failure = (error, canRetry) => ({ record: { path: file.name, error }, canRetry });
  const { most_bytes } = await health;
  if (file.size > most_bytes) return failure(`larger than the limit of ${most_bytes / 1e6} MB`, false);
  const isReadable = await file.arrayBuffer().then(() => true, () => false);
  if (!isReadable) return failure("a folder, or a file that cannot be opened", false);

  const body = new FormData();
  body.set("picture", file);
  body.set("preview", true);
  try {
    for (;;) {
      const response = await fetch("caption", { method: "POST", body, headers: bearer(key), signal });
      const { preview, ...record } = await response.json();
      if (response.ok) return { record: { ...record, path: file.name }, preview };
      if (response.status === 401) await askForKey();
      else if (response.status === 503) await wait(response, onBusy);
      else return failure(record.error, ![413, 422].includes(response.status));
    }
  } catch {
    return failure(UNREACHABLE, true);
  }
}

function wait(response, onBusy) {
  onBusy();
  return new Promise((resolve) => setTimeout(resolve, 1000 * (Number(response.headers.get("Retry-After")) || 2)));
}

function askForKey() {
  form.hidden = false;
  field.focus();
  return new Promise((resolve) => form.addEventListener("accepted", resolve, { once: true }));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const typed = field.value.trim();
  const canBeSent = /^[!-~]+$/.test(typed);
  const response = canBeSent && (await fetch("v1/models", { headers: bearer(typed) }).catch(() => null));
  field.ariaInvalid = !response?.ok;
  if (!response?.ok) return tell(form, response === null ? `${UNREACHABLE}.` : "That is not the key.");
  key = typed;
  sessionStorage.setItem("key", key);
  clearNotes();
  form.hidden = true;
  byId("choose").focus();
  announce("The key is right.");
  form.dispatchEvent(new Event("accepted"));
});
