// The versions of a memory or of an agent's page: its commits, and what this clone kept without committing it.

import { get, getPages, memoryPath } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capitalised, when } from "../lib/format.js";
import { restoreMemory } from "./actions.js";
import { perform } from "./toast.js";
import { button, diff, fold, moreButton } from "./widgets.js";

/** `id` may be an agent's name. */
export async function readHistory(id, place) {
  const [commits, uncommitted] = await Promise.all([
    getPages(`${memoryPath(id)}/history`, {}, place.pages("history")),
    get(`${memoryPath(id)}/uncommitted`),
  ]);
  return { id, commits, uncommitted };
}

export function drawHistory({ id, commits, uncommitted }, place) {
  const oldestShown = commits.more ? commits.items.at(-1).date : "";
  const onDisk = uncommitted.filter((version) => version.is_on_disk);
  const kept = uncommitted.filter((version) => !version.is_on_disk && version.date >= oldestShown);
  const versions = [...onDisk.map(fromUncommitted), ...commits.items.map(fromCommit)];
  const current = versions[0];
  for (const version of kept) {
    const older = versions.findIndex((other) => other !== current && other.date <= version.date);
    versions.splice(older < 0 ? versions.length : older, 0, fromUncommitted(version));
  }
  if (versions.length === 0) return null;
  const entries = versions.map((version) => entry(id, version, version === current));
  return h("section", h("h2", "History"), h("ol.history", entries), commits.more && olderButton(place));
}

const olderButton = (place) => moreButton("history", "Show older versions", place);

const fromCommit = (commit) => ({
  ...commit,
  name: commit.commit,
  heading: [h("strong", capitalised(commit.action)), ` by ${commit.agent || commit.author}`],
});

const fromUncommitted = (version) => ({
  ...version,
  name: version.version,
  heading: [h("strong", version.is_on_disk ? "Edited" : "Kept on this machine"), ", not committed"],
});

function entry(id, version, isCurrent) {
  const summary = [version.heading, " ", h("span.muted", when(version.date), " ", h("code", version.name.slice(0, 7)))];
  const open = isCurrent && version.action !== "added";
  return h(
    "li",
    { "data-name": version.name },
    fold({ name: `${id} ${version.name}`, summary, open }, diff(version.diff)),
    restoreButton(id, version, isCurrent),
  );
}

function restoreButton(id, version, isCurrent) {
  const options = { icon: "restore", style: ".small" };
  const restore = (at) => () => perform(() => restoreMemory(id, at));
  if (version.action === "deleted") return isCurrent && button("Restore", restore(), options);
  return !isCurrent && button("Restore this version", restore(version.name), options);
}
