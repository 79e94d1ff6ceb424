// In early-player.js the build replaces this with a path from `document.currentScript`, which is null later.
const BUNDLE_URL = import.meta.url;

/**
 * The URL of a file under static/. This module and the bundles in static/dist are at the same depth.
 * @param {string} path
 */
export function getStaticUrl(path) {
  return new URL(`../${path}`, new URL(BUNDLE_URL, location.href)).href;
}

/**
 * @param {string} name of an ES module in static/vendor, without its extension
 * @returns {Promise<any>}
 */
export function importVendorModule(name) {
  return import(getStaticUrl(`vendor/${name}.js`));
}

/** Whether this bundle came from the browser's cache. */
export function isBundleCached() {
  const [timing] = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByName(BUNDLE_URL));
  return !timing?.transferSize;
}
