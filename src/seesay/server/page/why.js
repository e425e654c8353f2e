// The evidence behind a description.
import { element } from "./text.js";

const NOT_A_PHOTO = { text: "mostly writing", graphic: "a graphic", blank: "blank", unclear: "unclear" };
const PLACES = ["top left", "top", "top right", "left", "centre", "right", "bottom left", "bottom", "bottom right"];

const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;
const quiet = (text) => element("span", "quiet", text);
const numbered = (index) => element("span", `number hue${index % 6}`, index + 1);

export function reasons(record, size) {
  const others = record.candidates.slice(1);
  const summary =
    record.kind === "photo"
      ? `Seesay is ${percent(record.confidence)} sure of its own caption: ${record.caption}`
      : `The picture is ${NOT_A_PHOTO[record.kind]}, so Seesay did not guess at a scene.`;
  return [
    element("p", "", summary),
    ...list("Nouns", "nouns", record.mentions.map(noun)),
    ...list("Objects detected", "objects", record.objects.map((seen, index) => object(seen, index, size))),
    ...list("Other candidates", "candidates", others.map(candidate)),
    ...(record.text ? [element("h4", "", "Writing read"), element("p", "writing", record.text)] : []),
  ];
}

export function boxes(objects, { width, height }) {
  const drawn = objects.map(({ box: [left, top, right, bottom] }, index) => {
    const box = element("div", `box hue${index % 6}`, numbered(index));
    const shares = [top / height, 1 - right / width, 1 - bottom / height, left / width];
    box.style.inset = shares.map((share) => `${100 * share}%`).join(" ");
    return box;
  });
  return drawn.reverse(); // The surest lies on top.
}

function list(title, className, items) {
  const rows = items.map((item) => element("li", "", ...item));
  return rows.length ? [element("h4", "", title), element("ul", className, ...rows)] : [];
}

function noun({ word, label, verdict }) {
  const why = {
    confirmed: word.toLowerCase() === label ? "the detector found it" : `found as “${label}”`,
    unconfirmed: `no ${label} was found for sure`,
    unchecked: "the detector does not know such things",
  };
  return [element("strong", "", word), " ", element("span", `verdict ${verdict}`, verdict), " ", quiet(why[verdict])];
}

function object({ label, confidence, box: [left, top, right, bottom] }, index, { width, height }) {
  const third = (middle, length) => Math.max(0, Math.min(2, Math.floor((3 * middle) / length)));
  const middle = PLACES[3 * third((top + bottom) / 2, height) + third((left + right) / 2, width)];
  const place = (right - left) * (bottom - top) > 0.8 * width * height ? "fills the picture" : middle;
  return [numbered(index), " ", element("strong", "", label), " ", quiet(`${percent(confidence)} sure, ${place}`)];
}

function candidate({ caption, mentions }) {
  const doubted = mentions.filter(({ verdict }) => verdict === "unconfirmed").map(({ word }) => word);
  const mark = element("span", "verdict unconfirmed", `unconfirmed: ${doubted.join(", ")}`);
  return doubted.length ? [caption, " ", mark] : [caption];
}
