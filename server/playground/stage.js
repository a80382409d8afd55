// The picture on the page: what it shows, and how pointers and keys move its camera and its wipe.

const methodTitle = (method) => (method === "off" ? "AO off" : titleOf(method));

function draw(canvas, { bitmap }) {
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
}

function legendItem([color, text]) {
  const swatch = make("i");
  swatch.style.background = `rgb(${color.join(" ")})`;
  return make("li", {}, swatch, text);
}

function timingItem([name, milliseconds]) {
  const text = `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;
  return make("div", {}, make("dt", {}, name), make("dd", {}, text));
}

// `other` lies left of the wipe, and may be missing.
function showLayers(main, other) {
  const { width, height, ignored } = main.reply;
  byId("stage").style.setProperty("--aspect", width / height);
  draw(byId("picture"), main);
  byId("other-picture").hidden = byId("wipe").hidden = !other;
  if (other) {
    draw(byId("other-picture"), other);
    byId("tag").textContent = methodTitle(main.method);
    byId("other-tag").textContent = methodTitle(other.method);
  }
  showList(byId("legend"), main.legend.map(legendItem));
  byId("timings").replaceChildren(...main.timings.map(timingItem));
  byId("ignored").hidden = !ignored;
  byId("ignored").textContent = ignored ? `Not drawn: ${ignored.join(", ")}` : "";
}

function showProblem(error) {
  byId("problem").hidden = !error;
  byId("error").textContent = error?.message ?? "";
}

function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  });
}

function watchWipe() {
  const divider = byId("divider");
  let percent;
  const set = (value) => {
    percent = clamp(value, 0, 100);
    byId("stage").style.setProperty("--wipe", `${percent}%`);
    divider.setAttribute("aria-valuenow", Math.round(percent));
  };
  set(50);
  divider.addEventListener("pointerdown", (event) => divider.setPointerCapture(event.pointerId));
  divider.addEventListener("pointermove", (event) => {
    const { left, width } = byId("stage").getBoundingClientRect();
    if (divider.hasPointerCapture(event.pointerId)) set((100 * (event.clientX - left)) / width);
  });
  const by = (step) => () => set(percent + step);
  onKeys(divider, {
    ArrowLeft: by(-2),
    ArrowDown: by(-2),
    ArrowRight: by(2),
    ArrowUp: by(2),
    PageDown: by(-10),
    PageUp: by(10),
    Home: by(-100),
    End: by(100),
  });
}

// Calls `move(yaw, pitch, zoom, isDragging)` with each step, `release()` after a drag, and `reset()`.
function watchOrbit({ move, release, reset }) {
  const surface = byId("orbit");
  const pointers = new Map();
  const spread = () => {
    const [a, b] = pointers.values();
    return Math.max(Math.hypot(a.x - b.x, a.y - b.y), 1);
  };
  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  });
  surface.addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y }) => {
    const last = pointers.get(pointerId);
    if (!last || (last.x === x && last.y === y)) return;
    const before = pointers.size > 1 && spread();
    pointers.set(pointerId, { x, y });
    const radiansPerPixel = Math.PI / surface.clientWidth;
    if (before) move(0, 0, before / spread(), true);
    else move((last.x - x) * radiansPerPixel, (y - last.y) * radiansPerPixel, 1, true);
  });
  for (const ending of ["pointerup", "pointercancel"])
    surface.addEventListener(
      ending,
      (event) => pointers.delete(event.pointerId) && !pointers.size && release(),
    );

  const onWheel = (event) => {
    event.preventDefault();
    // A pinch on a trackpad comes as a wheel with Ctrl, in small steps.
    const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 8 : 1);
    move(0, 0, Math.exp(clamp(pixels, -300, 300) / 1000));
  };
  byId("stage").addEventListener("wheel", onWheel, { passive: false });

  const STEP = Math.PI / 36;
  const by =
    (yaw, pitch, zoom = 1) =>
    () =>
      move(yaw, pitch, zoom);
  onKeys(surface, {
    ArrowLeft: by(STEP, 0),
    ArrowRight: by(-STEP, 0),
    ArrowUp: by(0, -STEP),
    ArrowDown: by(0, STEP),
    "+": by(0, 0, 0.9),
    "=": by(0, 0, 0.9),
    "-": by(0, 0, 1 / 0.9),
    Home: reset,
  });
}
