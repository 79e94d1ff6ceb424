import { findElement, scrollLinesIntoView } from "../dom.js";

/**
 * Keeps a long table's current row in view.
 * @implements {PanelController}
 */
export class TableController {
  #container;

  /** @param {HTMLElement} panel */
  constructor(panel) {
    this.#container = findElement(panel, ".table");
  }

  updateView() {
    const row = /** @type {HTMLElement | null} */ (this.#container.querySelector("tr.r-current"));
    if (row) scrollLinesIntoView(this.#container, row);
  }

  dispose() {}
}
