import { findElement } from "../dom.js";
import { ANIMATION_DURATION_MS } from "../panels/tween.js";
import { clamp, sleep } from "../utils.js";
import { Connection } from "./connection.js";
import { EmbeddedBlockSource } from "./embedded-block-source.js";
import { FrameCache } from "./frame-cache.js";
import { FrameRenderer } from "./frame-renderer.js";

const NO_STEP = -Infinity; // farther from any step than a cached one
const MAX_TICK_MS = 100; // a longer gap between animation frames, as in a hidden tab, skips no steps
const MIN_ROUNDED_SPEED = 30; // steps per second
const SCRUB_PAUSE_MS = 300;
const SCRUB_POLL_MS = 30;
const LOOP_PAUSE_SECONDS = 1;
const prefersReducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * Owns the current step and playback. It renders only the latest requested step, once per animation frame at most.
 * Events: "load" for a new run, "seek" when `step` is set, "draw" after a frame is rendered, "playing" when
 * `isPlaying` changes, and "leave" for a key pressed past either end.
 */
export class Player extends EventTarget {
  /** @type {{manifest: Manifest, element: HTMLElement, frameCache: FrameCache, renderer: FrameRenderer} | undefined} */
  run;
  /** @type {NavigationGuard | undefined} */
  navigationGuard;
  step = 0;
  /** Steps per second, or iterations per second if `isIterationMode`. */
  speed = 1;
  isPlaying = false;
  isIterationMode = false;
  isLooping = false;
  isActive = false;
  /** @type {Frame | undefined} */
  #overlayFrame;
  /** @type {number | undefined} a requested step that the training has not reached yet */
  #deferredStep;
  #isOnline = true;
  #renderedStep = NO_STEP;
  #hasRenderedRun = false;
  #shouldAnimate = false;
  #isScrubSeek = false;
  #lastScrubTime = 0;
  #isRenderScheduled = false;
  #lastRenderTime = 0;
  #lastTickTime = 0;
  /** The steps that playback has accumulated and not yet taken, with a fractional part. */
  #accumulatedSteps = 0;
  #blockSource;

