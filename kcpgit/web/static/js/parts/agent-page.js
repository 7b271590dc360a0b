// An agent's MEMORY.md, edited where it is shown.

import { Editor, draftsIn } from "../editing/editor.js";
import { openFilePanel } from "../editing/panel.js";
import { agentPath, get } from "../lib/api.js";
import { h, markdown } from "../lib/dom.js";
import { Region, focusOn, redrawInPlace } from "../lib/region.js";
import { deleteMemory } from "./actions.js";
import { marks } from "./badges.js";
import { conflictNotice } from "./concerns.js";
import { perform } from "./toast.js";
import { button, iconButton, sentence } from "./widgets.js";

export class AgentPageView {
  #region = new Region(h("section.card.agent-page"));
  #page = null;
  /** The open editors, each with its element. They are kept while the page around them is drawn again. */
  #editors = new Map();

  constructor(agent) {
    this.agent = agent;
    this.element = this.#region.element;
    for (const draft of draftsIn(agentPath(agent))) this.#addEditor(draft);
  }

  /** `path` is that of its file, for when the page cannot be read. */
  show(path) {
    return this.#region.show(
      get(agentPath(this.agent)),
      (page) => this.#draw(page),
      (error) => this.#draw({ path, error }),
    );
  }

  #draw(page) {
    this.#page = page;
    const { path, error, entries = [], conflicts = [] } = page;
    const editFile = path && button("Edit the file", () => openFilePanel(path), { icon: "edit", style: ".small" });
    return [
      h("div", h("div.with-action", h("h2.grow", "MEMORY.md"), editFile), h("small", path)),
      error && h("p.notice.bad", { role: "alert" }, sentence(error.message)),
      conflicts.map(conflictNotice),
      h("div.entries", this.#rows(entries)),
      !error && h("div.actions", this.#addButton("", entries.length)),
    ];
  }

  /** An editor takes the place of its note. One whose note is new, or has gone, stands where it was opened. */
  #rows(entries) {
    const rows = [...entries.map((entry, index) => [this.#row(entry, index)]), []];
    for (const [{ subject }, element] of this.#editors) {
      const index = entries.findIndex(({ id }) => id === subject.base.id);
      if (index >= 0) rows[index].splice(-1, 1, element);
      else rows[Math.min(subject.position, entries.length)].unshift(element);
    }
    return rows;
  }

  #row(entry, index) {
    const { id, kind, depth, html, note, section } = entry;
    const tools = [];
    if (section) tools.push(this.#addButton(section, index + 1));
    if (note) {
      const subject = { kind: "note", base: note, section: this.#sectionAt(index), position: index };
      tools.push(
        iconButton("Edit", "edit", () => this.#edit(subject)),
        iconButton("Delete", "delete", () => perform(() => deleteNote(entry, this.#page.entries[index + 1]))),
      );
    }
    const meta = note && h("div.meta", marks(note), Boolean(note.stale) && note.stale_reason);
    const text = h("div.grow", markdown(html), meta);
    return h(`div.entry.is-${kind}`, { "data-name": id, "--depth": depth }, text, h("div.actions", tools));
  }

  #sectionAt(index) {
    return this.#page.entries.slice(0, index).findLast((entry) => entry.section)?.section ?? "";
  }

  #addButton(section, position) {
    const add = () => this.#edit({ kind: "newNote", agent: this.agent, section, position });
    if (section) return iconButton(`Add a note under ${section}`, "plus", add);
    return button("Add a note", add, { icon: "plus", style: ".small" });
  }

  #edit(subject) {
    const editor = this.#addEditor({ subject });
    this.#drawAgain();
    editor.form.mainInput.focus();
  }

  #addEditor(draft) {
    const onClose = () => {
      this.#editors.delete(editor);
      this.#drawAgain();
      const row = this.element.querySelectorAll(".entry")[editor.subject.position];
      focusOn(row ?? this.element);
    };
    const editor = new Editor({ ...draft, where: agentPath(this.agent), onClose, repair: openFilePanel });
    const attributes = { role: "group", "aria-label": editor.kind.heading, onkeydown: (key) => editor.onKeyDown(key) };
    this.#editors.set(editor, h("div.inline-editor", attributes, editor.problem, editor.form.element, editor.buttons));
    return editor;
  }

  #drawAgain() {
    redrawInPlace(this.element, () => this.#draw(this.#page));
  }
}

async function deleteNote({ id, kind, depth }, next) {
  const outcome = await deleteMemory({ id }); // The id is a hash of its text, so it needs no version.
  const hadSubBullets = kind === "bullet" && next?.depth > depth;
  return hadSubBullets ? { ...outcome, summary: `${outcome.summary}, with the points under it` } : outcome;
}
