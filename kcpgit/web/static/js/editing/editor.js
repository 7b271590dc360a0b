// Editing one subject. Its draft is kept until it is saved or the user discards it, through a reload too.

import { filePath, get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { go, memoryHref, redraw, route } from "../lib/router.js";
import { TabStorage } from "../lib/storage.js";
import { toast } from "../parts/toast.js";
import { button, sentence } from "../parts/widgets.js";
import { bothVersions } from "./conflict.js";
import { Form } from "./form.js";
import { KINDS } from "./subjects.js";

const drafts = new TabStorage("draft");
const unsaved = new Set(); // The keys of the drafts, which the storage may have had no room for.

addEventListener("beforeunload", (event) => {
  if (unsaved.size > 0 || drafts.keys().length > 0) event.preventDefault();
});

/** The drafts that were left in `where`, each with its `key`, `subject` and `texts`. */
export function draftsIn(where) {
  const all = drafts.keys().map((key) => ({ key, ...drafts.get(key) }));
  return all.filter((draft) => draft.where === where).sort((a, b) => a.key.localeCompare(b.key));
}

export class Editor {
  problem = h("div.problem", { role: "alert", tabindex: -1 });
  #isSaving = false;

  /**
   * The caller lays out `problem`, `form.element` and `buttons`. `where` names that place, `onClose` takes it away,
   * and `repair` opens a file that cannot be read. `key` and `texts` are those of an earlier draft.
   */
  constructor({ subject, where, onClose, repair, key = String(Date.now()), texts = {} }) {
    this.subject = { base: {}, ...subject };
    this.kind = KINDS[subject.kind];
    this.where = where;
    this.key = key;
    this.onClose = onClose;
    this.repair = repair;
    this.form = new Form(this.kind, this.subject.base);
    this.form.set(texts);
    this.form.element.addEventListener("input", () => this.#keepDraft());
    this.buttons = h(
      "div.actions",
      button("Cancel", () => this.cancel()),
      button("Save", () => this.save(), { icon: "check", style: ".primary" }),
    );
  }

  onKeyDown(event) {
    if (event.isComposing) return;
    const isSave = event.key === "Enter" && (event.ctrlKey || event.metaKey);
    if (!isSave && event.key !== "Escape") return;
    event.preventDefault();
    if (isSave) this.save();
    else this.cancel();
  }

  cancel() {
    if (this.#isSaving) return;
    if (!this.form.isChanged() || confirm("Discard your changes?")) this.#close();
  }

  async save(write = this.kind.save) {
    if (this.#isSaving) return;
    if (write === this.kind.save && this.kind.needsChanges && !this.form.isChanged()) {
      this.#close();
      return redraw();
    }
    if (!this.form.mainInput.value.trim()) return this.#show(refusal("Write some text first."));

    this.#setSaving(true);
    let outcome;
    try {
      outcome = await write(this.subject, this.form);
    } catch (error) {
      return this.#show(await this.#explain(error));
    } finally {
      this.#setSaving(false);
    }
    this.#close(outcome);
    toast(outcome);
    await this.#showSaved(outcome.id);
  }

  /** What is typed while a save is under way would be in neither the file nor a draft. */
  #setSaving(isSaving) {
    this.#isSaving = isSaving;
    for (const input of Object.values(this.form.inputs)) input.readOnly = isSaving;
  }

  /** A note gets another id with its new text, and so does a memory that is saved as a new one. */
  #showSaved(id) {
    if (this.kind.opensWhenSaved) return go(memoryHref(id));
    const { page, id: shownId } = route();
    if (id && page === "memories" && shownId) return go(memoryHref(id), { replace: true });
    return redraw();
  }

  async #explain(error) {
    if (error.data?.ours) return this.#takeInConflict(error.data);
    if (error.data?.unreadable) return this.#unreadable(error);
    if (error.status !== 404 || !this.kind.rescues) return refusal("Not saved. ", sentence(error.message));
    const rescues = Object.entries(this.kind.rescues).map(([label, write]) => button(label, () => this.save(write)));
    return h("section.conflict", h("h3", "Not saved: it is gone from the store"), h("div.actions", rescues));
  }

  /** The form goes on from the version that is there now, so the next save has nothing to clash with. */
  #takeInConflict({ current, ours, theirs }) {
    this.subject.base = current;
    this.form.startFrom(current);
    this.form.set(ours);
    this.#keepDraft();
    const keepTheirs = () => {
      this.form.set(theirs);
      return this.save();
    };
    return bothVersions({ ours, theirs }, { keepOurs: () => this.save(), keepTheirs });
  }

  async #unreadable(error) {
    const file = await get(filePath(error.data.unreadable)).catch(() => null);
    const repair = button("Repair the file", () => this.repair(file.path));
    return h(
      "section.conflict",
      h("h3", "Not saved: its file was broken meanwhile"),
      h("p", sentence(error.message), ". Your version is in the form. Repair the file, and save again."),
      file && [h("h4", "Now in the file"), h("pre.diff", h("span", file.text)), h("div.actions", repair)],
    );
  }

  #show(problem) {
    fill(this.problem, problem);
    this.problem.focus();
  }

  #keepDraft() {
    if (!this.form.isChanged()) return this.#dropDraft();
    unsaved.add(this.key);
    drafts.set(this.key, { where: this.where, subject: this.subject, texts: this.form.texts() });
  }

  #dropDraft() {
    unsaved.delete(this.key);
    drafts.delete(this.key);
  }

  #close(outcome) {
    this.#dropDraft();
    this.onClose(outcome);
  }
}

const refusal = (...children) => h("p.notice.bad", children);
