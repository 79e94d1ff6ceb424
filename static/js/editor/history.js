/** @import { Player } from "../player/player.js" */
/** @import { Settings } from "../player/settings.js" */

import { findElement } from "../dom.js";
import { formatStep, isPlainClick } from "../player/run-url.js";
import { saveHistory, takeSavedHistory } from "./history-transfer.js";

const MAX_ENTRIES = 100;
const SLIDER_MERGE_MS = 700; // a slider's changes this close together are undone as one

/**
 * Undo and redo for every change of run. An entry is a run's link and the `Player.position` at which it was left.
 * @param {Player} player
 * @param {Settings} settings
 */
export function connectHistory(player, settings) {
  const buttons = {
    undo: /** @type {HTMLButtonElement} */ (findElement(document, "[data-history=undo]")),
    redo: /** @type {HTMLButtonElement} */ (findElement(document, "[data-history=redo]")),
  };
  const stacks = takeSavedHistory();
  let currentEntry = player.run && { link: settings.link, position: player.position };
  let isRestoring = false;
  let lastSliderTime = -Infinity;

  function updateButtons() {
    // A change that is still in the queue can be undone too.
    buttons.undo.disabled = !stacks.undo.length && !settings.queueLength;
    buttons.redo.disabled = !stacks.redo.length;
  }

  updateButtons();
  settings.addEventListener("queue", updateButtons);
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("[data-keeps-run]:not([target])");
    if (link instanceof HTMLElement && isPlainClick(event) && !event.defaultPrevented)
      saveHistory(stacks, link.dataset.keepsRun);
  });
  player.addEventListener("seek", () => {
    if (currentEntry) currentEntry.position = player.position;
  });
  player.addEventListener("load", () => {
    if (!isRestoring && currentEntry && currentEntry.link !== settings.link) {
      const now = performance.now();
      if (!(settings.isSliderChange && now - lastSliderTime < SLIDER_MERGE_MS))
        stacks.undo = [...stacks.undo.slice(1 - MAX_ENTRIES), currentEntry];
      lastSliderTime = settings.isSliderChange ? now : -Infinity;
      stacks.redo = [];
    }
    currentEntry = { link: settings.link, position: 0 };
    updateButtons();
  });

  /** @param {"undo" | "redo"} direction */
  async function restoreEntry(direction) {
    await settings.sendChange(() => {
      const entry = stacks[direction].pop();
      if (!entry) return undefined;
      stacks[direction === "undo" ? "redo" : "undo"].push({ link: settings.link, position: player.position });
      isRestoring = true;
      settings.discardRejectedValues();
      // A change rewinds to step 0, so from there its undo returns to the entry's step.
      return { restore: entry.link, step: formatStep(player.position || entry.position) };
    });
    isRestoring = false;
  }
  buttons.undo.onclick = () => restoreEntry("undo");
  buttons.redo.onclick = () => restoreEntry("redo");
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("[type=text], textarea");
    const key = event.key.toLowerCase();
    if (isTyping || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
    event.preventDefault();
    restoreEntry(key === "y" || event.shiftKey ? "redo" : "undo");
  });
}
