// The drawing of the graph. Each node is a link, so the keyboard and "open in new tab" work as usual.

import { fill, svg } from "../lib/dom.js";
import { startingPlace, step } from "../lib/forces.js";
import { memoryHref } from "../lib/router.js";
import { Camera } from "./camera.js";
import { hue } from "./widgets.js";

const LABEL = { letters: 30, letterWidth: 6.6, height: 16 };
const COOLING = 0.975;
const COLD = 0.02;
const DRAG_THRESHOLD = 4;

export class Network {
  nodes = [];
  edges = [];
  heat = 0;

  constructor() {
    this.drawing = svg("g");
    // The inner svg puts the origin in the middle, whatever the size of the window.
    this.element = svg(
      "svg.network",
      { tabindex: 0, role: "group", "aria-label": "Graph of relations. Arrow keys pan; plus and minus zoom." },
      svg("svg", { x: "50%", y: "50%", overflow: "visible" }, this.drawing),
    );
    this.camera = new Camera(this.element, () => this.paint());
  }

  /** With `keepView`, nodes that are already drawn stay where they are, and so does the camera. */
  show({ nodes, edges, around }, keepView) {
    const earlier = new Map(keepView ? this.nodes.map((node) => [node.id, node]) : []);
    this.nodes = nodes.map((node, index) => ({ ...startingPlace(index), ...earlier.get(node.id), ...node, degree: 0 }));
    const byId = new Map(this.nodes.map((node) => [node.id, node]));
    this.edges = edges.map(({ source, target, kind }) => ({
      from: byId.get(source),
      to: byId.get(target),
      element: svg(`line.${kind}`),
    }));
    for (const { from, to } of this.edges) [from.degree, to.degree] = [from.degree + 1, to.degree + 1];
    for (const node of this.nodes) node.element = this.drawNode(node, node.id === around);
    this.byImportance = this.nodes.toSorted((a, b) => (b.id === around) - (a.id === around) || b.degree - a.degree);
    fill(
      this.drawing,
      this.edges.map(({ element }) => element),
      this.nodes.map(({ element }) => element),
    );
    for (let heat = earlier.size ? 0.1 : 1; heat > COLD; heat *= 0.985) step(this.nodes, this.edges, heat);
    if (earlier.size) this.paint();
    else this.fit();
  }

  fit() {
    if (this.nodes.length) this.camera.fit(this.nodes);
  }

  drawNode(node, central) {
    const letters = [...node.title];
    node.label =
      letters.length > LABEL.letters
        ? `${letters
            .slice(0, LABEL.letters - 1)
            .join("")
            .trimEnd()}…`
        : node.title;
    node.radius = Math.min(16, 6 + 2.2 * Math.sqrt(node.degree));
    const light = () => this.spotlight(node);
    const unlight = () => this.spotlight(null);
    const events = { onpointerenter: light, onfocus: light, onpointerleave: unlight, onblur: unlight };
    const element = svg(
      central ? "a.node.central" : "a.node",
      { href: memoryHref(node.id), "aria-label": node.title, "--hue": hue(node.category), ...events },
      svg("title", `${node.title} (${node.category})`),
      svg("circle", { r: node.radius }),
      svg("text", node.label),
    );
    this.makeDraggable(node, element);
    return element;
  }

  makeDraggable(node, element) {
    let start = null;
    let dragged = false;
    element.addEventListener("pointerdown", (event) => {
      event.stopPropagation();
      if (event.button !== 0) return;
      element.setPointerCapture(event.pointerId);
      [start, dragged] = [event, false];
    });
    element.addEventListener("pointermove", (event) => {
      dragged ||= start && Math.hypot(event.x - start.x, event.y - start.y) > DRAG_THRESHOLD;
      if (!start || !dragged) return;
      Object.assign(node, this.camera.inDrawing(event), { fixed: true });
      this.warm();
    });
    element.addEventListener("lostpointercapture", () => (start = null));
    element.addEventListener("dragstart", (event) => event.preventDefault());
    element.addEventListener("click", (event) => dragged && event.detail > 0 && event.preventDefault());
  }

  warm() {
    const animate = () => {
      step(this.nodes, this.edges, this.heat);
      this.paint();
      this.heat *= COOLING;
      if (this.heat > COLD) requestAnimationFrame(animate);
    };
    if (this.heat <= COLD) requestAnimationFrame(animate);
    this.heat = 0.15;
  }

  /** Bring forward one node and its neighbours. */
  spotlight(node) {
    const edges = this.edges.filter(({ from, to }) => from === node || to === node);
    const lit = new Set([node, ...edges, ...edges.flatMap(({ from, to }) => [from, to])]);
    for (const part of [...this.nodes, ...this.edges]) part.element.classList.toggle("lit", lit.has(part));
    this.element.classList.toggle("spotlight", Boolean(node));
  }

  /** Zooming spreads the nodes and leaves text at its size, so more labels fit as you come closer. */
  paint() {
    const { x, y, scale } = this.camera;
    this.drawing.setAttribute("transform", `translate(${x} ${y})`);
    this.drawing.style.setProperty("--dot-scale", Math.min(1, 0.3 + scale));
    for (const node of this.nodes)
      node.element.setAttribute("transform", `translate(${node.x * scale} ${node.y * scale})`);
    for (const { from, to, element } of this.edges) {
      const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
      for (const [name, value] of Object.entries(ends)) element.setAttribute(name, value * scale);
    }
    this.chooseLabels(scale);
  }

  /** Label the best-connected nodes first, below or else above, where that covers no node and no other label. */
  chooseLabels(scale) {
    const taken = this.nodes.map(({ x, y, radius }) => ({ x: x * scale, y: y * scale, width: radius, height: radius }));
    for (const node of this.byImportance) {
      const size = { width: node.label.length * LABEL.letterWidth, height: LABEL.height };
      const boxAt = (offset) => ({ x: node.x * scale, y: node.y * scale + offset, ...size });
      const below = node.radius + 10;
      const offset = [below, -below].find((offset) => !taken.some((other) => overlap(boxAt(offset), other)));
      if (offset) taken.push(boxAt(offset));
      node.element.classList.toggle("labelled", Boolean(offset));
      node.element.lastChild.setAttribute("y", offset ?? below);
    }
  }
}

const overlap = (a, b) => 2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;
