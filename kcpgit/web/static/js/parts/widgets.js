// Small pieces that several pages share.

import { h } from "../lib/dom.js";
import { Place } from "../lib/place.js";
import { redraw } from "../lib/router.js";
import { TabStorage } from "../lib/storage.js";
import { icon } from "./icons.js";

const DIFF_LINES = { "+": "span.added", "-": "span.removed", "@": "span.hunk" };

const folds = new TabStorage("fold");

/**
 * Options: an `icon`, a `style` such as ".primary.small", a `key` that presses it, and a `name` if its label changes.
 *
 * Until `action` has finished, neither this button nor another of its `.actions` can be pressed. The second click of a
 * double click does nothing, since another button may have come under the pointer.
 */
export function button(label, action, { icon: iconName, style = "", key, name } = {}) {
  async function onclick(event) {
    const group = element.closest(".actions") ?? element;
    if (event.detail > 1 || group.ariaBusy) return;
    group.ariaBusy = "true";
    try {
      await action();
    } finally {
      group.ariaBusy = null;
    }
  }
  const attributes = { type: "button", name, "data-key": key, onclick };
  const element = h(`button.button${style}`, attributes, iconName && icon(iconName), label);
  return element;
}

/** A button that shows only its icon. */
export function iconButton(label, iconName, action, options = {}) {
  const element = button("", action, { icon: iconName, style: ".quiet.square", name: label, ...options });
  element.title = label;
  element.ariaLabel = label;
  return element;
}

/** It shows one more page of the list with this name. */
export function moreButton(list, label = "Show more", place = new Place()) {
  function showMore() {
    place.addPage(list);
    return redraw();
  }
  return button(label, showMore, { style: ".more" });
}

export function backLink(label, address) {
  return h("a.button.quiet.small.back", { href: address, "data-key": "Escape" }, icon("back"), label);
}

export function togglePill(label, isOn, onclick) {
  return h("button.pill", { type: "button", "aria-pressed": String(isOn), onclick }, label);
}

/** A `details` that stays as the user left it, under a `name` that is unique in the whole viewer. */
export function fold({ name, summary, open = false }, ...children) {
  let isOpen = folds.get(name, open);
  function ontoggle({ target }) {
    if (target.open !== isOpen) folds.set(name, target.open);
    isOpen = target.open;
  }
  return h("details", { open: isOpen, ontoggle }, h("summary", summary), children);
}

export function pageHeading(title, summary, ...actions) {
  return h("header.heading", h("div.grow", h("h1", title), h("p.muted", summary)), actions);
}

export const card = (title, ...children) => h("section.card", h("h2", title), children);

export const emptyState = (iconName, title, ...children) => h("div.empty", icon(iconName), h("h2", title), children);

export const command = (text) => h("code.command", text);

/** A message of the store's, with what it puts in backticks as code. */
export function sentence(text) {
  return text.split("`").map((piece, index) => (index % 2 ? h("code", piece) : piece));
}

/** `pieces` alternate between plain text and text that matched the query. */
export function highlighted(pieces) {
  return pieces.map((piece, index) => (index % 2 ? h("mark", piece) : piece));
}

/** A unified diff, from its first hunk on. */
export function diff(text) {
  const lines = text.trimEnd().split(/\r?\n/);
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  if (firstHunk < 0) return h("p.muted", "No text that can be shown has changed.");
  const drawn = lines.slice(firstHunk).map((line) => h(DIFF_LINES[line[0]] ?? "span", `${line}\n`));
  return h("pre.diff", drawn);
}

/** One of two versions of a text, with the words that the `other` lacks marked. */
export function versionAgainst(text, other) {
  const otherLines = new Set(other.split("\n"));
  const ownLines = new Set(text.split("\n"));
  const rivalLines = [...otherLines].filter((line) => !ownLines.has(line));
  const rivalWords = new Set(rivalLines.join(" ").split(/\s+/));
  const markIfNew = (word) => (word.trim() && !rivalWords.has(word) ? h("mark", word) : word);
  const lines = text.split("\n").map((line) => {
    if (otherLines.has(line)) return h("span", `${line}\n`);
    return h("span.differs", line.split(/(\s+)/).map(markIfNew), "\n");
  });
  return h("pre.diff", lines);
}
