/** @import { Player } from "./player.js" */
/** @import { Field } from "./fields.js" */
import { createElement, findElement } from "../dom.js";
import { sleep } from "../utils.js";
import { FieldValues, getDefaultValue, getValue, isField } from "./fields.js";
import { loadHtmx } from "./htmx.js";
import { formatStep } from "./run-url.js";

const RETRY_DELAY_MS = 2000;
const HTMX_LOAD_DELAY_MS = 150; // so that it does not compete with the first steps
const HTTP_OK = 200;
const HTTP_INVALID_PARAMS = 422;
const HTTP_BAD_GATEWAY = 502;

/**
 * @typedef {object} SendOptions
 * @property {boolean} [keepsStep] the new run opens at the current step, and not at step 0
 * @property {boolean} [isBackground] the change is automatic, so it does not clear the notices
 */

/**
 * The queue of changes to the run. It posts them through htmx one at a time, in order, and loads each new run in
 * the player. Event: "queue", when `queueLength` changes.
 */
export class Settings extends EventTarget {
  isEditing = false; // whether responses should include the editing tools
  isSliderChange = false; // whether the change in flight came from a slider
  queueLength = 0;
  /** @type {{fields: Record<string, string>, keepsStep: boolean, link: string, position: number} | undefined} */
  #request;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** @type {{name: string, value: string} | undefined} the last queued change, if it is a slider's and unsent */
  #queuedSliderChange;
  /** @type {Set<string>} */
  #notices = new Set();
  #isSwapping = false;
  #isPythonTabSelected = false;
  #player;
  #form;
  #values;

  /** @param {Player} player */
  constructor(player) {
    super();
    this.#player = player;
    this.#form = /** @type {HTMLFormElement} */ (findElement(document, "#settings"));
    this.#values = new FieldValues(this.#form);
    this.#listenToFields();
    this.#listenToHtmx();
    player.root.addEventListener("change", ({ target }) => {
      if (target instanceof HTMLInputElement && target.name === "code")
        this.#isPythonTabSelected = target.value === "python";
    });
    document.addEventListener("pointerdown", () => this.#clearNotices());
    document.addEventListener("keydown", ({ key }) => {
      if (key === "Escape") this.#clearNotices();
    });
    // An embed has a form only to show errors and to open its link.
    if (!("embedded" in player.root.dataset))
      setTimeout(() => player.waitForScrubPause().then(loadHtmx), HTMX_LOAD_DELAY_MS);
    this.#adoptInitialValues();
    // The link's data are in the URL fragment, and early-link-request.js did not get their run.
    if ("awaiting" in this.#form.dataset) {
      const step = new URLSearchParams(location.search).get("step") ?? "0";
      const embedQuery = "embedded" in player.root.dataset ? location.search.slice(1) : "";
      this.sendChange(() => ({
        restore: `${this.#form.dataset.awaiting}&${location.search.slice(1)}&${location.hash.slice(1)}`,
        step,
        framing: embedQuery,
      }));
    }
  }

  /** The link of the run on screen, as one query string. */
  get link() {
    return /** @type {HTMLInputElement} */ (findElement(this.#form, "#was")).value;
  }

  /**
   * Queues a request. While the server is unreachable it is retried.
   * @param {() => Record<string, string> | undefined} createFields called at the head of the queue; returns the
   *   request's fields, or nothing to cancel it
   * @param {SendOptions} options
   * @returns {Promise<string>} the server's error message, or an empty string on success
   */
  sendChange(createFields, options = {}) {
    return this.#enqueueTask(async () => {
      const fields = createFields();
      if (!fields) return "";
      // An uploaded table replaces the data that a rejected value was typed for.
      if ("changes" in fields) this.discardRejectedValues();
      const errorMessage = await this.#postFields(fields, Boolean(options.keepsStep));
      if (errorMessage && this.queueLength > 1) this.#notices.add(errorMessage); // the next response erases the error
      return errorMessage;
    }, options);
  }

  /**
   * Resolves when the queue is empty.
   * @returns {Promise<boolean>} false if the server rejected the last change that was awaited
   */
  async waitForQueue() {
    let errorMessage;
    while (this.queueLength) errorMessage = await this.#queue;
    return !errorMessage;
  }

  /** The next response shows the run's own values in place of those that the server rejected. */
  discardRejectedValues() {
    this.#values.rejected.clear();
  }

  /**
   * Shows a message until the user's next action.
   * @param {string} message
   */
  showNotice(message) {
    this.#notices.add(message);
    this.#renderNotices();
  }

  /**
   * @param {() => Promise<string>} task
   * @param {SendOptions} options
   */
  #enqueueTask(task, { isBackground = false } = {}) {
    if (!isBackground) this.#clearNotices();
    this.#queuedSliderChange = undefined;
    this.#addToQueueLength(1);
    const result = this.#queue.then(task).finally(() => this.#addToQueueLength(-1));
    this.#queue = result.catch(reportError);
    return result;
  }

