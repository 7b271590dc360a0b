// Finding another memory by its words and putting its id in a field, since nobody knows ids by heart.

import { get } from "../lib/api.js";
import { debounced, h } from "../lib/dom.js";
import { Region } from "../lib/region.js";
import { button } from "../parts/widgets.js";

const MOST_OFFERED = 6;

export function memoryPicker(ownId, { related, supersedes }) {
  const input = h("input", { placeholder: "A few of its words", autocomplete: "off" });
  const offers = new Region(h("div"));

  function search() {
    const q = input.value.trim();
    const found = q ? get("memories", { q, kind: "memory", limit: MOST_OFFERED, content: "false" }) : [];
    offers.show(found, draw);
  }

  function draw(found) {
    const others = found.filter(({ id }) => id !== ownId);
    return others.length > 0 && h("div.rows", others.map(offer));
  }

  function offer({ id, title }) {
    return h(
      "div.row",
      h("span.grow", title),
      button("Relate", () => addTo(related, id), { style: ".small" }),
      button("Supersede", () => addTo(supersedes, id), { style: ".small" }),
    );
  }

  function addTo(field, id) {
    field.value = [field.value.trim(), id].filter(Boolean).join(", ");
    field.dispatchEvent(new Event("input", { bubbles: true }));
    input.value = "";
    input.focus();
    search();
  }

  input.addEventListener("input", debounced(search, 120));
  return h("div.field.wide", h("label.field", h("span.label", "Find a memory to link"), input), offers.element);
}
