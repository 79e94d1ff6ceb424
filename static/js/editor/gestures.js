/** @import { Settings } from "../player/settings.js" */

/**
 * The gestures that the server has not applied yet, from the first press on.
 * Each new run renumbers their targets, so a gesture keeps the targets that the user pointed at.
 */
export class PendingGestures {
  /** @type {Set<Gesture>} */
  #gestures = new Set();
  #settings;
  #missingTargetMessage;

  /**
   * @param {Settings} settings
   * @param {string} missingTargetMessage
   */
  constructor(settings, missingTargetMessage) {
    this.#settings = settings;
    this.#missingTargetMessage = missingTargetMessage;
  }

  /** @param {Tool} tool */
  createGesture(tool) {
    /** @type {Gesture} */
    const gesture = { tool, targets: [], position: [0, 0], sourceLink: this.#settings.link };
    this.#gestures.add(gesture);
    return gesture;
  }

  /** @param {Gesture | undefined} gesture */
  deleteGesture(gesture) {
    if (gesture) this.#gestures.delete(gesture);
  }

  /** @param {IndexMaps} indexMaps */
  renumberTargets(indexMaps) {
    for (const gesture of this.#gestures) {
      const indexMap = indexMaps[gesture.tool.name];
      gesture.targets = gesture.targets.map((index) => (index === null ? null : (indexMap?.[index] ?? null)));
    }
  }

  /**
   * Queues `gesture`. If a target that it needs no longer exists by then, shows a notice instead.
   * @param {Gesture} gesture
   * @returns {Promise<string>} the server's error message, or an empty string on success
   */
  sendGesture(gesture, text = "") {
    return this.#settings.sendChange(() => {
      const { tool, position, cell, sourceLink } = gesture;
      const targets = gesture.targets.filter((index) => index !== null);
      const requiredCount = tool.kind === "paint" ? 1 : gesture.targets.length;
      if (targets.length < requiredCount) {
        this.#settings.showNotice(this.#missingTargetMessage);
        return undefined;
      }
      /** @type {Record<string, string>} */
      const fields = {
        gesture: JSON.stringify({ tool: tool.name, targets: cell ? [] : targets, at: position, text, cell }),
      };
      const hasPosition = tool.kind === "drag" || tool.kind === "place";
      if (hasPosition && sourceLink !== this.#settings.link) fields.source = sourceLink;
      if (tool.step !== null) fields.step = String(tool.step);
      return fields;
    });
  }
}
