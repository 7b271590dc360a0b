import { fill, h } from "./dom.js";

/**
 * A part of the page that shows fetched data. Returns `load(promise, draw, drawError)`, which drops an answer
 * that a later call overtook, and leaves the page alone when the data is the same, so it can be called freely.
 */
export function region(element) {
  let latest;
  let shown;
  return async (promise, draw, drawError = (error) => h("p.notice.bad", { role: "alert" }, error.message)) => {
    latest = promise;
    element.setAttribute("aria-busy", "true");
    const { data, error } = await promise.then(
      (data) => ({ data }),
      (error) => ({ error }),
    );
    if (latest !== promise) return data;
    element.removeAttribute("aria-busy");
    const key = error ? location.pathname + error.message : JSON.stringify(data);
    if (key !== shown) keepingFocus(element, () => fill(element, error ? drawError(error) : draw(data)));
    shown = key;
    return data;
  };
}

function keepingFocus(element, change) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  change();
  if (!focused || focused === document.activeElement) return;
  const identity = (node) => node.getAttribute("href") ?? node.textContent;
  const twin = [...element.querySelectorAll(focused.localName)].find((node) => identity(node) === identity(focused));
  twin?.focus({ preventScroll: true });
}
