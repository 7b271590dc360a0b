// A subject's fields as inputs, and what the user has changed in them.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { USUAL_CATEGORIES } from "../parts/badges.js";
import { memoryPicker } from "./picker.js";
import { FIELDS } from "./subjects.js";

let formsMade = 0;

export class Form {
  inputs = {};
  #id = `form-${++formsMade}`;
  #unchanged = {};

  constructor({ fields, foldedFields }, base) {
    this.element = h("div.fields", this.#fields(fields));
    if (foldedFields) {
      const folded = h("div.fields.two", this.#fields(foldedFields), memoryPicker(base.id, this.inputs));
      this.element.append(h("details.wide", h("summary", "Files, errors, rules and relations"), folded));
      this.#offerKnownValues();
    }
    this.startFrom(base);
  }

  get mainInput() {
    return this.inputs.content ?? this.inputs.text;
  }

  /** Show `base`, and count changes from there. */
  startFrom(base) {
    for (const [key, input] of Object.entries(this.inputs)) input.value = asText(key, base[key]);
    this.#unchanged = this.texts();
  }

  /** `values` are texts or lists. */
  set(values) {
    for (const [key, value] of Object.entries(values)) this.inputs[key].value = asText(key, value);
  }

  texts() {
    return Object.fromEntries(Object.entries(this.inputs).map(([key, input]) => [key, input.value]));
  }

  values() {
    return Object.fromEntries(Object.entries(this.inputs).map(([key, input]) => [key, asValue(key, input.value)]));
  }

  changes() {
    const changed = Object.entries(this.values()).filter(([key]) => this.inputs[key].value !== this.#unchanged[key]);
    return Object.fromEntries(changed);
  }

  isChanged() {
    return Object.keys(this.changes()).length > 0;
  }

  #fields(keys) {
    return keys.map((key) => {
      const { label, hint, rows, wide } = FIELDS[key];
      const id = `${this.#id}-${key}`;
      this.inputs[key] = h(rows ? "textarea" : "input", {
        id,
        name: key,
        placeholder: hint,
        rows,
        autocomplete: "off",
      });
      return h(wide ? "div.field.wide" : "div.field", h("label.label", { for: id }, label), this.inputs[key]);
    });
  }

  async #offerKnownValues() {
    const facets = await get("facets").catch(() => ({ category: [], project: [] }));
    const usual = { category: USUAL_CATEGORIES, project: [] };
    for (const key of Object.keys(usual)) {
      const names = new Set([...facets[key].map(({ name }) => name), ...usual[key]]);
      const options = [...names].map((value) => h("option", { value }));
      const id = `${this.#id}-known-${key}`;
      this.inputs[key].setAttribute("list", id);
      this.element.append(h("datalist", { id }, options));
    }
  }
}

export function asText(key, value = "") {
  return Array.isArray(value) ? value.join(FIELDS[key].separator) : value;
}

function asValue(key, text) {
  const { separator } = FIELDS[key];
  if (!separator) return text;
  const entries = text.split(separator[0]).map((entry) => entry.trim());
  return entries.filter(Boolean);
}
