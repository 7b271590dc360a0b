// Where the store stands with its remote, the button that syncs, and how the last sync went.

import { openFilePanel } from "../editing/panel.js";
import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, when } from "../lib/format.js";
import { href, memoryHref, redraw, route } from "../lib/router.js";
import { toast } from "./toast.js";
import { button, command, fold, sentence } from "./widgets.js";

export function syncCard(status) {
  const isRunning = status.sync?.is_running;
  return h(
    "section.card.sync",
    { "aria-label": "Sync" },
    h(
      "div.with-action",
      h("div.grow", status.remote ? standing(status, isRunning) : noRemote()),
      status.remote && !isRunning && button("Sync now", sync, { icon: "sync", style: ".primary" }),
    ),
    failureOf(status) && h("p.notice.bad", { role: "alert" }, sentence(failureOf(status))),
    status.sync?.report && report(status.sync.report),
    warnings(status).map((warning) => h("p.notice.warn", warning)),
    heldBack(status),
  );
}

/** The server remembers how it ended, so the card shows that whenever it is drawn. Elsewhere a toast says it. */
async function sync() {
  let outcome;
  try {
    const done = await send("POST", "sync");
    outcome = { summary: headline(done), notices: isClean(done) ? [] : ["Attention has the details."] };
  } catch (error) {
    outcome = { summary: `The sync failed. ${error.message}`, failed: true };
  }
  if (route().page !== "attention") toast(outcome);
  await redraw();
}

const failureOf = (status) => status.sync?.error || status.sync_error;

const noRemote = () => [
  h("h2", "This store is on no remote"),
  h("p.muted", "To share it, add a remote: ", command("git remote add origin URL")),
];

function standing(status, isRunning) {
  if (isRunning) return [h("h2", "Syncing…"), h("p.muted", "You can carry on meanwhile.")];
  const pending = [
    failureOf(status) && "The last sync failed",
    status.to_send > 0 && `${counted(status.to_send, "change")} to send`,
    status.to_take > 0 && `${counted(status.to_take, "change")} to take in`,
    status.uncommitted.length > 0 && `${counted(status.uncommitted.length, "edit")} to commit`,
  ].filter(Boolean);
  const lastSync = status.last_sync ? ["Synced ", when(status.last_sync), "."] : "Not synced yet.";
  return [
    h("h2", pending.join(", ") || "In step"),
    h("p.muted", `Compared with ${status.remote} as it was last fetched. `, lastSync),
  ];
}

const isClean = (done) => !done.waiting && [done.conflicts, done.withheld, done.revived].flat().length === 0;

function headline({ waiting, remote, received, sent, conflicts }) {
  if (waiting) return `Nothing was exchanged with ${remote}: ${waiting}`;
  const moved = `The sync took in ${counted(received.length, "change")} and sent ${sent.length}`;
  return conflicts.length > 0 ? `${moved}, with a conflict in ${counted(conflicts.length, "file")}` : moved;
}

function report(done) {
  const listing = (title, lines) =>
    lines.length > 0 && fold({ name: title, summary: `${title} (${lines.length})` }, h("ul", lines));
  const pathLine = (path) => h("li", h("code", path));
  return h(
    isClean(done) ? "div.notice.good" : "div.notice.warn",
    { role: "status" },
    h("p", `${headline(done)}.`),
    listing("Took in", done.received.map(movedLine)),
    listing(`Sent to ${done.sent_to.replace("refs/heads/", "")}`, done.sent.map(movedLine)),
    listing("Both versions were kept", done.conflicts.map(pathLine)),
    listing("Deleted again, after git revived it", done.revived.map(pathLine)),
    listing("Withheld", done.withheld.map(pathLine)),
    done.notices.map((notice) => h("p.said", sentence(notice))),
  );
}

function movedLine({ action, id, title, path }) {
  return h("li", `${action} `, id ? h("a", { href: memoryHref(id) }, title || id) : h("code", path));
}

function warnings({ waiting, withheld, postponed, lost, settings_problems: problems }) {
  const lostLink = h("a", { href: href("memories", "", { deleted: "true" }) }, "See and restore");
  const republish = command("kcpgit sync --republish");
  return [
    waiting && `Not committed yet: ${waiting}.`,
    postponed.length > 0 && `Changes to ${counted(postponed.length, "file")} wait until git has finished.`,
    withheld.length > 0 && [
      `Someone took ${counted(withheld.length, "file")} off the remote. `,
      republish,
      " resends.",
    ],
    lost.length > 0 && [`Text in ${counted(lost.length, "file")} was saved here and is on no branch. `, lostLink],
    ...problems.map(sentence),
  ].filter(Boolean);
}

/** These can be meant, as with a private section, so they are nothing to settle. */
function heldBack({ held, unreadable }) {
  const files = Object.entries(held).filter(([path]) => !(path in unreadable));
  if (files.length === 0) return null;
  const rows = files.map(([path, reason]) =>
    h(
      "div.row",
      h("span.grow", h("code", path), h("small", sentence(reason))),
      path.endsWith(".md") && button("Edit the file", () => openFilePanel(path), { style: ".small" }),
    ),
  );
  return fold({ name: "held", summary: `${counted(files.length, "file")} kept out of git` }, h("div.rows", rows));
}
