/** @import { ToolCanvas } from "./tool-canvas.js" */
import { findElement } from "../dom.js";

const MAX_HANDLES = 80; // more would obscure the panel; the target under the cursor is still marked
const MAX_LARGE_HANDLES = 12;
const HANDLE_RADIUS_PX = 15;
const LARGE_HANDLE_RADIUS_PX = 25; // encloses the number that a "value" tool edits
const CURSOR_RADIUS_PX = 13;
const TEXT_BASELINE_OFFSET_PX = 5;
const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** The SVG layer over the edited panel, with the handles and the cursor. Points are in screen pixels. */
export class Overlay {
  #origin = [0, 0];

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.svg = findElement(root, "svg");
  }

  /**
   * Positions the overlay over `canvas`, and draws a handle on each visible target.
   * @param {ToolCanvas} canvas
   * @param {Tool} tool
   * @param {boolean} shouldShowHandles
   */
  renderHandles(canvas, tool, shouldShowHandles) {
    this.root.hidden = false;
    const { left, top, width, height } = canvas.body.getBoundingClientRect();
    const parentRect = /** @type {Element} */ (this.root.offsetParent).getBoundingClientRect();
    this.root.style.cssText = `left:${left - parentRect.left}px;top:${top - parentRect.top}px;width:${width}px;height:${height}px`;
    this.#origin = [left, top];
    const targets = tool.kind === "cell" ? [] : canvas.getHitTargets();
    const visibleTargets = targets.filter(({ position }) => canvas.containsPoint(position));
    const handles = shouldShowHandles && visibleTargets.length <= MAX_HANDLES ? visibleTargets : [];
    const isLarge = tool.kind === "value" && handles.length <= MAX_LARGE_HANDLES;
    const radius = isLarge ? LARGE_HANDLE_RADIUS_PX : HANDLE_RADIUS_PX;
    const circles = handles.map(({ position }) => this.#createCircle(position, radius));
    const labels = tool.showValues
      ? handles.map(({ position, value }) => this.#createLabel(position, value))
      : [];
    findElement(this.root, "[data-handles]").replaceChildren(...circles, ...labels);
  }

  /**
   * @param {Point[]} points
   * @param {boolean} shouldConnect whether to draw a line through them
   */
  renderCursor(points, shouldConnect) {
    const elements = points.map((point) => this.#createCircle(point, CURSOR_RADIUS_PX));
    if (shouldConnect && points.length > 1) {
      const pathData = `M${points.map((point) => this.#toLocalPoint(point)).join("L")}`;
      elements.push(createSvgElement("path", { d: pathData }));
    }
    findElement(this.root, "[data-cursor]").replaceChildren(...elements);
  }

  /** @param {string} text for screen readers */
  announceText(text) {
    findElement(this.root, "[data-announce]").textContent = text;
  }

  /** @param {Point} point */
  #toLocalPoint([x, y]) {
    return [x - this.#origin[0], y - this.#origin[1]];
  }

  /**
   * @param {Point} center
   * @param {number} radius
   */
  #createCircle(center, radius) {
    const [cx, cy] = this.#toLocalPoint(center);
    return createSvgElement("circle", { cx, cy, r: radius });
  }

  /**
   * @param {Point} center
   * @param {string} textContent
   */
  #createLabel(center, textContent) {
    const [x, y] = this.#toLocalPoint(center);
    return Object.assign(createSvgElement("text", { x, y: y + TEXT_BASELINE_OFFSET_PX }), { textContent });
  }
}

/**
 * @param {string} tagName
 * @param {Record<string, string | number>} attributes
 */
function createSvgElement(tagName, attributes) {
  const element = document.createElementNS(SVG_NAMESPACE, tagName);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}
