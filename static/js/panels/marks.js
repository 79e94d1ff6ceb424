import { morphElement, RenderedMarkup } from "./rendered-markup.js";
import { ANIMATION_DURATION_MS } from "./tween.js";

const FADE_IN_MARK_LIMIT = 200; // new marks fade in only if fewer marks than this changed
const KEY_PATTERN = /data-key="([^"]*)"/;

/**
 * A mark's key is its `data-key` attribute, or else its whole markup.
 * @param {string} markup
 * @returns {Mark}
 */
export function parseMark(markup) {
  return { key: KEY_PATTERN.exec(markup)?.[1] ?? markup, markup };
}

/** Reconciles a container's children with a list of keyed marks, and updates only those that changed. */
export class MarkRenderer {
  /** @type {Mark[] | undefined} in DOM order; undefined until the server's elements are adopted */
  #marks;
  /** @type {Map<string, RenderedMarkup>} by key */
  #renderedMarks = new Map();
  #container;
  /** Parses markup in the container's context: as SVG, or as table rows. */
  #parsingRange = document.createRange();

  /** @param {Element} container */
  constructor(container) {
    this.#container = container;
    this.#parsingRange.selectNodeContents(container);
    this.#parsingRange.collapse();
  }

  /**
   * Takes over the elements that the server rendered.
   * @param {Mark[]} marks those that the elements show; by default they are serialised from the DOM
   */
  adoptMarks(marks = [...this.#container.children].map(({ outerHTML }) => parseMark(outerHTML))) {
    const elements = [...this.#container.children];
    this.#renderedMarks = new Map(
      marks.map(({ key, markup }, index) => [key, new RenderedMarkup(elements[index], markup)]),
    );
    this.#marks = marks;
    return marks;
  }

  /**
   * @param {Mark[]} marks
   * @param {boolean} animate
   */
  renderMarks(marks, animate) {
    const previousMarks = this.#marks ?? this.adoptMarks();
    this.#marks = marks;
    const unpatchedMarks = [];
    let hasSameKeys = marks.length === previousMarks.length;
    for (let index = 0; index < marks.length; index++) {
      const mark = marks[index];
      if (mark === previousMarks[index]) continue;
      hasSameKeys &&= mark.key === previousMarks[index].key;
      const rendered = this.#renderedMarks.get(mark.key);
      const isCurrent = rendered?.markup === mark.markup || (!animate && rendered?.patchValues(mark.markup));
      if (!isCurrent) unpatchedMarks.push(mark);
    }
    const marksToParse =
      animate || hasSameKeys ? unpatchedMarks : this.#recycleElements(unpatchedMarks, marks);
    if (marksToParse.length) this.#parseMarks(marksToParse, animate);
    if (!hasSameKeys) this.#arrangeChildren(marks);
  }

  /**
   * Patches the elements of keys that are not in `marks` to show new keys, in order, which is cheaper than
   * replacing them. Returns those of `unpatchedMarks` that still require the parser.
   * @param {Mark[]} unpatchedMarks
   * @param {Mark[]} marks
   */
  #recycleElements(unpatchedMarks, marks) {
    const keys = new Set(marks.map(({ key }) => key));
    const obsoleteEntries = [...this.#renderedMarks].filter(([key]) => !keys.has(key)).reverse();
    return unpatchedMarks.filter(({ key, markup }) => {
      const [obsoleteKey, rendered] = (!this.#renderedMarks.has(key) && obsoleteEntries.pop()) || [];
      if (obsoleteKey === undefined || !rendered?.patchValues(markup)) return true;
      this.#renderedMarks.delete(obsoleteKey);
      this.#renderedMarks.set(key, rendered);
      return false;
    });
  }

  /**
   * Parses `marks`, and morphs the element of each key that has one. New elements are left detached.
   * @param {Mark[]} marks
   * @param {boolean} animate
   */
  #parseMarks(marks, animate) {
    const fragment = this.#parsingRange.createContextualFragment(marks.map(({ markup }) => markup).join(""));
    const parsedElements = [...fragment.children];
    const shouldFadeIn = animate && marks.length < FADE_IN_MARK_LIMIT;
    marks.forEach(({ key, markup }, index) => {
      const current = this.#renderedMarks.get(key)?.element;
      const element = current ? morphElement(current, parsedElements[index], animate) : parsedElements[index];
      this.#renderedMarks.set(key, new RenderedMarkup(element, markup));
      if (shouldFadeIn && !current) element.animate({ opacity: [0, 1] }, ANIMATION_DURATION_MS);
    });
  }

  /**
   * Removes the elements that are not in `marks`, then inserts or moves only those that are not at their position.
   * @param {Mark[]} marks
   */
  #arrangeChildren(marks) {
    const obsoleteMarks = this.#renderedMarks;
    this.#renderedMarks = new Map();
    for (const { key } of marks) {
      const rendered = obsoleteMarks.get(key);
      if (rendered) this.#renderedMarks.set(key, rendered);
      obsoleteMarks.delete(key);
    }
    for (const { element } of obsoleteMarks.values()) element.remove();

    let nextChild = this.#container.firstElementChild;
    for (const { element } of this.#renderedMarks.values()) {
      if (element === nextChild) nextChild = element.nextElementSibling;
      else this.#container.insertBefore(element, nextChild);
    }
  }
}
