// The share dialog's export buttons.
import { createElement, findElement } from "../dom.js";
import { captureSteps, encodeGif, encodePng, encodeZip, fetchFontFaces, loadImage } from "./images.js";

const MAX_IMAGES = 300;
const MIN_GIF_DELAY_MS = 50;
const DOWNLOAD_URL_LIFETIME_MS = 60_000;
const NEWLINE_BYTE = 10;
const SERVER_FORMATS = ["html", "csv", "json"];
const SINGLE_IMAGE_FORMATS = ["svg", "png"];

/** An error whose message is translated and shown to the user. */
class ExportError extends Error {}

/**
 * @typedef {object} ExportJob
 * @property {HTMLDialogElement} dialog
 * @property {Record<string, string>} messages translated, with {name} placeholders
 * @property {Manifest} manifest
 * @property {URL} embedUrl
 * @property {number[]} steps the steps that the embed can show
 * @property {number} previewStep
 * @property {number} speed steps per second
 */

/**
 * Parses a list such as "0, 3, 5-8". A span includes only those inner steps that are in `allSteps`.
 * Empty text selects `allSteps`.
 * @param {string} text
 * @param {number[]} allSteps in ascending order
 * @param {Record<string, string>} messages
 */
function parseStepList(text, allSteps, messages) {
  const [first, last] = [allSteps[0], allSteps[allSteps.length - 1]];
  const spans = text
    .replace(/\s*[-–]\s*/g, "-")
    .split(/[,;\s]+/)
    .filter(Boolean);
  const listedSteps = spans.flatMap((span) => {
    const [start, end = start] = span.split("-").map(Number);
    if (!/^\d+(-\d+)?$/.test(span) || start < first || end > last || start > end) {
      throw new ExportError(
        messages.badSteps.replace("{first}", String(first)).replace("{last}", String(last)),
      );
    }
    return [...new Set([start, ...allSteps.filter((step) => step > start && step < end), end])];
  });
  const steps = spans.length ? listedSteps : allSteps;
  if (steps.length > MAX_IMAGES) {
    throw new ExportError(
      messages.tooMany.replace("{count}", String(steps.length)).replace("{limit}", String(MAX_IMAGES)),
    );
  }
  return steps;
}

/**
 * Streams an export from the server. Progress is the fraction of its lines received.
 * @param {string} format one of SERVER_FORMATS
 * @param {ExportJob} job
 * @param {AbortSignal} signal
 * @param {ProgressCallback} onProgress
 */
async function fetchServerExport(format, { embedUrl, manifest }, signal, onProgress) {
  const url = new URL(`../export/${manifest.lesson}.${format}`, embedUrl);
  for (const name of ["lang", "theme"]) url.searchParams.set(name, embedUrl.searchParams.get(name) ?? "");
  const body = `${embedUrl.search.slice(1)}&${embedUrl.hash.slice(1)}`;
  const response = await fetch(url, { method: "POST", body, signal });
  if (!response.ok || !response.body) throw new ExportError((await response.json()).detail[0].message);
  const reader = response.body.getReader();
  /** @type {BlobPart[]} */
  const chunks = [];
  let lineCount = 0;
  for (let result = await reader.read(); !result.done; result = await reader.read()) {
    chunks.push(result.value);
    for (const byte of result.value) {
      if (byte === NEWLINE_BYTE) lineCount++;
    }
    onProgress(lineCount / Number(response.headers.get("passo-lines")));
  }
  return new Blob(chunks);
}

/**
 * Prints `sections`. The print stylesheet hides the rest of the page while the handout has children.
 * @param {Node[]} sections
 */
function printHandout(sections) {
  const handout = findElement(document, "[data-handout]");
  handout.replaceChildren(...sections);
  document.addEventListener("pointerdown", () => handout.replaceChildren(), { once: true });
  print();
}

/**
 * @param {string} format a file extension; any other value prints a handout
 * @param {ExportJob} job
 * @param {AbortSignal} signal
 * @param {ProgressCallback} onProgress
 * @returns {Promise<Blob | undefined>} undefined for a handout
 */
async function createExport(format, job, signal, onProgress) {
  if (SERVER_FORMATS.includes(format)) return fetchServerExport(format, job, signal, onProgress);
  const { dialog, messages } = job;
  const stepList = /** @type {HTMLInputElement} */ (findElement(dialog, "[name=chosen]")).value;
  const steps = SINGLE_IMAGE_FORMATS.includes(format)
    ? [job.previewStep]
    : parseStepList(stepList, job.steps, messages);
  const fontFaces = await fetchFontFaces(JSON.parse(String(dialog.dataset.fonts)));
  const snapshots = captureSteps(findElement(dialog, "iframe"), steps, fontFaces, signal, onProgress);
  if (format === "zip") return encodeZip(snapshots, job.manifest.lesson);
  if (format === "gif") {
    const backgroundColor = job.embedUrl.searchParams.get("theme")?.endsWith("dark") ? "#000" : "#fff";
    return encodeGif(snapshots, Math.max(MIN_GIF_DELAY_MS, 1000 / job.speed), backgroundColor);
  }
  const sections = [createElement("h1", document.title)];
  for await (const snapshot of snapshots) {
    if (format === "png") return encodePng(snapshot);
    if (format === "svg") return new Blob([snapshot.svg], { type: "image/svg+xml" });
    const heading = createElement("h2", `${messages.step} ${snapshot.step}`);
    sections.push(createElement("section", heading, await loadImage(snapshot)));
  }
  printHandout(sections);
  return undefined;
}

/**
 * Runs `task` with the dialog's progress bar, Cancel button and error line. Does nothing if one is running.
 * @param {ExportJob} job
 * @param {(signal: AbortSignal, onProgress: ProgressCallback) => Promise<unknown>} task
 */
async function runWithProgress({ dialog, messages }, task) {
  if (dialog.ariaBusy === "true") return;
  const progressRow = findElement(dialog, "[data-progress]");
  const progressBar = /** @type {HTMLProgressElement} */ (findElement(progressRow, "progress"));
  const errorElement = findElement(dialog, "[data-problem]");
  const abortController = new AbortController();
  findElement(progressRow, "[data-cancel]").onclick = () => abortController.abort();
  dialog.addEventListener("close", () => abortController.abort(), { once: true });
  progressBar.removeAttribute("value");
  progressRow.hidden = false;
  errorElement.hidden = true;
  dialog.ariaBusy = "true";
  try {
    await task(abortController.signal, (fraction) => {
      progressBar.value = fraction;
    });
  } catch (error) {
    errorElement.textContent = error instanceof ExportError ? error.message : messages.failed;
    errorElement.hidden = abortController.signal.aborted;
  }
  progressRow.hidden = true;
  dialog.ariaBusy = "false";
}

/**
 * @param {string} format
 * @param {ExportJob} job
 */
export function downloadExport(format, job) {
  return runWithProgress(job, async (signal, onProgress) => {
    const file = await createExport(format, job, signal, onProgress);
    if (!file) return;
    const stepSuffix = SINGLE_IMAGE_FORMATS.includes(format) ? `-${job.previewStep}` : "";
    const link = Object.assign(document.createElement("a"), {
      href: URL.createObjectURL(file),
      download: `${job.manifest.lesson}${stepSuffix}.${format}`,
    });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_URL_LIFETIME_MS);
  });
}
