// A timeline of sessions, a search over everything in them, and one session's entries.

import { get, getPages } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, when } from "../lib/format.js";
import { region } from "../lib/region.js";
import { href, memoryHref, redraw } from "../lib/router.js";
import { searchBox } from "../parts/filters.js";
import { icon } from "../parts/icons.js";
import { button, command, emptyState, pageHeading } from "../parts/widgets.js";

const ENTRIES_A_PAGE = 200;
const FOLDED_LENGTH = 600;

export function create() {
  const search = searchBox("Search what agents said and ran");
  const top = h("div.stack", pageHeading("Sessions", "What agents did on this project, newest first."), search.element);
  const body = h("div.stack");
  const load = region(body);
  let shownSearch;
  let pages;

  function showMore() {
    pages += 1;
    redraw();
  }

  function show({ id, params }) {
    if (location.search !== shownSearch) [shownSearch, pages] = [location.search, 1];
    top.hidden = Boolean(id);
    search.show(params);
    if (id)
      return load(get(`sessions/${encodeURIComponent(id)}`, { offset: params.offset }), (data) =>
        transcript(id, params, data),
      );
    const [path, draw] = params.q?.trim() ? ["history/search", hits] : ["sessions", timeline];
    const found = getPages(path, params, pages).then((list) => ({ ...list, path }));
    return load(found, (list) => [draw(list.items), list.more && button("Show more", null, showMore, ".more")]);
  }
  return { element: h("div.page", top, body), show, followsActivity: true };
}

const clock = (iso) => h("time", { datetime: iso }, new Date(iso).toLocaleTimeString([], { timeStyle: "short" }));

function timeline(sessions) {
  if (!sessions.length) {
    return emptyState(
      "sessions",
      "No sessions yet",
      h(
        "p",
        "Run ",
        command("kcpgit install"),
        " and work with an agent here. Each session then appears on this timeline.",
      ),
    );
  }
  const days = Map.groupBy(sessions, ({ ended }) => new Date(ended).toLocaleDateString("en", { dateStyle: "full" }));
  return [...days].map(([day, ofDay]) => h("section", h("h2.label", day), h("ol.timeline", ofDay.map(session))));
}

function session(row) {
  const address = row.local ? href("sessions", row.id) : memoryHref(row.digest.id);
  return h(
    "li",
    clock(row.ended),
    h(
      "div.card",
      h("h3", h("a", { href: address }, row.digest?.title || row.title || "Untitled session")),
      row.digest && !row.digest.gist.startsWith(row.digest.title) && h("p.muted", row.digest.gist),
      h(
        "div.meta",
        sessionFacts(row),
        row.local && row.digest && h("a", { href: memoryHref(row.digest.id) }, "Digest"),
      ),
    ),
  );
}

const sessionFacts = ({ host, agent, author, branch, turns, tool_calls: calls, subagents }) => [
  [host, agent && `@${agent}`, author].filter(Boolean).map((name) => h("span.badge", name)),
  h(
    "span",
    [
      branch,
      turns > 0 && counted(turns, "turn"),
      calls > 0 && counted(calls, "tool call"),
      subagents > 0 && counted(subagents, "subagent"),
    ]
      .filter(Boolean)
      .join(" · "),
  ),
];

function hits(items) {
  if (!items.length)
    return emptyState("search", "No session mentions that", h("p", "Try a file's name, or a part of the error."));
  return h(
    "ul.items",
    items.map((hit) =>
      h(
        "li",
        h(
          "a.item",
          { href: href("sessions", hit.id) },
          h("h2", hit.title || hit.cmd || hit.category),
          h("p", hit.snippet),
          h("div.meta", h("span.badge", kindOf(hit)), hit.host, h("span.end", when(hit.ts))),
        ),
      ),
    ),
  );
}

const kindOf = ({ tool, category }) => tool || category.replaceAll("_", " ");

function transcript(id, params, shown) {
  const subagent = (child) =>
    h(
      "a.row",
      { href: href("sessions", child.id) },
      icon("agents"),
      child.agent || "Subagent",
      h("span.grow.muted", child.title),
    );
  const later = { offset: Number(params.offset ?? 0) + ENTRIES_A_PAGE };
  return [
    h(
      "div",
      h(
        "a.button.quiet.small.back",
        { href: href("sessions", shown.parent), "data-key": "Escape" },
        icon("back"),
        shown.parent ? "Parent session" : "All sessions",
      ),
      h("h1", shown.title || "Untitled session"),
    ),
    h("div.meta", sessionFacts(shown), when(shown.ended)),
    shown.subagents.length > 0 && h("div.rows", shown.subagents.map(subagent)),
    shown.offset > 0 && h("a.button.more", { href: href("sessions", shown.id) }, "Read from the start"),
    h(
      "ol.timeline",
      shown.entries.map((one) => entry(one, one.id === shown.match)),
    ),
    shown.offset + shown.entries.length < shown.total &&
      h("a.button.more", { href: href("sessions", id, later) }, "Later entries"),
  ];
}

function entry(one, matched) {
  const text = (part) => h(one.tool ? "pre" : "p.said", part);
  const long = one.text.length > FOLDED_LENGTH;
  return h(
    "li",
    clock(one.ts),
    h(
      matched ? "div.card.matched" : "div.card",
      h("div.meta", h("span.label", kindOf(one)), Boolean(one.exit) && h("span.badge.bad", `exit ${one.exit}`)),
      long
        ? h("details", { open: matched }, h("summary", `${one.text.slice(0, 120)}…`), text(one.text))
        : text(one.text === one.tool ? one.path : one.text),
    ),
  );
}
