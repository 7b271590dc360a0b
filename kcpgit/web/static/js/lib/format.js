import { h } from "./dom.js";

const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];
const MONTH = 30 * 86400;

export const number = (value) => value.toLocaleString("en");

export const compact = (value) => value.toLocaleString("en", { notation: "compact" });

export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

/** "3 hours ago" for a recent moment and the date for an older one, with the exact time on hover. */
export function when(iso) {
  if (!iso) return null;
  const date = new Date(iso);
  const seconds = (Date.now() - date) / 1000;
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? [];
  const recent = unit ? RELATIVE.format(-Math.floor(seconds / size), unit) : "just now";
  const text = seconds > MONTH || seconds < -60 ? date.toLocaleDateString("en", { dateStyle: "medium" }) : recent;
  return h("time", { datetime: iso, title: date.toLocaleString() }, text);
}
