// The search box. What is typed goes into the URL as `q`.

import { h } from "../lib/dom.js";
import { setParams } from "../lib/router.js";
import { icon } from "./icons.js";

const PAUSE_MILLISECONDS = 90;

export class SearchBox {
  #timer = null;

  constructor(label) {
    this.input = h("input", { type: "search", placeholder: label, "aria-label": label, autocomplete: "off" });
    this.input.addEventListener("input", () => this.#searchSoon());
    this.input.addEventListener("keydown", (event) => this.#goToResults(event));
    this.element = h("label.search", icon("search"), this.input, h("kbd", { "aria-hidden": "true" }, "/"));
  }

  show({ q = "" }) {
    const isTyping = this.#timer !== null;
    if (!isTyping && this.input.value !== q) this.input.value = q;
  }

  #searchSoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#search(), PAUSE_MILLISECONDS);
  }

  async #search() {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (this.input.checkVisibility()) await setParams({ q: this.input.value }, { replace: true });
  }

  /** The list may still be that of fewer letters, so this waits for the one that was asked for. */
  async #goToResults(event) {
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    const query = this.input.value;
    await this.#search();
    const first = document.querySelector(".item");
    if (!first || !this.input.isConnected || this.input.value !== query) return;
    first.focus();
    if (event.key === "Enter") first.click();
  }
}
