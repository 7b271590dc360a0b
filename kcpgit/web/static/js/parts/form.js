// A memory's fields as inputs, and what the user changed in them.

import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { memoryPicker } from "./picker.js";

const COMMAS = ", ";
const LINES = "\n";

export const FIELDS = {
  title: { label: "Title", hint: "Taken from the first line if you leave it empty", wide: true },
  content: { label: "Content", hint: "What should the next agent, or teammate, know?", rows: 9, wide: true },
  category: { label: "Category", hint: "note", suggest: true },
  project: { label: "Project", suggest: true },
  tags: { label: "Tags", hint: "docker, tests", separator: COMMAS },
  paths: { label: "Cited files", hint: "One a line: a file, a glob or file::symbol", separator: LINES, rows: 2 },
  triggers: { label: "Errors that it fixes", hint: "One a line", separator: LINES, rows: 2 },
  related_ids: { label: "Related ids", separator: COMMAS },
  supersedes: { label: "Ids that it supersedes", separator: COMMAS },
};
const MAIN = ["title", "content", "category", "project", "tags"];
const CATEGORIES = [
  "decision",
  "bugfix",
  "architecture",
  "todo",
  "snippet",
  "note",
  "context",
  "convention",
  "pattern",
];

export const asText = (key, value) => (Array.isArray(value) ? value.join(FIELDS[key].separator) : (value ?? ""));

export function memoryForm(memory) {
  const keys = Object.keys(FIELDS);
  const inputs = Object.fromEntries(keys.map((key) => [key, input(key, asText(key, memory?.[key]))]));
  const initial = Object.fromEntries(keys.map((key) => [key, inputs[key].value]));
  const field = (key) =>
    h(
      FIELDS[key].wide ? "div.field.wide" : "div.field",
      h("label.label", { for: inputs[key].id }, FIELDS[key].label),
      inputs[key],
    );
  const read = (wanted) => Object.fromEntries(wanted.map((key) => [key, valueOf(key, inputs[key].value)]));
  const more = h(
    "details.wide",
    h("summary", "Files, errors and relations"),
    h(
      "div.fields.two",
      keys.filter((key) => !MAIN.includes(key)).map(field),
      memoryPicker(memory?.id, inputs.related_ids, inputs.supersedes),
    ),
  );
  return {
    element:
      memory?.kind === "bullet" // A line of a MEMORY.md has only its text.
        ? field("content")
        : h("div.fields", MAIN.map(field), more, suggestions("category", CATEGORIES), suggestions("project", [])),
    content: inputs.content,
    values: () => read(keys),
    changes: () => read(keys.filter((key) => inputs[key].value !== initial[key])),
  };
}

function input(key, text) {
  const { hint, rows, suggest } = FIELDS[key];
  const attributes = { id: `field-${key}`, name: key, placeholder: hint, rows, list: suggest && `known-${key}` };
  return Object.assign(h(rows ? "textarea" : "input", { ...attributes, autocomplete: "off" }), { value: text });
}

function valueOf(key, text) {
  const { separator } = FIELDS[key];
  return separator
    ? text
        .split(separator[0])
        .map((item) => item.trim())
        .filter(Boolean)
    : text;
}

function suggestions(key, usual) {
  const list = h("datalist", { id: `known-${key}` });
  const offer = (names) =>
    fill(
      list,
      [...new Set(names)].map((value) => h("option", { value })),
    );
  get("facets").then(
    (facets) => offer([...facets[key].map(({ name }) => name), ...usual]),
    () => offer(usual),
  );
  return list;
}
