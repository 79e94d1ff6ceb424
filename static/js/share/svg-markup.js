// Formats SVG primitives. An `attributes` string, and each returned one, starts with a space.
/** @import { Rectangle } from "./layers.js" */

const BASELINE_OFFSET_EM = 0.364; // from the middle of a line of Inter down to its baseline
const colorContext = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
);
/** @type {Map<string, {hex: string, alpha: number}>} */
const colorCache = new Map();

/**
 * Converts a colour in any CSS notation to sRGB, by painting one pixel with it.
 * @param {string} cssColor
 */
function parseColor(cssColor) {
  let color = colorCache.get(cssColor);
  if (!color) {
    colorContext.clearRect(0, 0, 1, 1);
    colorContext.fillStyle = cssColor;
    colorContext.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = colorContext.getImageData(0, 0, 1, 1).data;
    const hex = `#${((red << 16) | (green << 8) | blue).toString(16).padStart(6, "0")}`;
    color = { hex, alpha: alpha / 255 };
    colorCache.set(cssColor, color);
  }
  return color;
}

/**
 * Returns the attributes for a paint's colour and, unless it is opaque, its opacity.
 * @param {"fill" | "stroke"} name
 * @param {string} cssColor
 */
export function formatPaint(name, cssColor, opacity = 1) {
  if (cssColor === "none") return ` ${name}="none"`;
  const { hex, alpha } = parseColor(cssColor);
  if (!alpha) return ` ${name}="none"`;
  const opacityAttribute = alpha * opacity < 1 ? ` ${name}-opacity="${roundNumber(alpha * opacity)}"` : "";
  return ` ${name}="${hex}"${opacityAttribute}`;
}

/**
 * Rounds to two decimal places.
 * @param {number} value
 */
export function roundNumber(value) {
  return Number(value.toFixed(2));
}

/**
 * @param {Rectangle} bounds
 * @param {string} attributes
 */
export function formatRect({ x, y, width, height }, attributes) {
  return `<rect x="${roundNumber(x)}" y="${roundNumber(y)}" width="${roundNumber(width)}" height="${roundNumber(height)}"${attributes}/>`;
}

/**
 * Returns one line of text, stretched to `bounds` so that a substitute font keeps the layout.
 * @param {string} content
 * @param {Rectangle} bounds
 * @param {number} fontSize pixels
 * @param {CSSStyleDeclaration} style
 * @param {string} paint attributes
 */
export function formatText(content, bounds, fontSize, style, paint) {
  const escapedContent = content
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/\p{Cc}/gu, " ");
  const baseline = bounds.y + bounds.height / 2 + BASELINE_OFFSET_EM * fontSize;
  const geometry = `x="${roundNumber(bounds.x)}" y="${roundNumber(baseline)}" textLength="${roundNumber(bounds.width)}"`;
  const family = style.fontFamily.includes("monospace") ? ' font-family="monospace"' : "";
  const numericVariant =
    style.fontVariantNumeric === "normal" ? "" : ` style="font-variant-numeric:${style.fontVariantNumeric}"`;
  return `<text ${geometry}${numericVariant} lengthAdjust="spacingAndGlyphs" font-size="${roundNumber(fontSize)}" font-weight="${style.fontWeight}"${family}${paint}>${escapedContent}</text>`;
}
