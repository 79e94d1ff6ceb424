import { getStaticUrl } from "../static-url.js";

/** @type {Promise<Htmx | undefined> | undefined} */
let libraryPromise;

/**
 * Loads htmx once. Stepping does not need it, so a page starts without it.
 * @returns {Promise<Htmx | undefined>} undefined if the download failed; the next call retries it
 */
export function loadHtmx() {
  libraryPromise ??= new Promise((resolve) => {
    const script = document.createElement("script");
    script.src = getStaticUrl("vendor/htmx.js");
    script.onload = () => resolve(window.htmx);
    script.onerror = () => {
      libraryPromise = undefined;
      resolve(undefined);
    };
    document.head.append(script);
  });
  return libraryPromise;
}
