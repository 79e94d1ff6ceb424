// Runs before the page's own scripts, and defines `window.probes` for the benchmark.

/** @param {string} selector */
const findControl = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));

const MEASUREMENT_DURATION_MS = 2000;
const SWEEP_STRIDE = 32; // steps, at most one block
const options = { timeoutMs: 60_000 };

/**
 * Resolves to the time just after the first paint at which `condition` is true. Rejects after `timeoutMs`.
 * @param {() => unknown} condition
 * @returns {Promise<number>}
 */
function waitForPaint(condition) {
  const deadline = performance.now() + options.timeoutMs;
  return new Promise((resolve, reject) => {
    const channel = new MessageChannel();
    const scheduleCheck = () => requestAnimationFrame(() => channel.port2.postMessage(0));
    channel.port1.onmessage = () => {
      if (condition()) resolve(performance.now());
      else if (performance.now() < deadline) scheduleCheck();
      else reject(new Error(`${condition} was not painted within ${options.timeoutMs} ms`));
    };
    scheduleCheck();
  });
}

/**
 * Calls `act` at each animation frame for two seconds, and returns frames per second.
 * @param {(elapsedMs: number) => void} act
 * @param {(hasStepChanged: boolean) => boolean} isCounted whether the animation frame that followed counts
 */
async function countFrames(act, isCounted) {
  const { dataset } = findControl("[data-player]");
  const startTime = await new Promise(requestAnimationFrame);
  let [now, frameCount, renderedStep] = [startTime, 0, dataset.step];
  while (now - startTime < MEASUREMENT_DURATION_MS) {
    act(now - startTime);
    now = await new Promise(requestAnimationFrame);
    const step = dataset.step ?? renderedStep; // undefined while a new run is loading
    if (isCounted(step !== renderedStep)) frameCount++;
    renderedStep = step;
  }
  return (1000 * frameCount) / (now - startTime);
}

/**
 * "glide" plays at 4× and counts all animation frames. "play" plays at 60× and counts those with a new step.
 * @param {"glide" | "play"} mode
 */
function measurePlaybackRate(mode) {
  const [speedSelect, playButton] = [findControl("[data-speed]"), findControl("[data-action=play]")];
  speedSelect.value = mode === "glide" ? "4" : "60";
  speedSelect.dispatchEvent(new Event("change", { bubbles: true }));
  findControl("[data-action=first]").click();
  const keepPlaying = () => {
    if (playButton.ariaPressed === "false") playButton.click();
  };
  return countFrames(keepPlaying, (hasStepChanged) => mode === "glide" || hasStepChanged);
}

/** Moves the scrubber from end to end each second. Counts the animation frames whose step is current or new. */
function measureScrubRate() {
  const [player, scrubber] = [findControl("[data-player]"), findControl("[data-scrubber]")];
  /** @param {number} elapsedMs */
  const moveScrubber = (elapsedMs) => {
    scrubber.valueAsNumber = Math.round(Number(scrubber.max) * (1 - Math.abs(((elapsedMs / 1000) % 2) - 1)));
    scrubber.dispatchEvent(new Event("input", { bubbles: true }));
  };
  return countFrames(
    moveScrubber,
    (hasStepChanged) => hasStepChanged || player.dataset.step === scrubber.value,
  );
}

/** Starts scrubbing as soon as the player has rendered its first step. */
async function measureScrubRateFromReady() {
  await waitForPaint(() => findControl("[data-player][data-step]"));
  return measureScrubRate();
}

/** @type {{start: number, count: number}[]} */
const requestedRanges = [];
const originalSend = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
  requestedRanges.push(JSON.parse(String(message)));
  originalSend.call(this, message);
};

/** @type {number[]} */
const keyLatencies = [];
addEventListener(
  "keydown",
  async ({ timeStamp }) => {
    const previousStep = findControl("[data-player]").dataset.step;
    keyLatencies.push(
      (await waitForPaint(() => findControl("[data-player]").dataset.step !== previousStep)) - timeStamp,
    );
  },
  { capture: true },
);

/**
 * Returns the milliseconds taken to render `step`, or null if it was already requested.
 * @param {number} step
 */
async function measureJump(step) {
  if (requestedRanges.some(({ start, count }) => step >= start && step < start + count)) return null;
  const [scrubber, startTime] = [findControl("[data-scrubber]"), performance.now()];
  scrubber.valueAsNumber = step;
  scrubber.dispatchEvent(new Event("input"));
  return (await waitForPaint(() => findControl("[data-player]").dataset.step === String(step))) - startTime;
}

/** @param {number} stepCount */
async function visitEveryBlock(stepCount) {
  for (let step = 0; step < stepCount; step += SWEEP_STRIDE) await measureJump(step);
}

/** @param {number} step */
async function measureDashJump(step) {
  const startTime = performance.now();
  /** @type {any} */ (window).dash_clientside.set_props("step", { value: step });
  return (await waitForPaint(() => findControl(".gtitle")?.textContent === String(step))) - startTime;
}

/**
 * Returns the milliseconds until the new run is first painted, and until any training is complete.
 * @param {string} name
 * @param {string} value
 */
async function measureSettingChange(name, value) {
  const [field, run, startTime] = [findControl(`#setting-${name}`), findControl("#run"), performance.now()];
  field.value = value;
  field.dispatchEvent(new Event("change", { bubbles: true }));
  const previewTime = await waitForPaint(() => !run.isConnected);
  const completeTime = findControl("[data-training]")
    ? await waitForPaint(() => !findControl("[data-training]"))
    : previewTime;
  return [previewTime - startTime, completeTime - startTime];
}

Object.assign(window, {
  probes: {
    options,
    measurePlaybackRate,
    measureScrubRate,
    measureScrubRateFromReady,
    keyLatencies,
    measureJump,
    visitEveryBlock,
    measureDashJump,
    measureSettingChange,
  },
});
