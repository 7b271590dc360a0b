// Charts of activity, and of what the output filter removed.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { compact, counted, number } from "../lib/format.js";
import { Region } from "../lib/region.js";
import { href } from "../lib/router.js";
import { hue } from "../parts/badges.js";
import { bars, columns } from "../parts/charts.js";
import { card, command, pageHeading } from "../parts/widgets.js";

const PERIODS = [7, 30, 90];
const MOST_RANKED = 8;
const VIOLET = 285;
const BLUE = 240;
const GREEN = 165;
const RED = 25;

export class ActivityPage {
  followsActivity = true;
  element = h("div.page");
  #region = new Region(this.element);

  show({ params }) {
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    return this.#region.show(get("stats", { days: params.days, zone }), draw);
  }
}

function draw(stats) {
  const days = stats.days.map((day) => ({ ...day, passed: day.commands - day.failed_commands }));
  const periods = PERIODS.map((length) => periodLink(length, days.length));
  const install = () => h("span", "Nothing in this period. ", command("kcpgit install"), " connects your agents.");
  const byCategory = (name) => ({ hue: hue(name), href: href("memories", "", { category: name }) });
  return [
    pageHeading(
      "Activity",
      "Memories come from git. The rest is counted on this machine.",
      h("nav.filters", { "aria-label": "Period" }, periods),
    ),
    tiles(stats),
    h(
      "div.grid",
      daily("Memories saved", days, "None was saved in this period.", [
        { key: "memories", label: "memories", hue: VIOLET },
      ]),
      daily("Sessions", days, install(), [{ key: "sessions", label: "sessions", hue: BLUE }]),
      daily("Commands", days, install(), [
        { key: "passed", label: "passed", hue: BLUE },
        { key: "failed_commands", label: "failed", hue: RED },
      ]),
      daily("Filtered output", days, "No command's output was filtered in this period.", [
        { key: "lines_kept", label: "lines kept", hue: VIOLET },
        { key: "lines_removed", label: "lines removed", hue: GREEN },
      ]),
      ranking("Memories by category", stats.memories.by_category, byCategory),
      ranking("Tools used most", stats.top_tools, () => ({ hue: BLUE })),
    ),
  ];
}

function periodLink(length, shown) {
  return h(
    length === shown ? "a.pill.on" : "a.pill",
    { href: href("activity", "", { days: length }) },
    `${length} days`,
  );
}

function tiles(stats) {
  return h(
    "div.tiles",
    tile(stats.memories.total, "memories", "in the whole store"),
    tile(stats.sessions, "sessions", `${counted(stats.turns, "turn")}, ${counted(stats.subagents, "subagent")}`),
    tile(stats.chars_removed, "characters filtered out", `from ${counted(stats.filtered_commands, "command")}`),
    tile(stats.chars_injected, "characters injected", "as context and hints"),
  );
}

function tile(value, label, note) {
  return h("div.card", h("strong", { title: number(value) }, compact(value)), label, h("small", note));
}

function daily(title, days, whenEmpty, series) {
  const isEmpty = series.every(({ key }) => days.every((day) => day[key] === 0));
  return card(title, isEmpty ? h("p.blank", whenEmpty) : columns(days, series));
}

function ranking(title, counts, styleOf) {
  const rows = Object.entries(counts).map(([name, count]) => ({ name, count, ...styleOf(name) }));
  rows.sort((a, b) => b.count - a.count);
  return card(title, rows.length > 0 ? bars(rows.slice(0, MOST_RANKED)) : h("p.blank", "Nothing to count yet."));
}
