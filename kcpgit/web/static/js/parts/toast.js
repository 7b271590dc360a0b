// Messages about what has just happened.

import { h } from "../lib/dom.js";
import { redraw } from "../lib/router.js";
import { button, iconButton, sentence } from "./widgets.js";

const SHORT_MILLISECONDS = 5000;
const LONG_MILLISECONDS = 20000;

const toasts = document.getElementById("toasts");

/** An outcome has a `summary`, and may have the store's `notices` and an `undo` that gives another outcome. */
export function toast({ summary, notices = [], undo = null, failed = false }) {
  const close = () => element.remove();

  async function undoAndClose() {
    await perform(undo);
    close();
  }

  const lines = notices.map((notice) => h("small", sentence(notice)));
  const element = h(
    "div.toast",
    h("div.grow", sentence(summary), lines),
    undo && button("Undo", undoAndClose, { icon: "restore", key: "u" }),
    iconButton("Dismiss", "close", close),
  );
  element.classList.toggle("failed", failed);
  element.classList.toggle("qualified", notices.length > 0);
  toasts.append(element);
  if (failed) return; // It stays until it has been seen.
  setTimeout(close, undo || notices.length > 0 ? LONG_MILLISECONDS : SHORT_MILLISECONDS);
}

/** Run an action that gives an outcome, say how it went, and draw the page again. */
export async function perform(action) {
  try {
    toast(await action());
  } catch (error) {
    toast({ summary: error.message, failed: true });
  }
  await redraw();
}
