// The URL says what is shown: /PAGE/ID?PARAMS. Pages draw from it, and controls change it.

import { queryString } from "./api.js";
import { Place } from "./place.js";

let draw;

export function route() {
  const [page, id = ""] = location.pathname.slice(1).split("/");
  const params = Object.fromEntries(new URLSearchParams(location.search));
  return { page: page || "memories", id: decodeURIComponent(id), params };
}

export function href(page, id = "", params = {}) {
  let path = `/${page}`;
  if (id) path += `/${encodeURIComponent(id)}`;
  else if (page === "memories") path = "/";
  return path + queryString(params);
}

/** A link to a memory, which keeps the search that led to it. */
export function memoryHref(id) {
  const { page, params } = route();
  return href("memories", id, page === "memories" ? params : {});
}

/** The `page` and the `address` at which the user followed a link to here. */
export const cameFrom = () => history.state?.from;

/** This and the next two resolve once the page has been drawn. */
export function go(address, { replace = false } = {}) {
  const from = { page: route().page, address: location.pathname + location.search };
  if (replace) history.replaceState(history.state, "", address);
  else if (address !== from.address) history.pushState({ from }, "", address);
  return redraw();
}

/** Other parameters give another list, which starts at its top. */
export function setParams(changes, options) {
  const { page, id, params } = route();
  const changed = { ...params, ...changes };
  if (queryString(changed) !== location.search) new Place(href(page, "", changed)).forget();
  return go(href(page, id, changed), options);
}

export const redraw = () => draw();

export function startRouter(drawPage) {
  draw = drawPage;
  history.scrollRestoration = "manual";
  addEventListener("popstate", redraw);
  addEventListener("click", followLink);
  const { page, id, params } = route();
  go(href(page, id, { ...params, token: "" }), { replace: true }); // The cookie has it; keep it out of copied links.
}

function followLink(event) {
  const link = event.target.closest("a[href^='/']:not([download])");
  const wantsNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!link || wantsNewTab || event.defaultPrevented) return;
  event.preventDefault();
  go(link.getAttribute("href"));
}
