import { h } from "../lib/dom.js";
import { button, iconButton, withKey } from "./widgets.js";

const SHORT = 5000;
const LONG = 20000;

/** A passing message. One with notices, an undo or a failure stays longer. */
export function toast(message, { notices = [], undo, failed = false } = {}) {
  const close = () => element.remove();
  const element = h(
    failed ? "div.toast.failed" : "div.toast",
    h(
      "div.grow",
      message,
      notices.map((notice) => h("small", notice)),
    ),
    undo &&
      withKey(
        "u",
        button("Undo", "restore", () => {
          close();
          undo();
        }),
      ),
    iconButton("Dismiss", "close", close),
  );
  document.getElementById("toasts").append(element);
  setTimeout(close, undo || failed || notices.length ? LONG : SHORT);
}

/** Wrap an action so that its failure is shown to the user. */
export const reporting =
  (action) =>
  (...args) =>
    action(...args).catch((error) => toast(error.message, { failed: true }));