  /** @param {HTMLElement} root */
  constructor(root) {
    super();
    this.root = root;
    /** @param {boolean} isOnline */
    const handleStatusChange = (isOnline) => {
      if (isOnline !== this.#isOnline) this.showStatus(isOnline ? "" : "offline");
      this.#isOnline = isOnline;
    };
    const sitePath = root.dataset.site;
    this.#blockSource = sitePath ? new Connection(sitePath, handleStatusChange) : new EmbeddedBlockSource();
  }

  get firstStep() {
    return this.run?.manifest.first ?? 0;
  }

  get lastStep() {
    return this.run?.manifest.last ?? 0;
  }

  /** The step at which to open a replacement run. Infinity means its last step. */
  get position() {
    if (this.#isPreview) return this.#deferredStep ?? this.step;
    return this.lastStep > 0 && this.step === this.lastStep ? Infinity : this.step;
  }

  /** The step for the run's link. In a preview it may be beyond `step`, and Infinity means the last step. */
  get linkStep() {
    return this.#isPreview ? this.position : this.step;
  }

  get isStepRendered() {
    return this.#renderedStep === this.step;
  }

  /** Whether the last seek came from the scrubber, and so recently that another is likely to follow. */
  get isScrubbing() {
    return this.#isScrubSeek && performance.now() - this.#lastScrubTime < SCRUB_PAUSE_MS;
  }

  /** Whether the run has only the first steps of an incomplete training. */
  get #isPreview() {
    return Boolean(this.run?.manifest.opening);
  }

  /** @param {boolean} isActive whether to fetch frames */
  setActive(isActive) {
    this.isActive = isActive;
    this.#blockSource.setActive(isActive);
    if (isActive) this.run?.frameCache.requestStep(this.step);
  }

  /**
   * Loads the run that the server rendered into `#run`, unless it is loaded already.
   * @param {number} [step] overrides the manifest's
   */
  loadRun(step) {
    const element = findElement(this.root, "#run");
    const manifestJson = element.querySelector("[data-manifest]")?.textContent;
    if (!manifestJson || element === this.run?.element) return;
    this.run?.frameCache.setPrefetchPaused(true);
    this.run?.renderer.dispose();

    const manifest = parseManifest(manifestJson);
    const frameCache = new FrameCache(manifest, this.#blockSource, () => this.#scheduleRender());
    const framesJson = element.querySelector("[data-frames]")?.textContent;
    if (framesJson) frameCache.addFrames(JSON.parse(framesJson));
    this.run = { manifest, element, frameCache, renderer: new FrameRenderer(element) };
    this.#hasRenderedRun = false;
    this.#renderedStep = NO_STEP;
    this.navigationGuard = undefined;
    delete this.root.dataset.step;
    this.root.dataset.steps = String(manifest.steps);
    this.root.toggleAttribute("data-training", this.#isPreview);
    this.dispatchEvent(new Event("load"));
    this.seek(step ?? manifest.opening?.wantedStep ?? manifest.step, false);
  }

  /**
   * Moves to `step`, clamped to the run, without consulting the navigation guard.
   * @param {number} step
   * @param {boolean} animate
   * @param {boolean} isScrubbing see `scrubTo`
   */
  seek(step, animate = true, isScrubbing = false) {
    this.step = clamp(step, this.firstStep, this.lastStep);
    this.#deferredStep = step > this.lastStep ? step : undefined;
    this.#shouldAnimate = animate;
    this.#isScrubSeek = isScrubbing;
    if (this.#overlayFrame) this.#renderedStep = NO_STEP;
    this.#overlayFrame = undefined;
    this.navigationGuard?.handleSeek(this.step);
    if (this.isActive) this.run?.frameCache.requestStep(this.step, isScrubbing);
    this.dispatchEvent(new Event("seek"));
    this.#scheduleRender();
  }

  /**
   * Pauses, and moves to `step`. On a slow device the secondary parts of its frame may follow the main panel by a
   * few animation frames, during which the root has `data-rendering`.
   * @param {number} step
   */
  scrubTo(step) {
    this.setPlaying(false);
    this.#lastScrubTime = performance.now();
    this.seek(step, false, true);
  }

  /** Records that the user has released the scrubber, which makes `isScrubbing` false. */
  endScrub() {
    this.#lastScrubTime = -Infinity;
  }

  /** Resolves once `isScrubbing` is false. Work that blocks the main thread for several frames waits for it. */
  async waitForScrubPause() {
    while (this.isScrubbing) await sleep(SCRUB_POLL_MS);
  }

  /**
   * Pauses, and moves by `count` steps or iterations. An infinite `count` bypasses the navigation guard.
   * @param {number} count
   */
  stepBy(count, byIteration = this.isIterationMode) {
    this.setPlaying(false);
    const targetStep = this.#getTargetStep(count, byIteration);
    if (!Number.isFinite(count) || this.#canNavigate(targetStep)) this.seek(targetStep);
  }

  /**
   * Handles one navigation key. Returns false if the player cannot move, so that a slide deck can use the key.
   * @param {number} direction 1 or -1
   */
  stepOnce(direction, byIteration = this.isIterationMode) {
    const targetStep = clamp(this.#getTargetStep(direction, byIteration), this.firstStep, this.lastStep);
    const isDeferred = this.#isPreview && direction > 0; // the whole run will open at the requested step
    const isAtEnd = targetStep === this.step && !this.#overlayFrame && !isDeferred;
    const isEndless = this.isLooping && this.isPlaying;
    const isReachable = this.#isOnline || this.run?.frameCache.getFrame(targetStep);
    if (isAtEnd || isEndless || !isReachable) return false;
    this.stepBy(direction, byIteration);
    return true;
  }

  /**
   * Shows `frame` instead of the current step's, until the next seek.
   * @param {Frame} frame
   */
  showOverlayFrame(frame) {
    this.#overlayFrame = frame;
    this.#renderedStep = NO_STEP;
    this.#scheduleRender();
  }

  /** @param {boolean} isPlaying */
  setPlaying(isPlaying) {
    if (isPlaying === this.isPlaying || !this.run) return;
    this.isPlaying = isPlaying;
    this.dispatchEvent(new Event("playing"));
    if (!isPlaying) return;
    const shouldRestart = this.step === this.lastStep && !this.#isPreview;
    if (shouldRestart) this.seek(this.firstStep, false);
    this.#accumulatedSteps = shouldRestart ? 0 : 1;
    this.#lastTickTime = performance.now();
    this.#scheduleRender();
  }

  /** @param {string} message the name of a data attribute of the status element, or else literal text */
  showStatus(message) {
    const statusElement = findElement(this.root, "[data-status]");
    statusElement.textContent = statusElement.dataset[message] ?? message;
  }

  /** @param {number} targetStep */
  #canNavigate(targetStep) {
    return this.navigationGuard?.canNavigate(this.step, targetStep) ?? true;
  }

  /**
   * Returns the step that is `count` steps or iteration ends from the current one. It may be out of range.
   * @param {number} count
   * @param {boolean} byIteration
   */
  #getTargetStep(count, byIteration) {
    const ends = this.run?.manifest.iterationEnds;
    if (this.#isPreview && count > 0 && this.step === this.lastStep) return this.position + count;
    if (!byIteration || !ends) return this.step + count;
    const startIndex =
      count > 0 ? ends.findLastIndex((end) => end <= this.step) : ends.findIndex((end) => end >= this.step);
    return ends[clamp(startIndex + count, 0, ends.length - 1)];
  }

  #scheduleRender() {
    if (this.#isRenderScheduled) return;
    this.#isRenderScheduled = true;
    requestAnimationFrame((now) => {
      if (this.isPlaying) this.#advancePlayback(now);
      this.#isRenderScheduled = false;
      this.#renderStep(now);
      const hasStaleParts = this.run?.renderer.hasStaleParts ?? false;
      this.root.toggleAttribute("data-rendering", hasStaleParts);
      if (this.isPlaying || hasStaleParts) this.#scheduleRender();
    });
  }

  /** @param {number} now the animation frame's timestamp */
  #advancePlayback(now) {
    const elapsedSeconds = clamp(now - this.#lastTickTime, 0, MAX_TICK_MS) / 1000;
    this.#lastTickTime = now;
    // Time spent waiting for a frame does not accumulate, so buffering skips no steps.
    if (this.run?.frameCache.getFrame(this.step)) this.#accumulatedSteps += elapsedSeconds * this.speed;
    // Rounding makes 60 steps per second advance on every animation frame, despite timestamp jitter.
    const count =
      this.speed < MIN_ROUNDED_SPEED
        ? Math.floor(this.#accumulatedSteps)
        : Math.round(this.#accumulatedSteps);
    if (count < 1) return;
    this.#accumulatedSteps -= count;
    if (this.#isPreview && this.step === this.lastStep) return;

    const targetStep = Math.min(this.#getTargetStep(count, this.isIterationMode), this.lastStep);
    const hasTimeToAnimate = this.speed <= 1000 / ANIMATION_DURATION_MS;
    if (this.step === this.lastStep) this.seek(this.firstStep, false);
    else if (this.#canNavigate(targetStep)) this.seek(targetStep, hasTimeToAnimate);
    if (this.step < this.lastStep || this.#isPreview) return;
    if (this.isLooping) this.#accumulatedSteps = -this.speed * LOOP_PAUSE_SECONDS;
    else this.setPlaying(false);
  }

  /**
   * Renders the current step. While the scrubber is ahead of the cache, renders the nearest cached step.
   * @param {number} now the animation frame's timestamp
   */
  #renderStep(now) {
    if (!this.run) return;
    const { manifest, frameCache, renderer } = this.run;
    const errorMessage = frameCache.getErrorMessage(this.step);
    if (errorMessage) {
      this.setPlaying(false);
      this.showStatus(errorMessage);
    }
    const needsExactStep = this.#shouldAnimate || (this.#renderedStep === NO_STEP && !this.#isScrubSeek);
    const isExact = needsExactStep || frameCache.getFrame(this.step);
    const step = isExact ? this.step : frameCache.findNearestStep(this.step, this.#renderedStep);
    const frame = this.#overlayFrame ?? frameCache.getFrame(step);
    if (!frame || step === this.#renderedStep) {
      if (renderer.hasStaleParts) renderer.renderStaleParts();
      return;
    }

    const serverFrame = !this.#hasRenderedRun && frameCache.getFrame(manifest.step);
    if (serverFrame) renderer.adoptFrame(serverFrame);
    this.#hasRenderedRun = true;
    const isRapidRepeat = now - this.#lastRenderTime <= ANIMATION_DURATION_MS / 2; // as from a held key
    if (this.#isScrubSeek) renderer.renderScrubbedFrame(frame);
    else renderer.renderFrame(frame, this.#shouldAnimate && !isRapidRepeat && !prefersReducedMotion.matches);
    this.#renderedStep = step;
    this.#lastRenderTime = now;
    this.root.dataset.step = String(step);
    this.dispatchEvent(new Event("draw"));
  }
}

/**
 * Parses a manifest, and computes its `iterationEnds` from its `iterationLengths`.
 * @param {string} json
 */
function parseManifest(json) {
  /** @type {Manifest} */
  const manifest = JSON.parse(json);
  let end = 0;
  manifest.iterationEnds = [end];
  for (const length of manifest.iterationLengths) {
    end += length;
    manifest.iterationEnds.push(end);
  }
  return manifest;
}
