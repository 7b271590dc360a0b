// Bar charts, as plain elements so that they fit any width and keep their text readable.

import { h } from "../lib/dom.js";
import { compact, number } from "../lib/format.js";

const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString("en", { month: "short", day: "numeric" });

/** One stacked column a day. Each of `series` is `{key, label, hue}`. */
export function columns(days, series) {
  const sum = (day) => series.reduce((total, { key }) => total + day[key], 0);
  const top = roundUp(Math.max(...days.map(sum)));
  const describe = (day) =>
    `${dayName(day.day)}: ${series.map(({ key, label }) => `${number(day[key])} ${label}`).join(", ")}`;
  const column = (day) =>
    h(
      "div.day",
      { title: describe(day) },
      series.map(({ key, hue }) => day[key] > 0 && h("span", { "--share": day[key] / top, "--hue": hue })),
    );
  const summary = days.filter(sum).map(describe).join("; ");
  return h(
    "figure.columns",
    h(
      "div.scale",
      [top, top / 2, 0].map((value) => h("span", compact(value))),
    ),
    h("div.plot", { role: "img", "aria-label": summary }, days.map(column)),
    h(
      "div.dates",
      [days[0], days[days.length >> 1], days.at(-1)].map(({ day }) => h("span", dayName(day))),
    ),
    series.length > 1 &&
      h(
        "figcaption.meta",
        series.map(({ label, hue }) => [h("span.dot", { "--hue": hue }), label]),
      ),
  );
}

/** A ranking. Each of `rows` is `{name, count, hue, href}`. */
export function bars(rows) {
  const top = Math.max(...rows.map(({ count }) => count));
  return h(
    "div.bars",
    rows.map(({ name, count, hue, href }) => [
      href ? h("a", { href }, name) : h("span", name),
      h("span.bar", { "--share": count / top, "--hue": hue }),
      h("span.muted", number(count)),
    ]),
  );
}

/** A round, even number at or above `value`, so that the middle of the scale is whole too. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [1, 2, 3, 4, 6, 8, 10].map((factor) => factor * power).find((top) => top >= value && top % 2 === 0);
}
