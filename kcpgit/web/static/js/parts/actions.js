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
  const saved = await send("DELETE", memoryPath(id) + queryString({ version }));
  toast(`Deleted “${saved.title}”`, { notices: saved.notices, undo: () => restore(id) });
  go(memoryHref(""), { replace: true });
});

export const change = reporting(async ({ id, version }, fields, message) => {
  toast(message, await send("PUT", memoryPath(id), { ...fields, version }));
  redraw();
});
