// One memory, whole: its text, what it is linked to, and its history.

import { openPanel } from "../editing/panel.js";
import { get, memoryPath } from "../lib/api.js";
import { fill, h, markdown } from "../lib/dom.js";
import { capitalised, counted, when } from "../lib/format.js";
import { Place, ScrollKeeper } from "../lib/place.js";
import { Region } from "../lib/region.js";
import { cameFrom, go, href, memoryHref } from "../lib/router.js";
import { deleteMemory, restoreMemory, settle, updateMemory } from "./actions.js";
import { TRUST, categoryBadge, marks, memoryRow, trustBadge } from "./badges.js";
import { conflictNotice } from "./concerns.js";
import { drawHistory, readHistory } from "./history.js";
import { icon } from "./icons.js";
import { perform } from "./toast.js";
import { backLink, button, emptyState, sentence } from "./widgets.js";

export class MemoryView {
  #back = h("nav");
  #body = new Region(h("div"));
  #history = new Region(h("div"));

  constructor(id) {
    this.id = id;
    this.place = new Place(href("memories", id));
    const column = h("div.column", this.#back, this.#body.element, this.#history.element);
    this.element = h("article.memory", { tabindex: -1 }, column);
    this.scroll = new ScrollKeeper(this.element, "memory");
  }

  show() {
    const { label, address } = wayBack();
    if (this.#back.firstChild?.getAttribute("href") !== address) fill(this.#back, backLink(label, address));
    return this.scroll.show(this.place, async () => {
      const memory = await this.#body.show(get(memoryPath(this.id)), draw, drawMissing);
      if (memory?.kind === "bullet") return; // Its history is its page's.
      const drawVersions = (history) => drawHistory(history, this.place);
      await this.#history.show(readHistory(this.id, this.place), drawVersions, () => null);
    });
  }
}

function wayBack() {
  const from = cameFrom();
  if (from && from.page !== "memories") return { label: capitalised(from.page), address: from.address };
  return { label: "All results", address: memoryHref("") };
}

function drawMissing(error) {
  const advice = ["If its file is broken, ", h("a", { href: href("attention") }, "Attention"), " lists it."];
  return emptyState("search", "This memory is not here", h("p", sentence(error.message)), h("p", advice));
}

function draw(memory) {
  const tags = memory.tags.map((tag) => h("a.tag", { href: href("memories", "", { tags: tag }) }, `#${tag}`));
  return [
    h("div.meta", categoryBadge(memory.category), marks(memory), trustBadge(memory.trust)),
    h("h1", sentence(memory.title)),
    h("div.actions.toolbar", actions(memory)),
    memory.stale && staleNotice(memory),
    memory.conflicts.map(conflictNotice),
    markdown(memory.html),
    h("div.meta", tags),
    memory.links.length > 0 && h("section", h("h2", "Relations"), h("div.rows", memory.links.map(link))),
    h("section", h("h2", "Details"), h("dl.facts", facts(memory))),
  ];
}

function actions(memory) {
  const deleteButton = button("Delete", () => remove(memory), { icon: "delete", style: ".danger" });
  if (memory.source === "remote") {
    const copy = () => perform(() => restoreMemory(memory.id));
    return [button("Copy into this checkout", copy, { icon: "restore" }), deleteButton];
  }
  if (memory.kind === "bullet") {
    const hasPage = memory.agent && memory.source === "project";
    const page = h("a.button", { href: href("agents", memory.agent) }, icon("agents"), "Open its page");
    return [editButton("note", memory), hasPage && page, deleteButton];
  }
  const graph = h("a.button", { href: href("graph", "", { around: memory.id }) }, icon("graph"), "Graph");
  return [editButton("memory", memory), pinButton(memory), memory.status && statusButton(memory), graph, deleteButton];
}

const editButton = (kind, base) => button("Edit", () => openPanel({ kind, base }), { icon: "edit", key: "e" });

function pinButton(memory) {
  const options = { icon: "pin", name: "pin" };
  if (memory.pinned) return button("Unpin", changing(memory, { pinned: false }, "Unpinned"), options);
  return button("Pin", changing(memory, { pinned: true }, "Pinned"), options);
}

function statusButton(memory) {
  const options = { icon: "check", name: "status" };
  if (memory.status === "done") return button("Reopen", changing(memory, { status: "open" }, "Reopened"), options);
  return button("Mark done", changing(memory, { status: "done" }, "Closed"), options);
}

const changing = (memory, changes, verb) => () => perform(() => updateMemory(memory, changes, verb));

/** The view is closed first: the page may notice the deletion before the answer comes, and would call it missing. */
function remove(memory) {
  const address = location.pathname + location.search;
  go(wayBack().address, { replace: true });
  return perform(async () => {
    try {
      return await deleteMemory(memory);
    } catch (error) {
      go(address, { replace: true });
      throw error;
    }
  });
}

function staleNotice(memory) {
  const confirm = () => perform(() => settle({ verb: "confirm", targets: [memory.id] }, [memory]));
  return h(
    "div.notice.warn.with-action",
    h("p.grow", h("strong", "Check this before you rely on it. "), `${memory.stale_reason}.`),
    memory.source === "project" && button("Still true", confirm, { style: ".small" }),
  );
}

function link({ relation, id, memory }) {
  if (memory) return memoryRow(memory, relation);
  return h("div.row.muted", h("span.grow", id, h("small", `${relation}, but not in the store`)));
}

function facts(memory) {
  const codes = (items) => items.length > 0 && items.map((item) => h("code", item));
  const filter = (key) => memory[key] && h("a", { href: href("memories", "", { [key]: memory[key] }) }, memory[key]);
  const rows = {
    "Cited files": codes(memory.paths),
    Moved: !memory.stale && memory.stale_reason,
    "Fixes errors": codes(memory.triggers),
    "Blocks commands": codes(memory.deny),
    "Warns before": codes(memory.warn),
    "Last given": lastGiven(memory.given),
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
  return Object.entries(rows).map(([name, value]) => value && [h("dt", name), h("dd", value)]);
}

function lastGiven({ times, last }) {
  if (times === 0) return "To no agent, as far as this machine's log goes back";
  return [when(last), `, to an agent on this machine (${counted(times, "time")} in all)`];
}
