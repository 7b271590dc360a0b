// What a save shows when someone else has changed the same text.

import { h } from "../lib/dom.js";
import { button, versionAgainst } from "../parts/widgets.js";
import { asText } from "./form.js";
import { FIELDS } from "./subjects.js";

/** `ours` and `theirs` both hold every change that merged, and differ where the two edits do. */
export function bothVersions({ ours, theirs }, { keepOurs, keepTheirs }) {
  const disputed = Object.keys(ours).filter((key) => asText(key, ours[key]) !== asText(key, theirs[key]));

  function side(title, version, other) {
    const fields = disputed.map((key) => [
      h("span.label", FIELDS[key].label),
      versionAgainst(asText(key, version[key]), asText(key, other[key])),
    ]);
    return h("div", h("h4", title), fields);
  }

  return h(
    "section.conflict",
    h("h3", "Not saved: someone changed the same text meanwhile"),
    h("p", "Your version is in the form, with their other changes merged in. Edit it and save, or choose one."),
    h("div.sides", side("Their version", theirs, ours), side("Your version", ours, theirs)),
    h("div.actions", button("Save my changes over it", keepOurs), button("Keep their version", keepTheirs)),
  );
}
