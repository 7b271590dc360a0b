// The side panel, in which a memory or a whole file is edited.

import { filePath, get, send } from "../lib/api.js";
import { debounced, h, markdown } from "../lib/dom.js";
import { Region, noteFocus } from "../lib/region.js";
import { toast } from "../parts/toast.js";
import { iconButton, sentence } from "../parts/widgets.js";
import { Editor, draftsIn } from "./editor.js";

const WHERE = "panel";

export function openPanel(subject) {
  new Panel({ subject }).open();
}

export async function openFilePanel(path) {
  try {
    openPanel({ kind: "file", base: await get(filePath(path)) });
  } catch (error) {
    toast({ summary: error.message, failed: true });
  }
}

export function reopenPanels() {
  for (const draft of draftsIn(WHERE)) new Panel(draft).open();
}

class Panel {
  #preview = new Region(h("div.preview"));
  #losses = new Region(h("div.losses", { role: "status" }));
  #restoreFocus = noteFocus(document.getElementById("main")); // The page may be drawn again behind the panel.

  constructor(draft) {
    const editor = new Editor({ ...draft, where: WHERE, onClose: () => this.#close(), repair: openFilePanel });
    const { heading } = editor.kind;
    const isFile = editor.subject.kind === "file";
    const preview = h("section", h("h3.label", "Preview"), this.#preview.element);
    this.editor = editor;
    this.dialog = h(
      "dialog.panel",
      { "aria-label": heading },
      h(
        "header",
        h("div.grow", h("h2", heading), isFile && h("small", editor.subject.base.path)),
        iconButton("Close", "close", () => editor.cancel()),
      ),
      h("div.body", editor.problem, editor.form.element, !isFile && preview),
      this.#losses.element,
      h("footer", h("span.grow.muted", h("kbd", "Ctrl"), " ", h("kbd", "Enter"), " saves"), editor.buttons),
    );
    if (!isFile) {
      editor.form.element.addEventListener(
        "input",
        debounced(() => this.#showPreview(), 150),
      );
      this.#showPreview();
    }
  }

  open() {
    this.dialog.addEventListener("keydown", (event) => this.editor.onKeyDown(event));
    this.dialog.addEventListener("close", () => this.#closedByBrowser());
    document.body.append(this.dialog);
    this.dialog.showModal();
    this.editor.form.mainInput.focus();
  }

  #close() {
    this.dialog.close();
    this.dialog.remove();
    this.#restoreFocus();
  }

  /** A page cannot refuse a phone's Back button, or an Esc outside the panel. It can only open again, and ask. */
  #closedByBrowser() {
    if (!this.dialog.isConnected) return;
    this.dialog.showModal();
    this.editor.form.mainInput.focus();
    this.editor.cancel();
  }

  #showPreview() {
    const { base } = this.editor.subject;
    const { content, deny, warn, supersedes = [] } = this.editor.form.values();
    const newlySuperseded = supersedes.filter((id) => !base.supersedes?.includes(id));
    const request = send("POST", "preview", { content, deny, warn, pinned: base.pinned, supersedes: newlySuperseded });
    this.#preview.show(request, drawPreview);
    this.#losses.show(request, drawLosses, () => null);
  }
}

function drawPreview({ html }) {
  return html ? markdown(html) : h("p.muted", "What you write appears here, as markdown.");
}

const drawLosses = ({ losses }) => losses.map(lossWarning);

function lossWarning({ title, loses }) {
  return h("p.notice.warn", `Superseding “${title}” loses `, sentence(loses), ".");
}
