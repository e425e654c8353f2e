// The list of results. Pictures are sent one at a time, and a result never moves the focus.
import { Card } from "./card.js";
import { downloadCsv, downloadJson } from "./downloads.js";
import { takePictures } from "./intake.js";
import { announce, byId, clearNotes, counted, tell } from "./text.js";

const MOST_READ_OUT = 10;
/** As they stand on the page: the latest batch first. */
const cards = [];
const waiting = [];
let isWorking = false;

function add(files) {
  const batch = files.map((file) => new Card(file, { onRetry: retry, onRemove: remove }));
  cards.unshift(...batch);
  byId("cards").prepend(...batch.map((card) => card.element));
  enqueue(batch);
}

function retry(card) {
  card.focus();
  card.wait();
  enqueue([card]);
}

function remove(card) {
  const place = cards.indexOf(card);
  cards.splice(place, 1);
  if (waiting.includes(card)) waiting.splice(waiting.indexOf(card), 1);
  (cards[place] ?? cards.at(-1) ?? byId("choose")).focus();
  card.remove();
  announce(`Removed ${card.file.name}.`);
  showProgress();
}

async function enqueue(batch) {
  waiting.push(...batch);
  clearNotes();
  announce(`Describing ${counted(batch.length, "picture")}.`);
  showProgress();
  if (isWorking) return;
  isWorking = true;
  const done = [];
  while (waiting.length) {
    const card = waiting.shift();
    await card.describe();
    showProgress();
    if (!cards.includes(card)) continue;
    done.push(card);
    // A long batch, read out whole, would talk over a person who has begun on the results.
    const total = done.length + waiting.length;
    if (total === 1) announce(card.text);
    else if (total <= MOST_READ_OUT) announce(`${done.length} of ${total}, ${card.file.name}: ${card.text}`);
    else if (done.length % MOST_READ_OUT === 0) announce(`${done.length} of ${total} done.`);
  }
  isWorking = false;
  if (done.length > 1) announce(`Finished: ${tally(done)}.`);
}

function tally(some) {
  const count = (test) => some.filter(({ record }) => test(record)).length;
  const counts = {
    described: count((record) => record && !record.error),
    "not described": count((record) => record?.error),
    "to go": count((record) => !record),
  };
  return Object.entries(counts).flatMap(([state, number]) => (number ? `${number} ${state}` : [])).join(", ");
}

function showProgress() {
  byId("results").hidden = !cards.length;
  byId("progress").textContent = tally(cards);
}

function download(write) {
  const ready = cards.filter((card) => card.record);
  if (!ready.length) return tell(byId("downloads"), "No picture is finished yet.");
  const name = write(ready);
  for (const card of ready) card.isSaved = true;
  const left = ready.length < cards.length ? ` It lacks the ${cards.length - ready.length} still to go.` : "";
  tell(byId("downloads"), `Downloaded ${name}, with ${counted(ready.length, "picture")}.${left}`);
}

takePictures(add);
byId("download-csv").addEventListener("click", () => download(downloadCsv));
byId("download-json").addEventListener("click", () => download(downloadJson));
addEventListener("beforeunload", (event) => {
  if (cards.some((card) => card.hasUnsavedWords)) event.preventDefault();
});
