import { fill, h } from "../lib/dom.js";
import { href } from "../lib/router.js";
import { openEditor } from "./editor.js";
import { icon } from "./icons.js";
import { showKeys } from "./keys.js";
import { button, iconButton, withKey } from "./widgets.js";

const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

export function sidebar(pages) {
  const [name, branch] = [h("strong", "kcpgit"), h("small")];
  const links = pages.map((page, index) =>
    withKey(index + 1, h("a", { href: href(page) }, icon(page), h("span", capitalised(page)))),
  );
  fill(
    document.getElementById("sidebar"),
    h("a.brand", { href: "/" }, h("img", { src: "/static/icon.svg", alt: "" }), h("span", name, branch)),
    withKey(
      "n",
      button("New memory", "plus", () => openEditor(), ".primary"),
    ),
    h("nav", { "aria-label": "Pages" }, links),
    h(
      "div.extras",
      iconButton("Switch between light and dark", "theme", switchTheme),
      withKey("?", iconButton("Keyboard shortcuts", "keys", showKeys)),
    ),
  );
  return {
    showPage(page) {
      links.forEach((link, index) => (link.ariaCurrent = pages[index] === page ? "page" : null));
      document.title = `${capitalised(page)} · kcpgit`;
    },
    showStore(health) {
      name.textContent = health.name;
      branch.textContent = health.branch || "detached HEAD";
    },
  };
}

/** Choosing the system's own theme goes back to following the system. */
function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = next === system ? "" : next;
  localStorage.setItem("theme", dataset.theme);
}
