// Runs before the page's own scripts, and defines `window.coldLoad`: promises of times since the navigation started.

const LOAD_TIMEOUT_MS = 30_000;

/**
 * @typedef {object} PageAdapter
 * @property {() => unknown} hasPicture
 * @property {() => void} requestStep the user's input; a page that has not started ignores it
 * @property {() => unknown} isStepRequested
 * @property {() => unknown} isStepShown
 */

/** @param {string} selector */
const findOptional = (selector) => /** @type {HTMLInputElement | null} */ (document.querySelector(selector));

/** @type {PageAdapter} */
const PASSO_ADAPTER = {
  // The narration follows the panels in the document.
  hasPicture: () => findOptional("[data-narration]"),
  requestStep: () =>
    document.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", cancelable: true })),
  isStepRequested: () => findOptional("[data-scrubber]")?.valueAsNumber,
  isStepShown: () => findOptional('[data-player][data-step]:not([data-step="0"])'),
};

const getPlaygroundEpoch = () => Number(findOptional("#iter-number")?.textContent.replace(",", ""));
/** @type {PageAdapter} */
const PLAYGROUND_ADAPTER = {
  hasPicture: () => findOptional("#heatmap canvas"),
  requestStep: () => findOptional("#next-step-button")?.click(),
  isStepRequested: getPlaygroundEpoch,
  isStepShown: getPlaygroundEpoch,
};

/**
 * Requests the next step at the start of each animation frame, until the page reacts. A frame's time is taken in
 * the task that follows its paint, and counts only for what the document held at that paint.
 * @param {PageAdapter} adapter
 * @returns {Promise<{pictureMs: number, readyMs: number}>}
 */
function measureLoad(adapter) {
  return new Promise((resolve, reject) => {
    const channel = new MessageChannel();
    let pictureMs = 0;
    let hasPicture = false;
    function handleFrame() {
      hasPicture = Boolean(adapter.hasPicture());
      // A link's run arrives after the script, so a step in that frame would delay the picture being timed.
      const canStep = location.hash ? pictureMs > 0 : hasPicture;
      if (canStep && !adapter.isStepRequested()) adapter.requestStep();
      channel.port2.postMessage(0);
    }
    channel.port1.onmessage = () => {
      const now = performance.now();
      if (hasPicture) pictureMs ||= now;
      if (hasPicture && adapter.isStepShown()) resolve({ pictureMs, readyMs: now });
      else if (now < LOAD_TIMEOUT_MS) requestAnimationFrame(handleFrame);
      else reject(new Error(`The next step was not painted within ${LOAD_TIMEOUT_MS} ms`));
    };
    requestAnimationFrame(handleFrame);
  });
}

if (location.protocol === "http:") {
  const isPasso = location.pathname.startsWith("/lessons/");
  Object.assign(window, { coldLoad: measureLoad(isPasso ? PASSO_ADAPTER : PLAYGROUND_ADAPTER) });
}
