// The store's name, the links to the pages, and the buttons that every page has.

import { openPanel } from "../editing/panel.js";
import { fill, h } from "../lib/dom.js";
import { capitalised } from "../lib/format.js";
import { href } from "../lib/router.js";
import { icon } from "./icons.js";
import { showKeys } from "./keys.js";
import { button, iconButton } from "./widgets.js";

export class Sidebar {
  #name = h("strong", "kcpgit");
  #branch = h("small");
  #links = new Map();

  constructor(pages) {
    for (const [index, page] of pages.entries()) {
      const link = h("a", { href: href(page), "data-key": index + 1 }, icon(page), h("span", capitalised(page)));
      this.#links.set(page, link);
    }
    const logo = h("img", { src: "/static/icon.svg", alt: "" });
    fill(
      document.getElementById("sidebar"),
      h("a.brand", { href: "/" }, logo, h("span", this.#name, this.#branch)),
      button("New memory", () => openPanel({ kind: "newMemory" }), { icon: "plus", style: ".primary", key: "n" }),
      h("nav", { "aria-label": "Pages" }, [...this.#links.values()]),
      h(
        "div.extras",
        iconButton("Switch between light and dark", "theme", switchTheme),
        iconButton("Keyboard shortcuts", "keys", showKeys, { key: "?" }),
      ),
    );
  }

  showPage(shown) {
    for (const [page, link] of this.#links) link.ariaCurrent = page === shown ? "page" : null;
    document.title = `${capitalised(shown)} · kcpgit`;
  }

  showStore({ name, branch }) {
    this.#name.textContent = name;
    this.#branch.textContent = branch || "detached HEAD";
  }
}

/** Choosing the system's own theme goes back to following the system. */
function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const opposite = system === "dark" ? "light" : "dark";
  dataset.theme = dataset.theme === opposite ? "" : opposite;
  localStorage.setItem("theme", dataset.theme);
}
