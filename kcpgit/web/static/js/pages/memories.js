// Search and browse, with the chosen memory beside the list.

import { openPanel } from "../editing/panel.js";
import { getPages } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, when } from "../lib/format.js";
import { Place, ScrollKeeper } from "../lib/place.js";
import { Region, focusOn } from "../lib/region.js";
import { href, memoryHref, route } from "../lib/router.js";
import { categoryBadge, marks, trustBadge } from "../parts/badges.js";
import { drawDeleted, readDeleted } from "../parts/deleted.js";
import { FilterBar, clearFilters, forServer, isFiltered } from "../parts/filters.js";
import { MemoryView } from "../parts/memory.js";
import { SearchBox } from "../parts/search.js";
import { button, command, emptyState, highlighted, moreButton } from "../parts/widgets.js";

const MOST_TAGS = 4;

export class MemoriesPage {
  #search = new SearchBox("Search memories");
  #filters = new FilterBar();
  #results = new Region(h("div.results"));
  #tools = h("div.tools", { role: "search" }, this.#search.element, this.#filters.element);
  #list = h("section.list", { "aria-label": "Memories" }, this.#tools, this.#results.element);
  #scroll = new ScrollKeeper(this.#list, "list");
  #memory = null;
  element = h("div.memories", this.#list);

  show({ id, params }) {
    if (id !== (this.#memory?.id ?? "")) this.#open(id);
    this.#tools.hidden = Boolean(params.deleted);
    this.#search.show(params);
    this.#markChosen();
    const place = new Place(href("memories", "", params)); // The same, whichever memory is open.
    const results = this.#scroll.show(place, () => this.#showResults(params, place));
    return Promise.all([results, this.#filters.show(params), this.#memory?.show()]);
  }

  async #showResults(params, place) {
    if (params.deleted) return this.#results.show(readDeleted(place), (found) => drawDeleted(found, place));
    const request = getPages("memories", { ...forServer(params), content: "false" }, place.pages("memories"));
    await this.#results.show(request, (found) => drawResults(found, params, place));
    this.#markChosen();
  }

  #open(id) {
    const wasReading = this.#memory?.element.contains(document.activeElement);
    const chosen = this.#list.querySelector(".item[aria-current=true]");
    this.#memory?.element.remove();
    this.#memory = id ? new MemoryView(id) : null;
    this.element.classList.toggle("reading", Boolean(id));
    if (this.#memory) this.element.append(this.#memory.element);
    const hasLostFocus = wasReading || !this.#list.checkVisibility();
    if (hasLostFocus) focusOn(this.#memory?.element ?? chosen ?? this.#list);
  }

  #markChosen() {
    for (const item of this.#list.querySelectorAll(".item"))
      item.ariaCurrent = String(item.dataset.name === route().id);
  }
}

function drawResults({ items, total, more }, params, place) {
  let count = `${counted(total ?? 0, "memory", "memories")}, newest first`;
  if (params.q?.trim()) count = `${more ? "The best " : ""}${counted(items.length, "match", "matches")}`;
  const deleted = h("a", { href: href("memories", "", { deleted: "true" }) }, "Deleted");
  return [
    h("p.count", h("span.grow", { role: "status" }, items.length > 0 && count), deleted),
    items.length > 0 ? h("ul.items", items.map(item)) : nothing(params),
    more && moreButton("memories", "Show more", place),
  ];
}

function item(memory) {
  const { title, excerpt } = memory.highlights;
  const meta = h(
    "div.meta",
    categoryBadge(memory.category),
    marks(memory),
    memory.agent && h("span.tag", `@${memory.agent}`),
    memory.tags.slice(0, MOST_TAGS).map((tag) => h("span.tag", `#${tag}`)),
    h("span.end", trustBadge(memory.trust), when(memory.created)),
  );
  const text = [h("h2", highlighted(title)), excerpt.some(Boolean) && h("p", highlighted(excerpt))];
  return h("li", h("a.item", { href: memoryHref(memory.id), "data-name": memory.id }, text, meta));
}

function nothing(params) {
  const write = () => openPanel({ kind: "newMemory" });
  if (isFiltered(params)) {
    return emptyState("search", "Nothing matches these filters", button("Clear the filters", clearFilters));
  }
  if (params.q?.trim()) {
    return emptyState(
      "search",
      `Nothing matches “${params.q}”`,
      h("p", "Try other words, or a part of an error message. If you know the answer, save it for next time."),
      button("Write it down", write, { icon: "plus" }),
    );
  }
  return emptyState(
    "memories",
    "No memories yet",
    h("p", "Save a decision, a fix or a convention, and the agents on this project can find it."),
    button("Write the first one", write, { icon: "plus", style: ".primary" }),
    h("p", "Or bring your notes along with ", command("kcpgit import PATH")),
  );
}
