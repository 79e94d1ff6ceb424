import { parseMark } from "../panels/marks.js";
import { clamp } from "../utils.js";
import { RequestError } from "./connection.js";

export const MAX_CACHED_CHARACTERS = 24e6;
export const PREFETCH_DEBOUNCE_MS = 120; // after a jump, before blocks are fetched around the new step
const MIN_CACHED_BLOCKS = 4; // kept even if they exceed MAX_CACHED_CHARACTERS
const MAX_PREFETCH_RADIUS = 6; // blocks on each side of the requested step
const MAX_PREFETCH_CHARACTERS = MAX_CACHED_CHARACTERS / 4; // on each side, so prefetching causes no eviction
const MAX_SHORT_RUN_BLOCKS = 16; // a run of at most this many blocks is prefetched whole
const MAX_JUMP_REQUESTS = 3; // in flight; more would queue stale steps ahead of the scrubber's newest
const MAX_SCRUB_PREFETCH_STRIDE = 4; // steps
const MAX_JUMP_FRAMES = 50;
const LOOKAHEAD_STEP_COUNT = 2; // requested singly ahead of a user who steps faster than blocks arrive
// Estimated memory overhead, in characters.
const MARK_REFERENCE_SIZE = 4;
const PANEL_SIZE = 200;

/** @typedef {{frames: Frame[], size: number}} ExpandedBlock `size` is in characters */

/**
 * Caches one run's frames, and prefetches blocks around the requested step, one at a time. For an uncached step
 * it first sends a jump request: a request for that one frame, which the server renders about ten times sooner.
 * Until the user leaves the first requested step, it prefetches only the block of the next step, and none of a preview.
 */
export class FrameCache {
  /** @type {Map<number, ExpandedBlock>} by block index */
  #blocks = new Map();
  /** @type {Map<number, Frame | undefined>} by step; undefined while the jump request is in flight */
  #jumpFrames = new Map();
  /** @type {Map<number, string>} by block index */
  #errorMessages = new Map();
  #hasRequestedStep = false;
  #requestedStep;
  /** The last change of `#requestedStep`; 0 until the user has left the first one. */
  #stride = 0;
  #isStrideRegular = false;
  #totalSize = 0;
  #debounceTimer = 0;
  #jumpRequestCount = 0;
  #isBlockInFlight = false;
  #isPrefetchPaused = false;
  #manifest;
  #source;
  #onResponse;

  /**
   * @param {Manifest} manifest
   * @param {BlockSource} source
   * @param {() => void} onResponse called after frames or an error have been stored
   */
  constructor(manifest, source, onResponse) {
    this.#manifest = manifest;
    this.#source = source;
    this.#onResponse = onResponse;
    this.#requestedStep = manifest.step;
  }

  /**
   * Stores the frames that came with the page.
   * @param {Block} block
   */
  addFrames(block) {
    for (const [offset, frame] of expandBlock(block).frames.entries())
      this.#jumpFrames.set(block.start + offset, frame);
  }

