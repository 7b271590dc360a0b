// Pan and zoom for a drawing, by mouse, touch and keyboard.

const MIN_SCALE = 0.1;
const MAX_SCALE = 4;
const KEY_STEP = 60;
const MARGIN = 95; // Above and below the drawing, for the caption and the legend.

export class Camera {
  /** `x` and `y` are where the drawing's origin lies, measured from the middle of `surface`. */
  x = 0;
  y = 0;
  scale = 1;
  pointers = new Map();

  constructor(surface, onMove) {
    this.surface = surface;
    this.onMove = onMove;
    surface.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    surface.addEventListener("keydown", (event) => this.key(event));
    surface.addEventListener("pointerdown", (event) => {
      surface.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, this.onSurface(event));
    });
    surface.addEventListener("pointermove", (event) => this.drag(event));
    surface.addEventListener("lostpointercapture", (event) => this.pointers.delete(event.pointerId));
  }

  onSurface({ clientX, clientY }) {
    const box = this.surface.getBoundingClientRect();
    return { x: clientX - box.left - box.width / 2, y: clientY - box.top - box.height / 2 };
  }

  inDrawing(event) {
    const { x, y } = this.onSurface(event);
    return { x: (x - this.x) / this.scale, y: (y - this.y) / this.scale };
  }

  pan(x, y) {
    this.x += x;
    this.y += y;
    this.onMove();
  }

  zoom(factor, about = { x: 0, y: 0 }) {
    const scale = Math.min(MAX_SCALE, Math.max(MIN_SCALE, this.scale * factor));
    const shrink = 1 - scale / this.scale;
    this.scale = scale;
    this.pan((about.x - this.x) * shrink, (about.y - this.y) * shrink);
  }

  fit(points) {
    const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const { width, height } = this.surface.getBoundingClientRect();
    const fitting = Math.min((0.8 * width) / (right - left), Math.max(height / 2, height - 2 * MARGIN) / (bottom - top));
    this.scale = Math.max(MIN_SCALE, Math.min(1.6, fitting));
    this.x = (-(left + right) / 2) * this.scale;
    this.y = (-(top + bottom) / 2) * this.scale;
    this.onMove();
  }

  wheel(event) {
    event.preventDefault();
    this.zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), this.onSurface(event));
  }

  key(event) {
    const move = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    const factor = { "+": 1.25, "=": 1.25, "-": 0.8 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(move || factor)) return;
    event.preventDefault();
    if (move) this.pan(move[0] * KEY_STEP, move[1] * KEY_STEP);
    else this.zoom(factor);
  }

  /** One pointer pans; a second one pinches. */
  drag(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const now = this.onSurface(event);
    const other = [...this.pointers.values()].find((point) => point !== before);
    this.pointers.set(event.pointerId, now);
    const gap = (point) => Math.hypot(point.x - other.x, point.y - other.y) || 1;
    if (other) this.zoom(gap(now) / gap(before), other);
    else this.pan(now.x - before.x, now.y - before.y);
  }
}
