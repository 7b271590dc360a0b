// What `tidy` and `suggest` list, and the files that `status` cannot read. This page judges nothing by itself.

import { openFilePanel, openPanel } from "../editing/panel.js";
import { get, getPages } from "../lib/api.js";
import { fill, h, markdown } from "../lib/dom.js";
import { capitalised, number, when } from "../lib/format.js";
import { Place } from "../lib/place.js";
import { Region } from "../lib/region.js";
import { href } from "../lib/router.js";
import { deleteFile, dismissSuggestion, saveSuggestion, undoSettled } from "../parts/actions.js";
import { concernRow } from "../parts/concerns.js";
import { icon } from "../parts/icons.js";
import { syncCard } from "../parts/sync.js";
import { perform } from "../parts/toast.js";
import { button, emptyState, fold, moreButton, pageHeading, sentence } from "../parts/widgets.js";

const CONCERNS_A_PAGE = 10;
const SMALL = { style: ".small" };

export class AttentionPage {
  #sync = new Region(h("div"));
  #unreadable = new Region(h("div.stack.unless-empty"));
  #concerns = new Region(h("div.stack.unless-empty"));
  #suggestions = new Region(h("div.stack.unless-empty"));
  #verdict = h("div.unless-empty", { role: "status" }, h("p.blank", "Checking memory against the code…"));
  #settled = new Region(h("div.unless-empty"));

  constructor() {
    const download = h("a.button", { href: "/api/export", download: true }, icon("export"), "Export JSON");
    const heading = pageHeading(
      "Attention",
      "What a person should settle, so that agents can trust what they read.",
      download,
    );
    const lists = [this.#sync, this.#unreadable, this.#concerns, this.#suggestions].map((region) => region.element);
    this.element = h("div.page", heading, lists, this.#verdict, this.#settled.element);
  }

  async show() {
    const place = new Place();
    const status = get("status");
    const unreadable = status.then((found) => Object.entries(found.unreadable));
    const [files, concerns, suggestions] = await Promise.all([
      this.#unreadable.show(unreadable, drawUnreadable, () => null),
      this.#concerns.show(get("tidy", { limit: CONCERNS_A_PAGE * place.pages("concerns") }), drawConcerns),
      this.#suggestions.show(getPages("suggestions", {}, place.pages("suggestions")), drawSuggestions),
      this.#sync.show(status, syncCard),
      this.#settled.show(get("settled"), drawSettled),
    ]);
    const isClear = [files, concerns, suggestions?.items].every((list) => list?.length === 0); // None has failed.
    fill(
      this.#verdict,
      isClear && emptyState("check", "All clear", h("p", "Nothing to tidy, and nothing to suggest.")),
    );
  }
}

function section(title, total, rows, more = null) {
  const heading = h("h2", title, " ", h("span.badge", number(total)));
  return h("section.concerns", { "aria-label": title }, heading, rows, more);
}

function drawConcerns(groups) {
  return groups.map(({ heading, total, items }) =>
    section(heading, total, items.map(concernRow), items.length < total && moreButton("concerns")),
  );
}

function drawUnreadable(files) {
  return files.length > 0 && section("Files that cannot be read", files.length, files.map(unreadableRow));
}

function unreadableRow([path, reason]) {
  return h(
    "article.concern",
    { "data-name": path },
    h("h3", h("code", path)),
    h("p.reason", sentence(`No agent is given it: ${reason}.`)),
    h(
      "div.actions",
      button("Edit the file", () => openFilePanel(path), SMALL),
      button("Delete", () => perform(() => deleteFile(path)), SMALL),
    ),
  );
}

function drawSuggestions({ items, total, more }) {
  return total > 0 && section("Worth remembering?", total, items.map(suggestionRow), more && moreButton("suggestions"));
}

function suggestionRow({ id, kind, title, summary, html, evidence, paths, draft }) {
  const badge = h("span.badge", capitalised(kind.replaceAll("_", " ")));
  const files = paths.map((path) => h("code", path));
  const edit = () => openPanel({ kind: "suggestion", id, base: draft });
  return h(
    "article.concern",
    { "data-name": id },
    h("div.quote", h("div.meta", badge, files), h("h3", sentence(title)), summary !== title && markdown(html)),
    fold({ name: id, summary: `Evidence (${evidence.length})` }, h("div.rows", evidence.map(evidenceRow))),
    h(
      "div.actions",
      button("Save as a memory", () => perform(() => saveSuggestion(id)), SMALL),
      button("Dismiss", () => perform(() => dismissSuggestion(id)), SMALL),
      h("span.edits", button("Edit first", edit, { icon: "edit", style: ".small.quiet" })),
    ),
  );
}

function evidenceRow({ source, id, ts, text }) {
  const cells = [h("span.grow", text), h("span.muted", when(ts))];
  if (source === "session") return h("a.row", { href: href("sessions", id) }, icon("sessions"), cells);
  return h("div.row", h("code", id.slice(0, 7)), cells);
}

function drawSettled(settled) {
  if (settled.length === 0) return null;
  const summary = `Done since the viewer started (${number(settled.length)})`;
  return fold({ name: "settled", summary }, h("div.rows", settled.map(settledRow)));
}

function settledRow({ undo: token, summary, date }) {
  const undo = button("Undo", () => perform(() => undoSettled(token)), { icon: "restore", style: ".small" });
  return h("div.row", { "data-name": token }, h("span.grow", summary), h("span.muted", when(date)), undo);
}
