// Each agent's MEMORY.md, beside exactly what that agent is told.

import { get, getPages } from "../lib/api.js";
import { h, markdown } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { region } from "../lib/region.js";
import { href } from "../lib/router.js";
import { card, command, emptyState, pageHeading } from "../parts/widgets.js";

export function create() {
  const element = h("div.page.wide");
  const load = region(element);
  return { element, show: ({ id }) => load(read(id), draw) };
}

async function read(name) {
  const [agents, page, context] = await Promise.all([
    getPages("agents", {}, Infinity),
    name && get(`agents/${encodeURIComponent(name)}`),
    get("context", { agent: name }),
  ]);
  return { name, agents: agents.items, page, context };
}

function draw({ name, agents, page, context }) {
  const tab = (agent, label) =>
    h("a", { href: href("agents", agent), "aria-current": agent === name && "page" }, label);
  return [
    pageHeading("Agents", "What each agent remembers, and what it is told when it starts."),
    h(
      "nav.tabs",
      { "aria-label": "Agents" },
      tab("", "Main session"),
      agents.map((agent) => tab(agent.name, agent.name)),
    ),
    h(
      "div.grid",
      page ? card("MEMORY.md", h("small", page.path), markdown(page.html)) : overview(agents),
      told(context),
    ),
  ];
}

function overview(agents) {
  const row = ({ name, bullets }) =>
    h("a.row", { href: href("agents", name) }, h("span.grow", name), h("span.muted", counted(bullets, "note")));
  if (agents.length) return card("Agents with a MEMORY.md", h("div.rows", agents.map(row)));
  return h(
    "div.card",
    emptyState(
      "agents",
      "No agent has its own memory yet",
      h("p", "A named agent keeps a short MEMORY.md, and reads it in every host."),
      command("kcpgit agent new code-reviewer"),
    ),
  );
}

const told = ({ text, characters, budget, omitted }) =>
  card(
    "The context it is given",
    h("small", `${number(characters)} of ${number(budget)} characters`, omitted > 0 && `, ${number(omitted)} left out`),
    h("div.gauge", { "aria-hidden": "true" }, h("span", { "--share": characters / budget })),
    text ? h("pre.context", text) : h("p.blank", "Nothing yet: the store is empty."),
  );
