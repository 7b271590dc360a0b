// The filters, which the list and the graph share. The controls are made once, so typing is never cut short.

import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { isDay, number, startOfDay } from "../lib/format.js";
import { redrawInPlace } from "../lib/region.js";
import { route, setParams } from "../lib/router.js";
import { icon } from "./icons.js";
import { button, togglePill } from "./widgets.js";

const FACETS = { project: "Project", category: "Category", agent: "Agent" };
const ALL_FACET_VALUES = 100_000;
const CHOSEN_DAYS = "days";
const PERIODS = { "1d": "Past day", "7d": "Past week", "1mo": "Past month", "1y": "Past year" };
const TRUST = { reviewed: "Reviewed", shared: "Shared", local: "Local" };
const STALENESS = { true: "Stale or changed", stale: "Its code is gone", changed: "Its code changed" };
const KEYS = [...Object.keys(FACETS), "tags", "since", "before", "trust", "stale", "superseded"];

export const isFiltered = (params) => KEYS.some((key) => params[key]);

export const clearFilters = () => setParams(Object.fromEntries(KEYS.map((key) => [key, ""])));

/** The URL's parameters for the server, which would take a bare day for one in UTC. */
export function forServer(params) {
  const converted = { ...params };
  for (const key of ["since", "before"]) {
    const start = isDay(params[key]) && startOfDay(params[key]).toJSON();
    if (start) converted[key] = start;
  }
  return converted;
}

export class FilterBar {
  #facets = Object.entries(FACETS).map(([key, label]) => new Choice(key, label));
  #tags = new TagFilter();
  #dates = new DateFilter();
  #trust = new Choice("trust", "Trust");
  #staleness = new Choice("stale", "Staleness");
  #superseded = togglePill("Superseded", false, () =>
    setParams({ superseded: route().params.superseded ? "" : "true" }),
  );
  #clear = button("Clear", clearFilters, { icon: "close", style: ".quiet.small" });

  constructor() {
    const controls = [...this.#facets, this.#tags, this.#dates, this.#trust, this.#staleness];
    const elements = [...controls.map((control) => control.element), this.#superseded, this.#clear];
    this.element = h("div.filters", { role: "group", "aria-label": "Filters" }, elements);
  }

  async show(params) {
    this.#tags.show(params);
    this.#dates.show(params);
    this.#trust.show(Object.entries(TRUST), params.trust);
    this.#staleness.show(Object.entries(STALENESS), params.stale);
    this.#superseded.ariaPressed = String(Boolean(params.superseded));
    this.#clear.hidden = !isFiltered(params);

    const facets = await get("facets", { limit: ALL_FACET_VALUES }).catch(() => null); // The list shows the error.
    if (!facets) return;
    this.#tags.offer(facets.tags);
    for (const choice of this.#facets) {
      const options = facets[choice.key].map(({ name, count }) => [name, `${name} (${number(count)})`]);
      choice.show(options, route().params[choice.key]);
    }
  }
}

class Choice {
  #shown = "";

  constructor(key, label, choose = (value) => setParams({ [key]: value })) {
    this.key = key;
    this.label = label;
    this.element = h("select.pill", { "aria-label": label, onchange: () => choose(this.element.value) });
    this.show([]);
  }

  /** Each option is a value and its text. */
  show(options, value = "") {
    const all = new Map([["", this.label], ...options]);
    if (!all.has(value)) all.set(value, value);
    const state = JSON.stringify([...all]);
    if (state !== this.#shown) {
      const elements = [...all].map(([choice, text]) => h("option", { value: choice }, text));
      fill(this.element, elements);
    }
    this.#shown = state;
    this.element.value = value;
    this.element.disabled = all.size === 1;
    this.element.classList.toggle("on", Boolean(value));
  }
}

/** Any number of tags, each typed or picked from the list. */
class TagFilter {
  #chosen = h("span.contents");
  #offers = h("datalist", { id: "all-tags" });
  #offered = "";
  #input = h("input.pill", { placeholder: "Tag", "aria-label": "Tag", list: "all-tags", autocomplete: "off" });

  constructor() {
    this.#input.addEventListener("change", () => this.#add());
    this.element = h("span.contents", this.#chosen, this.#input, this.#offers);
  }

  show(params) {
    const tags = tagsIn(params.tags);
    const pill = (tag) => {
      const remove = () => setParams({ tags: tags.filter((other) => other !== tag).join(",") });
      const attributes = { type: "button", "aria-label": `Stop filtering by #${tag}`, onclick: remove };
      return h("button.pill.on", attributes, `#${tag}`, icon("close"));
    };
    redrawInPlace(this.#chosen, () => tags.map(pill));
  }

  offer(tags) {
    const state = JSON.stringify(tags);
    if (state === this.#offered) return;
    this.#offered = state;
    const options = tags.map(({ name, count }) => h("option", { value: name, label: number(count) }));
    fill(this.#offers, options);
  }

  #add() {
    const tags = new Set([...tagsIn(route().params.tags), ...tagsIn(this.#input.value)]);
    this.#input.value = "";
    setParams({ tags: [...tags].join(",") });
  }
}

function tagsIn(text = "") {
  const tags = text.split(",").map((tag) => tag.trim().replace(/^#/, ""));
  return tags.filter(Boolean);
}

/** A recent period, or the days between two dates. */
class DateFilter {
  #period = new Choice("since", "Date", (value) => this.#choose(value));
  #inputs = { since: dayInput("since"), before: dayInput("before") };
  #days = h(
    "span.contents",
    h("label.pill", "From", this.#inputs.since),
    h("label.pill", "Before", this.#inputs.before),
  );

  constructor() {
    this.element = h("span.contents", this.#period.element, this.#days);
  }

  show(params) {
    const isInUse = this.#days.contains(document.activeElement);
    const hasDays = isInUse || isDay(params.since) || Boolean(params.before);
    this.#days.hidden = !hasDays;
    this.#period.show([...Object.entries(PERIODS), [CHOSEN_DAYS, "Chosen days"]], hasDays ? CHOSEN_DAYS : params.since);
    for (const [key, input] of Object.entries(this.#inputs)) {
      if (input !== document.activeElement) input.value = isDay(params[key]) ? params[key] : "";
    }
  }

  #choose(period) {
    if (period === CHOSEN_DAYS) {
      this.#days.hidden = false;
      this.#inputs.since.focus();
      setParams({ since: "" });
    } else {
      this.#period.element.focus();
      setParams({ since: period, before: "" });
    }
  }
}

function dayInput(key) {
  function onchange({ target }) {
    const isHalfTyped = target.validity.badInput || target.value.startsWith("0"); // A year starts as 0002, then 0020.
    if (!isHalfTyped) setParams({ [key]: target.value }, { replace: true });
  }
  return h("input", { type: "date", max: "9999-12-31", onchange });
}
