// One session's entries.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clock, counted, when } from "../lib/format.js";
import { href, route, setParams } from "../lib/router.js";
import { icon } from "./icons.js";
import { backLink, fold, moreButton, togglePill } from "./widgets.js";

const ENTRIES_A_PAGE = 200;
const FOLDED_LENGTH = 600;
const SUMMARY_LENGTH = 120;

/** A link that keeps the search and the filter of the list. */
export function sessionHref(id) {
  const { q, failed } = route().params;
  return href("sessions", id, { q, failed });
}

export const kindOf = ({ tool, category }) => tool || category.replaceAll("_", " ");

export const failureBadge = ({ failed, exit }) =>
  Boolean(failed) && h("span.badge.bad", exit ? `exit ${exit}` : "failed");

export function sessionFacts({ host, agent, author, branch, turns, tool_calls: calls, subagents, failures }) {
  const names = [host, agent && `@${agent}`, author].filter(Boolean);
  const facts = [
    branch,
    turns > 0 && counted(turns, "turn"),
    calls > 0 && counted(calls, "tool call"),
    subagents > 0 && counted(subagents, "subagent"),
  ];
  return [
    names.map((name) => h("span.badge", name)),
    failures > 0 && h("span.badge.bad", counted(failures, "failure")),
    h("span", facts.filter(Boolean).join(" · ")),
  ];
}

/** `id` may be an entry's. The entries then start just before that one. */
export async function readSession(id, params, place) {
  const read = (offset) => get(`sessions/${encodeURIComponent(id)}`, { offset, failed: params.only_failures });
  const session = await read(0);
  for (let page = 1; page < place.pages("entries"); page++) {
    const { entries } = await read(page * ENTRIES_A_PAGE);
    session.entries.push(...entries);
  }
  return session;
}

export function drawSession(session) {
  const { id, parent, title, ended, subagents, entries, offset, total, match, failures } = session;
  const onlyFailures = Boolean(route().params.only_failures);
  const toggle = () => setParams({ only_failures: onlyFailures ? "" : "true" }, { replace: true });
  const drawn = entries.map((one) => entry(one, one.id === match));
  return [
    h(
      "div",
      backLink(parent ? "Parent session" : "All sessions", sessionHref(parent)),
      h("h1.clamped", title || "Untitled session"),
    ),
    h(
      "div.meta",
      sessionFacts(session),
      when(ended),
      h("span.grow"),
      failures > 0 && togglePill("Only failures", onlyFailures, toggle),
    ),
    subagents.length > 0 && h("div.rows", subagents.map(subagentRow)),
    offset > 0 && h("a.button.more", { href: sessionHref(id) }, "Read from the start"),
    h("ol.timeline", drawn),
    offset + entries.length < total && moreButton("entries", "Later entries"),
  ];
}

function subagentRow({ id, agent, title }) {
  const name = h("strong", agent || "Subagent");
  return h("a.row", { href: sessionHref(id) }, icon("agents"), h("span.grow", name, h("small", title)));
}

function entry(one, isMatch) {
  const text = h(one.tool ? "pre" : "p.said", one.text === one.tool ? one.path : one.text);
  const summary = `${one.text.slice(0, SUMMARY_LENGTH)}…`;
  const body = one.text.length > FOLDED_LENGTH ? fold({ name: one.id, summary, open: isMatch }, text) : text;
  const card = h(
    isMatch ? "div.card.matched" : "div.card",
    h("div.meta", h("span.label", kindOf(one)), failureBadge(one)),
    body,
  );
  return h("li", { "data-name": one.id, "data-start-here": isMatch }, clock(one.ts), card);
}
