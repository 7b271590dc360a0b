// Each agent's MEMORY.md, beside exactly what that agent is told.

import { get, getPages } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { Place } from "../lib/place.js";
import { Region } from "../lib/region.js";
import { href } from "../lib/router.js";
import { AgentPageView } from "../parts/agent-page.js";
import { drawHistory, readHistory } from "../parts/history.js";
import { card, command, emptyState, pageHeading } from "../parts/widgets.js";

export class AgentsPage {
  #tabs = new Region(h("nav.tabs", { "aria-label": "Agents" }));
  #overview = new Region(h("div"));
  #context = new Region(h("div"));
  #history = new Region(h("div.card.versions"));
  #left = h("div");
  #view = null;

  constructor() {
    const heading = pageHeading("Agents", "What each agent remembers, and what it is told when it starts.");
    const right = h("div.stack", this.#context.element, this.#history.element);
    this.element = h("div.page.wide", heading, this.#tabs.element, h("div.grid.top", this.#left, right));
  }

  /** Each part is fetched by itself, so that one that fails leaves the others. */
  show({ id: agent }) {
    const agents = getPages("agents", {}, Infinity).then(({ items }) => items);
    if (!this.#left.firstChild || agent !== (this.#view?.agent ?? "")) {
      this.#view = agent ? new AgentPageView(agent) : null;
      fill(this.#left, (this.#view ?? this.#overview).element);
    }
    this.#history.element.hidden = !agent;
    return Promise.all([
      this.#tabs.show(Promise.all([agents, agent]), tabs),
      this.#context.show(get("context", { agent }), contextCard),
      agent ? this.#showAgent(this.#view, agents) : this.#overview.show(agents, overview),
    ]);
  }

  async #showAgent(view, agents) {
    const place = new Place();
    const listed = await agents.catch(() => []);
    await view.show(listed.find(({ name }) => name === view.agent)?.path);
    if (view !== this.#view) return;
    const drawVersions = (history) => drawHistory(history, place);
    await this.#history.show(readHistory(view.agent, place), drawVersions, () => null);
  }
}

function tabs([agents, shown]) {
  const tab = (name, label) => h("a", { href: href("agents", name), "aria-current": name === shown && "page" }, label);
  return [tab("", "Main session"), agents.map(({ name }) => tab(name, name))];
}

function overview(agents) {
  if (agents.length > 0) return card("Agents with a MEMORY.md", h("div.rows", agents.map(agentRow)));
  const advice = h("p", "A named agent keeps a short MEMORY.md, and reads it in every host.");
  const title = "No agent has its own memory yet";
  return h("div.card", emptyState("agents", title, advice, command("kcpgit agent new code-reviewer")));
}

function agentRow({ name, bullets, unreadable }) {
  const state = unreadable ? h("span.badge.bad", "cannot be read") : h("span.muted", counted(bullets, "note"));
  return h("a.row", { href: href("agents", name) }, h("span.grow", name), state);
}

function contextCard({ text, characters, budget, omitted }) {
  const size = `${number(characters)} of ${number(budget)} characters`;
  return card(
    "The context it is given",
    h("small", size, omitted > 0 && `, ${number(omitted)} left out`),
    h("div.gauge", { "aria-hidden": "true" }, h("span", { "--share": characters / budget })),
    text ? h("pre.context", { tabindex: 0 }, text) : h("p.blank", "Nothing yet."),
  );
}
