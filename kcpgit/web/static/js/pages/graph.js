// The graph of relations, or a neighbourhood of it.

import { Network } from "../graph/network.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { Place } from "../lib/place.js";
import { Region } from "../lib/region.js";
import { href, route, setParams } from "../lib/router.js";
import { hue } from "../parts/badges.js";
import { FilterBar, forServer } from "../parts/filters.js";
import { icon } from "../parts/icons.js";
import { SearchBox } from "../parts/search.js";
import { button, emptyState } from "../parts/widgets.js";

const MOST_IN_LEGEND = 12;
const NEAREST = 30;
const MOST_NODES = 2000;
const ZOOM_STEP = 1.3;

export class GraphPage {
  #search = new SearchBox("Search the graph");
  #filters = new FilterBar();
  #network = new Network();
  #overlay = new Region(h("div.overlay"));

  constructor() {
    const zoom = h(
      "div.zoom",
      zoomButton("Zoom in", "plus", () => this.#network.camera.zoom(ZOOM_STEP)),
      zoomButton("Zoom out", "minus", () => this.#network.camera.zoom(1 / ZOOM_STEP)),
      zoomButton("Fit to the window", "fit", () => this.#network.fit()),
    );
    const tools = h("div.tools", { role: "search" }, this.#search.element, this.#filters.element);
    this.element = h("div.graph", tools, h("div.stage", zoom, this.#overlay.element, this.#network.element));
  }

  show({ params }) {
    this.#search.show(params);
    const query = forServer(params);
    if (params.q?.trim()) delete query.around; // A search looks through the whole store.
    if (query.around) query.limit ??= NEAREST;
    return Promise.all([
      this.#filters.show(params),
      this.#overlay.show(get("graph", query), (graph) => this.#draw(graph)),
    ]);
  }

  #draw(graph) {
    const { params } = route();
    this.#network.show(graph, new Place());
    return graph.nodes.length > 0 ? [caption(graph, params), legend(graph, params)] : nothing(params);
  }
}

/** Unlike other buttons, it takes quick clicks. */
function zoomButton(label, iconName, onclick) {
  return h(
    "button.button.quiet.square",
    { type: "button", title: label, "aria-label": label, onclick },
    icon(iconName),
  );
}

function caption(graph, params) {
  const { nodes, omitted, around } = graph;
  const showMore = () => setParams({ limit: Math.min(2 * nodes.length, MOST_NODES) });
  const showAll = () => setParams({ around: "", limit: "" });
  return h(
    "p.caption",
    describe(graph, params),
    omitted > 0 && nodes.length < MOST_NODES && button("Show more", showMore, { style: ".small" }),
    around && button("Show all", showAll, { style: ".small" }),
  );
}

function describe({ nodes, edges, omitted, around }, params) {
  let size = `${counted(nodes.length, "memory", "memories")}, ${counted(edges.length, "relation")}`;
  if (omitted > 0) size += `; ${number(omitted)} more are not drawn`;
  if (around) return `Around “${nodes[0].title}”: ${size}.`;
  if (params.q?.trim()) return `The matches, ringed, with their neighbours: ${size}.`;
  return edges.length > 0 ? `${size}.` : `${size}. Edit a memory to relate it to another.`;
}

function legend({ nodes }, params) {
  const byCategory = Map.groupBy(nodes, ({ category }) => category);
  const commonest = [...byCategory.keys()].sort((a, b) => byCategory.get(b).length - byCategory.get(a).length);
  const links = commonest.slice(0, MOST_IN_LEGEND).map((category) => {
    const toggled = { ...params, category: params.category ? "" : category };
    return h("a", { href: href("graph", "", toggled) }, h("span.dot", { "--hue": hue(category) }), category);
  });
  return h("nav.legend", { "aria-label": "Categories" }, links);
}

function nothing(params) {
  if (Object.keys(params).length > 0) {
    return emptyState("search", "Nothing matches", h("a.button", { href: href("graph") }, "Show the whole graph"));
  }
  const advice = h("p", "Each memory appears here as a dot, joined to those it relates to.");
  return emptyState("graph", "Nothing to draw yet", advice);
}
