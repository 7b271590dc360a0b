// Keyboard shortcuts. A control takes a key by carrying `data-key`.

import { h, isTyping } from "../lib/dom.js";
import { go } from "../lib/router.js";
import { iconButton } from "./widgets.js";

const HELP = [
  ["/", "Search"],
  ["↓ ↑ or j k", "Move through the results"],
  ["Enter", "Open the result"],
  ["Esc", "Close the memory or the panel"],
  ["n", "New memory"],
  ["e", "Edit the open memory"],
  ["u", "Undo a delete"],
  ["1 to 6", "Go to a page"],
  ["?", "Show this list"],
];
const MOVES = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (!event.defaultPrevented && !document.querySelector("dialog[open]") && handle(event)) event.preventDefault();
  });
}

function handle(event) {
  const { key, target } = event;
  if (target.matches("[type=search]")) return (key === "ArrowDown" || key === "Enter") && focusResult(0);
  if (isTyping(event)) return false;
  if (key === "/") return focusSearch();
  if (key === "j" || key === "k" || (key in MOVES && target.matches(".item"))) return move(MOVES[key]);
  const control = [...document.querySelectorAll("[data-key]")].findLast(
    (c) => c.dataset.key === key && c.checkVisibility(),
  );
  control?.click();
  return Boolean(control);
}

function focusSearch() {
  if (!document.querySelector("[type=search]")?.checkVisibility()) go("/");
  const box = document.querySelector("[type=search]");
  box.focus();
  box.select();
  return true;
}

function move(by) {
  const items = [...document.querySelectorAll(".item")];
  const from = items.indexOf(
    document.activeElement.closest(".item") ?? document.querySelector(".item[aria-current=true]"),
  );
  return items.length > 0 && (from + by < 0 ? focusSearch() : focusResult(from + by));
}

function focusResult(index) {
  const item = document.querySelectorAll(".item")[index];
  item?.focus();
  return Boolean(item);
}

export function showKeys() {
  const dialog = h(
    "dialog.keys",
    { "aria-label": "Keyboard shortcuts", onclose: () => dialog.remove() },
    h(
      "header",
      h("h2.grow", "Keyboard shortcuts"),
      iconButton("Close", "close", () => dialog.close()),
    ),
    h(
      "dl.facts",
      HELP.map(([keys, action]) => [h("dt", h("kbd", keys)), h("dd", action)]),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}
