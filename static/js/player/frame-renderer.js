import { findElement, findElements } from "../dom.js";
import { FrameBudget } from "./frame-budget.js";
import { CaptionPart, CodePart, PanelPart } from "./frame-parts.js";

const VISIBILITY_MAX_AGE_MS = 500; // finding the offscreen parts forces a layout

/**
 * Renders one run's frames into the DOM: the panels, the narration with its formula, and the code highlight.
 * If a device cannot render all these parts at the display's rate while the user scrubs, the main panel is still
 * rendered for every frame, and the other parts take turns.
 */
export class FrameRenderer {
  /** @type {Frame | undefined} */
  #frame;
  /** @type {Set<FramePart>} the secondary parts that show an earlier frame, stalest first */
  #staleParts = new Set();
  /** @type {Set<FramePart>} */
  #offscreenParts = new Set();
  #visibilityTime = -Infinity;
  #budget;
  #root;
  #panels;
  /** @type {FramePart[]} */
  #mainParts;
  /** @type {FramePart[]} */
  #secondaryParts;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    this.#panels = findElements(root, "[data-panel]").map((panel) => new PanelPart(panel));
    this.#mainParts = this.#panels.filter(({ isMain }) => isMain);
    this.#secondaryParts = [
      new CaptionPart(findElement(root, "[data-narration]"), findElement(root, "[data-formula]")),
      ...this.#panels.filter(({ isMain }) => !isMain),
      ...findElements(root, ".code").map((element) => new CodePart(element)),
    ];
    this.#budget = new FrameBudget(this.#secondaryParts.length);
  }

  get hasStaleParts() {
    return this.#staleParts.size > 0;
  }

  /**
   * Records that the server's elements show `frame`, so that none of its marks is parsed again.
   * @param {Frame} frame
   */
  adoptFrame(frame) {
    for (const panel of this.#panels) panel.adoptFrame(frame);
  }

  /**
   * Renders every part of `frame`.
   * @param {Frame} frame
   * @param {boolean} animate
   */
  renderFrame(frame, animate) {
    this.#frame = frame;
    this.#renderParts([...this.#mainParts, ...this.#secondaryParts], animate);
  }

  /**
   * Renders the main panel of `frame`, and as many visible parts as the budget allows. While `hasStaleParts`, the
   * caller must call this or `renderStaleParts` at each animation frame.
   * @param {Frame} frame
   */
  renderScrubbedFrame(frame) {
    this.#updateOffscreenParts();
    this.#frame = frame;
    for (const part of this.#secondaryParts) {
      if (part.isCurrent(frame)) this.#staleParts.delete(part);
      else this.#staleParts.add(part);
    }
    const visibleParts = [...this.#staleParts].filter((part) => !this.#offscreenParts.has(part));
    this.#renderParts([...this.#mainParts, ...visibleParts.slice(0, this.#budget.beginFrame())], false);
  }

  /** Continues with the last frame, in an animation frame in which the main panel does not change. */
  renderStaleParts() {
    this.#renderParts([...this.#staleParts].slice(0, Math.max(1, this.#budget.beginFrame())), false);
  }

  /**
   * Pans the panel in `slot` to show `point`, if it is a diagram.
   * @param {string} slot
   * @param {Point} point in the panel's units
   */
  panToPoint(slot, point) {
    this.#panels.find((panel) => panel.slot === slot)?.panToPoint(point);
  }

  dispose() {
    for (const panel of this.#panels) panel.dispose();
  }

  #updateOffscreenParts() {
    const now = performance.now();
    if (now - this.#visibilityTime < VISIBILITY_MAX_AGE_MS) return;
    this.#visibilityTime = now;
    // On a phone the controls are sticky, and cover the bottom of the viewport.
    const controlsTop = findElement(document, ".controls").getBoundingClientRect().top;
    const isOffscreen = (/** @type {FramePart} */ { element }) => {
      const { top, bottom } = element.getBoundingClientRect();
      return bottom <= 0 || top >= controlsTop;
    };
    this.#offscreenParts = new Set(this.#secondaryParts.filter(isOffscreen));
  }

  /**
   * @param {FramePart[]} parts
   * @param {boolean} animate
   */
  #renderParts(parts, animate) {
    const frame = this.#frame;
    if (!frame) return;
    this.#root.classList.toggle("animated", animate);
    for (const part of parts) {
      part.renderFrame(frame, animate);
      this.#staleParts.delete(part);
    }
    // These may force a layout, so they follow all the DOM writes.
    for (const part of parts) part.updateView?.(frame, animate);
  }
}
