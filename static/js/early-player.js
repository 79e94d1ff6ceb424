// Inlined at the end of a lesson page, so that the page's own frames can be stepped through before its bundle
// arrives. The bundle adopts this player and activates it. It has its own copy of these modules, so they must have
// no side effects, and no state that code outside the player reads.
/** @import { PlayerRoot } from "./player/instance.js" */
import { waitForPaint } from "./paint.js";
import { getOrCreatePlayer } from "./player/instance.js";

const player = getOrCreatePlayer();
player.loadRun();
/** @type {PlayerRoot} */ (player.root).firstPaint = waitForPaint();