  /**
   * Returns undefined if `step` is not cached.
   * @param {number} step
   */
  getFrame(step) {
    const block = this.#blocks.get(this.#getBlockIndex(step));
    return block?.frames[step % this.#manifest.blockLength] ?? this.#jumpFrames.get(step);
  }

  /**
   * Returns the server's message if it rejected a request in the block of `step`.
   * @param {number} step
   */
  getErrorMessage(step) {
    return this.#errorMessages.get(this.#getBlockIndex(step));
  }

  /**
   * Returns the cached step nearest to `targetStep`, or `renderedStep` if none is nearer than that.
   * @param {number} targetStep
   * @param {number} renderedStep
   */
  findNearestStep(targetStep, renderedStep) {
    const { blockLength } = this.#manifest;
    const blockSteps = [...this.#blocks].map(([index, { frames }]) =>
      clamp(targetStep, index * blockLength, index * blockLength + frames.length - 1),
    );
    const recentJumpSteps = [...this.#jumpFrames.keys()]
      .slice(-2 * MAX_JUMP_REQUESTS)
      .filter((step) => this.#jumpFrames.get(step));
    return [...blockSteps, ...recentJumpSteps].reduce(
      (nearest, step) => (Math.abs(step - targetStep) < Math.abs(nearest - targetStep) ? step : nearest),
      renderedStep,
    );
  }

  /**
   * Fetches `step` unless it is cached, and centres the prefetching on it.
   * @param {number} step
   * @param {boolean} isScrubbing
   */
  requestStep(step, isScrubbing = false) {
    if (this.#hasRequestedStep) this.#stride = step - this.#requestedStep || this.#stride;
    this.#hasRequestedStep = true;
    const distance = Math.abs(this.#stride);
    // A scrubber's stride varies, and a fast one shows too few frames of a block to be worth decoding it.
    this.#isStrideRegular =
      distance > 0 && (isScrubbing ? distance === 1 : distance < this.#manifest.blockLength);
    const isFastScrub = isScrubbing && distance > MAX_SCRUB_PREFETCH_STRIDE;

    const blockDistance = this.#getBlockDistance(this.#getBlockIndex(step));
    if (blockDistance > 0) this.#errorMessages.clear();
    if ((blockDistance > 1 || isFastScrub) && !this.#isShortRun) {
      clearTimeout(this.#debounceTimer);
      this.#debounceTimer = setTimeout(() => {
        this.#debounceTimer = 0;
        this.#sendRequests();
      }, PREFETCH_DEBOUNCE_MS);
    }
    this.#requestedStep = step;
    this.#sendRequests();
  }

  /** @param {boolean} isPaused true while the run is being replaced, and permanently once it has been */
  setPrefetchPaused(isPaused) {
    this.#isPrefetchPaused = isPaused;
    if (!isPaused) this.#sendRequests();
  }

  /** @param {number} step */
  #getBlockIndex(step) {
    return Math.floor(step / this.#manifest.blockLength);
  }

  /**
   * The distance in blocks from the requested step's block.
   * @param {number} blockIndex
   */
  #getBlockDistance(blockIndex) {
    return Math.abs(blockIndex - this.#getBlockIndex(this.#requestedStep));
  }

  get #isShortRun() {
    const { first, last } = this.#manifest;
    return this.#getBlockIndex(last) - this.#getBlockIndex(first) < MAX_SHORT_RUN_BLOCKS;
  }

  /** Starts the jump requests and the block request that are due, if any. */
  #sendRequests() {
    const { canRenderOnDemand } = this.#source;
    for (const step of canRenderOnDemand ? this.#listUrgentSteps() : []) {
      const isMissing = !this.getFrame(step) && !this.#jumpFrames.has(step) && !this.getErrorMessage(step);
      if (isMissing && this.#jumpRequestCount < MAX_JUMP_REQUESTS) this.#fetchJumpFrame(step);
    }

    const isDebouncing = this.#debounceTimer && canRenderOnDemand;
    if (this.#isPrefetchPaused || this.#isBlockInFlight || isDebouncing) return;
    const isIdle = this.#stride === 0 && canRenderOnDemand;
    const blockIndex = isIdle ? this.#findIdleBlock() : this.#findMissingBlock();
    if (blockIndex !== undefined) this.#fetchBlock(blockIndex);
  }

  /** Returns the requested step, then the next ones if the user is moving in small strides. */
  #listUrgentSteps() {
    const { first, last } = this.#manifest;
    const length = this.#isStrideRegular && !this.#isPrefetchPaused ? 1 + LOOKAHEAD_STEP_COUNT : 1;
    return Array.from({ length }, (_, count) =>
      clamp(this.#requestedStep + count * this.#stride, first, last),
    );
  }

  /** Returns the index of the block that the first step forward needs, unless it is cached or of a preview. */
  #findIdleBlock() {
    const index = this.#getBlockIndex(Math.min(this.#requestedStep + 1, this.#manifest.last));
    return !this.#manifest.opening && this.#isBlockMissing(index) ? index : undefined;
  }

  /** @param {number} blockIndex */
  #isBlockMissing(blockIndex) {
    return !this.#blocks.has(blockIndex) && !this.#errorMessages.has(blockIndex);
  }

  /** Returns the index of the nearest uncached block in the prefetch radius. Of two, the later one wins. */
  #findMissingBlock() {
    const meanBlockSize = this.#totalSize / (this.#blocks.size || 1);
    const maxRadius = this.#isShortRun ? MAX_SHORT_RUN_BLOCKS : MAX_PREFETCH_RADIUS;
    const radius = meanBlockSize
      ? clamp(Math.floor(MAX_PREFETCH_CHARACTERS / meanBlockSize), 1, maxRadius)
      : 1;
    const firstIndex = this.#getBlockIndex(this.#manifest.first);
    const lastIndex = this.#getBlockIndex(this.#manifest.last);
    const centerIndex = this.#getBlockIndex(this.#requestedStep);
    for (let distance = 0; distance <= radius; distance++) {
      for (const index of [centerIndex + distance, centerIndex - distance]) {
        const isInRun = index >= firstIndex && index <= lastIndex;
        if (isInRun && this.#isBlockMissing(index)) return index;
      }
    }
    return undefined;
  }

  /** @param {number} step */
  async #fetchJumpFrame(step) {
    this.#jumpFrames.set(step, undefined);
    if (this.#jumpFrames.size > MAX_JUMP_FRAMES) {
      const [oldestStep] = this.#jumpFrames.keys();
      this.#jumpFrames.delete(oldestStep);
    }
    this.#jumpRequestCount++;
    const block = await this.#fetchFrames(step, 1);
    this.#jumpRequestCount--;
    if (block) this.#jumpFrames.set(step, block.frames[0]);
    else this.#jumpFrames.delete(step);
    this.#onResponse();
    this.#sendRequests();
  }

  /** @param {number} blockIndex */
  async #fetchBlock(blockIndex) {
    const { blockLength } = this.#manifest;
    this.#isBlockInFlight = true;
    const block = await this.#fetchFrames(blockIndex * blockLength, blockLength);
    this.#isBlockInFlight = false;
    if (block) this.#storeBlock(blockIndex, block);
    this.#onResponse();
    this.#sendRequests();
  }

  /**
   * On a `RequestError`, stores its message and returns undefined.
   * @param {number} start
   * @param {number} count
   */
  async #fetchFrames(start, count) {
    try {
      return expandBlock(await this.#requestRange({ start, count, background: count > 1 }));
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      this.#errorMessages.set(this.#getBlockIndex(start), error.message);
      return undefined;
    }
  }

  /** @param {{start: number, count: number, background: boolean}} range */
  async #requestRange(range) {
    const { lesson, lang, key, params, opening } = this.#manifest;
    const request = { lesson, lang, ...range, ...(opening && { opening: true }) };
    if ("data" in params) {
      // Custom data can be large, so `params` is sent only if the server has not cached the run under `key`.
      try {
        return await this.#source.requestBlock({ ...request, run: key });
      } catch (error) {
        if (!(error instanceof RequestError && error.field === "run")) throw error;
      }
    }
    return this.#source.requestBlock({ ...request, params });
  }

