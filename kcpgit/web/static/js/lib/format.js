// Numbers and times as the page writes them. Days are those of the user's time zone.

import { h } from "./dom.js";

const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

export const number = (value) => value.toLocaleString("en");

export const compact = (value) => value.toLocaleString("en", { notation: "compact" });

export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text);

/** The moment at which a day such as 2026-12-25 begins here. */
export const startOfDay = (day) => new Date(`${day}T00:00`);

/** "3 hours ago" for a recent moment and the date for an older one, with the exact time on hover. */
export function when(iso) {
  if (!iso) return null;
  const date = new Date(iso);
  return h("time", { datetime: iso, title: date.toLocaleString() }, ago(date));
}

export function clock(iso) {
  return h("time", { datetime: iso }, new Date(iso).toLocaleTimeString([], { timeStyle: "short" }));
}

function ago(date) {
  const elapsed = Date.now() - date;
  const days = Math.round((midnightBefore(new Date()) - midnightBefore(date)) / DAY);
  if (elapsed < -MINUTE || days > 30) return date.toLocaleDateString("en", { dateStyle: "medium" });
  if (elapsed < MINUTE) return "just now";
  if (elapsed < HOUR) return RELATIVE.format(-Math.floor(elapsed / MINUTE), "minute");
  if (days === 0) return RELATIVE.format(-Math.floor(elapsed / HOUR), "hour");
  return RELATIVE.format(-days, "day");
}

const midnightBefore = (date) => new Date(date).setHours(0, 0, 0, 0);
