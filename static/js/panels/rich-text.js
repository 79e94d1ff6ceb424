import { morphChildren, RenderedMarkup } from "./rendered-markup.js";

/** Updates the inline HTML of one element, and keeps the nodes that it can, so that they need no new styles. */
export class RichTextRenderer {
  /** @type {RenderedMarkup | undefined} */
  #rendered;
  #element;
  #template = document.createElement("template");

  /** @param {Element} element */
  constructor(element) {
    this.#element = element;
  }

  /** @param {string} html */
  renderHtml(html) {
    const markup = `<p>${html}</p>`; // the tag stands for the element, whose attributes are left as they are
    if (this.#rendered?.markup === markup || this.#rendered?.patchValues(markup)) return;
    this.#template.innerHTML = html;
    morphChildren(this.#element, this.#template.content, false);
    this.#rendered = new RenderedMarkup(this.#element, markup);
  }
}
