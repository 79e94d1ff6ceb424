/** @import { Player } from "./player.js" */
import { findElement } from "../dom.js";

const MAX_TICKS = 80;
const TIMELINE_WIDTH = 1000; // of the viewBox of the timeline's SVG
const KEY_ACTIONS = /** @type {Record<string, string>} */ ({
  ArrowRight: "forward",
  ArrowLeft: "back",
  PageDown: "forward",
  PageUp: "back",
  Home: "first",
  End: "last",
  " ": "play",
});

/**
 * Connects the buttons, the keyboard, the scrubber and the step size and speed selectors to the player.
 * @param {Player} player
 */
export function connectControls(player) {
  connectActions(player);
  blurControlsAfterPointerUse();
  connectTimeline(player);

  const { root } = player;
  const stepSizeSelect = /** @type {HTMLSelectElement} */ (findElement(root, "[data-stride]"));
  const speedSelect = /** @type {HTMLSelectElement} */ (findElement(root, "[data-speed]"));
  const readSelectors = () => {
    player.isIterationMode = stepSizeSelect.value === "iteration";
    player.speed = Number(speedSelect.value);
  };
  root.addEventListener("change", readSelectors);
  readSelectors();

  player.addEventListener("playing", () => {
    findElement(root, "[data-action=play]").ariaPressed = String(player.isPlaying);
    // During playback the narration changes faster than a screen reader speaks.
    findElement(root, "[data-narration]").ariaLive = player.isPlaying ? "off" : "polite";
  });
}

/**
 * Binds the transport buttons and their keys. Shift inverts the step size.
 * @param {Player} player
 */
function connectActions(player) {
  /** @param {{shiftKey: boolean}} event */
  const shouldStepByIteration = ({ shiftKey }) => player.isIterationMode !== shiftKey;
  /** @type {Record<string, (event: {shiftKey: boolean}) => void>} */
  const actions = {
    first: () => player.stepBy(-Infinity, false),
    back: (event) => player.stepBy(-1, shouldStepByIteration(event)),
    play: () => player.setPlaying(!player.isPlaying),
    forward: (event) => player.stepBy(1, shouldStepByIteration(event)),
    last: () => player.stepBy(Infinity, false),
  };
  for (const [name, action] of Object.entries(actions)) {
    findElement(player.root, `[data-action=${name}]`).addEventListener("click", action);
  }

  document.addEventListener("keydown", (event) => {
    const name = KEY_ACTIONS[event.key];
    const hasModifier = event.altKey || event.ctrlKey || event.metaKey;
    if (!name || hasModifier || event.defaultPrevented || isKeyUsedByTarget(event)) return;
    event.preventDefault();
    const direction = { forward: 1, back: -1 }[name];
    if (!direction) {
      actions[name](event);
      return;
    }
    const hasMoved = player.stepOnce(direction, shouldStepByIteration(event));
    if (!hasMoved && !event.repeat) player.dispatchEvent(new CustomEvent("leave", { detail: direction }));
  });
}

/**
 * Keeps the scrubber, its ticks and the step counter in sync with the player.
 * @param {Player} player
 */
function connectTimeline(player) {
  const scrubber = /** @type {HTMLInputElement} */ (findElement(player.root, "[data-scrubber]"));
  const counter = findElement(player.root, "[data-counter]");
  const counterText = /** @type {Text} */ (counter.firstChild);
  scrubber.addEventListener("input", () => player.scrubTo(scrubber.valueAsNumber));
  scrubber.addEventListener("pointerup", () => player.endScrub());
  player.addEventListener("load", () => {
    scrubber.min = String(player.firstStep);
    scrubber.max = String(player.lastStep);
    counter.style.minWidth = `${2 * scrubber.max.length + 2}ch`;
    renderTicks(player);
  });
  player.addEventListener("seek", () => {
    if (scrubber.valueAsNumber !== player.step) scrubber.valueAsNumber = player.step;
    counterText.data = `${player.step} / ${player.lastStep}`;
  });
}

/**
 * Marks the ends of iterations on the timeline, and the step at which two compared runs diverge.
 * @param {Player} player
 */
function renderTicks(player) {
  const { root, firstStep, lastStep } = player;
  /** @param {number} step */
  const isInRange = (step) => step >= firstStep && step <= lastStep;
  /** @param {number} step */
  const computeX = (step) => (TIMELINE_WIDTH * (step - firstStep)) / (lastStep - firstStep || 1);

  const iterationEnds = player.run?.manifest.iterationEnds.filter(isInRange) ?? [];
  const stride = Math.ceil(iterationEnds.length / MAX_TICKS);
  const ticks = iterationEnds
    .filter((_, index) => index % stride === 0)
    .map((end) => `M${computeX(end)} 0v10`);
  findElement(root, "[data-ticks]").setAttribute("d", ticks.join(""));

  const divergenceButton = /** @type {HTMLElement | null} */ (root.querySelector("[data-parting]"));
  const divergenceStep = Number(divergenceButton?.dataset.parting);
  const divergenceTick = isInRange(divergenceStep) ? `M${computeX(divergenceStep)} -22v34` : "";
  findElement(root, ".parted").setAttribute("d", divergenceTick);
  divergenceButton?.addEventListener("click", () => player.seek(divergenceStep));
}

/**
 * Whether the focused control handles this key itself.
 * @param {KeyboardEvent} event
 */
function isKeyUsedByTarget({ key, target }) {
  if (!(target instanceof Element) || target.matches("[data-scrubber]")) return false;
  if (target.closest("dialog")) return true;
  // A presentation remote sends PageUp and PageDown, which must work wherever the focus is.
  if (key.startsWith("Page")) return target.matches("textarea");
  if (target instanceof HTMLInputElement && target.matches("[data-question] input") && !target.value)
    return false;
  if (target.matches("button, [type=checkbox]")) return key === " ";
  return target.matches("input, select, textarea");
}

/** Blurs a control after the pointer has operated it, so that the next arrow key steps the run. */
function blurControlsAfterPointerUse() {
  /** @type {Element | null} */
  let pressedControl = null;
  document.addEventListener("pointerdown", ({ target }) => {
    const element = target instanceof Element ? target : null;
    pressedControl = element?.closest("label")?.control ?? element?.closest("select, input") ?? null;
  });
  document.addEventListener("keydown", () => {
    pressedControl = null;
  });
  document.addEventListener("change", ({ target }) => {
    if (target === pressedControl && target instanceof HTMLElement && !target.matches("[type=text]"))
      target.blur();
  });
  document.addEventListener("click", ({ target, detail: clickCount }) => {
    if (clickCount > 0 && target instanceof Element) target.closest("button")?.blur();
  });
}
