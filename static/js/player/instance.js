import { findElement } from "../dom.js";
import { connectControls } from "./controls.js";
import { Player } from "./player.js";

/** @typedef {HTMLElement & {player?: Player, firstPaint?: Promise<unknown>}} PlayerRoot */

/** Returns the page's player, with its controls connected. Scripts share it through its root element. */
export function getOrCreatePlayer() {
  /** @type {PlayerRoot} */
  const root = findElement(document, "[data-player]");
  if (!root.player) {
    root.player = new Player(root);
    connectControls(root.player);
  }
  return root.player;
}
