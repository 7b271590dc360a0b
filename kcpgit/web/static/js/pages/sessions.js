// A timeline of sessions, and a search over everything in them.

import { getPages } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clock, when } from "../lib/format.js";
import { Place } from "../lib/place.js";
import { Region } from "../lib/region.js";
import { memoryHref, route, setParams } from "../lib/router.js";
import { SearchBox } from "../parts/search.js";
import { drawSession, failureBadge, kindOf, readSession, sessionFacts, sessionHref } from "../parts/session.js";
import { command, emptyState, moreButton, pageHeading, togglePill } from "../parts/widgets.js";

const DIGESTS_A_PAGE = 5;

export class SessionsPage {
  followsActivity = true;
  #search = new SearchBox("Search sessions and digests");
  #failed = togglePill("With failures", false, () => setParams({ failed: route().params.failed ? "" : "true" }));
  #top = h(
    "div.stack",
    pageHeading("Sessions", "What agents did on this project, newest first."),
    h("div.with-action", { role: "search" }, this.#search.element, this.#failed),
  );
  #body = new Region(h("div.stack"));
  element = h("div.page", this.#top, this.#body.element);

  show({ id, params }) {
    const place = new Place();
    this.#top.hidden = Boolean(id);
    this.#search.show(params);
    this.#failed.ariaPressed = String(Boolean(params.failed));
    if (id) return this.#body.show(readSession(id, params, place), drawSession);
    if (!params.q?.trim()) return this.#body.show(getPages("sessions", params, place.pages("sessions")), drawTimeline);
    const digests = getPages("sessions", { ...params, limit: DIGESTS_A_PAGE }, place.pages("digests"));
    const hits = getPages("history/search", params, place.pages("hits"));
    return this.#body.show(Promise.all([digests, hits]), drawMatches);
  }
}

function drawTimeline({ items, more }) {
  if (items.length === 0) return noSessions();
  const byDay = Map.groupBy(items, ({ ended }) => new Date(ended).toLocaleDateString("en", { dateStyle: "full" }));
  const days = [...byDay].map(([day, rows]) =>
    h("section", h("h2.label", day), h("ol.timeline", rows.map(timelineRow))),
  );
  return [days, more && moreButton("sessions")];
}

function noSessions() {
  if (route().params.failed) return emptyState("check", "No session had a failure");
  const advice = h(
    "p",
    "Run ",
    command("kcpgit install"),
    " and work with an agent here. Each session then appears here.",
  );
  return emptyState("sessions", "No sessions yet", advice);
}

function timelineRow(session) {
  const { id, local, digest, ended } = session;
  const title = digest?.title || session.title || "Untitled session";
  const card = h(
    "div.card",
    h("h3.clamped", h("a", { href: local ? sessionHref(id) : memoryHref(digest.id) }, title)),
    digest && !digest.gist.startsWith(digest.title) && h("p.muted", digest.gist),
    h("div.meta", sessionFacts(session), local && digest && h("a", { href: memoryHref(digest.id) }, "Digest")),
  );
  return h("li", { "data-name": id }, clock(ended), card);
}

function drawMatches([digests, hits]) {
  if (digests.items.length === 0 && hits.items.length === 0) {
    return emptyState("search", "No session mentions that", h("p", "Try a file's name, or a part of the error."));
  }
  return [
    matches("Digests, the team's too", digests.items.map(digestItem), digests.more && moreButton("digests")),
    matches("Said and run on this machine", hits.items.map(hitItem), hits.more && moreButton("hits")),
  ];
}

function matches(title, items, more) {
  return items.length > 0 && [h("h2.label", title), h("ul.items", items), more];
}

function digestItem(session) {
  const { id, title, gist } = session.digest;
  const meta = h("div.meta", sessionFacts(session), h("span.end", when(session.ended)));
  return h("li", h("a.item", { href: memoryHref(id), "data-name": id }, h("h2", title), h("p", gist), meta));
}

function hitItem(hit) {
  const meta = h("div.meta", h("span.badge", kindOf(hit)), failureBadge(hit), hit.host, h("span.end", when(hit.ts)));
  const text = [h("h2", hit.title || hit.cmd || hit.category), h("p", hit.snippet)];
  return h("li", h("a.item", { href: sessionHref(hit.id), "data-name": hit.id }, text, meta));
}
