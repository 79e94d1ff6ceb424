/** @import { Player } from "./player.js" */
/** @import { Settings } from "./settings.js" */
import { findElements } from "../dom.js";

const URL_THROTTLE_MS = 350; // Safari allows 100 calls of replaceState in 30 seconds

/**
 * Keeps the page's URL, and the links marked `data-keeps-run`, in sync with the current run and step.
 * @param {Player} player
 * @param {Settings | null} settings
 */
export function connectRunUrl(player, settings) {
  let isThrottled = false;
  let isStale = false;
  let scrubTimer = 0;
  /** @type {HTMLAnchorElement | undefined} the last link clicked while changes were queued */
  let deferredLink;

  function updatePageUrl() {
    isStale = isThrottled;
    if (isThrottled || !player.run) return;
    const url = buildRunUrl(player.run.manifest, player.linkStep);
    if (url.href === location.href) return;
    history.replaceState(null, "", url);
    for (const link of findRunLinks()) updateLinkUrl(link, url);
    isThrottled = true;
    setTimeout(() => {
      isThrottled = false;
      if (isStale) updatePageUrl();
    }, URL_THROTTLE_MS);
  }
  player.addEventListener("seek", () => {
    // replaceState costs as much as a frame, so it waits for a pause in scrubbing.
    clearTimeout(scrubTimer);
    if (player.isScrubbing) scrubTimer = setTimeout(updatePageUrl, URL_THROTTLE_MS);
    else updatePageUrl();
  });
  player.addEventListener("load", () => {
    isThrottled = false;
  });

  for (const link of findRunLinks()) {
    updateLinkUrl(link, new URL(location.href));
    link.addEventListener("click", async (event) => {
      if (player.run) updateLinkUrl(link, buildRunUrl(player.run.manifest, player.linkStep));
      if (!settings?.queueLength || !isPlainClick(event)) return;
      // The link must include the queued changes. A rejected change cancels the navigation, so its error stays.
      event.preventDefault();
      deferredLink = link;
      const isAccepted = await settings.waitForQueue();
      if (deferredLink !== link) return;
      deferredLink = undefined;
      if (isAccepted) link.click();
    });
  }

  // The early player may have moved before this bundle arrived.
  if (player.run && player.step !== player.run.manifest.step) updatePageUrl();

  // The URL fragment may hold the run's data, so the link to the notes must not change it.
  document.querySelector("[data-notes]")?.addEventListener("click", (event) => {
    event.preventDefault();
    document.getElementById("notes")?.scrollIntoView({ behavior: "smooth" });
  });
  addEventListener("hashchange", () => {
    if (location.hash.startsWith("#data=")) location.reload();
  });
}

/**
 * Whether no modifier key redirects the click to another tab or window.
 * @param {MouseEvent} event
 */
export function isPlainClick(event) {
  return !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
}

/**
 * Returns the page's URL with its run parameters replaced by those of `manifest`, at `step`.
 * @param {Manifest} manifest
 * @param {number} step
 */
export function buildRunUrl(manifest, step) {
  const url = new URL(location.href);
  const pageParams = new URLSearchParams(url.search);
  const secondRunNames = [...pageParams.keys()].filter((name) => name.startsWith("vs."));
  for (const name of [...manifest.names, ...secondRunNames, "step"]) pageParams.delete(name);
  url.search = [manifest.query, step ? `step=${formatStep(step)}` : "", String(pageParams)]
    .filter(Boolean)
    .join("&");
  url.hash = manifest.query.includes("data=fragment") ? `data=${manifest.params.data}` : "";
  return url;
}

/**
 * A `Player.position` as the server's `step` parameter.
 * @param {number} position
 */
export function formatStep(position) {
  return position === Infinity ? "last" : String(position);
}

/** @returns {HTMLAnchorElement[]} */
function findRunLinks() {
  return findElements(document, "[data-keeps-run]");
}

/**
 * Copies the query and fragment of `runUrl` to `link`, with the link's own language and mode.
 * @param {HTMLAnchorElement} link
 * @param {URL} runUrl
 */
function updateLinkUrl(link, runUrl) {
  const query = new URLSearchParams(runUrl.search);
  query.set("lang", link.hreflang || document.documentElement.lang);
  const mode = link.dataset.keepsRun;
  if (mode) {
    query.delete("step"); // each mode numbers its steps differently
    query.set("mode", mode);
  }
  link.search = String(query);
  link.hash = runUrl.hash;
}
