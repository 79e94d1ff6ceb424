const HOVER_DELAY_MS = 100; // a pointer that only crosses a chart does not activate it
const IDLE_DELAY_MS = 200; // after the last frame of a scrub or of fast playback

/**
 * Tracks whether the user is pointing at a chart. Evaluating Plotly and drawing a figure each block the page for
 * many frames, so they wait until the chart is hovered or tapped while the player is not being scrubbed.
 */
export class ChartActivation {
  /** @type {{clientX: number, clientY: number} | undefined} undefined unless the chart is hovered or tapped */
  #pointer;
  /** @type {((value?: undefined) => void) | undefined} */
  #resolve;
  #earliestTime = 0;
  #timer = 0;
  #root;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    root.addEventListener("pointerenter", (event) => {
      if (event.pointerType === "touch") return; // it may begin a scroll; a tap is followed by a click
      this.#postpone(HOVER_DELAY_MS);
      this.#setPointer(event);
    });
    root.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "touch") this.#setPointer(event);
    });
    root.addEventListener("click", (event) => {
      this.#earliestTime = 0;
      this.#setPointer(event);
    });
    root.addEventListener("pointerleave", () => {
      this.#pointer = undefined;
    });
  }

  /** Resolves once the chart is hovered or tapped and the player is idle. Only the latest call's promise settles. */
  waitUntilActive() {
    return new Promise((resolve) => {
      this.#resolve = resolve;
      this.#scheduleCheck();
    });
  }

  /** @param {boolean} isAnimated false while the user scrubs, holds a key or plays fast */
  handleFrame(isAnimated) {
    if (!isAnimated) this.#postpone(IDLE_DELAY_MS);
  }

  /** Repeats the last pointer position to a figure that was drawn under it, so that it shows its hover label. */
  replayPointer() {
    if (!this.#pointer) return;
    const { clientX, clientY } = this.#pointer;
    const target = document.elementFromPoint(clientX, clientY);
    if (this.#root.contains(target))
      target?.dispatchEvent(new MouseEvent("mousemove", { clientX, clientY, bubbles: true }));
  }

  dispose() {
    this.#pointer = undefined;
    clearTimeout(this.#timer);
  }

  /** @param {number} delayMs */
  #postpone(delayMs) {
    this.#earliestTime = Math.max(this.#earliestTime, performance.now() + delayMs);
  }

  /** @param {MouseEvent} event */
  #setPointer(event) {
    this.#pointer = event;
    this.#scheduleCheck();
  }

  #scheduleCheck() {
    clearTimeout(this.#timer);
    if (!this.#pointer || !this.#resolve) return;
    this.#timer = setTimeout(() => {
      if (!this.#pointer || performance.now() < this.#earliestTime) {
        this.#scheduleCheck();
        return;
      }
      this.#resolve?.();
      this.#resolve = undefined;
    }, this.#earliestTime - performance.now());
  }
}
