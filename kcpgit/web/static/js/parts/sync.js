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
  const canSync = Boolean(status.remote) || status.links.length > 0;
  return h(
    "section.card.sync",
    { "aria-label": "Sync" },
    h(
      "div.with-action",
      h("div.grow", canSync ? standing(status, isRunning) : noRemote()),
      canSync && !isRunning && button("Sync now", sync, { icon: "sync", style: ".primary" }),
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
  const stores = status.remote ? [status, ...status.links] : status.links;
  const toSend = stores.reduce((sum, store) => sum + store.to_send, 0);
  const pending = [
    failureOf(status) && "The last sync failed",
    status.links.some((link) => link.problem) && "A link has a problem",
    toSend > 0 && `${counted(toSend, "change")} to send`,
    status.to_take > 0 && `${counted(status.to_take, "change")} to take in`,
    status.uncommitted.length > 0 && `${counted(status.uncommitted.length, "edit")} to commit`,
  ].filter(Boolean);
  const lastSync = stores[0].last_sync ? ["Synced ", when(stores[0].last_sync), "."] : "Not synced yet.";
  const names = stores.map((store) => store.remote || `the link ${store.name}`).join(" and ");
  return [
    h("h2", pending.join(", ") || "In step"),
    h("p.muted", `Compared with what was last fetched from ${names}. `, lastSync),
  ];
}

/** Of a report and those of its linked stores. */
const allOf = (done, key) => [done, ...Object.values(done.links)].flatMap((one) => one[key] || []);

function isClean(done) {
  const troubles = ["waiting", "conflicts", "withheld", "revived"].flatMap((key) => allOf(done, key));
  return troubles.length === 0 && Object.keys(done.link_errors).length === 0;
}

function headline(done) {
  if (done.waiting) return `Nothing was exchanged with ${done.remote}: ${done.waiting}`;
  const conflicts = allOf(done, "conflicts");
  const failedLinks = Object.keys(done.link_errors);
  return [
    `The sync took in ${counted(allOf(done, "received").length, "change")} and sent ${allOf(done, "sent").length}`,
    conflicts.length > 0 && `with a conflict in ${counted(conflicts.length, "file")}`,
    failedLinks.length > 0 && `but failed for ${failedLinks.join(" and ")}`,
  ]
    .filter(Boolean)
    .join(", ");
}

function report(done) {
  const listing = (title, lines) =>
    lines.length > 0 && fold({ name: title, summary: `${title} (${lines.length})` }, h("ul", lines));
  const pathLine = (path) => h("li", h("code", path));
  return h(
    isClean(done) ? "div.notice.good" : "div.notice.warn",
    { role: "status" },
    h("p", `${headline(done)}.`),
    listing("Took in", allOf(done, "received").map(movedLine)),
    listing(`Sent to ${done.sent_to.replace("refs/heads/", "")}`, done.sent.map(movedLine)),
    Object.entries(done.links).map(([name, { sent }]) => listing(`Sent to the link ${name}`, sent.map(movedLine))),
    listing("Both versions were kept", allOf(done, "conflicts").map(pathLine)),
    listing("Deleted again, after git revived it", allOf(done, "revived").map(pathLine)),
    listing("Withheld", allOf(done, "withheld").map(pathLine)),
    done.notices.map((notice) => h("p.said", sentence(notice))),
  );
}

function movedLine({ action, id, title, path }) {
  return h("li", `${action} `, id ? h("a", { href: memoryHref(id) }, title || id) : h("code", path));
}

function warnings({ waiting, withheld, postponed, lost, links, settings_problems: problems }) {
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
    ...links.map(({ name, problem }) => problem && sentence(`The link ${name}: ${problem}`)),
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
