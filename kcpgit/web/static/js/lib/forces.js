// A force layout: nodes repel each other, edges pull like springs, and gravity keeps strays near.

const REPULSION = 240;
const REACH = 420;
const SPRING = 0.27;
const EDGE_LENGTH = 85;
const GRAVITY = innerWidth > innerHeight ? { x: 0.018, y: 0.05 } : { x: 0.08, y: 0.014 }; // Fills the window's shape.
const FRICTION = 0.6;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** A starting place on a spiral, so that the same graph always gets the same layout. */
export function startingPlace(index) {
  const radius = 30 * Math.sqrt(index + 0.5);
  return { x: radius * Math.cos(index * GOLDEN_ANGLE), y: radius * Math.sin(index * GOLDEN_ANGLE), vx: 0, vy: 0 };
}

/** Move each node that is not `fixed` by one step. `heat` runs from 1, a fresh layout, down to 0. */
export function step(nodes, edges, heat) {
  for (let first = 0; first < nodes.length; first++) {
    for (let second = first + 1; second < nodes.length; second++) repel(nodes[first], nodes[second], heat);
  }
  for (const { from, to } of edges) {
    const distance = Math.hypot(to.x - from.x, to.y - from.y) || 1;
    const softness = Math.sqrt(Math.max(from.degree, to.degree));
    pull(from, to, (SPRING * heat * (distance - EDGE_LENGTH)) / distance / softness);
  }
  for (const node of nodes) {
    node.vx = node.fixed ? 0 : (node.vx - node.x * GRAVITY.x * heat) * FRICTION;
    node.vy = node.fixed ? 0 : (node.vy - node.y * GRAVITY.y * heat) * FRICTION;
    node.x += node.vx;
    node.y += node.vy;
  }
}

function repel(a, b, heat) {
  const squared = (b.x - a.x) ** 2 + (b.y - a.y) ** 2;
  if (squared < REACH ** 2) pull(a, b, (-REPULSION * heat) / Math.max(squared, 100));
}

function pull(a, b, strength) {
  const x = (b.x - a.x) * strength;
  const y = (b.y - a.y) * strength;
  a.vx += x;
  a.vy += y;
  b.vx -= x;
  b.vy -= y;
}
