/** @import { Player } from "./player.js" */
/** @import { Settings } from "./settings.js" */
import { findElement } from "../dom.js";
import { sleep } from "../utils.js";

const RETRY_DELAY_MS = 2000;

/**
 * While the player has only the preview of a training, polls the server to continue it, then loads the full run.
 * @param {Player} player
 * @param {Settings} settings
 */
export function connectTraining(player, settings) {
  async function completeTraining() {
    const run = player.run;
    if (!run?.manifest.opening) return;
    const progressBar = /** @type {HTMLProgressElement} */ (findElement(run.element, "progress"));
    const link = settings.link;
    const url = `${player.root.dataset.site}progress/${run.manifest.lesson}?lang=${run.manifest.lang}`;
    // Paint the preview first: a local server competes with the browser for the CPU.
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

    let progress = await fetchProgress(url, link);
    while (player.run === run && !progress.error && progress.share < 1) {
      progressBar.value = Math.max(progressBar.value, progress.share); // another replica may report less
      progress = await fetchProgress(url, link);
    }
    if (player.run !== run) return;
    if (progress.error) {
      player.showStatus(progress.error);
      progressBar.parentElement?.remove();
      return;
    }
    // The swap blocks several frames, and rescales the scrubber under the pointer.
    await player.waitForScrubPause();
    const createFields = () => (player.run === run ? { restore: link, trained: "yes" } : undefined);
    await settings.sendChange(createFields, { keepsStep: true, isBackground: true });
  }
  player.addEventListener("load", completeTraining);
  completeTraining();
}

/**
 * Advances the training by one time slice. After a failed request, waits and reports no progress.
 * @param {string} url
 * @param {string} link the run's query string
 * @returns {Promise<{share: number, error?: string}>} `share` is the completed fraction
 */
async function fetchProgress(url, link) {
  const response = await fetch(url, { method: "POST", body: link }).catch(() => undefined);
  if (response?.ok) return response.json();
  await sleep(RETRY_DELAY_MS);
  return { share: 0 };
}
