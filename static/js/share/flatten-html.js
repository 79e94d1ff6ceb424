// Converts HTML text and boxes to SVG markup in screen coordinates.
import { formatPaint, formatRect, formatText } from "./svg-markup.js";

// As in static/css/panels.css.
const CURRENT_ROW_STRIPE_PX = 3;
const BAR_HEIGHT_FRACTION = 0.78;

/**
 * Returns one `<text>` for each rendered line of `node`.
 * @param {Text} node
 * @param {CSSStyleDeclaration} style its parent's
 */
export function flattenTextNode(node, style) {
  /** @type {{start: number, end: number, top: number}[]} */
  const lines = [];
  const range = node.ownerDocument.createRange();
  /** @type {(start: number, end: number) => DOMRect} */
  const measureSubstring = (start, end) => {
    range.setStart(node, start);
    range.setEnd(node, end);
    return range.getBoundingClientRect();
  };
  // A line may break after a hyphen, as well as at a space.
  for (const { 0: word, index: start } of node.data.matchAll(/[^\s-]*-|[^\s-]+/g)) {
    const end = start + word.length;
    const { top } = measureSubstring(start, end);
    const lastLine = lines.at(-1);
    if (lastLine?.top === top) lastLine.end = end;
    else lines.push({ start, end, top });
  }
  const fontSize = Number.parseFloat(style.fontSize);
  const fill = formatPaint("fill", style.color);
  return lines
    .map(({ start, end }) =>
      formatText(node.data.slice(start, end), measureSubstring(start, end), fontSize, style, fill),
    )
    .join("");
}

/**
 * Returns rectangles for the element's background, borders, current-row stripe and table bar.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function flattenBox(element, style) {
  const bounds = element.getBoundingClientRect();
  const { x, y, width, height } = bounds;
  const radius = Number.parseFloat(style.borderTopLeftRadius) || 0;
  const fill = formatPaint("fill", style.backgroundColor);
  const hasFullBorder = style.borderTopStyle !== "none" && style.borderLeftStyle !== "none";
  if (hasFullBorder)
    return formatRect(bounds, ` rx="${radius}"${fill}${formatPaint("stroke", style.borderTopColor)}`);

  let markup = fill.includes("none") ? "" : formatRect(bounds, ` rx="${radius}"${fill}`);
  const leftWidth = Number.parseFloat(style.borderLeftWidth);
  if (leftWidth)
    markup += formatRect({ x, y, width: leftWidth, height }, formatPaint("fill", style.borderLeftColor));
  if (style.boxShadow.includes("inset")) {
    const shadowColor = style.boxShadow.replace(/(?<=\)).*/, "");
    markup += formatRect({ x, y, width: CURRENT_ROW_STRIPE_PX, height }, formatPaint("fill", shadowColor));
  }
  const bottomWidth = Number.parseFloat(style.borderBottomWidth);
  if (bottomWidth) {
    const border = { x, y: y + height - bottomWidth, width, height: bottomWidth };
    markup += formatRect(border, formatPaint("fill", style.borderBottomColor));
  }
  const barFraction = element.matches(".bar") ? Number.parseFloat(style.getPropertyValue("--bar")) / 100 : 0;
  if (barFraction) {
    const barHeight = height * BAR_HEIGHT_FRACTION;
    const bar = { x, y: y + (height - barHeight) / 2, width: width * barFraction, height: barHeight };
    const barColor = style.backgroundImage.match(/(?:color|rgba?)\([^)]*\)/)?.[0] ?? "none";
    markup += formatRect(bar, formatPaint("fill", barColor));
  }
  return markup;
}
