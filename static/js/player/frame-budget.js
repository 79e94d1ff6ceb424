// Of the main thread's time for one animation frame, with style, layout and paint. At 60 Hz there are 16.7 ms.
export const SLOW_FRAME_MS = 15;
export const FAST_FRAME_MS = 11;

/** Adapts the number of secondary parts that are rendered in one animation frame to the device's speed. */
export class FrameBudget {
  /** 0 means one part in every second animation frame. */
  #partCount;
  #maxPartCount;
  #wasLastFrameEmpty = false;

  /** @param {number} maxPartCount */
  constructor(maxPartCount) {
    this.#maxPartCount = maxPartCount;
    this.#partCount = maxPartCount;
  }

  /** Returns the number of parts for the current animation frame, and times that frame until it is painted. */
  beginFrame() {
    const startTime = performance.now();
    setTimeout(() => this.recordDuration(performance.now() - startTime));
    this.#wasLastFrameEmpty = this.#partCount === 0 && !this.#wasLastFrameEmpty;
    return this.#wasLastFrameEmpty ? 0 : Math.max(1, this.#partCount);
  }

  /** @param {number} durationMs */
  recordDuration(durationMs) {
    if (durationMs > SLOW_FRAME_MS) this.#partCount = Math.floor(this.#partCount / 2);
    else if (durationMs < FAST_FRAME_MS) this.#partCount = Math.min(this.#maxPartCount, this.#partCount + 1);
  }
}
