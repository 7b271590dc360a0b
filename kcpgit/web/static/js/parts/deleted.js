// What has left the store and can be brought back.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { when } from "../lib/format.js";
import { href } from "../lib/router.js";
import { restoreMemory } from "./actions.js";
import { perform } from "./toast.js";
import { backLink, button, moreButton } from "./widgets.js";

const COMMITS_A_PAGE = 100;

export const readDeleted = (place) => get("deleted", { commits: COMMITS_A_PAGE * place.pages("deleted") });

export function drawDeleted({ deleted, lost, more }, place) {
  const deletedRows = deleted.map(({ id, title, author, date }) => row(id, title, `Deleted by ${author}`, date));
  const lostRows = lost.map(({ version, text, path, date }) => row(version, text, path, date));
  return h(
    "div.stack",
    h("div", backLink("All memories", href("memories")), h("h1", "Deleted")),
    deleted.length > 0 ? h("div.rows", deletedRows) : h("p.muted", "The last commits deleted nothing."),
    more && moreButton("deleted", "Look further back", place),
    lost.length > 0 && [
      h("div", h("h2", "On no branch"), h("p.muted", "Saved or typed in this clone, and since replaced or reset.")),
      h("div.rows", lostRows),
    ],
  );
}

function row(id, title, note, date) {
  const restore = button("Restore", () => perform(() => restoreMemory(id)), { icon: "restore", style: ".small" });
  return h(
    "div.row",
    { "data-name": id },
    h("span.grow", title, h("small", note)),
    h("span.muted", when(date)),
    restore,
  );
}
