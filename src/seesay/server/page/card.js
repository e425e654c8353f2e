// One picture's result, and what can be done with it.
import { describe } from "./service.js";
import { announce, byId, tell } from "./text.js";
import { boxes, reasons } from "./why.js";

const BUTTONS = {
  waiting: ["remove"],
  described: ["speak", "copy", "edit", "explain", "remove"],
  failed: ["remove"],
  interrupted: ["retry", "remove"],
};
const LOSES_WORDS = "Remove this picture, and your own description of it? You have not downloaded that.";
const WORDY_CHARACTERS = 160;
let made = 0;

export class Card {
  /** Null until the server has answered. */
  record = null;
  /** The user's words, in place of Seesay's. */
  edited = null;
  isSaved = true;
  #stop = new AbortController();
  #utterance = null;

  constructor(file, { onRetry, onRemove }) {
    this.file = file;
    this.element = byId("card").content.firstElementChild.cloneNode(true);
    const name = Object.assign(this.#part("name"), { id: `name-${++made}`, textContent: file.name });
    this.element.setAttribute("aria-labelledby", name.id);
    const clicks = {
      speak: () => this.#speak(),
      copy: () => this.#copy(),
      edit: () => this.#setEditing(true),
      cancel: () => this.#setEditing(false),
      explain: () => this.#explain(),
      retry: () => onRetry(this),
      remove: () => (!this.hasUnsavedWords || confirm(LOSES_WORDS)) && onRemove(this),
    };
    for (const [part, click] of Object.entries(clicks)) {
      this.#part(part).addEventListener("click", click);
      this.#part(part).setAttribute("aria-describedby", name.id);
    }
    this.#part("editor").addEventListener("submit", (event) => this.#save(event));
    this.#part("editor").addEventListener("keydown", ({ key }) => key === "Escape" && this.#setEditing(false));
    this.wait();
  }

  get text() {
    return this.#part("description").textContent;
  }

  get hasUnsavedWords() {
    return !this.isSaved || !this.#part("editor").hidden;
  }

  focus() {
    this.#part("name").focus();
  }

  wait() {
    this.record = null;
    this.#show("waiting", "Waiting its turn…");
  }

  async describe() {
    const busy = "Seesay is busy with other requests. This picture will follow…";
    const onBusy = () => {
      if (this.text !== busy) announce(busy);
      this.#show("waiting", busy);
    };
    this.#show("waiting", "Looking…");
    const { record, preview, canRetry } = await describe(this.file, this.#stop.signal, onBusy);
    this.record = record;
    if (!preview) {
      return this.#show(canRetry ? "interrupted" : "failed", `Not described: ${record.error.replace(/\.?$/, ".")}`);
    }
    this.#show("described", record.description);
    this.#part("why").replaceChildren(...reasons(record, preview));
    this.#part("boxes").replaceChildren(...boxes(record.objects, preview));
    this.#part("picture").firstElementChild.src = preview.url;
    this.#part("picture").hidden = false;
  }

  remove() {
    this.#stop.abort();
    if (this.#utterance) speechSynthesis.cancel();
    this.element.remove();
  }

  #part(name) {
    return this.element.querySelector(`.${name}`);
  }

  #show(state, text) {
    this.element.dataset.state = state;
    this.element.classList.toggle("wordy", text.length > WORDY_CHARACTERS);
    this.#part("description").textContent = text;
    for (const button of this.#part("actions").children) button.hidden = !BUTTONS[state].includes(button.className);
  }

  #speak() {
    const wasSpeaking = this.#utterance;
    window.speechSynthesis?.cancel();
    if (wasSpeaking) return this.#setUtterance(null);
    // Browsers also offer voices that send the text to their makers.
    const voices = (window.speechSynthesis?.getVoices() ?? []).filter((it) => it.localService && /^en/i.test(it.lang));
    const voice = voices.find((it) => it.default) ?? voices.find((it) => it.lang === navigator.language) ?? voices[0];
    if (!voice) return tell(this.element, "This browser has no English voice that works on this device alone.");
    const utterance = Object.assign(new SpeechSynthesisUtterance(this.text), { voice, lang: voice.lang });
    utterance.onend = utterance.onerror = () => this.#utterance === utterance && this.#setUtterance(null);
    this.#setUtterance(utterance);
    speechSynthesis.speak(utterance);
  }

  #setUtterance(utterance) {
    this.#utterance = utterance;
    this.#part("speak").textContent = utterance ? "Stop reading" : "Read aloud";
  }

  async #copy() {
    try {
      await navigator.clipboard.writeText(this.text);
    } catch {
      // A phone on the home network has no HTTPS, and so no navigator.clipboard.
      getSelection().selectAllChildren(this.#part("description"));
      if (!document.execCommand("copy")) return tell(this.element, "The browser refused. The text is selected to copy.");
      getSelection().removeAllRanges();
    }
    tell(this.element, "Copied.");
  }

  #setEditing(isEditing) {
    const field = this.element.querySelector("textarea");
    field.value = this.text;
    this.#part("editor").hidden = !isEditing;
    this.#part("description").hidden = this.#part("actions").hidden = isEditing;
    (isEditing ? field : this.#part("edit")).focus();
  }

  #save(event) {
    event.preventDefault();
    const typed = this.element.querySelector("textarea").value.trim();
    this.edited = typed && typed !== this.record.description ? typed : null;
    this.isSaved = this.edited === null;
    this.#show("described", this.edited ?? this.record.description);
    this.#setEditing(false);
    tell(this.element, this.edited ? "Saved on this page." : "Seesay's own description stands.");
  }

  #explain() {
    const isOpen = this.element.classList.toggle("explained");
    this.#part("explain").ariaExpanded = isOpen;
    this.#part("why").hidden = this.#part("boxes").hidden = !isOpen;
  }
}

window.speechSynthesis?.getVoices(); // Browsers begin to load them at the first call.
