// What needs a person: sync, conflicts, stale memories, near-duplicates and unreviewed memory.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number, when } from "../lib/format.js";
import { region } from "../lib/region.js";
import { href, setParams } from "../lib/router.js";
import { change, restore } from "../parts/actions.js";
import { icon } from "../parts/icons.js";
import { syncCard } from "../parts/sync.js";
import { TRUST, button, emptyState, memoryRow, pageHeading } from "../parts/widgets.js";

export function create() {
  const [sync, body] = [syncCard(), h("div.stack")];
  const load = region(body);
  const download = h("a.button", { href: "/api/export", download: true }, icon("export"), "Export JSON");
  const heading = pageHeading(
    "Attention",
    "What a person should look at, so that agents can trust what they read.",
    download,
  );
  const show = ({ params }) =>
    load(get("attention", { limit: params.limit }), (found) => {
      sync.show(found.status);
      return draw(found);
    });
  return { element: h("div.page", heading, sync.element, body), show };
}

function draw({ conflicts, unusable, stale, duplicates, unreviewed, deleted }) {
  const concerns = [
    section(
      "Kept-both conflicts",
      "Two people rewrote the same text. Edit it down to one version.",
      conflicts,
      conflict,
    ),
    section(
      "Files that are left out",
      "These are not searched or not committed until they are put right.",
      unusable,
      file,
    ),
    section("Stale", "The code that these cite has changed or gone.", stale, (memory) =>
      memoryRow(memory, memory.stale_reason),
    ),
    section(
      "Near-duplicates",
      "They look alike but differ. If the newer one is right, let it supersede the older.",
      duplicates,
      pair,
    ),
    section("Unreviewed", "Not yet on the remote's default branch.", unreviewed, (memory) =>
      memoryRow(memory, TRUST[memory.trust]),
    ),
  ];
  return [
    concerns.some(Boolean)
      ? concerns
      : emptyState("check", "All clear", h("p", "Nothing is stale, doubled, in conflict or waiting for review.")),
    section("Recently deleted", "Git still has these.", deleted, gone),
  ];
}

function section(title, advice, { total, items }, row) {
  const more = () => setParams({ limit: items.length + 50 }, { replace: true });
  return (
    total > 0 &&
    h(
      "section.concern",
      h("h2", title, " ", h("span.badge", number(total))),
      h("p.muted", advice),
      h("div.rows", items.map(row)),
      items.length < total && button("Show more", null, more, ".small"),
    )
  );
}

const file = ({ path, reason }) => h("div.row", h("span.grow", h("code", path), h("small", reason)));

function conflict({ path, agent, memory }) {
  if (memory) return memoryRow(memory, path);
  return agent ? h("a.row", { href: href("agents", agent) }, h("code", path)) : file({ path });
}

function pair([older, newer]) {
  const supersede = () => change(newer, { supersedes: [...newer.supersedes, older.id] }, `Superseded “${older.title}”`);
  return h(
    "div.pair",
    memoryRow(older, "older"),
    memoryRow(newer, "newer"),
    button("Keep the newer", null, supersede, ".small"),
  );
}

const gone = ({ id, title, date }) =>
  h(
    "div.row",
    h("span.grow", title),
    h("span.muted", when(date)),
    button("Restore", "restore", () => restore(id), ".small"),
  );
