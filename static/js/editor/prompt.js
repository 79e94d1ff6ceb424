import { findElement } from "../dom.js";
import { clamp } from "../utils.js";

const OFFSET_PX = 22; // from the target's centre to the edge of the box

/**
 * @typedef {object} PromptRequest
 * @property {string} label
 * @property {string} text
 * @property {() => Point | undefined} getPosition the target's current position on screen
 * @property {(text: string) => Promise<string>} submit resolves to the error message, or an empty string
 * @property {() => void} onDone called once the value is accepted or cancelled
 * @property {boolean} [isRejected]
 */

/** The box in which a target's value is typed. It closes on submit, and reopens if the server rejects the text. */
export class ValuePrompt {
  /** @type {PromptRequest | undefined} */
  #request;
  /** @type {PromptRequest[]} rejected while the box was open for another target */
  #rejectedRequests = [];
  #isEdited = false;
  #isOpenedByKeyboard = false;
  #root;
  #form;
  #input;

  /** @param {HTMLElement} root the editor's overlay */
  constructor(root) {
    this.#root = root;
    this.#form = /** @type {HTMLFormElement} */ (findElement(root, ".prompt"));
    this.#input = /** @type {HTMLInputElement} */ (findElement(this.#form, "input"));
    this.#input.oninput = () => {
      this.#isEdited = true;
    };
    this.#form.onkeydown = (event) => {
      if (event.key !== "Escape") return;
      event.stopPropagation();
      this.#isEdited = false;
      this.#closeByKeyboard();
    };
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      if (this.#request?.isRejected) this.#isEdited = true;
      this.#closeByKeyboard();
    };
    // Blurring submits the text, unless the whole window lost the focus.
    this.#input.onblur = () => {
      if (this.#isEdited && document.hasFocus()) this.close();
    };
  }

  /** @param {PromptRequest} request */
  open(request) {
    this.close();
    this.#request = request;
    this.#isOpenedByKeyboard = document.activeElement === findElement(this.#root, "svg");
    findElement(this.#form, "span").textContent = request.label;
    this.#input.value = request.text;
    this.#input.ariaInvalid = request.isRejected ? "true" : null;
    this.#form.hidden = false;
    this.updatePosition();
    const isTypingElsewhere = document.activeElement?.matches(".settings :is([type=text], textarea)");
    if (request.isRejected && isTypingElsewhere) return;
    this.#input.focus({ preventScroll: true });
    this.#input.select();
  }

  /** Submits the text if the user has edited it. */
  close() {
    const [request, isEdited] = [this.#request, this.#isEdited];
    this.#request = undefined;
    this.#isEdited = false;
    this.#input.blur(); // a hidden input keeps the focus until the next frame, and would capture Ctrl+Z
    this.#form.hidden = true;
    if (request && isEdited) this.#submitValue(request, this.#input.value);
    else request?.onDone();
  }

  updatePosition() {
    const position = this.#request?.getPosition();
    if (!position) return;
    const { left, top, width, height } = this.#root.getBoundingClientRect();
    const { offsetWidth, offsetHeight, style } = this.#form;
    const [x, y] = [position[0] - left, clamp(position[1] - top, 0, height)];
    const fitsBelow = y + OFFSET_PX + offsetHeight < height;
    style.left = `${clamp(x - offsetWidth / 2, 0, width - offsetWidth)}px`;
    style.top = `${fitsBelow ? y + OFFSET_PX : y - OFFSET_PX - offsetHeight}px`;
  }

  #closeByKeyboard() {
    this.close();
    if (this.#isOpenedByKeyboard) findElement(this.#root, "svg").focus();
    this.#reopenRejected();
  }

  /**
   * @param {PromptRequest} request
   * @param {string} text
   */
  async #submitValue(request, text) {
    if (await request.submit(text)) this.#rejectedRequests.push({ ...request, text, isRejected: true });
    else request.onDone();
    this.#reopenRejected();
  }

  #reopenRejected() {
    const request = this.#request ? undefined : this.#rejectedRequests.shift();
    if (request) this.open(request);
  }
}
