// Captures an embed's steps as SVG snapshots, and encodes them as PNG, ZIP or GIF.
import { findElement } from "../dom.js";
import { getStaticUrl, importVendorModule } from "../static-url.js";
import { sleep } from "../utils.js";
import { flattenToSvg } from "./flatten.js";

/** @typedef {{svg: string, width: number, height: number}} Snapshot */

const FONT_LOAD_DELAY_MS = 30;
const SEEK_RETRY_MS = 250;
const LAYOUT_FRAME_COUNT = 3;
const PNG_SCALE = 2; // image pixels per CSS pixel
const OPAQUE_WHITE = 0xffffffff;

/**
 * Returns @font-face rules that hold the fonts as data URLs.
 * @param {Record<string, string>} unicodeRanges by font file
 */
export async function fetchFontFaces(unicodeRanges) {
  const rules = Object.entries(unicodeRanges).map(async ([file, unicodeRange]) => {
    const response = await fetch(getStaticUrl(file));
    const bytes = new Uint8Array(await response.arrayBuffer());
    const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    return `@font-face{font-family:Inter;font-weight:100 900;font-display:swap;src:url(data:font/woff2;base64,${base64});unicode-range:${unicodeRange}}`;
  });
  return (await Promise.all(rules)).join("");
}

/**
 * Pauses the embed, and resolves once it has rendered `step`.
 * @param {HTMLIFrameElement} iframe
 * @param {number} step
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
function seekEmbed(iframe, step, signal) {
  const listeners = new AbortController();
  const postSeek = () => iframe.contentWindow?.postMessage({ passo: "seek", step }, "*");
  const retryTimer = setInterval(postSeek, SEEK_RETRY_MS); // the embed may still be loading
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason), { signal: listeners.signal });
    /** @param {MessageEvent} event */
    const handleMessage = ({ source, data }) => {
      if (source === iframe.contentWindow && data.drawn && data.step === step) resolve(undefined);
    };
    addEventListener("message", handleMessage, { signal: listeners.signal });
    iframe.contentWindow?.postMessage({ passo: "pause" }, "*");
    postSeek();
  }).finally(() => {
    listeners.abort();
    clearInterval(retryTimer);
  });
}

/**
 * Yields a snapshot of each of `steps`, without the embed's controls.
 * @param {HTMLIFrameElement} iframe a same-origin embed
 * @param {number[]} steps
 * @param {string} fontFaces CSS
 * @param {AbortSignal} signal
 * @param {ProgressCallback} onProgress
 * @returns {AsyncGenerator<Snapshot & {step: number}>}
 */
export async function* captureSteps(iframe, steps, fontFaces, signal, onProgress) {
  await seekEmbed(iframe, steps[0], signal);
  const embedDocument = /** @type {Document} */ (iframe.contentDocument);
  embedDocument.documentElement.classList.add("exporting");
  try {
    await embedDocument.fonts.ready;
    // Hiding the controls resizes the panels, and a diagram's ResizeObserver reacts one frame later.
    for (let count = 0; count < LAYOUT_FRAME_COUNT; count++) await new Promise(requestAnimationFrame);
    for (const [index, step] of steps.entries()) {
      await seekEmbed(iframe, step, signal);
      yield { ...flattenToSvg(findElement(embedDocument, ".screen"), fontFaces), step };
      onProgress((index + 1) / steps.length);
    }
  } finally {
    embedDocument.documentElement.classList.remove("exporting");
  }
}

/**
 * Returns a decoded image, whose `src` is an object URL.
 * @param {Snapshot} snapshot
 */
export async function loadImage({ svg }) {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  await image.decode();
  // The SVG's second font starts loading only after its layout, and fires no event.
  await sleep(FONT_LOAD_DELAY_MS);
  return image;
}

/**
 * Draws `snapshot` on a new canvas, and returns the canvas's context.
 * @param {Snapshot} snapshot
 * @param {number} scale image pixels per CSS pixel
 */
async function rasterizeSnapshot(snapshot, scale, backgroundColor = "transparent") {
  const canvas = new OffscreenCanvas(snapshot.width * scale, snapshot.height * scale);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  context.fillStyle = backgroundColor;
  context.fillRect(0, 0, canvas.width, canvas.height);
  const image = await loadImage(snapshot);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return context;
}

/** @param {Snapshot} snapshot */
export async function encodePng(snapshot) {
  const { canvas } = await rasterizeSnapshot(snapshot, PNG_SCALE);
  return canvas.convertToBlob();
}

/**
 * Archives PNGs numbered from 0 with no padding, as Beamer's \multiinclude and \animategraphics expect.
 * @param {AsyncIterable<Snapshot>} snapshots
 * @param {string} baseName
 */
export async function encodeZip(snapshots, baseName) {
  /** @type {[string, Uint8Array][]} */
  const files = [];
  for await (const snapshot of snapshots) {
    const png = await encodePng(snapshot);
    files.push([`${baseName}-${files.length}.png`, new Uint8Array(await png.arrayBuffer())]);
  }
  const { zipSync } = await importVendorModule("fflate");
  return new Blob([zipSync(Object.fromEntries(files), { level: 0 })]);
}

/**
 * @param {AsyncIterable<Snapshot>} snapshots
 * @param {number} delayMs per image
 * @param {string} backgroundColor replaces transparency, because GIF has no alpha channel
 */
export async function encodeGif(snapshots, delayMs, backgroundColor) {
  const { GIFEncoder, quantize, applyPalette } = await importVendorModule("gifenc");
  const encoder = GIFEncoder();
  for await (const snapshot of snapshots) {
    const context = await rasterizeSnapshot(snapshot, 1, backgroundColor);
    const { data, width, height } = context.getImageData(0, 0, snapshot.width, snapshot.height);
    // White has its own palette entry: quantisation would merge the panels' white with the page's grey.
    const palette = [...quantize(data, 255), [255, 255, 255]];
    const paletteIndices = applyPalette(data, palette);
    new Uint32Array(data.buffer).forEach((pixel, index) => {
      if (pixel === OPAQUE_WHITE) paletteIndices[index] = palette.length - 1;
    });
    encoder.writeFrame(paletteIndices, width, height, { palette, delay: delayMs });
  }
  encoder.finish();
  return new Blob([encoder.bytes()], { type: "image/gif" });
}
