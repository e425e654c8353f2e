// All text enters the page as text nodes, never as markup.

const ANNOUNCEMENT_MILLISECONDS = 15000;

export const byId = (id) => document.getElementById(id);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** For screen readers. Each has its own node, so that none cuts another short and a repeat is heard again. */
export function announce(text) {
  const line = byId("announcements").appendChild(element("p", "", text));
  setTimeout(() => line.remove(), ANNOUNCEMENT_MILLISECONDS);
}

/** A screen reader hears nothing from behind an open dialog. */
export function announceFrom(place) {
  byId("announcements").replaceChildren();
  place.append(byId("announcements"));
}

/** Announces `text`, and shows it in the note of `place` until there is another. */
export function tell(place, text) {
  clearNotes();
  place.querySelector(".note").textContent = text;
  announce(text);
}

export function clearNotes() {
  for (const note of document.querySelectorAll(".note:not(:empty)")) note.textContent = "";
}
