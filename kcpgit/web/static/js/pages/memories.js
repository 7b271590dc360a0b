// Search and browse, with the chosen memory beside the list.

import { getPages } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, when } from "../lib/format.js";
import { region } from "../lib/region.js";
import { memoryHref, route } from "../lib/router.js";
import { openEditor } from "../parts/editor.js";
import { clearFilters, filterBar, isFiltered, searchBox } from "../parts/filters.js";
import { memoryView } from "../parts/memory.js";
import { button, categoryBadge, command, emptyState, highlighted, marks, trustBadge } from "../parts/widgets.js";

const TAGS_SHOWN = 4;

export function create() {
  const [search, filters] = [searchBox("Search memories"), filterBar()];
  const results = h("div.results");
  const load = region(results);
  const tools = h("div.tools", { role: "search" }, search.element, filters.element);
  const list = h("section.list", { "aria-label": "Memories" }, tools, results);
  const element = h("div.memories", list);
  let memory;
  let shownSearch;
  let pages;

  async function showResults() {
    const { params } = route();
    if (location.search !== shownSearch) [shownSearch, pages, list.scrollTop] = [location.search, 1, 0];
    const more = () => {
      pages += 1;
      showResults();
    };
    const found = getPages("memories", { ...params, content: "false" }, pages);
    await load(
      found.then((page) => ({ ...page, params })),
      (page) => draw(page, more),
    );
    markChosen(results);
  }

  function open(id) {
    const wasReading = memory?.element.contains(document.activeElement);
    const chosen = results.querySelector("[aria-current=true]");
    memory?.element.remove();
    memory = id ? memoryView(id) : null;
    element.classList.toggle("reading", Boolean(id));
    if (memory) element.append(memory.element);
    // Keep the keyboard's place when what had the focus is hidden or gone.
    if (wasReading || !list.checkVisibility()) (memory?.element ?? chosen)?.focus();
  }

  function show({ id, params }) {
    if (id !== (memory?.id ?? "")) open(id);
    search.show(params);
    markChosen(results);
    return Promise.all([showResults(), filters.show(params), memory?.show()]);
  }
  return { element, show };
}

function markChosen(results) {
  for (const item of results.querySelectorAll(".item")) item.ariaCurrent = String(item.dataset.id === route().id);
}

function draw({ items, total, more, params }, showMore) {
  if (!items.length) return nothing(params);
  const summary = params.q?.trim()
    ? `${more ? "The best " : ""}${counted(items.length, "match", "matches")}`
    : `${counted(total, "memory", "memories")}, newest first`;
  return [
    h("p.count", { role: "status" }, summary),
    h(
      "ul.items",
      items.map((memory) => h("li", item(memory))),
    ),
    more && button("Show more", null, showMore, ".more"),
  ];
}

const item = (memory) =>
  h(
    "a.item",
    { href: memoryHref(memory.id), "data-id": memory.id },
    h("h2", highlighted(memory.highlights.title)),
    memory.highlights.excerpt.some(Boolean) && h("p", highlighted(memory.highlights.excerpt)),
    h(
      "div.meta",
      categoryBadge(memory.category),
      marks(memory),
      memory.agent && h("span.tag", `@${memory.agent}`),
      memory.tags.slice(0, TAGS_SHOWN).map((tag) => h("span.tag", `#${tag}`)),
      h("span.end", trustBadge(memory.trust), when(memory.created)),
    ),
  );

function nothing(params) {
  if (isFiltered(params)) {
    return emptyState("search", "Nothing matches these filters", button("Clear the filters", null, clearFilters));
  }
  if (params.q?.trim()) {
    return emptyState(
      "search",
      `Nothing matches “${params.q}”`,
      h("p", "Try other words, or a part of an error message. If you know the answer, save it for next time."),
      button("Write it down", "plus", () => openEditor()),
    );
  }
  return emptyState(
    "memories",
    "No memories yet",
    h("p", "Save a decision, a fix or a convention, and every agent on this project will know it."),
    button("Write the first one", "plus", () => openEditor(), ".primary"),
    h("p", "Or bring your notes along with ", command("kcpgit import PATH")),
  );
}
