/**
 * Passes the undo history to the next page of the same lesson, through the tab's sessionStorage.
 * @typedef {Record<"undo" | "redo", {link: string, position: number}[]>} HistoryStacks
 */
import { formatStep } from "../player/run-url.js";

const STORAGE_KEY = `history:${location.pathname.split("/").at(-1)}`;

/**
 * Drops the oldest entries until the rest fit the quota. Saves nothing if storage is blocked.
 * @param {HistoryStacks} stacks
 * @param {string | undefined} mode of the next page, if it differs from this page's
 */
export function saveHistory(stacks, mode) {
  const [undo, redo] = [stacks.undo, stacks.redo].map((entries) =>
    entries.map(({ link, position }) =>
      mode ? [`${link}&mode=${mode}`, "0"] : [link, formatStep(position)],
    ),
  );
  while (undo.length || redo.length) {
    try {
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify([undo, redo]));
      return;
    } catch {
      (redo.length > undo.length ? redo : undo).shift();
    }
  }
}

/**
 * Returns the saved history, and deletes it from storage.
 * @returns {HistoryStacks}
 */
export function takeSavedHistory() {
  try {
    /** @type {string[][][]} */
    const saved = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[[], []]");
    sessionStorage.removeItem(STORAGE_KEY);
    const [undo, redo] = saved.map((entries) =>
      entries.map(([link, step]) => ({ link, position: step === "last" ? Infinity : Number(step) })),
    );
    return { undo, redo };
  } catch {
    return { undo: [], redo: [] };
  }
}
