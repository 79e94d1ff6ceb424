import { findElements } from "../dom.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

const FIELD_SELECTOR = ".setting [name]:not([type=hidden])";

/**
 * The form's values that the server has not accepted. `restoreValues` reapplies them after a response.
 */
export class FieldValues {
  /** @type {Map<string, string>} typed, in a field that still has the focus */
  drafts = new Map();
  /** @type {{name: string, value: string}[]} committed and awaiting a response, oldest first */
  pending = [];
  /** @type {Map<string, {value: string, error: Element | null}>} rejected, and posted again with the next field */
  rejected = new Map();
  #form;

  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.#form = form;
  }

  /** @returns {Field[]} */
  getFields() {
    return findElements(this.#form, FIELD_SELECTOR);
  }

  /** @param {string} name */
  findField(name) {
    return this.getFields().find((field) => field.name === name);
  }

  /**
   * Replaces the rejected values, and keeps each one's error message from the form.
   * @param {Record<string, string>} values
   */
  setRejected(values) {
    this.rejected.clear();
    for (const [name, value] of Object.entries(values)) {
      const field = this.findField(name);
      if (!field || name === "preset") continue;
      const error = document.getElementById(`${field.id}-error`)?.cloneNode(true) ?? null;
      this.rejected.set(name, { value, error: /** @type {Element | null} */ (error) });
    }
  }

  /** The rejected values whose fields are still in the form. */
  getRejectedValues() {
    const entries = [...this.rejected].filter(([name]) => this.findField(name));
    return Object.fromEntries(entries.map(([name, { value }]) => [name, value]));
  }

  /** Sets each field's `value` property. htmx morphs only attributes, which a field ignores once edited. */
  restoreValues() {
    for (const field of this.getFields()) {
      const rejected = this.rejected.get(field.name);
      const pending = this.pending.findLast(({ name }) => name === field.name);
      setValue(
        field,
        this.drafts.get(field.name) ?? pending?.value ?? rejected?.value ?? getDefaultValue(field),
      );
      if (rejected?.error && !field.hasAttribute("aria-invalid")) {
        field.setAttribute("aria-invalid", "true");
        field.setAttribute("aria-describedby", rejected.error.id);
        field.after(rejected.error.cloneNode(true));
      }
      const slider = this.#form.querySelector(`[data-slides="${field.id}"]`);
      if (slider instanceof HTMLInputElement) slider.value = field.value.replace(",", ".");
    }
  }
}

/**
 * @param {EventTarget | null} target
 * @returns {target is Field}
 */
export function isField(target) {
  return target instanceof Element && target.matches(FIELD_SELECTOR);
}

/** @param {Field} field */
export function getValue(field) {
  return isCheckbox(field) ? String(field.checked) : field.value;
}

/**
 * The value that the server rendered.
 * @param {Field} field
 */
export function getDefaultValue(field) {
  if (!(field instanceof HTMLSelectElement))
    return isCheckbox(field) ? String(field.defaultChecked) : field.defaultValue;
  return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0]).value;
}

/**
 * @param {Field} field
 * @param {string} value
 */
function setValue(field, value) {
  if (isCheckbox(field)) field.checked = value === "true";
  else if (field.value !== value) field.value = value; // an assignment would move the caret
}

/**
 * @param {Field} field
 * @returns {field is HTMLInputElement & {type: "checkbox"}}
 */
function isCheckbox(field) {
  return field.type === "checkbox";
}
