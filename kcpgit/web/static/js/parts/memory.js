// One memory, whole: its text, what it is linked to, and its history.

import { get, getPages, memoryPath } from "../lib/api.js";
import { h, markdown } from "../lib/dom.js";
import { when } from "../lib/format.js";
import { region } from "../lib/region.js";
import { href, memoryHref } from "../lib/router.js";
import { change, remove, restore } from "./actions.js";
import { openEditor } from "./editor.js";
import { icon } from "./icons.js";
import { TRUST, button, categoryBadge, diff, emptyState, marks, memoryRow, trustBadge, withKey } from "./widgets.js";

export function memoryView(id) {
  const [body, history] = [h("div"), h("div")];
  const [loadBody, loadHistory] = [region(body), region(history)];
  const back = withKey("Escape", h("a.button.quiet.small.back", icon("back"), "All results"));
  const element = h("article.memory", { tabindex: -1 }, h("div.column", back, body, history));
  let historyPages = 1;

  function showHistory() {
    const older = () => {
      historyPages += 1;
      showHistory();
    };
    const versions = getPages(`${memoryPath(id)}/history`, {}, historyPages);
    return loadHistory(
      versions,
      (list) => drawHistory(id, list, older),
      () => null,
    );
  }

  async function show() {
    back.href = memoryHref("");
    const withSearch = (memory) => ({ memory, search: location.search }); // Its links carry the search.
    const loaded = await loadBody(get(memoryPath(id)).then(withSearch), draw, drawMissing);
    if (loaded?.memory.kind !== "bullet") await showHistory(); // A bullet's history is its whole page's.
  }
  return { id, element, show };
}

const drawMissing = (error) => emptyState("search", "This memory is not here", h("p", error.message));

const draw = ({ memory }) => [
  h("div.meta", categoryBadge(memory.category), marks(memory), trustBadge(memory.trust)),
  h("h1", memory.title),
  h("div.actions", actions(memory)),
  memory.stale && h("p.notice.warn", "Check this before you rely on it: ", memory.stale_reason),
  markdown(memory.html),
  h(
    "div.meta",
    memory.tags.map((tag) => h("a.tag", { href: href("memories", "", { tags: tag }) }, `#${tag}`)),
  ),
  memory.links.length > 0 && h("section", h("h2", "Relations"), h("div.rows", memory.links.map(link))),
  facts(memory),
];

function actions(memory) {
  if (memory.source === "remote") return button("Copy into this checkout", "restore", () => restore(memory.id));
  const edit = withKey(
    "e",
    button("Edit", "edit", () => openEditor(memory)),
  );
  const page = h("a.button", { href: href("agents", memory.agent) }, icon("agents"), "Open its MEMORY.md");
  if (memory.kind === "bullet") return [edit, page];
  const [pin, pinned] = memory.pinned ? ["Unpin", "Unpinned"] : ["Pin", "Pinned: every agent is now told this"];
  const [finish, status] = memory.status === "done" ? ["Reopen", "open"] : ["Mark done", "done"];
  return [
    edit,
    button(pin, "pin", () => change(memory, { pinned: !memory.pinned }, pinned)),
    memory.category === "todo" && button(finish, "check", () => change(memory, { status }, `Marked as ${status}`)),
    h("a.button", { href: href("graph", "", { around: memory.id }) }, icon("graph"), "Graph"),
    button("Delete", "delete", () => remove(memory), ".danger"),
  ];
}

const link = ({ relation, id, memory }) =>
  memory
    ? memoryRow(memory, relation)
    : h("div.row.muted", h("span.grow", id, h("small", `${relation}, but not in the store`)));

function facts(memory) {
  const codes = (items) => items.length > 0 && items.map((item) => h("code", item));
  const filter = (key) => memory[key] && h("a", { href: href("memories", "", { [key]: memory[key] }) }, memory[key]);
  const rows = {
    "Cited files": codes(memory.paths),
    "Fixes errors": codes(memory.triggers),
    "Blocks commands": codes(memory.deny),
    "Warns before": codes(memory.warn),
    Trust: TRUST[memory.trust],
    Project: filter("project"),
    Agent: filter("agent"),
    Author: memory.author,
    Branch: memory.branch,
    Created: when(memory.created),
    Updated: when(memory.updated),
    Id: codes([memory.id]),
    File: codes([memory.path]),
  };
  const known = Object.entries(rows).filter(([, value]) => value);
  return h(
    "section",
    h("h2", "Details"),
    h(
      "dl.facts",
      known.map(([name, value]) => [h("dt", name), h("dd", value)]),
    ),
  );
}

function drawHistory(id, { items, more }, older) {
  const entry = (version, index) =>
    h(
      "li",
      h(
        "details",
        { open: index === 0 && version.action !== "added" },
        h(
          "summary",
          h("strong", version.action),
          ` by ${version.agent || version.author} `,
          h("span.muted", when(version.date), " ", h("code", version.commit.slice(0, 7))),
        ),
        diff(version.diff),
      ),
      version.action === "deleted"
        ? index === 0 && button("Restore", "restore", () => restore(id), ".small")
        : index > 0 && button("Restore this version", "restore", () => restore(id, version.commit), ".small"),
    );
  return (
    items.length > 0 &&
    h(
      "section",
      h("h2", "History"),
      h("ol.history", items.map(entry)),
      more && button("Show older versions", null, older, ".small"),
    )
  );
}
