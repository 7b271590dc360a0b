import { h } from "../lib/dom.js";
import { FIELDS, asText } from "./form.js";
import { button } from "./widgets.js";

/** What a refused save shows: the file as it is now, beside the user's edit of the version that they opened. */
export function bothVersions(opened, current, changes, { keepMine, keepTheirs }) {
  const mine = { ...opened, ...changes };
  const differs = (key) => asText(key, mine[key]) !== asText(key, current[key]);
  const keys = Object.keys(FIELDS).filter((key) => key === "content" || differs(key));
  const side = (title, version, other) =>
    h(
      "div",
      h("h4", title),
      keys.map((key) => [
        h("span.label", FIELDS[key].label),
        linesAgainst(asText(key, version[key]), asText(key, other[key])),
      ]),
    );
  return h(
    "section.conflict",
    h("h3", "Not saved: this memory changed while you were editing it"),
    h("p", "Copy what you want from the other version into the form below, or choose one."),
    h("div.sides", side("Now in the file", current, mine), side("Your version", mine, current)),
    h("div.actions", button("Save my changes over it", null, keepMine), button("Discard my changes", null, keepTheirs)),
  );
}

function linesAgainst(text, other) {
  const shared = new Set(other.split(/\r?\n/));
  return h(
    "pre.diff",
    text.split(/\r?\n/).map((line) => h(shared.has(line) ? "span" : "span.differs", `${line}\n`)),
  );
}
