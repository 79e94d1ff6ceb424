import { findElement } from "../dom.js";

/**
 * Returns the element in which a panel shows its marks.
 * @param {HTMLElement} panel
 */
export function findPanelBody(panel) {
  return findElement(panel, ".area, .diagram, .table");
}

/**
 * Returns the transform from a panel's units to screen pixels. A plot's units are percentages of its frame.
 * @param {HTMLElement} panel
 */
export function getScreenMatrix(panel) {
  const body = findPanelBody(panel);
  const svg = /** @type {SVGSVGElement | null} */ (panel.querySelector(".diagram > svg, .frame[data-marks]"));
  if (svg?.hasAttribute("viewBox")) return DOMMatrix.fromMatrix(svg.getScreenCTM() ?? undefined);
  const { left, top, width, height } = (svg ?? body).getBoundingClientRect();
  return new DOMMatrix([width / 100, 0, 0, height / 100, left, top - body.scrollTop]);
}
