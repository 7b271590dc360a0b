// Keyboard shortcuts. A control takes a key by carrying `data-key`.

import { h } from "../lib/dom.js";
import { go } from "../lib/router.js";
import { iconButton } from "./widgets.js";

const HELP = [
  ["/", "Search"],
  ["↓ ↑ or j k", "Move through the results"],
  ["Enter", "Open the result"],
  ["Esc", "Close the memory or the editor"],
  ["n", "New memory"],
  ["e", "Edit the open memory"],
  ["Ctrl Enter", "Save"],
  ["u", "Undo"],
  ["1 to 6", "Go to a page"],
  ["?", "Show this list"],
];
const STEPS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented) return;
    if (event.target.matches("input, textarea, select") || document.querySelector("dialog[open]")) return;
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

function actionFor({ key, target, repeat }) {
  if (key === "/") return focusSearch;
  const isArrowInResults = key in STEPS && target.matches(".item");
  if (key === "j" || key === "k" || isArrowInResults) return () => moveBy(STEPS[key]);
  const controls = [...document.querySelectorAll("[data-key]")];
  const control = controls.findLast((candidate) => candidate.dataset.key === key && candidate.checkVisibility());
  return control && !repeat && (() => control.click());
}

function focusSearch() {
  if (!document.querySelector("[type=search]")?.checkVisibility()) go("/");
  const box = document.querySelector("[type=search]");
  box.focus();
  box.select();
}

function moveBy(step) {
  const items = [...document.querySelectorAll(".item")];
  const current = document.activeElement.closest(".item") ?? document.querySelector(".item[aria-current=true]");
  const index = items.indexOf(current) + step;
  if (index >= 0) items[index]?.focus();
  else if (items.length > 0) focusSearch();
}

export function showKeys() {
  const close = iconButton("Close", "close", () => dialog.close());
  const rows = HELP.map(([keys, action]) => [h("dt", h("kbd", keys)), h("dd", action)]);
  const dialog = h(
    "dialog.keys",
    { "aria-label": "Keyboard shortcuts", onclose: () => dialog.remove() },
    h("header", h("h2.grow", "Keyboard shortcuts"), close),
    h("dl.facts", rows),
  );
  document.body.append(dialog);
  dialog.showModal();
}
