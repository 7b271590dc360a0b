// The graph of relations, or a neighbourhood of it when the store is large.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { region } from "../lib/region.js";
import { href, setParams } from "../lib/router.js";
import { filterBar, searchBox } from "../parts/filters.js";
import { Network } from "../parts/network.js";
import { button, emptyState, hue, iconButton } from "../parts/widgets.js";

const LEGEND_SIZE = 12;

export function create() {
  const [search, filters, network] = [searchBox("Search the graph"), filterBar(), new Network()];
  const overlay = h("div.overlay");
  const load = region(overlay);
  const zoom = h(
    "div.zoom",
    iconButton("Zoom in", "plus", () => network.camera.zoom(1.3)),
    iconButton("Zoom out", "minus", () => network.camera.zoom(1 / 1.3)),
    iconButton("Fit to the window", "fit", () => network.fit()),
  );
  const tools = h("div.tools", { role: "search" }, search.element, filters.element);
  const element = h("div.graph", tools, h("div.stage", zoom, overlay, network.element));
  let shownSearch;

  function draw({ graph, params }) {
    network.show(graph, location.search === shownSearch);
    shownSearch = location.search;
    return graph.nodes.length ? [caption(graph), legend(graph, params)] : nothing(params);
  }

  function show({ params }) {
    search.show(params);
    return Promise.all([
      filters.show(params),
      load(
        get("graph", params).then((graph) => ({ graph, params })),
        draw,
      ),
    ]);
  }
  return { element, show };
}

function caption({ nodes, edges, total, around }) {
  const size = `${counted(nodes.length, "memory", "memories")}, ${counted(edges.length, "relation")}`;
  const centre = nodes.find(({ id }) => id === around);
  if (centre) {
    const showAll = button("Show all", null, () => setParams({ around: "" }), ".small");
    return h("p.caption", `Around “${centre.title}”: ${size} `, showAll);
  }
  const part = `The neighbourhood of the newest of ${number(total)}: ${size}. Search or filter to look elsewhere.`;
  return h(
    "p.caption",
    nodes.length < total ? part : size,
    !edges.length && ". Edit a memory to relate it to another.",
  );
}

function legend({ nodes }, params) {
  const groups = [...Map.groupBy(nodes, ({ category }) => category)].sort(([, a], [, b]) => b.length - a.length);
  return h(
    "nav.legend",
    { "aria-label": "Categories" },
    groups
      .slice(0, LEGEND_SIZE)
      .map(([category]) =>
        h(
          "a",
          { href: href("graph", "", { ...params, category: params.category ? "" : category }) },
          h("span.dot", { "--hue": hue(category) }),
          category,
        ),
      ),
  );
}

const nothing = (params) =>
  Object.keys(params).length
    ? emptyState("search", "Nothing matches", h("a.button", { href: href("graph") }, "Show the whole graph"))
    : emptyState(
        "graph",
        "Nothing to draw yet",
        h("p", "Each memory appears here as a dot, joined to those it relates to."),
      );
