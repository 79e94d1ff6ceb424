/**
 * @param {number} value
 * @param {number} min
 * @param {number} max
 */
export function clamp(value, min, max) {
  return Math.max(min, Math.min(max, value));
}

/**
 * @param {Point} first
 * @param {Point} second
 */
export function computeDistance(first, second) {
  return Math.hypot(first[0] - second[0], first[1] - second[1]);
}

/** @param {number} durationMs */
export function sleep(durationMs) {
  return new Promise((resolve) => setTimeout(resolve, durationMs));
}
