export const ANIMATION_DURATION_MS = 250;
const NUMBER_PATTERN = /-?\d*\.?\d+(?:e[-+]?\d+)?/g;

/** @typedef {{startTime: number, interpolate: (fraction: number) => string, endValue: string}} Tween */

/** @type {Map<Element, Map<string, Tween>>} by element, then by attribute name */
const activeTweens = new Map();
let isUpdateScheduled = false;

/**
 * Sets an attribute at once, and cancels its tween.
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
export function snapAttribute(element, name, value) {
  activeTweens.get(element)?.delete(name);
  element.setAttribute(name, value);
}

/**
 * Sets an attribute. If `animate` is true and only the numbers in its value differ, they are interpolated.
 * @param {Element} element
 * @param {string} name
 * @param {string} endValue
 * @param {boolean} animate
 */
export function setAnimatedAttribute(element, name, endValue, animate) {
  activeTweens.get(element)?.delete(name);
  const startValue = element.getAttribute(name);
  if (startValue === endValue) return;
  const interpolate = animate && startValue ? createInterpolator(startValue, endValue) : undefined;
  if (!interpolate) {
    element.setAttribute(name, endValue);
    return;
  }
  const tweens = activeTweens.get(element) ?? new Map();
  tweens.set(name, { startTime: performance.now(), interpolate, endValue });
  activeTweens.set(element, tweens);
  if (!isUpdateScheduled) requestAnimationFrame(updateTweens);
  isUpdateScheduled = true;
}

/**
 * Returns a function from a fraction in [0, 1] to an attribute value, or undefined if the values differ in
 * structure. Segments appended to a path grow from its last point.
 * @param {string} startValue
 * @param {string} endValue
 */
function createInterpolator(startValue, endValue) {
  const startNumbers = (startValue.match(NUMBER_PATTERN) ?? []).map(Number);
  const endNumbers = (endValue.match(NUMBER_PATTERN) ?? []).map(Number);
  const isExtendedPath = startNumbers.length > 1 && endValue.startsWith(`${startValue}L`);
  if (isExtendedPath) {
    while (startNumbers.length < endNumbers.length) startNumbers.push(startNumbers[startNumbers.length - 2]);
  } else if (startValue.replace(NUMBER_PATTERN, "0") !== endValue.replace(NUMBER_PATTERN, "0")) {
    return undefined;
  }

  return (/** @type {number} */ fraction) => {
    let index = -1;
    return endValue.replace(NUMBER_PATTERN, () => {
      index++;
      const value = startNumbers[index] + (endNumbers[index] - startNumbers[index]) * fraction;
      return ` ${value.toFixed(2)}`; // the space separates the numbers in path data such as "7-7"
    });
  };
}

function updateTweens() {
  const now = performance.now();
  for (const [element, tweens] of activeTweens) {
    for (const [name, { startTime, interpolate, endValue }] of tweens) {
      const progress = (now - startTime) / ANIMATION_DURATION_MS;
      const easedProgress = 1 - (1 - progress) ** 3;
      element.setAttribute(name, progress < 1 ? interpolate(easedProgress).trim() : endValue);
      if (progress >= 1) tweens.delete(name);
    }
    if (!tweens.size) activeTweens.delete(element);
  }
  isUpdateScheduled = activeTweens.size > 0;
  if (isUpdateScheduled) requestAnimationFrame(updateTweens);
}
