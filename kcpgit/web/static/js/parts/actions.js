// The writes. Each gives an outcome for `toast`, which says only what the server has confirmed.

import { agentPath, filePath, memoryPath, queryString, send } from "../lib/api.js";

export async function addMemory(fields) {
  const saved = await send("POST", "memories", fields);
  const outcome = { id: saved.id, notices: saved.notices };
  if (saved.action !== "added") return { ...outcome, summary: `The store said that already, in “${saved.title}”` };
  return { ...outcome, summary: `Added “${saved.title}”`, undo: () => deleteMemory(saved) };
}

/** `changes` are merged with whatever has happened to the memory since `base` was read. */
export async function updateMemory(base, changes, verb = "Saved") {
  const saved = await send("PUT", memoryPath(base.id), { ...changes, base });
  const outcome = { id: saved.id, notices: saved.notices };
  if (Object.keys(saved.replaced).length === 0)
    return { ...outcome, summary: `“${saved.title}” was like that already` };
  const undo = () => updateMemory(saved, saved.replaced, "Undid the change to");
  return { ...outcome, summary: `${verb} “${saved.title}”`, undo };
}

export async function deleteMemory({ id, version }) {
  const deleted = await send("DELETE", memoryPath(id) + queryString({ version }));
  return { summary: `Deleted “${deleted.title}”`, notices: deleted.notices, undo: () => restoreMemory(id) };
}

/** `at` names a version. Without it, a deleted memory comes back, or one from another branch is copied here. */
export async function restoreMemory(id, at) {
  const restored = await send("POST", `${memoryPath(id)}/restore`, { at });
  return { id: restored.id, summary: `Restored “${restored.title}”`, notices: restored.notices };
}

export async function addNote(agent, section, content) {
  const { note, notices, waiting } = await send("POST", `${agentPath(agent)}/notes`, { section, content });
  if (note)
    return { id: note.id, summary: `Added “${note.title}”`, notices, undo: () => deleteMemory({ id: note.id }) };
  return { summary: waiting ? "The note is not on the page yet" : "The page says that already", notices };
}

export async function saveFile(base, text) {
  return undoable(await send("PUT", filePath(base.path), { text, base: base.text }));
}

export async function deleteFile(path) {
  return undoable(await send("DELETE", filePath(path)));
}

/** One of a concern's actions. It is refused if one of the `memories` that the user saw has changed since. */
export async function settle({ verb, targets }, memories) {
  const files = memories.filter((memory) => memory.kind !== "bullet"); // A bullet that changes gets another id.
  const versions = Object.fromEntries(files.map(({ id, version }) => [id, version]));
  return undoable(await send("POST", "settled", { verb, targets, versions }));
}

export async function saveSuggestion(id, changes = {}) {
  return undoable(await send("POST", `suggestions/${id}/save`, changes));
}

export async function dismissSuggestion(id) {
  return undoable(await send("POST", `suggestions/${id}/dismiss`));
}

export const undoSettled = (token) => send("DELETE", `settled/${token}`);

function undoable({ summary, notices, undo: token }) {
  return { summary, notices, undo: token && (() => undoSettled(token)) };
}
