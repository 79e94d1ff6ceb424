/** @import { ChartActivation } from "./chart-activation.js" */
import { findElement } from "../dom.js";
import { getStaticUrl } from "../static-url.js";

/** @type {Map<string, Promise<PlotlyLibrary>>} by bundle name */
const libraryPromises = new Map();
/** @type {Map<string, Promise<unknown>>} by bundle name */
const downloadPromises = new Map();

export const PLOTLY_CONFIG = {
  displayModeBar: false,
  showSendToCloud: false,
  showTips: false,
  doubleClick: "reset",
  showAxisDragHandles: false,
  showAxisRangeEntryBoxes: false,
};

/**
 * Loads a Plotly bundle for a chart. The download, the evaluation and the caller's drawing each start only while
 * the chart is active. If the bundle is unavailable the promise never settles, so the poster stays.
 * @param {"plotly" | "plotly-3d"} name
 * @param {ChartActivation} activation
 */
export async function loadPlotly(name, activation) {
  await activation.waitUntilActive();
  if (!libraryPromises.has(name)) {
    await downloadBundle(name);
    await activation.waitUntilActive();
  }
  const library = await evaluateBundle(name);
  await activation.waitUntilActive();
  return library;
}

/** @param {string} name */
function downloadBundle(name) {
  const promise =
    downloadPromises.get(name) ??
    new Promise((resolve) => {
      if (!document.querySelector("[data-site]")) return; // a standalone export has no server
      const link = document.createElement("link");
      Object.assign(link, { rel: "preload", as: "script", href: getStaticUrl(`vendor/${name}.js`) });
      link.onload = resolve;
      link.onerror = () => downloadPromises.delete(name); // the next call retries
      document.head.append(link);
    });
  downloadPromises.set(name, promise);
  return promise;
}

/** @param {string} name */
function evaluateBundle(name) {
  const promise =
    libraryPromises.get(name) ??
    new Promise((resolve) => {
      const script = document.createElement("script");
      script.src = getStaticUrl(`vendor/${name}.js`);
      // Both bundles define window.Plotly, so it is read as soon as each one loads.
      script.onload = () => resolve(/** @type {any} */ (window).Plotly);
      script.onerror = () => libraryPromises.delete(name); // the next call retries
      document.head.append(script);
    });
  libraryPromises.set(name, promise);
  return promise;
}

/**
 * Parses the Plotly figure in `root`, with each CSS variable replaced by its colour in the current theme.
 * @param {HTMLElement} root
 * @param {HTMLElement} probe a connected element, whose `color` is set temporarily to resolve the variables
 */
export function parseThemedFigure(root, probe) {
  /** @type {Record<string, string>} */
  const colors = {};
  const json = findElement(root, "[data-figure]").textContent.replace(/var\(--[\w-]+\)/g, (variable) => {
    if (!colors[variable]) {
      probe.style.color = variable;
      colors[variable] = getComputedStyle(probe).color;
    }
    return colors[variable];
  });
  probe.style.color = "";
  return JSON.parse(json);
}
