// Where the user was at each address: how far a list was loaded and scrolled, and how the graph was zoomed.

import { TabStorage } from "./storage.js";

const places = new TabStorage("place");

export class Place {
  constructor(address = location.pathname + location.search) {
    this.address = address;
  }

  get(name, fallback = null) {
    return places.get(this.address, {})[name] ?? fallback;
  }

  set(name, value) {
    places.set(this.address, { ...places.get(this.address), [name]: value });
  }

  forget() {
    places.delete(this.address);
  }

  /** How many pages of the list with this name are shown. */
  pages(list) {
    return this.get(`pages of ${list}`, 1);
  }

  addPage(list) {
    this.set(`pages of ${list}`, this.pages(list) + 1);
  }
}

/** Keeps the scroll position of an element for each place that it shows. */
export class ScrollKeeper {
  #place = null;
  #isRestored = false;

  constructor(element, name) {
    this.element = element;
    this.name = `scroll of ${name}`;
    element.addEventListener("scroll", () => this.#record());
  }

  /** Run `draw`, and if it shows another place than before, scroll to where the user last was there. */
  async show(place, draw) {
    if (place.address !== this.#place?.address || !this.element.checkVisibility()) {
      this.#place = place;
      this.#isRestored = false;
    }
    await draw();
    if (this.#isRestored || place.address !== this.#place.address || !this.element.checkVisibility()) return;
    const position = place.get(this.name);
    this.element.scrollTop = position ?? 0;
    if (position === null) this.element.querySelector("[data-start-here]")?.scrollIntoView({ block: "center" });
    this.#isRestored = true;
  }

  #record() {
    if (this.#isRestored && this.element.checkVisibility()) this.#place.set(this.name, this.element.scrollTop);
  }
}
