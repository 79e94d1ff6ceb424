import { findElement } from "../dom.js";
import { decompressBlock } from "./connection.js";

/**
 * Reads the blocks that a standalone HTML export holds as base64 in `<script>` elements.
 * @implements {BlockSource}
 */
export class EmbeddedBlockSource {
  canRenderOnDemand = false;

  /** @param {{start: number}} request */
  requestBlock({ start }) {
    const binaryString = atob(findElement(document, `#block-${start}`).textContent);
    return decompressBlock(Uint8Array.from(binaryString, (character) => character.charCodeAt(0)));
  }

  setActive() {}
}
