// The share dialog. It is a separate bundle, which loads when the dialog first opens.
/** @import { Player } from "../player/player.js" */
import { isDarkTheme } from "../color-scheme.js";
import { findElement, findElements } from "../dom.js";
import { buildRunUrl } from "../player/run-url.js";
import { importVendorModule } from "../static-url.js";
import { clamp } from "../utils.js";
import { downloadExport } from "./exports.js";
import { buildSnippet } from "./snippets.js";

const MAX_QR_CODE_LENGTH = 1200; // characters that a phone can still scan from a projector
const COPIED_LABEL_DURATION_MS = 1500;
const LOOPBACK_HOSTS = ["127.0.0.1", "localhost", "[::1]"];

const template = /** @type {HTMLTemplateElement} */ (findElement(document, "[data-share-dialog]"));
template.replaceWith(template.content);
const dialog = /** @type {HTMLDialogElement} */ (findElement(document, "#share"));
const form = /** @type {HTMLFormElement} */ (findElement(dialog, "[data-options]"));
let previewIframe = /** @type {HTMLIFrameElement} */ (findElement(dialog, "iframe"));
/** @type {Record<string, string>} */
const messages = JSON.parse(String(dialog.dataset.words));

/** @param {string} selector */
const findInput = (selector) => /** @type {HTMLInputElement} */ (findElement(dialog, selector));

new ResizeObserver(([{ contentRect }]) => {
  previewIframe.style.scale = String(contentRect.width / Number(previewIframe.width));
}).observe(findElement(dialog, ".preview"));
findElement(dialog, "[data-close]").onclick = () => dialog.close();
dialog.addEventListener("close", () => previewIframe.contentWindow?.location.replace("about:blank"));
form.onsubmit = (event) => event.preventDefault();
findElement(dialog, "[data-local]").hidden = !LOOPBACK_HOSTS.includes(location.hostname);

for (const button of findElements(dialog, "[data-copy]")) {
  const label = button.textContent;
  button.onclick = () => {
    findInput(`[data-${button.dataset.copy}]`).select();
    document.execCommand("copy"); // navigator.clipboard needs HTTPS, which a classroom server may lack
    button.textContent = messages.copied;
    setTimeout(() => button.replaceChildren(label), COPIED_LABEL_DURATION_MS);
  };
}

/** @param {string} url */
async function renderQrCode(url) {
  const isScannable = url.length <= MAX_QR_CODE_LENGTH;
  findElement(dialog, "[data-qr-text]").textContent = isScannable
    ? url.split("?")[0]
    : messages.tooLongForCode;
  const svg = isScannable ? (await importVendorModule("uqr")).renderSVG(url, { border: 3 }) : "";
  findElement(dialog, "[data-qr]").innerHTML = svg;
}

/**
 * Initialises the form from the page's panels, language, step size and theme.
 * @param {Player} player
 */
function initializeOptions(player) {
  for (const slot of ["main", "beside", "side"]) {
    const checkbox = findInput(`[name=panels][value=${slot}]`);
    const panel = player.root.querySelector(`[data-panel^=${slot}]`);
    const label = /** @type {HTMLElement} */ (checkbox.parentElement);
    label.replaceChildren(checkbox, ` ${panel?.ariaLabel ?? ""}`);
    label.hidden = !panel;
  }
  const values = {
    from: 0,
    to: player.run?.manifest.opening ? "" : player.lastStep,
    lang: document.documentElement.lang,
    by: player.isIterationMode ? "iteration" : "",
  };
  for (const [name, value] of Object.entries(values)) findInput(`[name=${name}]`).value = String(value);
  const isFirstOpening = !previewIframe.src;
  if (isFirstOpening) findInput("[name=theme]").value = isDarkTheme() ? "dark" : "light";
}

/**
 * Reads the form. `steps` lists the steps that the embed can show, and `initialStep` is the one it opens at.
 * @param {Player} player
 * @param {Manifest} manifest
 * @param {boolean} hasExplicitStep whether the user has typed the initial step
 */
function readOptions(player, manifest, hasExplicitStep) {
  const formData = new FormData(form);
  /** @type {(name: string, defaultStep: number) => number} */
  const readStep = (name, defaultStep) => {
    const text = String(formData.get(name)).trim();
    return /^\d+$/.test(text) ? clamp(Number(text), 0, player.lastStep) : defaultStep;
  };
  const [first, last] = [readStep("from", 0), readStep("to", player.lastStep)].sort((a, b) => a - b);
  // An embed that opens at its last step cannot step forward, so that is never the default.
  const defaultStep = player.step >= first && player.step < last ? player.step : first;
  const initialStep = hasExplicitStep ? clamp(readStep("step", first), first, last) : defaultStep;
  const embedUrl = buildEmbedUrl(player, manifest, formData, { first, last, initialStep });

  const candidateSteps = formData.get("by")
    ? manifest.iterationEnds
    : Array.from({ length: manifest.steps }, (_, index) => index);
  const steps = [...new Set([first, ...candidateSteps.filter((step) => step > first && step < last), last])];
  // Images are exported from the preview, so it shows the page's step until the user chooses steps.
  const previewUrl = new URL(embedUrl);
  const isWholeRun = first === 0 && last === player.lastStep;
  const previewStep = isWholeRun && !hasExplicitStep ? player.step : initialStep;
  if (previewStep !== initialStep) previewUrl.search += `&step=${previewStep}`;
  return { embedUrl, steps, initialStep, previewUrl, previewStep };
}