  /** @param {number} delta */
  #addToQueueLength(delta) {
    this.queueLength += delta;
    this.#form.toggleAttribute("data-pending", this.queueLength > 0);
    this.dispatchEvent(new Event("queue"));
  }

  /**
   * Posts `fields`, and retries while the server is unreachable or a proxy reports it unavailable.
   * @param {Record<string, string>} fields
   * @param {boolean} keepsStep
   * @returns {Promise<string>} the server's error message, or an empty string on success
   */
  async #postFields(fields, keepsStep) {
    const player = this.#player;
    this.#request = { fields, keepsStep, link: this.link, position: player.position };
    player.run?.frameCache.setPrefetchPaused(true); // frame requests would compete with this one
    let status = await this.#triggerRequest();
    while (status >= HTTP_BAD_GATEWAY || !status) {
      player.showStatus("unsent");
      await sleep(RETRY_DELAY_MS * (0.5 + Math.random()));
      status = await this.#triggerRequest();
    }
    player.run?.frameCache.setPrefetchPaused(false);
    player.showStatus(hasRenderedForm(status) ? "" : "refused");
    if (status === HTTP_OK) return "";
    const errorElement =
      status === HTTP_INVALID_PARAMS
        ? findElement(this.#form, "#form-errors")
        : findElement(player.root, "[data-status]");
    return errorElement.textContent.trim();
  }

  /** @returns {Promise<number>} the response's status, or 0 if there was none */
  async #triggerRequest() {
    const htmx = await loadHtmx();
    if (!htmx) return 0;
    htmx.process(this.#form);
    return new Promise((resolve) => {
      const handleCompletion = (/** @type {Event} */ event) =>
        resolve(getHtmxContext(event).response?.status ?? 0);
      this.#form.addEventListener("htmx:finally:request", handleCompletion, { once: true });
      this.#form.dispatchEvent(new Event("rerun"));
    });
  }

  /**
   * Queues the field's current value. Consecutive values from one slider are merged.
   * @param {Field} field
   */
  #commitField(field, isSlider = false) {
    const values = this.#values;
    const change = { name: field.name, value: getValue(field) };
    values.drafts.delete(change.name);
    if (isSlider && this.#queuedSliderChange?.name === change.name) {
      this.#queuedSliderChange.value = change.value;
      return;
    }
    values.pending.push(change);
    this.#enqueueTask(async () => {
      if (this.#queuedSliderChange === change) this.#queuedSliderChange = undefined;
      const rejected = change.name === "preset" ? {} : values.getRejectedValues();
      const fields = { ...rejected, [change.name]: change.value };
      this.discardRejectedValues();
      this.isSliderChange = isSlider;
      const errorMessage = await this.#postFields(fields, Object.keys(rejected).length > 0);
      this.isSliderChange = false;
      values.pending.shift();
      if (errorMessage) values.setRejected(fields);
      values.restoreValues();
      return errorMessage;
    });
    if (isSlider) this.#queuedSliderChange = change;
  }

  /** Keeps a link's rejected values, and whatever was entered before this script loaded. */
  #adoptInitialValues() {
    const fields = this.#values.getFields();
    if (this.#form.querySelector(".error")) {
      const [requested, accepted] = [new URLSearchParams(location.search), new URLSearchParams(this.link)];
      const rejectedFields = fields.filter(({ name }) => requested.has(name) && !accepted.has(name));
      this.#values.setRejected(
        Object.fromEntries(rejectedFields.map((field) => [field.name, getDefaultValue(field)])),
      );
    }
    for (const field of fields.filter((field) => getValue(field) !== getDefaultValue(field))) {
      if (field === document.activeElement && isTextField(field))
        this.#values.drafts.set(field.name, field.value);
      else this.#commitField(field);
    }
    this.#revealErrors();
  }

  #listenToFields() {
    const [form, values] = [this.#form, this.#values];
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("keydown", ({ key, target }) => {
      // Blurring commits the field, and lets the arrow keys reach the player.
      if (key === "Enter" && target instanceof HTMLInputElement && target.type === "text") target.blur();
    });
    form.addEventListener("input", ({ target }) => {
      if (isField(target) && isTextField(target)) values.drafts.set(target.name, target.value);
      if (!(target instanceof HTMLInputElement && target.dataset.slides)) return;
      const field = /** @type {HTMLInputElement} */ (findElement(form, `#${target.dataset.slides}`));
      const numberFormat = { useGrouping: false, maximumFractionDigits: 8 };
      field.value = target.valueAsNumber.toLocaleString(document.documentElement.lang, numberFormat);
      this.#commitField(field, true);
    });
    form.addEventListener("change", ({ target }) => {
      if (isField(target) && !this.#isSwapping) this.#commitField(target);
    });
    // A field fires no change event if it ends with the value that it had on focus, which a response may have outdated.
    form.addEventListener("focusout", ({ target }) => {
      if (!isField(target) || this.#isSwapping || !values.drafts.has(target.name)) return;
      if (this.queueLength || target.value !== getDefaultValue(target)) this.#commitField(target);
      else values.drafts.delete(target.name);
    });
  }

  #listenToHtmx() {
    const [form, player] = [this.#form, this.#player];
    /** @type {Element | null} */
    let focusedElement = null;
    form.addEventListener("htmx:config:request", (event) => {
      if (!this.#request) return;
      const { fields, keepsStep, link, position } = this.#request;
      /** @type {FormData} */
      const body = getHtmxContext(event).request.body;
      for (const name of [...body.keys()]) body.delete(name);
      // A change made at the last step opens the new run at its last step. Any other opens it at step 0.
      const step = formatStep(keepsStep || position === Infinity ? position : 0);
      const editing = this.isEditing ? "yes" : "";
      const hasTools = player.root.querySelector("[data-tools]") ? "yes" : "";
      const bodyFields = { was: link, step, editing, has_tools: hasTools, ...fields };
      for (const [name, value] of Object.entries(bodyFields)) body.set(name, value);
    });
    form.addEventListener("htmx:after:request", (event) => {
      if (!hasRenderedForm(getHtmxContext(event).response.status)) event.preventDefault();
    });
    form.addEventListener("htmx:before:swap", () => {
      this.#isSwapping = true;
      focusedElement = document.activeElement;
    });
    form.addEventListener("htmx:after:swap", () => {
      if (isField(focusedElement) && focusedElement !== document.activeElement) {
        const field = this.#values.findField(focusedElement.name);
        if (field) field.focus({ preventScroll: true });
        else if (this.#values.drafts.has(focusedElement.name)) this.#commitField(focusedElement);
      }
      this.#isSwapping = false;
      if (!this.#request?.fields.trained) this.#revealErrors();
      this.#values.restoreValues();
      for (const notice of form.querySelectorAll("[data-notices] p")) this.#notices.add(notice.textContent);
      this.#renderNotices();
      const pythonTab = /** @type {HTMLInputElement | null} */ (
        document.querySelector("[name=code][value=python]")
      );
      if (pythonTab && this.#isPythonTabSelected) pythonTab.checked = true;
      player.loadRun(this.#getStepOverride());
    });
  }

  /** The step to open in place of the one in the response, which is outdated if the user has moved since. */
  #getStepOverride() {
    const [request, player] = [this.#request, this.#player];
    if (!request || "step" in request.fields || player.root.querySelector("[data-quiz]")) return undefined;
    const hasMoved = player.position !== request.position && !player.isPlaying;
    return request.keepsStep || hasMoved || request.link === this.link ? player.position : undefined;
  }

  /** Opens the popover of further settings if it has an invalid field. */
  #revealErrors() {
    /** @type {HTMLElement | null} */ (
      this.#form.querySelector("[popover]:has([aria-invalid])")
    )?.togglePopover(true);
  }

  /** Notices from a burst of queued changes accumulate, so that a later response does not hide one. */
  #clearNotices() {
    if (this.queueLength || !this.#notices.size) return;
    this.#notices.clear();
    this.#renderNotices();
  }

  #renderNotices() {
    findElement(this.#form, "[data-notices]").replaceChildren(
      ...[...this.#notices].map((text) => createElement("p", text)),
    );
  }
}

/** @param {Field} field */
function isTextField(field) {
  return field.matches("[type=text], textarea");
}

/**
 * Whether a response with this status holds the form, which htmx must swap in.
 * @param {number} status
 */
function hasRenderedForm(status) {
  return status === HTTP_OK || status === HTTP_INVALID_PARAMS;
}

/** @param {Event} event */
function getHtmxContext(event) {
  return /** @type {CustomEvent} */ (event).detail.ctx;
}
