// The drawing of the graph. Each node is a link, so the keyboard and "open in new tab" work as usual.

import { fill, svg } from "../lib/dom.js";
import { memoryHref } from "../lib/router.js";
import { hue } from "../parts/badges.js";
import { Camera } from "./camera.js";
import { startingPlace, step } from "./forces.js";

const LABEL = { letters: 30, letterWidth: 6.6, height: 16 };
const LAYOUT_COOLING = 0.985;
const DRAG_COOLING = 0.975;
const WARM = 0.12;
const COLD = 0.02;
const DRAG_THRESHOLD = 4;

export class Network {
  #nodes = [];
  #edges = [];
  #heat = 0;
  #place = null;
  #drawing = svg("g");

  constructor() {
    // The inner svg puts the origin in the middle, whatever the size of the window.
    this.element = svg(
      "svg.network",
      { tabindex: 0, role: "group", "aria-label": "Graph of relations. Arrow keys pan; plus and minus zoom." },
      svg("svg", { x: "50%", y: "50%", overflow: "visible" }, this.#drawing),
    );
    this.camera = new Camera(this.element, () => this.#cameraMoved());
  }

  /** While the `place` is the same, the nodes that are drawn already stay where they are. */
  show({ nodes, edges, around }, place) {
    const isSamePlace = place.address === this.#place?.address;
    const earlier = new Map(isSamePlace ? this.#nodes.map((node) => [node.id, node]) : []);
    this.#place = place;
    this.#nodes = nodes.map((node, index) => ({
      ...startingPlace(index),
      ...earlier.get(node.id),
      ...node,
      isCentre: node.id === around,
      degree: 0,
    }));
    this.#link(edges);
    for (const node of this.#nodes) node.element = this.#drawNode(node);
    const elements = [...this.#edges, ...this.#nodes].map(({ element }) => element);
    fill(this.#drawing, elements);

    for (let heat = earlier.size > 0 ? WARM : 1; heat > COLD; heat *= LAYOUT_COOLING)
      step(this.#nodes, this.#edges, heat);
    const view = place.get("camera");
    if (view) this.camera.moveTo(view);
    else this.fit();
  }

  /** A fitted view is not remembered, so that it is fitted again when the graph has grown. */
  fit() {
    const centre = this.#nodes.find((node) => node.isCentre);
    if (this.#nodes.length > 0) this.camera.fit(this.#nodes, centre);
    this.#place.set("camera", null);
  }

  #link(edges) {
    const byId = new Map(this.#nodes.map((node) => [node.id, node]));
    this.#edges = edges.map(({ source, target, kind }) => ({
      from: byId.get(source),
      to: byId.get(target),
      element: svg(`line.${kind}`),
    }));
    for (const { from, to } of this.#edges) {
      from.degree += 1;
      to.degree += 1;
    }
  }

  #drawNode(node) {
    node.label = shortened(node.title.replaceAll("`", ""));
    node.radius = Math.min(16, 6 + 2.2 * Math.sqrt(node.degree));
    const light = () => this.#spotlight(node);
    const unlight = () => this.#spotlight(null);
    const events = { onpointerenter: light, onfocus: light, onpointerleave: unlight, onblur: unlight };
    const element = svg(
      "a.node",
      { href: memoryHref(node.id), "aria-label": node.title, "--hue": hue(node.category), ...events },
      svg("title", `${node.title} (${node.category})`),
      svg("circle", { r: node.radius }),
      svg("text", node.label),
    );
    element.classList.toggle("central", node.isCentre);
    element.classList.toggle("match", node.match);
    this.#makeDraggable(node, element);
    return element;
  }

  #makeDraggable(node, element) {
    let start = null;
    let wasDragged = false;
    element.addEventListener("pointerdown", (event) => {
      event.stopPropagation();
      if (event.button !== 0) return;
      element.setPointerCapture(event.pointerId);
      start = event;
      wasDragged = false;
    });
    element.addEventListener("pointermove", (event) => {
      if (!start) return;
      wasDragged ||= Math.hypot(event.x - start.x, event.y - start.y) > DRAG_THRESHOLD;
      if (!wasDragged) return;
      Object.assign(node, this.camera.inDrawing(event), { fixed: true });
      this.#warm();
    });
    element.addEventListener("lostpointercapture", () => (start = null));
    element.addEventListener("dragstart", (event) => event.preventDefault());
    element.addEventListener("click", (event) => {
      const isByPointer = event.detail > 0;
      if (wasDragged && isByPointer) event.preventDefault();
    });
  }

  #warm() {
    const animate = () => {
      step(this.#nodes, this.#edges, this.#heat);
      this.#paint();
      this.#heat *= DRAG_COOLING;
      if (this.#heat > COLD) requestAnimationFrame(animate);
    };
    if (this.#heat <= COLD) requestAnimationFrame(animate);
    this.#heat = WARM;
  }

  /** Bring forward one node and its neighbours. */
  #spotlight(node) {
    const edges = this.#edges.filter(({ from, to }) => from === node || to === node);
    const lit = new Set([node, ...edges, ...edges.flatMap(({ from, to }) => [from, to])]);
    for (const part of [...this.#nodes, ...this.#edges]) part.element.classList.toggle("lit", lit.has(part));
    this.element.classList.toggle("spotlight", Boolean(node));
  }

  #cameraMoved() {
    const { x, y, scale } = this.camera;
    this.#place?.set("camera", { x, y, scale });
    this.#paint();
  }

  /** Zooming spreads the nodes and leaves text at its size, so more labels fit as you come closer. */
  #paint() {
    const { x, y, scale } = this.camera;
    this.#drawing.setAttribute("transform", `translate(${x} ${y})`);
    this.#drawing.style.setProperty("--dot-scale", Math.min(1, 0.3 + scale));
    for (const node of this.#nodes) {
      node.element.setAttribute("transform", `translate(${node.x * scale} ${node.y * scale})`);
    }
    for (const { from, to, element } of this.#edges) {
      const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
      for (const [name, value] of Object.entries(ends)) element.setAttribute(name, value * scale);
    }
    this.#chooseLabels(scale);
  }

  /** A label goes below its node or else above, where that covers nothing. The centre always has one. */
  #chooseLabels(scale) {
    const taken = this.#nodes.map(({ x, y, radius }) => ({
      x: x * scale,
      y: y * scale,
      width: radius,
      height: radius,
    }));
    for (const node of this.#nodes.toSorted(byImportance)) {
      const size = { width: node.label.length * LABEL.letterWidth, height: LABEL.height };
      const boxAt = (offset) => ({ x: node.x * scale, y: node.y * scale + offset, ...size });
      const isFree = (offset) => !taken.some((other) => overlap(boxAt(offset), other));
      const below = node.radius + 10;
      let offset = [below, -below].find(isFree);
      if (node.isCentre) offset ??= below;
      if (offset) taken.push(boxAt(offset));
      node.element.classList.toggle("labelled", Boolean(offset));
      node.element.lastChild.setAttribute("y", offset ?? below);
    }
  }
}

function byImportance(a, b) {
  if (a.isCentre !== b.isCentre) return a.isCentre ? -1 : 1;
  if (a.match !== b.match) return a.match ? -1 : 1;
  return b.degree - a.degree;
}

function shortened(title) {
  const letters = [...title];
  if (letters.length <= LABEL.letters) return title;
  const start = letters.slice(0, LABEL.letters - 1).join("");
  return `${start.trimEnd()}…`;
}

function overlap(a, b) {
  return 2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;
}
