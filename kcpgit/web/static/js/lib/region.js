// A part of the page that shows fetched data, and is drawn again without losing the user's place in it.
//
// A row says who it is with `data-name`, so that it can be found again among the new elements.

import { fill, h } from "./dom.js";

const CONTROLS = "a, button, summary, input, textarea, select";

const errorNotice = (error) => h("p.notice.bad", { role: "alert" }, error.message);

export class Region {
  #latest = null;
  #shown = null;

  constructor(element) {
    this.element = element;
  }

  /**
   * Draw what `request` gives, unless a later call has overtaken it or the same is shown already.
   * It resolves to the data, once the latest is on the page.
   */
  show(request, draw, drawError = errorNotice) {
    this.element.setAttribute("aria-busy", "true");
    const showing = Promise.allSettled([request]).then(([{ value, reason: error }]) => {
      if (this.#latest !== showing) return this.#latest;
      this.element.removeAttribute("aria-busy");
      const isOffline = error?.status === 0; // A banner says so, and what is shown can still be read.
      if (!error) this.#drawIfNew(JSON.stringify(value), () => draw(value));
      else if (!isOffline || !this.#shown) this.#drawIfNew(error.message, () => drawError(error));
      return value;
    });
    this.#latest = showing;
    return showing;
  }

  #drawIfNew(data, draw) {
    const state = location.search + data; // Links carry the search.
    if (state !== this.#shown) redrawInPlace(this.element, draw);
    this.#shown = state;
  }
}

/** Fill `element` with what `draw` gives. The focus and the topmost visible row stay where they are. */
export function redrawInPlace(element, draw) {
  const restoreFocus = noteFocus(element);
  const restoreScroll = noteScroll(element);
  fill(element, draw());
  restoreScroll();
  restoreFocus();
}

const rowsIn = (element) => [...element.querySelectorAll("[data-name]")];

const rowNamed = (element, name) => rowsIn(element).find((row) => row.dataset.name === name);

const nameOfControl = (control) => control.name || control.getAttribute("href") || control.textContent;

/** Gives a function that puts the focus back, on the control that has since replaced the focused one if need be. */
export function noteFocus(element) {
  const focused = document.activeElement;
  if (!element.contains(focused)) return () => {};
  const row = focused.closest("[data-name]");
  const position = rowsIn(element).indexOf(row);

  function successor() {
    if (focused.isConnected) return focused;
    const sameRow = position < 0 ? element : rowNamed(element, row.dataset.name);
    if (!sameRow) return rowsIn(element)[position] ?? rowsIn(element).at(-1) ?? element;
    const controls = [...sameRow.querySelectorAll(CONTROLS)];
    return controls.find((control) => nameOfControl(control) === nameOfControl(focused)) ?? sameRow;
  }
  return () => focusOn(successor());
}

function noteScroll(element) {
  const scroller = element.closest(".list, .memory, main");
  if (!scroller?.scrollTop) return () => {};
  const edge = scroller.getBoundingClientRect().top;
  const visible = rowsIn(element)
    .map((row) => ({ name: row.dataset.name, top: row.getBoundingClientRect().top }))
    .filter(({ top }) => top >= edge && top < innerHeight);
  const firstVisible = visible[0];
  return () => {
    const row = firstVisible && rowNamed(element, firstVisible.name);
    if (row) scroller.scrollTop += row.getBoundingClientRect().top - firstVisible.top;
  };
}

/** Any element will do: the next Tab goes on from there. */
export function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}
