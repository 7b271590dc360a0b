// Where the store stands with its remote, and the button that syncs.

import { send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, when } from "../lib/format.js";
import { redraw } from "../lib/router.js";
import { button, command } from "./widgets.js";

export function syncCard() {
  const [state, outcome] = [h("div.grow"), h("div.outcome", { role: "status" })];
  const start = button("Sync now", "sync", sync, ".primary");
  const element = h("section.card.sync", { hidden: true, "aria-label": "Sync" }, state, start, outcome);

  async function sync() {
    start.disabled = true;
    fill(outcome, h("p.notice", "Syncing… You can carry on meanwhile."));
    try {
      const { lines, notices, waiting } = await send("POST", "sync");
      fill(outcome, h(waiting ? "p.notice.said.warn" : "p.notice.said.good", [...lines, ...notices].join("\n")));
    } catch (error) {
      fill(outcome, h("p.notice.bad", error.message));
    }
    start.disabled = false;
    redraw();
  }

  function show(status) {
    element.hidden = false;
    start.hidden = !status.remote;
    fill(
      state,
      status.remote ? standing(status) : noRemote(),
      warnings(status).map((text) => h("p.notice.warn", text)),
    );
  }
  return { element, show };
}

const noRemote = () => [
  h("h2", "This memory is only on this machine"),
  h("p.muted", "To share it, add a remote: ", command("git remote add origin URL")),
];

function standing({ remote, to_send: toSend, to_take: toTake, uncommitted, last_sync: lastSync }) {
  const pending = [
    toSend > 0 && `${counted(toSend, "change")} to send`,
    toTake > 0 && `${counted(toTake, "change")} to take in`,
    uncommitted.length > 0 && `${counted(uncommitted.length, "hand edit")} to commit`,
  ].filter(Boolean);
  return [
    h("h2", pending.join(", ") || "In step"),
    h(
      "p.muted",
      `Compared with ${remote} as it was last fetched. `,
      lastSync ? ["Synced ", when(lastSync), "."] : "Not synced yet.",
    ),
  ];
}

const warnings = ({ sync_error: error, waiting, withheld, settings_problems: problems }) =>
  [
    error && `The last background sync failed: ${error}`,
    waiting && `Not committed yet: ${waiting}`,
    withheld.length > 0 && `${counted(withheld.length, "file")} withheld, since someone took them off the remote.`,
    ...problems,
  ].filter(Boolean);
