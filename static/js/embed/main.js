// The embed's postMessage protocol with its host page, which docs/lecturers.md specifies.
import { player } from "../player/main.js";

const { autoplay, loop } = player.root.dataset;
const isInIframe = parent !== window;
let shouldPlayWhenActive = autoplay !== undefined;
let isSlideHidden = false;
player.isLooping = loop !== undefined;

/** @param {object} message */
function postToHost(message) {
  if (isInIframe) parent.postMessage(message, "*");
}

function postState() {
  if (!player.run) return;
  postToHost({
    passo: "state",
    step: player.step,
    first: player.firstStep,
    last: player.lastStep,
    playing: player.isPlaying,
    drawn: player.isStepRendered,
  });
}
for (const eventName of ["seek", "draw", "playing"]) player.addEventListener(eventName, postState);
postState();

/** @param {boolean} isActive an off-screen embed is inactive: it closes its socket and pauses */
function setActive(isActive) {
  if (isActive === player.isActive) return;
  if (!isActive) shouldPlayWhenActive = player.isPlaying;
  player.setActive(isActive);
  player.setPlaying(isActive && shouldPlayWhenActive);
}
// If the URL fragment holds the data, the run loads after the page.
player.addEventListener("load", () =>
  queueMicrotask(() => player.setPlaying(player.isActive && shouldPlayWhenActive)),
);
new IntersectionObserver((entries) => {
  setActive(entries[entries.length - 1].isIntersecting && !isSlideHidden);
}).observe(player.root);

/** @param {boolean} isHidden whether the host deck shows another slide */
function setSlideHidden(isHidden) {
  isSlideHidden = isHidden;
  setActive(!isHidden);
}

// A key pressed past either end is forwarded to the deck. reveal.js handles the JSON message with no plugin.
player.addEventListener("leave", (event) => {
  const direction = /** @type {CustomEvent<number>} */ (event).detail;
  if (!isInIframe) return;
  postToHost({ passo: "leave", direction, by: "key" });
  parent.postMessage(JSON.stringify({ method: direction > 0 ? "next" : "prev" }), "*");
  parent.focus();
});
document.addEventListener("keydown", ({ key, target, defaultPrevented }) => {
  const direction = { ArrowDown: 1, ArrowUp: -1 }[key];
  const isInField = target instanceof Element && target.matches("select, [type=text], [type=radio]");
  if (direction && !isInField && !defaultPrevented)
    player.dispatchEvent(new CustomEvent("leave", { detail: direction }));
});

/** @param {number} direction 1 or -1 */
function stepOrLeave(direction) {
  if (!player.stepOnce(direction)) postToHost({ passo: "leave", direction, by: "message" });
}

/** @type {Record<string, (step: number) => void>} */
const COMMANDS = {
  next: () => stepOrLeave(1),
  previous: () => stepOrLeave(-1),
  first: () => player.seek(player.firstStep, false),
  last: () => player.seek(player.lastStep, false),
  seek: (step) => {
    if (Number.isInteger(step)) player.seek(step, false);
  },
  play: () => player.setPlaying(true),
  pause: () => player.setPlaying(false),
  state: postState,
};
addEventListener("message", ({ source, data }) => {
  if (source !== parent) return;
  if (data === "slide:stop") setSlideHidden(true);
  if (data === "slide:start") setSlideHidden(false);
  if (!Object.hasOwn(COMMANDS, data?.passo)) return;
  if (data.passo !== "state") setSlideHidden(false);
  COMMANDS[data.passo](data.step);
});
