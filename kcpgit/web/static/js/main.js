// Start-up: draw the page that the URL names, and draw it again whenever the store changes.

import { reopenPanels } from "./editing/panel.js";
import { get } from "./lib/api.js";
import { fill } from "./lib/dom.js";
import { Place, ScrollKeeper } from "./lib/place.js";
import { route, startRouter } from "./lib/router.js";
import { ActivityPage } from "./pages/activity.js";
import { AgentsPage } from "./pages/agents.js";
import { AttentionPage } from "./pages/attention.js";
import { GraphPage } from "./pages/graph.js";
import { MemoriesPage } from "./pages/memories.js";
import { SessionsPage } from "./pages/sessions.js";
import { listenForKeys } from "./parts/keys.js";
import { Sidebar } from "./parts/sidebar.js";

// A page has an `element` and `show(route)`, and `followsActivity` if agents' events change what it shows.
const PAGES = {
  memories: MemoriesPage,
  graph: GraphPage,
  agents: AgentsPage,
  sessions: SessionsPage,
  activity: ActivityPage,
  attention: AttentionPage,
};
const POLL_MILLISECONDS = 700;
const OFFLINE_POLL_MILLISECONDS = 3000;

const main = document.getElementById("main");
const offline = document.getElementById("offline");
const scroll = new ScrollKeeper(main, "page");
const sidebar = new Sidebar(Object.keys(PAGES));
let page = null;

function draw() {
  const now = route();
  sidebar.showPage(now.page);
  return scroll.show(new Place(), () => {
    if (!(page instanceof PAGES[now.page])) {
      page = new PAGES[now.page]();
      fill(main, page.element);
    }
    return page.show(now);
  });
}

async function watchForChanges() {
  let known = null;
  let redrawing = null;
  while (true) {
    // While a slow page is still being drawn, another request would only queue up behind it.
    if (!known || (!document.hidden && redrawing !== page)) {
      const wasOffline = !offline.hidden;
      const health = await checkHealth();
      if (health && (wasOffline || hasChanged(known, health))) {
        redrawing = page;
        draw().finally(() => (redrawing = null));
      }
      known = health ?? known;
    }
    await new Promise((wake) => setTimeout(wake, offline.hidden ? POLL_MILLISECONDS : OFFLINE_POLL_MILLISECONDS));
  }
}

async function checkHealth() {
  try {
    const health = await get("health");
    sidebar.showStore(health);
    offline.hidden = true;
    return health;
  } catch (error) {
    fill(offline, error.message);
    offline.hidden = false;
    return null;
  }
}

function hasChanged(known, health) {
  if (!known) return false;
  return known.revision !== health.revision || (page.followsActivity && known.activity !== health.activity);
}

watchForChanges();
startRouter(draw);
listenForKeys();
reopenPanels();
