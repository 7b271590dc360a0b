// The things that can be edited: for each kind, its fields and how it is saved.
//
// A subject is plain data, so that its draft can outlive a reload: a `kind`, the `base` that the edit starts from, and
// whatever else that kind needs.

import { addMemory, addNote, restoreMemory, saveFile, saveSuggestion, updateMemory } from "../parts/actions.js";

export const FIELDS = {
  title: { label: "Title", hint: "Taken from the first line if you leave it empty", wide: true },
  content: { label: "Content", hint: "What should the next agent, or teammate, know?", rows: 9, wide: true },
  category: { label: "Category", hint: "note" },
  project: { label: "Project" },
  tags: { label: "Tags", hint: "docker, tests", separator: ", " },
  paths: { label: "Cited files", hint: "One a line: a file, a glob or file::symbol", separator: "\n", rows: 2 },
  triggers: { label: "Errors that it fixes", hint: "One a line", separator: "\n", rows: 2 },
  deny: { label: "Commands that it blocks", hint: "One pattern a line", separator: "\n", rows: 2 },
  warn: { label: "Commands that it warns before", hint: "One pattern a line", separator: "\n", rows: 2 },
  related: { label: "Related ids", separator: ", " },
  supersedes: { label: "Ids that it supersedes", separator: ", " },
  text: { label: "The file's text", rows: 24, wide: true },
};

const OF_A_MEMORY = {
  fields: ["title", "content", "category", "project", "tags"],
  foldedFields: ["paths", "triggers", "deny", "warn", "related", "supersedes"],
};
const NOT_IN_THE_FORM = ["gist", "pinned", "status", "agent", "author", "branch"];

/** `save` gives an outcome. `rescues` are the ways to save a draft whose subject was deleted meanwhile. */
export const KINDS = {
  newMemory: {
    ...OF_A_MEMORY,
    heading: "New memory",
    opensWhenSaved: true,
    save: (subject, form) => addMemory(form.changes()),
  },
  memory: {
    ...OF_A_MEMORY,
    heading: "Edit memory",
    needsChanges: true,
    save: ({ base }, form) => updateMemory(base, form.changes()),
    rescues: { "Restore it, with my changes": restoreAndUpdate, "Save as a new memory": addAsNew },
  },
  suggestion: {
    ...OF_A_MEMORY,
    heading: "Save a suggestion",
    save: ({ id }, form) => saveSuggestion(id, form.changes()),
    rescues: { "Save as a new memory": addAsNew },
  },
  newNote: {
    fields: ["content"],
    heading: "New note",
    needsChanges: true,
    save: ({ agent, section }, form) => addNote(agent, section, form.values().content),
  },
  note: {
    fields: ["content"],
    heading: "Edit note",
    needsChanges: true,
    save: ({ base }, form) => updateMemory(base, form.changes()),
    rescues: { "Add it to the page again": addNoteAgain, "Save as a new memory": addNoteAsMemory },
  },
  file: {
    fields: ["text"],
    heading: "Edit the file",
    needsChanges: true,
    save: ({ base }, form) => saveFile(base, form.values().text),
    rescues: { "Save as a new memory": (subject, form) => addMemory({ content: form.values().text }) },
  },
};

async function restoreAndUpdate({ base }, form) {
  await restoreMemory(base.id);
  return updateMemory(base, form.changes(), "Restored and saved");
}

function addAsNew({ base }, form) {
  const inherited = Object.fromEntries(NOT_IN_THE_FORM.map((key) => [key, base[key]]));
  const gistWasDerived = base.gist && base.content.replace(/\s+/g, " ").includes(base.gist.replace(/…$/, ""));
  if (gistWasDerived) delete inherited.gist;
  return addMemory({ ...inherited, ...form.values() });
}

function addNoteAgain({ base, section }, form) {
  return addNote(base.agent, section ?? base.category, form.values().content);
}

function addNoteAsMemory({ base }, form) {
  return addMemory({ agent: base.agent, ...form.values() });
}
