import { findElement } from "./dom.js";
import { getStaticUrl, isBundleCached } from "./static-url.js";
import { sleep } from "./utils.js";

const MIN_REPLACEMENT_DELAY_MS = 300; // after the run has loaded, so that a scrub can start without a stall

/**
 * Applies a lesson page's font faces. Replacing the fallback font lays out the whole page again, so with an empty
 * cache the download starts only when the run is on screen and the player has started.
 * @param {Promise<unknown>} runLoaded
 * @param {() => Promise<void>} waitForScrubPause awaited before the replacement
 */
export async function applyFontFaces(runLoaded, waitForScrubPause) {
  const source = findElement(document, "[data-font-faces]");
  // If this script came from the cache, so will the font.
  if (!isBundleCached()) {
    await runLoaded;
    const minDelay = sleep(MIN_REPLACEMENT_DELAY_MS);
    await new Promise((resolve) => {
      const link = document.createElement("link");
      const href = getStaticUrl(String(source.dataset.fontFaces));
      Object.assign(link, {
        rel: "preload",
        as: "font",
        crossOrigin: "",
        href,
        onload: resolve,
        onerror: resolve,
      });
      document.head.append(link);
    });
    await minDelay;
    await waitForScrubPause();
  }
  // With scripts enabled, the content of a <noscript> is text.
  source.outerHTML = source.textContent;
}
