/** @typedef {{x: number, y: number, width: number, height: number}} Rectangle */

/**
 * @param {Rectangle} first
 * @param {Rectangle} second
 * @returns {Rectangle | undefined} undefined if the intersection is empty
 */
export function intersectRectangles(first, second) {
  const x = Math.max(first.x, second.x);
  const y = Math.max(first.y, second.y);
  const width = Math.min(first.x + first.width, second.x + second.width) - x;
  const height = Math.min(first.y + first.height, second.y + second.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

/**
 * SVG markup in paint order, as sibling groups that each have one clip rectangle and one opacity.
 * The groups are never nested, because resvg crops a nested group away if its parent extends far off the canvas.
 */
export class LayerList {
  /** @type {Map<string, string>} clip rectangle markup -> its clipPath's id */
  #clipIds = new Map();
  /** @type {{attributes: string, markup: string}[]} */
  #layers = [];

  /**
   * @param {string} markup
   * @param {Rectangle | undefined} clip
   * @param {number} opacity
   */
  append(markup, clip, opacity) {
    if (!markup) return;
    let attributes = clip ? ` clip-path="url(#${this.#getClipId(clip)})"` : "";
    if (opacity < 1) attributes += ` opacity="${opacity.toFixed(3)}"`;
    const lastLayer = this.#layers.at(-1);
    if (lastLayer?.attributes === attributes) lastLayer.markup += markup;
    else this.#layers.push({ attributes, markup });
  }

  toMarkup() {
    const clipPaths = [...this.#clipIds].map(([rect, id]) => `<clipPath id="${id}">${rect}</clipPath>`);
    const groups = this.#layers.map(({ attributes, markup }) => `<g${attributes}>${markup}</g>`);
    return [...clipPaths, ...groups].join("");
  }

  /** @param {Rectangle} clip */
  #getClipId(clip) {
    const [x, y, width, height] = [clip.x, clip.y, clip.width, clip.height].map((value) => value.toFixed(2));
    const rect = `<rect x="${x}" y="${y}" width="${width}" height="${height}"/>`;
    if (!this.#clipIds.has(rect)) this.#clipIds.set(rect, `c${this.#clipIds.size}`);
    return this.#clipIds.get(rect);
  }
}
