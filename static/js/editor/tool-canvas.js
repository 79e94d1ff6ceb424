import { findElements } from "../dom.js";
import { findPanelBody, getScreenMatrix } from "../panels/coordinates.js";

/** The panel that a tool edits. Converts between its units and screen pixels, and locates the tool's targets. */
export class ToolCanvas {
  #tool;

  /**
   * @param {HTMLElement} panel
   * @param {Tool} tool
   */
  constructor(panel, tool) {
    this.panel = panel;
    this.#tool = tool;
    this.body = findPanelBody(panel);
  }

  get screenMatrix() {
    return getScreenMatrix(this.panel);
  }

  /**
   * @param {Point} point on screen
   * @returns {Point}
   */
  toPanelPoint([x, y]) {
    const point = this.screenMatrix.inverse().transformPoint({ x, y });
    return [point.x, point.y];
  }

  /**
   * @param {Point} point in the panel's units
   * @returns {Point}
   */
  toScreenPoint([x, y]) {
    const point = this.screenMatrix.transformPoint({ x, y });
    return [point.x, point.y];
  }

  /** @returns {HitTarget[]} */
  getHitTargets() {
    if (this.#tool.kind === "cell") return this.#getCellTargets();
    const { a: scaleX, d: scaleY, e: offsetX, f: offsetY } = this.screenMatrix;
    return this.#tool.targets.map(([x, y, label, value], index) => ({
      index,
      position: [scaleX * x + offsetX, scaleY * y + offsetY],
      size: [scaleX * this.#tool.cellSize, scaleY * this.#tool.cellSize],
      label,
      value,
    }));
  }

  /** @param {Point} point on screen */
  containsPoint([x, y]) {
    const { left, right, top, bottom } = this.body.getBoundingClientRect();
    return x >= left && x <= right && y >= top && y <= bottom;
  }

  /** @returns {HitTarget[]} */
  #getCellTargets() {
    const headers = this.body.querySelectorAll("th");
    /** @type {HTMLTableCellElement[]} all but the first column, which holds the row number */
    const cells = findElements(this.body, '[data-key^="row "] td:not(:first-child)');
    return cells.map((cell, index) => {
      const { left, top, width, height } = cell.getBoundingClientRect();
      return {
        index,
        position: [left + width / 2, top + height / 2],
        size: [width, height],
        label: headers[cell.cellIndex]?.textContent ?? "",
        value: cell.textContent,
        cell: [String(cell.parentElement?.dataset.key), cell.cellIndex],
      };
    });
  }
}

/**
 * Returns the target whose cell contains `point`, or else the nearest within `radius`.
 * @param {HitTarget[]} targets
 * @param {Point} point on screen
 * @param {number} radius pixels
 */
export function findTargetAt(targets, point, radius) {
  const [x, y] = point;
  const containingTarget = targets.find(
    ({ position, size }) =>
      Math.abs(position[0] - x) < size[0] / 2 && Math.abs(position[1] - y) < size[1] / 2,
  );
  /** @type {(dx: number, dy: number) => number} */
  const getDistanceInRadius = (dx, dy) => (Math.hypot(dx, dy) <= radius ? Math.hypot(dx, dy) : Infinity);
  return containingTarget ?? findNearestTarget(targets, point, getDistanceInRadius);
}

/**
 * @param {HitTarget[]} targets
 * @param {Point} origin on screen
 * @param {(dx: number, dy: number) => number} getDistance of an offset from `origin`; Infinity excludes the target
 */
export function findNearestTarget(targets, origin, getDistance) {
  /** @type {HitTarget | undefined} */
  let nearestTarget;
  let minDistance = Infinity;
  for (const target of targets) {
    const distance = getDistance(target.position[0] - origin[0], target.position[1] - origin[1]);
    if (distance < minDistance) {
      nearestTarget = target;
      minDistance = distance;
    }
  }
  return nearestTarget;
}