  /**
   * Stores `block`, then evicts the blocks farthest from the requested step until the cache is within its limit.
   * @param {number} blockIndex
   * @param {ExpandedBlock} block
   */
  #storeBlock(blockIndex, block) {
    this.#blocks.set(blockIndex, block);
    this.#totalSize += block.size;
    while (this.#totalSize > MAX_CACHED_CHARACTERS && this.#blocks.size > MIN_CACHED_BLOCKS) {
      const farthestIndex = [...this.#blocks.keys()].reduce((a, b) =>
        this.#getBlockDistance(a) > this.#getBlockDistance(b) ? a : b,
      );
      this.#totalSize -= this.#blocks.get(farthestIndex)?.size ?? 0;
      this.#blocks.delete(farthestIndex);
    }
  }
}

/**
 * Replaces each frame's mark indices with the marks that they refer to, and estimates the block's size.
 * @param {Block} block
 * @returns {ExpandedBlock}
 */
function expandBlock(block) {
  const marks = block.marks.map(parseMark);
  let size = block.marks.reduce((sum, markup) => sum + markup.length, 0);
  const frames = block.frames.map((frame) => {
    const panels = Object.entries(frame.panels).map(([slot, panel]) => {
      size += MARK_REFERENCE_SIZE * panel.marks.length + PANEL_SIZE;
      return [slot, { ...panel, marks: panel.marks.map((index) => marks[index]) }];
    });
    return { ...frame, panels: Object.fromEntries(panels) };
  });
  return { frames, size };
}
