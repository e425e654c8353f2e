// All results as one file.
import { element } from "./text.js";

export function downloadCsv(cards) {
  const rows = cards.map(({ record, edited }) => [record.path, edited ?? record.description, record.error]);
  const lines = [["path", "description", "error"], ...rows].map((row) => `${row.map(cell).join(",")}\r\n`);
  return save("seesay.csv", "text/csv", ["\ufeff", ...lines]); // Excel needs the mark to read UTF-8.
}

export function downloadJson(cards) {
  // The verdicts and the confidence are about Seesay's words, so they do not stand beside the user's.
  const records = cards.map(({ record, edited }) =>
    edited ? { path: record.path, kind: record.kind, caption: edited, description: edited, original: record } : record,
  );
  return save("seesay.jsonl", "application/jsonl", records.map((record) => `${JSON.stringify(record)}\n`));
}

/** The apostrophe keeps a spreadsheet from running the text as a formula. */
function cell(text = "") {
  return `"${text.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

function save(name, type, lines) {
  const link = Object.assign(element("a"), { download: name, href: URL.createObjectURL(new Blob(lines, { type })) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  return name;
}
