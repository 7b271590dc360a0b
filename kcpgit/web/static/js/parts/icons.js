// The icons, drawn on a grid of 24 by 24.

import { svg } from "../lib/dom.js";

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  activity: "M5 20v-8M12 20V4M19 20v-11",
  agents: "M5 8h14v11H5zM12 8V4M9.5 13v1M14.5 13v1M2 12v3M22 12v3",
  attention: "M5 21V4M5 5h13l-3 4.5 3 4.5H5",
  back: "M19 12H5M11 6l-6 6 6 6",
  check: "M5 13l4.5 4.5L19 7",
  close: "M6 6l12 12M18 6L6 18",
  delete: "M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13",
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  export: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  graph: `${circle(6, 7, 2.5)}${circle(18, 6, 2.5)}${circle(12, 18, 2.5)}M8.5 7l7-.7M7.2 9.3l3.6 6.4M17 8.3l-4 7.4`,
  guard: "M12 3l7.5 3v6c0 4.5-3.2 7.5-7.5 9-4.3-1.5-7.5-4.5-7.5-9V6z",
  keys: "M3 7h18v11H3zM7 11h.1M12 11h.1M17 11h.1M8 14.5h8",
  memories: "M6 3h12v18l-6-4.5L6 21z",
  minus: "M5 12h14",
  pin: "M9 4h6v6l3 4H6l3-4zM12 14v7",
  plus: "M12 5v14M5 12h14",
  restore: "M8 5L4 9l4 4M4 9h10a5.5 5.5 0 0 1 0 11h-4",
  search: `${circle(10.5, 10.5, 6.5)}M15.5 15.5L20 20`,
  sessions: `${circle(12, 12, 8.5)}M12 7.5V12l3 2`,
  sync: "M8 19V5M4 9l4-4 4 4M16 5v14M12 15l4 4 4-4",
  theme: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
