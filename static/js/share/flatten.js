// Converts rendered DOM to plain SVG: shapes and text with absolute positions and literal colours.
// Slide tools and LaTeX support no CSS variables, nested viewports or HTML, so the output has none.
/** @import { Rectangle } from "./layers.js" */
import { flattenBox, flattenTextNode } from "./flatten-html.js";
import { flattenMarkerPoint, flattenShape } from "./flatten-shapes.js";
import { intersectRectangles, LayerList } from "./layers.js";
import { formatPaint, formatRect } from "./svg-markup.js";

const MAX_STROKE_OVERHANG_PX = 40;

/**
 * Whether `element` lies so far outside `clip` that not even its stroke can show.
 * @param {Element} element
 * @param {Rectangle} clip
 */
function isClippedOut(element, clip) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const margin = MAX_STROKE_OVERHANG_PX;
  const bounds = { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
  return !intersectRectangles(clip, bounds);
}

/**
 * Returns a standalone SVG document of `root` as it is rendered, and its size in pixels.
 * @param {Element} root
 * @param {string} fontFaces CSS that embeds the typeface
 */
export function flattenToSvg(root, fontFaces) {
  const rootWindow = /** @type {Window} */ (root.ownerDocument.defaultView);
  const layers = new LayerList();

  /**
   * @param {Element} element
   * @param {Rectangle | undefined} parentClip the intersection of the ancestors' clip rectangles
   * @param {number} parentOpacity the product of the ancestors' opacities
   */
  function appendElement(element, parentClip, parentOpacity) {
    const style = rootWindow.getComputedStyle(element);
    const opacity = parentOpacity * Number(style.opacity);
    const isHidden = style.display === "none" || style.visibility === "hidden" || opacity === 0;
    if (isHidden || element.matches(".unseen, noscript, marker")) return;
    const isHtml = !element.namespaceURI?.endsWith("svg");
    if (!isHtml && !element.matches("svg, g")) {
      if (parentClip && isClippedOut(element, parentClip)) return;
      const markup = element.matches("[marker-start] > line")
        ? flattenMarkerPoint(/** @type {SVGLineElement} */ (element))
        : flattenShape(/** @type {SVGGraphicsElement} */ (element), style);
      layers.append(markup, parentClip, opacity);
      return;
    }
    if (isHtml) layers.append(flattenBox(element, style), parentClip, opacity);
    const elementClip = getClipRectangle(element, style, isHtml);
    const clip = elementClip ? intersectRectangles(elementClip, parentClip ?? elementClip) : parentClip;
    if (elementClip && !clip) return;
    for (const node of element.childNodes) {
      if (node.nodeType === Node.ELEMENT_NODE) appendElement(/** @type {Element} */ (node), clip, opacity);
      else if (isHtml && node.nodeType === Node.TEXT_NODE)
        layers.append(flattenTextNode(/** @type {Text} */ (node), style), clip, opacity);
    }
  }

  appendElement(root, undefined, 1);
  const bounds = root.getBoundingClientRect();
  const [width, height] = [Math.ceil(bounds.width), Math.ceil(bounds.height)];
  const background = formatPaint(
    "fill",
    rootWindow.getComputedStyle(root.ownerDocument.documentElement).backgroundColor,
  );
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="${bounds.x} ${bounds.y} ${width} ${height}" font-family="Inter, Arial, sans-serif" fill-rule="evenodd" stroke-linejoin="round" xml:space="preserve"><style>${fontFaces}text{white-space:pre}</style>${formatRect({ x: bounds.x, y: bounds.y, width, height }, background)}${layers.toMarkup()}</svg>`;
  return { svg, width, height };
}

/**
 * Returns the rectangle to which `element` clips its children, or undefined if it does not clip.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {boolean} isHtml
 */
function getClipRectangle(element, style, isHtml) {
  const { x, y, width, height } = element.getBoundingClientRect();
  if (element.matches(".history")) {
    const revealedWidth = (width * Number.parseFloat(style.getPropertyValue("--reveal") || "100")) / 100;
    return { x: x - width, y: y - height, width: width + revealedWidth, height: 3 * height };
  }
  const isClipping = isHtml ? style.overflowX !== "visible" : element.matches(".diagram > svg");
  return isClipping ? { x, y, width, height } : undefined;
}
