// Converts SVG leaf elements to markup in screen coordinates, with their computed styles as attributes.
import { formatPaint, formatRect, formatText, roundNumber } from "./svg-markup.js";

/**
 * @param {SVGGraphicsElement} element a text, rect, line, path or use
 * @param {CSSStyleDeclaration} style
 * @param {DOMMatrix} matrix from the element's units to the screen
 */
export function flattenShape(element, style, matrix = getScreenMatrix(element)) {
  const fill = formatPaint("fill", style.fill, Number(style.fillOpacity));
  if (element.tagName === "text") return flattenSvgText(element, style, matrix, fill);

  /** @param {string} name of a length attribute */
  const getLength = (name) => /** @type {any} */ (element)[name].baseVal.value;
  let pathData = element.getAttribute("d") ?? "";
  let isStrokeUnscaled = style.vectorEffect === "non-scaling-stroke";
  if (element.tagName === "use") {
    const symbolSelector = /** @type {SVGUseElement} */ (element).href.baseVal;
    pathData = element.ownerDocument.querySelector(`${symbolSelector} path`)?.getAttribute("d") ?? "";
    matrix = matrix.translate(getLength("x"), getLength("y")).scale(getLength("width"));
    isStrokeUnscaled = true;
  } else if (element.tagName === "line") {
    pathData = `M${getLength("x1")} ${getLength("y1")}L${getLength("x2")} ${getLength("y2")}`;
  } else if (element.parentElement?.getAttribute("preserveAspectRatio") === "none") {
    // A plot scales its paths non-uniformly, and as a transform that would distort their strokes.
    pathData = transformPathData(pathData, matrix);
    matrix = new DOMMatrix();
  }

  const paint = fill + formatStroke(style, isStrokeUnscaled ? 1 / matrix.a : 1);
  let markup = `<path d="${pathData}"${paint}/>`;
  if (element.tagName === "rect") {
    const [x, y, width, height, radius] = ["x", "y", "width", "height", "rx"].map(getLength);
    markup = formatRect({ x, y, width, height }, ` rx="${roundNumber(radius)}"${paint}`);
  }
  if (element.hasAttribute("marker-end"))
    markup += formatArrowhead(/** @type {SVGGeometryElement} */ (element), style);
  return `<g transform="translate(${roundNumber(matrix.e)} ${roundNumber(matrix.f)}) scale(${matrix.a.toPrecision(5)})">${markup}</g>`;
}

/**
 * Returns the symbol that the `marker-start` of `line` draws for a point of a `MovingPoints` mark.
 * @param {SVGLineElement} line
 */
export function flattenMarkerPoint(line) {
  const symbol = /** @type {SVGUseElement} */ (line.closest(".points")?.querySelector("marker > use"));
  const matrix = getScreenMatrix(line).translate(line.x1.baseVal.value, line.y1.baseVal.value);
  return flattenShape(symbol, getComputedStyle(symbol), matrix);
}

/** @param {SVGGraphicsElement} element */
function getScreenMatrix(element) {
  return DOMMatrix.fromMatrix(element.getScreenCTM() ?? undefined);
}

/**
 * Returns the text, preceded by a stroked copy if it has an outline.
 * @param {SVGGraphicsElement} element
 * @param {CSSStyleDeclaration} style
 * @param {DOMMatrix} matrix from the element's units to the screen
 * @param {string} fill attributes
 */
function flattenSvgText(element, style, matrix, fill) {
  const box = element.getBBox();
  const corner = matrix.transformPoint({ x: box.x, y: box.y });
  const bounds = new DOMRect(corner.x, corner.y, box.width * matrix.a, box.height * matrix.a);
  if (isTickOutsideAxis(element, bounds)) return "";
  const paints = style.stroke === "none" ? [fill] : [` fill="none"${formatStroke(style, matrix.a)}`, fill];
  const fontSize = Number.parseFloat(style.fontSize) * matrix.a;
  return paints.map((paint) => formatText(element.textContent, bounds, fontSize, style, paint)).join("");
}

/**
 * Whether `element` is a tick label whose centre lies beyond either end of its axis.
 * @param {Element} element
 * @param {DOMRect} bounds on screen
 */
function isTickOutsideAxis(element, bounds) {
  const axis = element.closest(".ticks")?.getBoundingClientRect();
  if (!axis) return false;
  const [centerX, centerY] = [bounds.x + bounds.width / 2, bounds.y + bounds.height / 2];
  if (element.closest(".x")) return centerX < axis.left || centerX > axis.right;
  return centerY < axis.top || centerY > axis.bottom;
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {number} widthScale
 */
function formatStroke(style, widthScale) {
  if (style.stroke === "none") return "";
  const paint = formatPaint("stroke", style.stroke, Number(style.strokeOpacity));
  const width = (Number.parseFloat(style.strokeWidth) * widthScale).toPrecision(3);
  const dashArray = style.strokeDasharray.replaceAll("px", "");
  const dashAttribute = dashArray === "none" ? "" : ` stroke-dasharray="${dashArray}"`;
  return `${paint} stroke-width="${width}" stroke-linecap="${style.strokeLinecap}"${dashAttribute}`;
}

/**
 * Applies the scale and translation of `matrix` to path data that has only the commands M, L, h, v and z.
 * @param {string} pathData
 * @param {DOMMatrix} matrix
 */
function transformPathData(pathData, { a: scaleX, d: scaleY, e: offsetX, f: offsetY }) {
  return pathData.replace(/([MLhv])([^MLhvz]+)/g, (_, command, operandText) => {
    const operands = operandText.trim().split(/\s+/).map(Number);
    if (command === "h") return `h${roundNumber(scaleX * operands[0])}`;
    if (command === "v") return `v${roundNumber(scaleY * operands[0])}`;
    return `${command}${roundNumber(scaleX * operands[0] + offsetX)} ${roundNumber(scaleY * operands[1] + offsetY)}`;
  });
}

/**
 * Returns a path that replaces the line's `marker-end`.
 * @param {SVGGeometryElement} line
 * @param {CSSStyleDeclaration} style
 */
function formatArrowhead(line, style) {
  const length = line.getTotalLength();
  const [base, tip] = [line.getPointAtLength(Math.max(0, length - 1)), line.getPointAtLength(length)];
  const degrees = (Math.atan2(tip.y - base.y, tip.x - base.x) * 180) / Math.PI;
  const transform = `translate(${roundNumber(tip.x)} ${roundNumber(tip.y)}) rotate(${roundNumber(degrees)}) scale(${Number.parseFloat(style.strokeWidth)})`;
  return `<path d="M-3.2-2 .8 0-3.2 2z" transform="${transform}"${formatPaint("fill", style.stroke)}/>`;
}
