// Renders one frame at a time. States that pass while a frame is under way are never requested,
// and the last state always is.

class FrameLoop {
  #render;
  #isWanted = false;
  #running = null;
  #startedAt = 0;

  // `render(signal)` reads the state as it is when called.
  constructor(render) {
    this.#render = render;
  }

  // Gives up the frame under way if it has run for `patience` milliseconds or more.
  request(patience) {
    this.#isWanted = true;
    if (!this.#running) this.#run();
    else if (performance.now() - this.#startedAt >= patience) this.#running.abort();
  }

  async #run() {
    byId("stage").ariaBusy = "true";
    while (this.#isWanted) {
      this.#isWanted = false;
      this.#startedAt = performance.now();
      this.#running = new AbortController();
      const { signal } = this.#running;
      try {
        await this.#render(signal);
        showProblem(null);
      } catch (error) {
        if (!this.#isWanted) showProblem(error);
      }
    }
    this.#running = null;
    byId("stage").ariaBusy = "false";
  }
}

// Keeps the last frame's layers, so that a slider renders only the side of the wipe that it changes.
class Layers {
  #kept = [];

  // Each request is {method, options}.
  async render(scene, buffer, requests, signal) {
    const layers = [];
    for (const { method, options } of requests) {
      const all = { ...options, outputs: outputOf(buffer) };
      const query = queryOf(all);
      let layer = this.#kept.find((kept) => kept.scene === scene && kept.query === query);
      if (!layer) {
        const result = await scene.render(all, signal);
        layer = { scene, query, method, ...result, ...(await pictureOf(buffer, result)) };
      }
      layers.push(layer);
    }
    signal.throwIfAborted();
    return (this.#kept = layers);
  }
}
