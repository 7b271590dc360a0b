// The search box and the filters, which the list and the graph share.

import { get } from "../lib/api.js";
import { debounced, h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { region } from "../lib/region.js";
import { setParams } from "../lib/router.js";
import { icon } from "./icons.js";
import { button } from "./widgets.js";

const FACETS = { project: "Project", category: "Category", tags: "Tag", agent: "Agent" };
const CHOICES = {
  since: [
    "Date",
    [
      ["1d", "Past day"],
      ["7d", "Past week"],
      ["1mo", "Past month"],
      ["1y", "Past year"],
    ],
  ],
  trust: [
    "Trust",
    [
      ["reviewed", "Reviewed"],
      ["shared", "Shared"],
      ["local", "Local"],
    ],
  ],
  stale: [
    "Staleness",
    [
      ["true", "Stale or changed"],
      ["stale", "Cited code is gone"],
      ["changed", "Cited code changed"],
    ],
  ],
};
const KEYS = [...Object.keys(FACETS), ...Object.keys(CHOICES), "before", "superseded"];

export const isFiltered = (params) => KEYS.some((key) => params[key]);

export const clearFilters = () => setParams(Object.fromEntries(KEYS.map((key) => [key, ""])));

export function searchBox(label) {
  const input = h("input", { type: "search", placeholder: label, "aria-label": label, autocomplete: "off" });
  let typing = false;
  const search = debounced(() => {
    typing = false;
    if (input.isConnected) setParams({ q: input.value }, { replace: true });
  }, 90);
  input.addEventListener("input", () => {
    typing = true;
    search();
  });
  return {
    element: h("label.search", icon("search"), input, h("kbd", { "aria-hidden": "true" }, "/")),
    show({ q = "" }) {
      if (!typing && input.value !== q) input.value = q;
    },
  };
}

export function filterBar() {
  const element = h("div.filters", { role: "group", "aria-label": "Filters" });
  const load = region(element);
  const show = (params) => {
    const chosen = Object.fromEntries(KEYS.map((key) => [key, params[key] ?? ""]));
    return load(
      get("facets").then((facets) => ({ facets, chosen })),
      draw,
    );
  };
  return { element, show };
}

function draw({ facets, chosen }) {
  const counted = (key) => facets[key].map(({ name, count }) => [name, `${name} (${number(count)})`]);
  const toggleSuperseded = () => setParams({ superseded: chosen.superseded ? "" : "true" });
  return [
    Object.entries(FACETS).map(([key, label]) => select(key, label, counted(key), chosen[key])),
    Object.entries(CHOICES).map(([key, [label, options]]) => select(key, label, options, chosen[key])),
    (chosen.since || chosen.before) && [day("since", "From", chosen.since), day("before", "Before", chosen.before)],
    h("button.pill", { "aria-pressed": String(Boolean(chosen.superseded)), onclick: toggleSuperseded }, "Superseded"),
    isFiltered(chosen) && button("Clear", "close", clearFilters, ".quiet.small"),
  ];
}

function select(key, label, options, value) {
  if (value && !options.some(([known]) => known === value)) options = [[value, value], ...options];
  const onchange = (event) => setParams({ [key]: event.target.value });
  return h(
    value ? "select.pill.on" : "select.pill",
    { "aria-label": label, onchange, disabled: !options.length },
    h("option", { value: "" }, label),
    options.map(([choice, text]) => h("option", { value: choice, selected: choice === value }, text)),
  );
}

/** An exact day. A year that is half typed reads as 0002 or 0020, and is not applied. */
function day(key, label, value) {
  const shown = /^\d{4}-\d\d-\d\d$/.test(value) ? value : "";
  const apply = ({ target }) => target.value !== shown && setParams({ [key]: target.value });
  const onchange = (event) => !event.target.value.startsWith("0") && apply(event);
  return h("label.pill", label, h("input", { type: "date", value: shown, onchange }));
}
