// Imported before the modules that start the page, so that they do not delay the early player's first frame.
/** @import { PlayerRoot } from "../player/instance.js" */
import { findElement } from "../dom.js";
import { isBundleCached } from "../static-url.js";

/** @type {PlayerRoot} */
const root = findElement(document, "[data-player]");
// A cached bundle applies the cached font at once, so that the fallback font need not be painted.
if (root.firstPaint && !isBundleCached()) await root.firstPaint;
