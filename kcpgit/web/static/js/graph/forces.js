// A force layout: nodes repel each other, edges pull like springs, and gravity keeps strays near.

const REPULSION = 240;
const REACH = 420;
const SPRING = 0.27;
const EDGE_LENGTH = 85;
const FRICTION = 0.6;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
// Weaker along the window's longer side, so that the drawing takes its shape.
const GRAVITY = innerWidth > innerHeight ? { x: 0.018, y: 0.05 } : { x: 0.08, y: 0.014 };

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
  for (const { from, to } of edges) spring(from, to, heat);
  for (const node of nodes) move(node, heat);
}

function repel(a, b, heat) {
  const squaredDistance = (b.x - a.x) ** 2 + (b.y - a.y) ** 2;
  if (squaredDistance < REACH ** 2) pull(a, b, (-REPULSION * heat) / Math.max(squaredDistance, 100));
}

/** The edges of a hub are softer, so that its neighbours have room. */
function spring(a, b, heat) {
  const distance = Math.hypot(b.x - a.x, b.y - a.y) || 1;
  const stretch = (distance - EDGE_LENGTH) / distance;
  const softness = Math.sqrt(Math.max(a.degree, b.degree));
  pull(a, b, (SPRING * heat * stretch) / softness);
}

function pull(a, b, strength) {
  const x = (b.x - a.x) * strength;
  const y = (b.y - a.y) * strength;
  a.vx += x;
  a.vy += y;
  b.vx -= x;
  b.vy -= y;
}

function move(node, heat) {
  const friction = node.fixed ? 0 : FRICTION;
  node.vx = (node.vx - node.x * GRAVITY.x * heat) * friction;
  node.vy = (node.vy - node.y * GRAVITY.y * heat) * friction;
  node.x += node.vx;
  node.y += node.vy;
}
