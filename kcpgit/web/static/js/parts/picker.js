import { get } from "../lib/api.js";
import { debounced, h } from "../lib/dom.js";
import { region } from "../lib/region.js";
import { button } from "./widgets.js";

const OFFERED = 4;

/** Finds another memory by its words and puts its id in a field, since nobody knows ids by heart. */
export function memoryPicker(ownId, relatedField, supersedesField) {
  const input = h("input", { id: "field-find", placeholder: "A few of its words", autocomplete: "off" });
  const offers = h("div");
  const load = region(offers);

  function choose(field, id) {
    field.value = [field.value.trim(), id].filter(Boolean).join(", ");
    input.value = "";
    input.focus();
    search();
  }

  const offer = ({ id, title }) =>
    id !== ownId &&
    h(
      "div.row",
      h("span.grow", title),
      button("Relate", null, () => choose(relatedField, id), ".small"),
      button("Supersede", null, () => choose(supersedesField, id), ".small"),
    );

  function search() {
    const query = { q: input.value.trim(), kind: "memory", limit: OFFERED, content: "false" };
    load(
      query.q ? get("memories", query) : Promise.resolve([]),
      (found) => found.length > 0 && h("div.rows", found.map(offer)),
    );
  }

  input.addEventListener("input", debounced(search, 120));
  return h("div.field.wide", h("label.label", { for: input.id }, "Find a memory to link"), input, offers);
}
