// Small pieces that several pages share.

import { h } from "../lib/dom.js";
import { when } from "../lib/format.js";
import { memoryHref } from "../lib/router.js";
import { icon } from "./icons.js";

const HUES = {
  bugfix: 22,
  todo: 68,
  snippet: 105,
  convention: 150,
  pattern: 185,
  context: 215,
  note: 245,
  decision: 290,
  architecture: 335,
};

export const TRUST = {
  reviewed: "On the remote's default branch",
  shared: "Pushed, but not on the default branch",
  local: "Only on this machine",
};

/** Categories are free, so one that is not among the suggested gets a hue from its name. */
export function hue(category) {
  if (Object.hasOwn(HUES, category)) return HUES[category];
  return [...category].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 7);
}

export const categoryBadge = (category) => h("span.badge.category", { "--hue": hue(category) }, category);

export const trustBadge = (trust) => h(`span.trust.${trust}`, { title: TRUST[trust] }, trust);

/** Whatever a reader should know before relying on a memory. */
export const marks = (memory) => [
  memory.pinned && h("span.badge", icon("pin"), "pinned"),
  memory.status && h("span.badge", memory.status),
  memory.source === "personal" && h("span.badge", "personal"),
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
    h("span.grow", memory.title, note && h("small", note)),
    h("span.muted", when(memory.created)),
  );

export const button = (label, iconName, onclick, style = "") =>
  h(`button.button${style}`, { type: "button", onclick }, iconName && icon(iconName), label);

export const iconButton = (label, iconName, onclick) =>
  h("button.button.quiet.square", { type: "button", onclick, title: label, "aria-label": label }, icon(iconName));

export const pageHeading = (title, summary, ...actions) =>
  h("header.heading", h("div.grow", h("h1", title), h("p.muted", summary)), actions);

export const card = (title, ...children) => h("section.card", h("h2", title), children);

export const emptyState = (iconName, title, ...children) => h("div.empty", icon(iconName), h("h2", title), children);

export const command = (text) => h("code.command", text);

/** `pieces` alternate between plain text and text that matched the query. */
export const highlighted = (pieces) => pieces.map((text, index) => (index % 2 ? h("mark", text) : text));

/** A unified diff, from its first hunk on. */
export function diff(text) {
  const kinds = { "+": ".added", "-": ".removed", "@": ".hunk" };
  const lines = text.trimEnd().split(/\r?\n/);
  const body = lines.slice(
    Math.max(
      0,
      lines.findIndex((line) => line.startsWith("@@")),
    ),
  );
  return h(
    "pre.diff",
    body.map((line) => h(`span${kinds[line[0]] ?? ""}`, `${line}\n`)),
  );
}

/** Let a key press click this control while it is visible. */
export function withKey(key, control) {
  control.dataset.key = key;
  return control;
}
