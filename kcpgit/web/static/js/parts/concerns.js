// One thing that `tidy` lists, with a button for each action that it offers.

import { openFilePanel, openPanel } from "../editing/panel.js";
import { h, markdown } from "../lib/dom.js";
import { capitalised, when } from "../lib/format.js";
import { href, memoryHref } from "../lib/router.js";
import { settle } from "./actions.js";
import { categoryBadge, marks } from "./badges.js";
import { perform } from "./toast.js";
import { button, sentence, versionAgainst } from "./widgets.js";

const ORDINALS = ["first", "second"];
const SMALL = { style: ".small" };
const QUIET_EDIT = { icon: "edit", style: ".small.quiet" };

export function concernRow(concern) {
  const name = concern.actions[0].command;
  if (concern.kind === "conflict") {
    return h("article.concern", { "data-name": name }, subjectLink(concern), conflictBody(concern));
  }
  const names = namesInPair(concern.memories);
  const quotes = concern.memories.map((memory) => quote(memory, names.get(memory.id)));
  return h(
    "article.concern",
    { "data-name": name },
    quotes.length > 0 ? h("div.sides", quotes) : subjectLink(concern),
    h("p.reason", sentence(withNames(concern.reason, names)), removal(concern.gone), lineThatNames(concern)),
    choices(concern, names, editButtons(concern.memories, names)),
  );
}

/** The subject of the commit often tells what took the place of a name. */
function removal([first]) {
  return first?.subject && h("small", `That commit says: ${first.subject}`);
}

/** In a long memory, the name that is gone may be far out of sight. */
function lineThatNames({ gone: [first], memories: [memory] }) {
  const lines = memory?.content.trim().split("\n") ?? [];
  const line = first && lines.length > 1 && lines.find((one) => one.includes(first.name));
  return line && h("small", "The memory says: ", sentence(line.trim()));
}

/** A conflict, shown on the memory or the page that holds it. */
export const conflictNotice = (concern) => h("section.conflict", h("h3", "Not settled yet"), conflictBody(concern));

function conflictBody(concern) {
  const { versions, reason, path } = concern;
  const side = (text, index) =>
    h("div", h("span.label", capitalised(ORDINALS[index])), versionAgainst(text, versions[1 - index]));
  const edit = path.toLowerCase().includes(".md") && button("Edit the file", () => openFilePanel(path), QUIET_EDIT);
  return [
    h("p.reason", versions.length > 0 ? `A merge kept two versions of ${concern.disputed}.` : sentence(reason)),
    versions.length > 0 && h("div.sides", versions.map(side)),
    choices(concern, new Map(), edit),
  ];
}

function subjectLink({ memories, agent, path }) {
  if (memories.length > 0) return titleLink(memories[0]);
  if (agent) return h("h3", h("a", { href: href("agents", agent) }, `The page of ${agent}`));
  return h("h3", h("code", path));
}

const titleLink = ({ id, title }) => h("h3", h("a", { href: memoryHref(id) }, sentence(title)));

function quote(memory, name) {
  const text = memory.content.trim();
  const isCutForItsTitle = memory.title.endsWith("…") && text.startsWith(memory.title.slice(0, -1));
  const title = isCutForItsTitle && text === memory.gist ? text : memory.title;
  const origin = memory.kind === "bullet" ? memory.path : when(memory.created);
  return h(
    "div.quote",
    h("div.meta", name && h("span.label", capitalised(name)), categoryBadge(memory.category), marks(memory), origin),
    titleLink({ id: memory.id, title }),
    text !== title && markdown(memory.html),
  );
}

/** By id, what to call each of two memories. Tidy uses their ids, which a command needs and a reader does not. */
function namesInPair(memories) {
  if (memories.length !== 2) return new Map();
  const [first, second] = memories;
  const areDated = memories.every((memory) => memory.kind !== "bullet" && memory.created);
  const [firstName, secondName] = areDated ? ["older", "newer"] : ORDINALS;
  return new Map([
    [first.id, firstName],
    [second.id, secondName],
  ]);
}

function withNames(text, names) {
  let named = text;
  for (const [id, name] of names) {
    const wholeIdOutsideQuotes = new RegExp(`"[^"]*"|(?<![\\w-])${id.replace(/\W/g, "\\$&")}(?![\\w-])`, "g");
    named = named.replace(wholeIdOutsideQuotes, (found, at) => {
      if (found !== id) return found;
      return at === 0 ? `The ${name}` : `the ${name}`;
    });
  }
  return named.replace("Keep only the", "Keep the");
}

function choices({ actions, memories }, names, ownButtons) {
  const label = (action) => withNames(action.label, names);
  const choice = (action) => button(label(action), () => perform(() => settle(action, memories)), SMALL);
  const warning = (action) =>
    action.loses && h("p.notice.warn", `“${label(action)}” loses `, sentence(action.loses), ".");
  return [actions.map(warning), h("div.actions", actions.map(choice), h("span.edits", ownButtons))];
}

function editButtons(memories, names) {
  return memories.map((base) => {
    const label = names.has(base.id) ? `Edit the ${names.get(base.id)}` : "Edit";
    const kind = base.kind === "bullet" ? "note" : "memory";
    return button(label, () => openPanel({ kind, base }), QUIET_EDIT);
  });
}
