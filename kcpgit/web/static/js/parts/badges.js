// How a memory is labelled wherever it is listed.

import { h } from "../lib/dom.js";
import { when } from "../lib/format.js";
import { memoryHref } from "../lib/router.js";
import { icon } from "./icons.js";

const HUES = new Map([
  ["bugfix", 22],
  ["todo", 68],
  ["snippet", 105],
  ["convention", 150],
  ["pattern", 185],
  ["context", 215],
  ["note", 245],
  ["decision", 290],
  ["architecture", 335],
]);

export const USUAL_CATEGORIES = [...HUES.keys()];

export const TRUST = {
  reviewed: "On the remote's default branch",
  shared: "Pushed, but not on the default branch",
  local: "Only on this machine",
};

/** Categories are free, so an unusual one gets a hue from its name. */
export function hue(category) {
  if (HUES.has(category)) return HUES.get(category);
  let hash = 7;
  for (const letter of category) hash = (hash * 31 + letter.codePointAt(0)) % 360;
  return hash;
}

export const categoryBadge = (category) => h("span.badge.category", { "--hue": hue(category) }, category);

export const trustBadge = (trust) => h(`span.trust.${trust}`, { title: TRUST[trust] }, trust);

/** Whatever a reader should know before relying on a memory. */
export const marks = (memory) => [
  memory.pinned && h("span.badge", icon("pin"), "pinned"),
  memory.deny.length > 0 && h("span.badge", icon("guard"), "blocks"),
  memory.warn.length > 0 && h("span.badge", icon("guard"), "warns"),
  memory.status && h("span.badge", memory.status),
  memory.source === "personal" && h("span.badge", "personal"),
  Boolean(memory.link) && h("span.badge", `link ${memory.link}`),
  memory.unmerged && h("span.badge.warn", `unmerged: ${memory.unmerged}`),
  memory.superseded_by.length > 0 && h("span.badge.warn", "superseded"),
  memory.stale === "stale" && h("span.badge.bad", { title: memory.stale_reason }, "stale"),
  memory.stale === "changed" && h("span.badge.warn", { title: memory.stale_reason }, "changed since"),
];

export const memoryRow = (memory, note) =>
  h(
    "a.row",
    { href: memoryHref(memory.id) },
    h("span.dot", { "--hue": hue(memory.category), title: memory.category }),
    h("span.grow", memory.title, h("small", note)),
    h("span.muted", when(memory.created)),
  );
