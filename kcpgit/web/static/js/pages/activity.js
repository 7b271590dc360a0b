// Charts of activity, and of what the output filter removed.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { compact, counted, number } from "../lib/format.js";
import { region } from "../lib/region.js";
import { href } from "../lib/router.js";
import { bars, columns } from "../parts/charts.js";
import { card, command, hue, pageHeading } from "../parts/widgets.js";

const PERIODS = [7, 30, 90];
const RANKED = 8;
const [VIOLET, BLUE, GREEN, RED] = [285, 240, 165, 25];

export function create() {
  const element = h("div.page");
  const load = region(element);
  return { element, show: ({ params }) => load(get("stats", { days: params.days }), draw), followsActivity: true };
}

function draw(stats) {
  const days = stats.days.map((day) => ({ ...day, passed: day.commands - day.failed_commands }));
  const period = (count) =>
    h(count === days.length ? "a.pill.on" : "a.pill", { href: href("activity", "", { days: count }) }, `${count} days`);
  const daily = (title, hint, ...series) =>
    card(title, days.some((day) => series.some(({ key }) => day[key])) ? columns(days, series) : h("p.blank", hint));
  const install = () => h("span", "Nothing in this period. ", command("kcpgit install"), " connects your agents.");
  const byCategory = (name) => ({ hue: hue(name), href: href("memories", "", { category: name }) });
  return [
    pageHeading(
      "Activity",
      "Memories come from git. The rest is counted on this machine.",
      h("nav.filters", { "aria-label": "Period" }, PERIODS.map(period)),
    ),
    tiles(stats),
    h(
      "div.grid",
      daily("Memories saved", "None was saved in this period.", { key: "memories", label: "memories", hue: VIOLET }),
      daily("Sessions", install(), { key: "sessions", label: "sessions", hue: BLUE }),
      daily(
        "Commands",
        install(),
        { key: "passed", label: "passed", hue: BLUE },
        { key: "failed_commands", label: "failed", hue: RED },
      ),
      daily(
        "Filtered output",
        "No command's output was filtered in this period.",
        { key: "lines_kept", label: "lines kept", hue: VIOLET },
        { key: "lines_removed", label: "lines removed", hue: GREEN },
      ),
      ranking("Memories by category", stats.memories.by_category, byCategory),
      ranking("Tools used most", stats.top_tools, () => ({ hue: BLUE })),
    ),
  ];
}

function tiles(stats) {
  const tile = (value, label, note) =>
    h("div.card", h("strong", { title: number(value) }, compact(value)), label, h("small", note));
  return h(
    "div.tiles",
    tile(stats.memories.total, "memories", "in the whole store"),
    tile(stats.sessions, "sessions", `${counted(stats.turns, "turn")}, ${counted(stats.subagents, "subagent")}`),
    tile(stats.chars_removed, "characters filtered out", `from ${counted(stats.filtered_commands, "command")}`),
    tile(stats.chars_injected, "characters injected", "as context and hints"),
  );
}

function ranking(title, counts, style) {
  const rows = Object.entries(counts).map(([name, count]) => ({ name, count, ...style(name) }));
  rows.sort((a, b) => b.count - a.count);
  return card(title, rows.length ? bars(rows.slice(0, RANKED)) : h("p.blank", "Nothing to count yet."));
}
