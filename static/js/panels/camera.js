import { findElement } from "../dom.js";
import { clamp, computeDistance } from "../utils.js";
import { setAnimatedAttribute } from "./tween.js";

const TEXT_SIZE = 14; // in the diagram's units, as in app/passo/panels/diagram.py
// The smallest rendered text size, with a margin for rounding. On a wide screen it scales with the root font.
const MIN_WIDE_SCREEN_TEXT_REM = 13.05 / 16;
const MIN_NARROW_SCREEN_TEXT_PX = 9.05;
const WIDE_SCREEN_PX = 1200;
const ZOOM_FACTOR = 1.4;
const MAX_SCALE = 4;
const MAX_WHEEL_DELTA = 30;
const DEAD_ZONE_FRACTION = 0.22; // of the viewport, on each side of its centre
const CROP_TOLERANCE = 1.01;

/**
 * Pans and zooms a diagram. If its text would be too small at full view, it shows the region around the focus.
 * A scale is in pixels per diagram unit.
 * @implements {PanelController}
 */
export class DiagramCamera {
  /** @type {number | undefined} set once the user has zoomed */
  #userScale;
  /** @type {Point | null} */
  #focus = null;
  /** @type {Map<number, Point>} screen positions by pointer ID */
  #pointers = new Map();
  #viewportSize = [0, 0];
  #minLegibleScale = 1;
  #center;
  #diagramSize;
  #svg;
  #container;
  #resizeObserver;

  /** @param {HTMLElement} panel */
  constructor(panel) {
    this.#container = findElement(panel, ".diagram");
    this.#svg = /** @type {SVGSVGElement} */ (findElement(panel, "svg.picture"));
    this.#diagramSize = [this.#svg.viewBox.baseVal.width, this.#svg.viewBox.baseVal.height];
    this.#center = this.#diagramSize.map((length) => length / 2);
    this.#resizeObserver = new ResizeObserver(([{ contentRect }]) => {
      this.#viewportSize = [contentRect.width, contentRect.height];
      const remPx = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
      const minTextPx =
        innerWidth >= WIDE_SCREEN_PX ? MIN_WIDE_SCREEN_TEXT_REM * remPx : MIN_NARROW_SCREEN_TEXT_PX;
      this.#minLegibleScale = minTextPx / TEXT_SIZE;
      this.updateView(this.#focus, false);
    });
    this.#resizeObserver.observe(this.#container);
    this.#addEventListeners();
  }

  /**
   * Pans just enough to bring `focus` into the dead zone around the viewport's centre.
   * @param {Point | null} focus
   * @param {boolean} animate
   */
  updateView(focus, animate) {
    this.#focus = focus;
    if (focus) {
      this.#center = this.#center.map((center, axis) => {
        const maxOffset = (DEAD_ZONE_FRACTION * this.#viewportSize[axis]) / this.#scale;
        return clamp(center, focus[axis] - maxOffset, focus[axis] + maxOffset);
      });
    }
    this.#updateViewBox(animate);
  }

  dispose() {
    this.#resizeObserver.disconnect();
  }

  /** The scale at which the whole diagram fits the viewport. */
  get #fitScale() {
    const [width, height] = this.#viewportSize;
    return Math.min(width / this.#diagramSize[0], height / this.#diagramSize[1]) || 1;
  }

  get #scale() {
    const automaticScale = "follow" in this.#svg.dataset ? this.#minLegibleScale : 0;
    return Math.max(this.#fitScale, this.#userScale ?? automaticScale);
  }

  /** @param {boolean} animate */
  #updateViewBox(animate) {
    if (!this.#viewportSize[0]) return;
    const viewSize = this.#viewportSize.map((length) => length / this.#scale);
    this.#center = this.#center.map((center, axis) => {
      const halfLength = Math.min(viewSize[axis], this.#diagramSize[axis]) / 2;
      return clamp(center, halfLength, this.#diagramSize[axis] - halfLength);
    });
    const origin = this.#center.map((center, axis) => center - viewSize[axis] / 2);
    const viewBox = [...origin, ...viewSize].map((value) => value.toFixed(2)).join(" ");
    setAnimatedAttribute(this.#svg, "viewBox", viewBox, animate);
    const isCropped = this.#scale > this.#fitScale * CROP_TOLERANCE;
    this.#container.classList.toggle("cropped", isCropped);
    this.#container.classList.toggle("zoomed", isCropped && this.#userScale !== undefined);
  }

  /**
   * @param {number} factor
   * @param {boolean} animate
   */
  #zoomBy(factor, animate) {
    this.#userScale = clamp(this.#scale * factor, this.#fitScale, Math.max(MAX_SCALE, 2 * this.#fitScale));
    this.#updateViewBox(animate);
  }

  #addEventListeners() {
    findElement(this.#container, "[data-zoom=plus]").onclick = () => this.#zoomBy(ZOOM_FACTOR, true);
    findElement(this.#container, "[data-zoom=minus]").onclick = () => this.#zoomBy(1 / ZOOM_FACTOR, true);
    findElement(this.#container, "[data-zoom=fit]").onclick = () => {
      // Toggles between the whole diagram and the automatic scale.
      this.#userScale = this.#scale > this.#fitScale ? 0 : undefined;
      this.updateView(this.#focus, true);
    };
    this.#svg.addEventListener("wheel", (event) => {
      // A trackpad pinch is a wheel event with ctrlKey. Other wheel events scroll the page.
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.#zoomBy(Math.exp(clamp(-event.deltaY, -MAX_WHEEL_DELTA, MAX_WHEEL_DELTA) / 100), false);
    });
    this.#svg.onpointerdown = (event) => {
      this.#svg.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, [event.clientX, event.clientY]);
    };
    this.#svg.onlostpointercapture = (event) => this.#pointers.delete(event.pointerId);
    this.#svg.onpointermove = (event) =>
      this.#handlePointerMove(event.pointerId, [event.clientX, event.clientY]);
  }

  /**
   * Pans with one pressed pointer, and also zooms with two.
   * @param {number} pointerId
   * @param {Point} position on screen
   */
  #handlePointerMove(pointerId, position) {
    const previousPosition = this.#pointers.get(pointerId);
    if (!previousPosition) return;
    this.#pointers.set(pointerId, position);
    this.#center = this.#center.map(
      (center, axis) =>
        center - (position[axis] - previousPosition[axis]) / this.#scale / this.#pointers.size,
    );
    const otherPosition = [...this.#pointers.values()].find((point) => point !== position);
    if (otherPosition) {
      const distance = computeDistance(position, otherPosition) || 1;
      const previousDistance = computeDistance(previousPosition, otherPosition) || 1;
      this.#zoomBy(distance / previousDistance, false);
    } else {
      this.#updateViewBox(false);
    }
  }
}
