// Writes that need no form. Each is a commit.

import { memoryPath, queryString, send } from "../lib/api.js";
import { go, memoryHref, redraw } from "../lib/router.js";
import { reporting, toast } from "./toast.js";

export const restore = reporting(async (id, at) => {
  const saved = await send("POST", `${memoryPath(id)}/restore`, at ? { at } : {});
  toast(`Restored “${saved.title}”`, saved);
  go(memoryHref(saved.id));
});

export const remove = reporting(async ({ id, version }) => {
  // Close it first: the page may notice the deletion before the answer comes, and would show it as missing.
  go(memoryHref(""), { replace: true });
  const saved = await send("DELETE", memoryPath(id) + queryString({ version })).catch((error) => {
    go(memoryHref(id), { replace: true });
    throw error;
  });
  toast(`Deleted “${saved.title}”`, { notices: saved.notices, undo: () => restore(id) });
  redraw();
});

export const change = reporting(async ({ id, version }, fields, message) => {
  toast(message, await send("PUT", memoryPath(id), { ...fields, version }));
  redraw();
});
