import { clamp } from "./utils.js";

const SCROLL_MARGIN_LINES = 1.2;

/**
 * Returns the first match of `selector`, which the templates guarantee. Throws if there is none.
 * @template {Element} [T=HTMLElement]
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {T}
 */
export function findElement(root, selector) {
  const element = root.querySelector(selector);
  if (!element) throw new Error(`No element matches ${selector}`);
  return /** @type {T} */ (element);
}

/**
 * @template {Element} [T=HTMLElement]
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {T[]}
 */
export function findElements(root, selector) {
  return /** @type {T[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * @param {string} tagName
 * @param {(Node | string)[]} children
 */
export function createElement(tagName, ...children) {
  const element = document.createElement(tagName);
  element.append(...children);
  return element;
}

/**
 * Scrolls `container` until the lines from `first` to `last` are visible; `first` wins if they do not fit.
 * scrollIntoView would also scroll the page, and the slide deck around an embed.
 * @param {HTMLElement} container
 * @param {HTMLElement} first
 * @param {HTMLElement} last
 */
export function scrollLinesIntoView(container, first, last = first) {
  const bottom = last.offsetTop + last.offsetHeight;
  const freeHeight = container.clientHeight - (bottom - first.offsetTop);
  const margin = clamp(freeHeight / 2, 0, first.offsetHeight * SCROLL_MARGIN_LINES);
  const maxScrollTop = first.offsetTop - margin;
  const minScrollTop = bottom + margin - container.clientHeight;
  container.scrollTop = Math.min(maxScrollTop, Math.max(minScrollTop, container.scrollTop));
}
