// The URL is the only state: /PAGE/ID?PARAMS. Pages draw from it, and controls only ever change it.

import { queryString } from "./api.js";

export function route() {
  const [page, id = ""] = location.pathname.slice(1).split("/");
  const params = Object.fromEntries(new URLSearchParams(location.search));
  return { page: page || "memories", id: decodeURIComponent(id), params };
}

export function href(page, id = "", params = {}) {
  const path = id ? `/${page}/${encodeURIComponent(id)}` : page === "memories" ? "/" : `/${page}`;
  return path + queryString(params);
}

/** A link to a memory, which keeps the search that led to it. */
export function memoryHref(id) {
  const { page, params } = route();
  return href("memories", id, page === "memories" ? params : {});
}

export function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  redraw();
}

export function setParams(changes, options) {
  const { page, id, params } = route();
  go(href(page, id, { ...params, ...changes }), options);
}

export const redraw = () => dispatchEvent(new Event("redraw"));

export function startRouter(draw) {
  addEventListener("redraw", draw);
  addEventListener("popstate", draw);
  addEventListener("click", followLink);
  setParams({ token: "" }, { replace: true }); // The cookie has the token now; keep it out of copied links.
}

function followLink(event) {
  const link = event.target.closest("a[href^='/']:not([download])");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href"));
}
