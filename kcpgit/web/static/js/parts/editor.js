// The side panel in which a memory is added or edited.

import { get, memoryPath, send } from "../lib/api.js";
import { debounced, fill, h, markdown } from "../lib/dom.js";
import { region } from "../lib/region.js";
import { go, memoryHref, redraw, route } from "../lib/router.js";
import { bothVersions } from "./conflict.js";
import { memoryForm } from "./form.js";
import { toast } from "./toast.js";
import { button, iconButton } from "./widgets.js";

export function openEditor(memory = null) {
  if (!document.querySelector("dialog[open]")) new Editor(memory).open();
}

class Editor {
  constructor(memory) {
    this.memory = memory;
    this.form = memoryForm(memory);
    this.problem = h("div", { role: "alert", tabindex: -1 });
    this.preview = h("div.preview");
    this.loadPreview = region(this.preview);
    this.saveButton = button("Save", "check", () => this.save(), ".primary");
    this.dialog = h(
      "dialog.panel",
      { "aria-labelledby": "editor-title" },
      h(
        "header",
        h("h2.grow", { id: "editor-title" }, memory ? "Edit memory" : "New memory"),
        iconButton("Close", "close", () => this.cancel()),
      ),
      h("div.body", this.problem, this.form.element, h("section", h("h3.label", "Preview"), this.preview)),
      h(
        "footer",
        h("span.grow.muted", "Saving makes a commit. ", h("kbd", "Ctrl"), " ", h("kbd", "Enter")),
        button("Cancel", null, () => this.cancel()),
        this.saveButton,
      ),
    );
  }

  open() {
    const warn = (event) => this.isDirty() && event.preventDefault();
    addEventListener("beforeunload", warn);
    this.dialog.addEventListener("close", () => {
      removeEventListener("beforeunload", warn);
      this.dialog.remove();
    });
    this.dialog.addEventListener("cancel", (event) => {
      event.preventDefault();
      this.cancel();
    });
    this.dialog.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.saveButton.click();
    });
    this.form.content.addEventListener(
      "input",
      debounced(() => this.showPreview(), 150),
    );
    document.body.append(this.dialog);
    this.dialog.showModal();
    this.form.content.focus();
    this.showPreview();
  }

  isDirty() {
    return Object.keys(this.form.changes()).length > 0;
  }

  cancel() {
    if (!this.isDirty() || confirm("Discard your changes?")) this.dialog.close();
  }

  showPreview() {
    const nothing = () => h("p.muted", "What you write appears here, as markdown.");
    const rendered = send("POST", "preview", { content: this.form.content.value });
    this.loadPreview(rendered, ({ html }) => (html ? markdown(html) : nothing()));
  }

  async save() {
    if (this.saveButton.disabled) return;
    if (!this.memory && !this.form.content.value.trim()) return this.show(failure("Write the memory's text first."));
    this.saveButton.disabled = true;
    try {
      await (this.memory ? this.update() : this.add());
    } catch (error) {
      if (error.data?.current) this.showConflict(error.data.current);
      else this.show(failure(error.message));
    } finally {
      this.saveButton.disabled = false;
    }
  }

  async add(fields = this.form.changes()) {
    const saved = await send("POST", "memories", fields);
    this.finish(saved.action === "added" ? "Added" : "Updated the existing", saved);
  }

  async update() {
    if (!this.isDirty()) return this.dialog.close();
    const { id, version } = this.memory;
    // The server's check of `version` is what protects the file. Looking first keeps an ordinary clash
    // from being logged by the browser as a failed request.
    const current = await get(memoryPath(id)).catch((error) => {
      if (error.status !== 404) throw error;
    });
    if (!current) return this.showDeleted();
    if (current.version !== version) return this.showConflict(current);
    this.finish("Saved", await send("PUT", memoryPath(id), { ...this.form.changes(), version }));
  }

  finish(verb, saved) {
    this.dialog.close();
    toast(`${verb} “${saved.title}”`, saved);
    if (route().id === saved.id) redraw();
    else go(memoryHref(saved.id));
  }

  showConflict(current) {
    const keepMine = () => {
      this.memory = current;
      this.save();
    };
    const keepTheirs = () => {
      this.dialog.close();
      redraw();
    };
    this.show(bothVersions(this.memory, current, this.form.changes(), { keepMine, keepTheirs }));
  }

  showDeleted() {
    const addAgain = () => this.add(this.form.values()).catch((error) => this.show(failure(error.message)));
    this.show(
      failure("Not saved: this memory was deleted meanwhile. ", button("Save as a new memory", null, addAgain)),
    );
  }

  show(problem) {
    fill(this.problem, problem).focus();
    this.problem.scrollIntoView();
  }
}

const failure = (...children) => h("p.notice.bad", children);