/**
 * Returns the embed's URL, with only the options that differ from their defaults.
 * @param {Player} player
 * @param {Manifest} manifest
 * @param {FormData} formData
 * @param {{first: number, last: number, initialStep: number}} range
 */
function buildEmbedUrl(player, manifest, formData, { first, last, initialStep }) {
  const url = buildRunUrl(manifest, initialStep === first ? 0 : initialStep);
  url.pathname = `${player.root.dataset.site}embed/${manifest.lesson}`;
  const panels = formData.getAll("panels");
  const hasAllPanels = panels.length === form.querySelectorAll("[name=panels]").length;
  const copiedNames = ["lang", "theme", "controls", "by", "autoplay", "loop"];
  const params = {
    ...Object.fromEntries(copiedNames.map((name) => [name, formData.get(name)])),
    panels: hasAllPanels ? null : panels.join() || "main",
    from: first,
    to: last < player.lastStep ? String(last) : null,
    speed: formData.has("autoplay") ? player.speed : null,
  };
  for (const [name, value] of Object.entries(params)) {
    if (value) url.searchParams.set(name, String(value));
    else url.searchParams.delete(name);
  }
  url.search = url.search.replaceAll("%2C", ",");
  return url;
}

/**
 * Shows the embed code and the hints for the selected host.
 * @param {URL} embedUrl
 * @param {string} pluginUrl
 */
function renderSnippet(embedUrl, pluginUrl) {
  const host = findInput("[name=host]").value;
  const snippet = buildSnippet(host, embedUrl, pluginUrl, document.title);
  findInput("[data-snippet]").value = snippet ?? messages.tooLongForHost;
  findInput("[data-copy=snippet]").disabled = !snippet;
  for (const hint of findElements(dialog, "[data-host]")) hint.hidden = !hint.dataset.host?.includes(host);
}

/**
 * Replaces the iframe, so that the previous document cannot answer messages while `url` loads.
 * @param {URL} url
 */
function loadPreview(url) {
  const iframe = /** @type {HTMLIFrameElement} */ (previewIframe.cloneNode());
  iframe.src = url.href;
  previewIframe.replaceWith(iframe);
  previewIframe = iframe;
}

/** @param {Player} player */
export function openShareDialog(player) {
  if (!player.run) return;
  let { manifest } = player.run;
  const pluginUrl = new URL(`${player.root.dataset.site}reveal-plugin.js`, location.href).href;
  initializeOptions(player);
  let hasExplicitStep = false;
  findInput("[name=step]").oninput = () => {
    hasExplicitStep = true;
  };
  let options = readOptions(player, manifest, hasExplicitStep);

  function applyOptions() {
    options = readOptions(player, manifest, hasExplicitStep);
    if (!hasExplicitStep) findInput("[name=step]").value = String(options.initialStep);
    loadPreview(options.previewUrl);
    findInput("[name=chosen]").placeholder = `${options.steps[0]}-${options.steps.at(-1)}`;
    renderSnippet(options.embedUrl, pluginUrl);
  }
  /** Runs again when the whole run replaces a preview, which has too few steps to export. */
  function applyRun() {
    manifest = player.run?.manifest ?? manifest;
    const runUrl = buildRunUrl(manifest, player.linkStep).href;
    findInput("[data-link]").value = runUrl;
    renderQrCode(runUrl);
    if (!manifest.opening) findInput("[name=to]").value ||= String(player.lastStep);
    for (const button of findElements(dialog, "[data-export]"))
      button.toggleAttribute("disabled", Boolean(manifest.opening));
    applyOptions();
  }
  // A microtask, so that it follows the seek that follows a load.
  const handleLoad = () => queueMicrotask(applyRun);
  player.addEventListener("load", handleLoad);
  dialog.addEventListener("close", () => player.removeEventListener("load", handleLoad), { once: true });
  form.onchange = applyOptions;
  findInput("[name=host]").onchange = () => renderSnippet(options.embedUrl, pluginUrl);
  for (const button of findElements(dialog, "[data-export]")) {
    button.onclick = () => {
      const previewPlayer = previewIframe.contentDocument?.querySelector("[data-player]");
      downloadExport(String(button.dataset.export), {
        dialog,
        messages,
        manifest,
        embedUrl: options.embedUrl,
        steps: options.steps,
        previewStep: Number(previewPlayer?.getAttribute("data-step") ?? options.previewStep),
        speed: player.speed,
      });
    };
  }
  dialog.showModal();
  applyRun();
}
