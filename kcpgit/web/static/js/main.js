// Start-up: draw the page that the URL names, and draw it again whenever the store changes.

import { get } from "./lib/api.js";
import { fill } from "./lib/dom.js";
import { route, startRouter } from "./lib/router.js";
import * as activity from "./pages/activity.js";
import * as agents from "./pages/agents.js";
import * as attention from "./pages/attention.js";
import * as graph from "./pages/graph.js";
import * as memories from "./pages/memories.js";
import * as sessions from "./pages/sessions.js";
import { listenForKeys } from "./parts/keys.js";
import { sidebar } from "./parts/sidebar.js";

// A page's `create()` gives `{element, show(route)}`, and `followsActivity` if agents' events change what it shows.
const PAGES = { memories, graph, agents, sessions, activity, attention };
const POLL_MILLISECONDS = 700;

const side = sidebar(Object.keys(PAGES));
let current = {};

function draw() {
  const now = route();
  if (now.page !== current.name) {
    current = { name: now.page, ...PAGES[now.page].create() };
    fill(document.getElementById("main"), current.element);
  }
  side.showPage(now.page);
  return current.show(now);
}

async function watch(known) {
  const offline = document.getElementById("offline");
  if (!document.hidden || !known) {
    try {
      const health = await get("health");
      side.showStore(health);
      const changed = (key) => known && known[key] !== health[key];
      const wasOffline = !offline.hidden;
      offline.hidden = true;
      if (wasOffline || changed("revision") || (current.followsActivity && changed("activity"))) await draw();
      known = health;
    } catch (error) {
      fill(offline, error.message).hidden = false;
    }
  }
  setTimeout(() => watch(known), offline.hidden ? POLL_MILLISECONDS : 5 * POLL_MILLISECONDS);
}

watch();
startRouter(draw);
listenForKeys();
