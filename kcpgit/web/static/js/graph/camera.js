// Pan and zoom for a drawing, by mouse, touch and keyboard.

const MIN_SCALE = 0.1;
const MAX_SCALE = 4;
const MAX_FITTED_SCALE = 1.6;
const PANS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };
const ZOOMS = { "+": 1.25, "=": 1.25, "-": 0.8 };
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

  /** Show all the points, with `centre` in the middle if there is one. */
  fit(points, centre) {
    const across = extent(points, centre, "x");
    const down = extent(points, centre, "y");
    const { width, height } = this.surface.getBoundingClientRect();
    const usableHeight = Math.max(height / 2, height - 2 * MARGIN);
    const fitting = Math.min((0.8 * width) / across.length, usableHeight / down.length, MAX_FITTED_SCALE);
    const scale = Math.max(MIN_SCALE, fitting);
    this.moveTo({ x: -across.middle * scale, y: -down.middle * scale, scale });
  }

  moveTo({ x, y, scale }) {
    Object.assign(this, { x, y, scale });
    this.onMove();
  }

  wheel(event) {
    event.preventDefault();
    const speed = event.ctrlKey ? 0.01 : 0.002; // A pinch on a touchpad comes as small steps, with Ctrl.
    this.zoom(Math.exp(-event.deltaY * speed), this.onSurface(event));
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in PANS) this.pan(...PANS[event.key]);
    else if (event.key in ZOOMS) this.zoom(ZOOMS[event.key]);
    else return;
    event.preventDefault();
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

function extent(points, centre, axis) {
  const values = points.map((point) => point[axis]);
  const least = Math.min(...values);
  const most = Math.max(...values);
  const middle = centre ? centre[axis] : (least + most) / 2;
  return { middle, length: 2 * Math.max(most - middle, middle - least) };
}
