// Bar charts, as plain elements so that they fit any width and keep their text readable.

import { h } from "../lib/dom.js";
import { compact, number, startOfDay } from "../lib/format.js";

const dayName = ({ day }) => startOfDay(day).toLocaleDateString("en", { month: "short", day: "numeric" });

/** One stacked column a day. Each of `series` is `{key, label, hue}`. */
export function columns(days, series) {
  const sum = (day) => series.reduce((total, { key }) => total + day[key], 0);
  const top = roundUp(Math.max(...days.map(sum)));

  function describe(day) {
    const counts = series.map(({ key, label }) => `${number(day[key])} ${label}`);
    return `${dayName(day)}: ${counts.join(", ")}`;
  }

  function column(day) {
    const present = series.filter(({ key }) => day[key] > 0);
    const segments = present.map(({ key, hue }) => h("span", { "--share": day[key] / top, "--hue": hue }));
    return h("div.day", { title: describe(day) }, segments);
  }

  const scale = [top, top / 2, 0].map((value) => h("span", compact(value)));
  const dates = [days[0], days[Math.floor(days.length / 2)], days.at(-1)].map((day) => h("span", dayName(day)));
  const legend = series.map(({ label, hue }) => [h("span.dot", { "--hue": hue }), label]);
  return h(
    "figure.columns",
    h("div.scale", scale),
    h("div.plot", { role: "img", "aria-label": days.filter(sum).map(describe).join("; ") }, days.map(column)),
    h("div.dates", dates),
    series.length > 1 && h("figcaption.meta", legend),
  );
}

/** A ranking. Each of `rows` is `{name, count, hue, href}`. */
export function bars(rows) {
  const top = Math.max(...rows.map(({ count }) => count));
  const cells = rows.map(({ name, count, hue, href }) => [
    href ? h("a", { href }, name) : h("span", name),
    h("span.bar", { "--share": count / top, "--hue": hue }),
    h("span.muted", number(count)),
  ]);
  return h("div.bars", cells);
}

/** A round, even number at or above `value`, so that the middle of the scale is whole too. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  const candidates = [1, 2, 3, 4, 6, 8, 10].map((factor) => factor * power);
  return candidates.find((top) => top >= value && top % 2 === 0);
}
