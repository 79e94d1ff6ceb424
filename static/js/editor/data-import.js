/** @import { Settings } from "../player/settings.js" */
import { findElement } from "../dom.js";

const TYPING_DEBOUNCE_MS = 200;

/**
 * Connects the dialog that imports a file or pasted cells. Each preview uploads the table; the server stores none.
 * @param {HTMLDialogElement} dialog
 * @param {Settings} settings
 */
export function connectDataImport(dialog, settings) {
  const preview = /** @type {HTMLFormElement} */ (findElement(dialog, "[data-preview]"));
  const fileInput = /** @type {HTMLInputElement} */ (findElement(dialog, "[type=file]"));
  const textArea = /** @type {HTMLTextAreaElement} */ (findElement(dialog, "textarea"));
  const errorElement = findElement(dialog, "[data-problem]");
  const fileName = findElement(dialog, "[data-file-name]");
  const formatNames = fileName.textContent;
  let tableBlob = new Blob();
  let latestRequest = new AbortController();
  let query = new URLSearchParams(); // the options of the latest preview
  let typingTimer = 0;

  /** @param {string} [message] */
  function showError(message = "") {
    errorElement.textContent = message;
    errorElement.hidden = !message;
  }

  /** @param {boolean} isBusy */
  function setBusy(isBusy) {
    dialog.setAttribute("aria-busy", String(isBusy));
  }

  async function refreshPreview() {
    latestRequest.abort();
    latestRequest = new AbortController();
    const { signal } = latestRequest;
    const remainingBytes = Number(dialog.dataset.mostBytes) - tableBlob.size;
    showError(remainingBytes < 0 ? dialog.dataset.tooLarge : "");
    setBusy(remainingBytes >= 0);
    if (remainingBytes < 0) return;
    // The server validates the data against the run on screen, or against the default if its link does not fit.
    const link = new Blob([settings.link.length <= remainingBytes ? settings.link : ""]);
    query.set("link_bytes", String(link.size));
    query.set("lang", document.documentElement.lang);
    try {
      const body = new Blob([link, tableBlob]);
      const response = await fetch(`${dialog.dataset.url}?${query}`, { method: "POST", body, signal });
      if (!response.ok) throw new Error(response.statusText);
      replacePreview(preview, await response.text());
    } catch {
      if (signal.aborted) return;
      preview.querySelector("footer")?.remove(); // its button holds the data of the previous options
      showError(dialog.dataset.unsent);
    }
    setBusy(false);
  }

  /** @param {Blob} content */
  function openTable(content) {
    tableBlob = content;
    fileName.textContent = content instanceof File ? content.name : formatNames;
    query = new URLSearchParams();
    latestRequest.abort();
    setBusy(false);
    showError();
    preview.replaceChildren();
    if (!dialog.open) dialog.showModal();
    if (content.size || content instanceof File) refreshPreview();
  }

  findElement(document, "[data-open=data]").onclick = () => {
    dialog.showModal();
    if (tableBlob.size) refreshPreview(); // the settings may have changed
  };
  findElement(dialog, "[data-close]").onclick = () => dialog.close();
  fileInput.onchange = () => {
    if (fileInput.files?.[0]) openTable(fileInput.files[0]);
    fileInput.value = ""; // so that the same file can be chosen again, once it is corrected
  };
  textArea.oninput = () => {
    clearTimeout(typingTimer);
    typingTimer = setTimeout(() => openTable(new Blob([textArea.value])), TYPING_DEBOUNCE_MS);
  };
  document.addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  document.addEventListener("drop", (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    openTable(file);
  });
  document.addEventListener("paste", ({ target, clipboardData }) => {
    const text = clipboardData?.getData("text/plain") ?? "";
    if ((target instanceof Element && target.matches("[type=text], textarea")) || !text.trim().includes("\n"))
      return;
    textArea.value = text;
    openTable(new Blob([text]));
  });

  preview.onchange = ({ target }) => {
    if (!(target instanceof HTMLElement) || preview.inert) return;
    query = readOptions(preview, target);
    refreshPreview();
  };
  preview.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
    if (event.target.type !== "text") return;
    event.preventDefault(); // Enter applies the option, and does not submit the previous preview
    event.target.blur();
    event.target.focus();
  };
  preview.onsubmit = async (event) => {
    event.preventDefault();
    const changes = preview.querySelector("[data-changes]")?.getAttribute("data-changes");
    if (!changes || dialog.getAttribute("aria-busy") === "true") return;
    setBusy(true);
    const errorMessage = await settings.sendChange(() => ({ changes }));
    setBusy(false);
    showError(errorMessage);
    if (errorMessage) errorElement.scrollIntoView({ block: "nearest" });
    else dialog.close();
  };
}

/**
 * The query for the preview's controls. An option that the user never changed is left to auto-detection.
 * @param {HTMLFormElement} preview
 * @param {HTMLElement} changedControl the control that the user just changed
 */
function readOptions(preview, changedControl) {
  const findInput = (/** @type {string} */ name) =>
    /** @type {HTMLInputElement} */ (findElement(preview, `[name=${name}]`));
  const resets = changedControl.dataset.resets ?? "";
  if (changedControl instanceof HTMLInputElement) {
    if ("header" in changedControl.dataset) findInput("header").value = changedControl.checked ? "yes" : "no";
    if ("skip" in changedControl.dataset) findInput("skip").value = changedControl.value.trim() || "0";
    changedControl.defaultValue = changedControl.value; // see replacePreview
  }
  if (changedControl.closest("[data-columns]")) findInput("chosen").disabled = false;
  if (resets.includes("columns")) {
    findInput("chosen").disabled = true;
    for (const select of preview.querySelectorAll("select")) if (select.name === "type") select.value = "";
  }

  const query = new URLSearchParams();
  for (const [name, value] of new FormData(preview)) if (value) query.append(name, String(value));
  for (const checkbox of preview.querySelectorAll("[data-literal]:not(:checked)"))
    query.append("literal", checkbox.getAttribute("value") ?? "");
  if (resets.includes("lines")) for (const name of ["skip", "header"]) query.delete(name);
  return query;
}

/**
 * Sets the HTML, and preserves the focus, text that is being typed, the open options and the scroll offsets.
 * @param {HTMLFormElement} preview
 * @param {string} html
 */
function replacePreview(preview, html) {
  const focusedElement = document.activeElement;
  const isTyping = focusedElement instanceof HTMLInputElement && focusedElement.type === "text";
  const draft =
    isTyping && focusedElement.value !== focusedElement.defaultValue ? focusedElement.value : null;
  const wasOpen = preview.querySelector("details")?.open;
  const findScrollers = () => [...preview.querySelectorAll(".table, fieldset")];
  const offsets = findScrollers().map((element) => [element.scrollLeft, element.scrollTop]);
  preview.inert = true; // removing a focusedElement field fires a change event
  preview.innerHTML = html;
  preview.inert = false;
  if (wasOpen) preview.querySelector("details")?.setAttribute("open", "");
  for (const [index, element] of findScrollers().entries())
    element.scrollTo(offsets[index]?.[0] ?? 0, offsets[index]?.[1] ?? 0);
  const replacement = focusedElement?.id ? document.getElementById(focusedElement.id) : null;
  replacement?.focus();
  if (draft !== null && replacement instanceof HTMLInputElement) {
    replacement.value = draft;
    // A value set by script fires no change event of its own.
    replacement.onblur = () => replacement.dispatchEvent(new Event("change", { bubbles: true }));
  }
}
