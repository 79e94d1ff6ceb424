import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import { FAST_FRAME_MS, FrameBudget, SLOW_FRAME_MS } from "../../static/js/player/frame-budget.js";

/** Returns the part count of each of `frameCount` frames that take `durationMs`. */
function runFrames(budget, frameCount, durationMs) {
  return Array.from({ length: frameCount }, () => {
    const partCount = budget.beginFrame();
    budget.recordDuration(durationMs);
    return partCount;
  });
}

beforeEach(() => mock.timers.enable({ apis: ["setTimeout"] }));
afterEach(() => mock.reset());

test("a fast device renders every part in every frame", () => {
  assert.deepEqual(runFrames(new FrameBudget(4), 3, SLOW_FRAME_MS), [4, 4, 4]);
});

test("however slow the device is, every second frame renders a part", () => {
  assert.deepEqual(runFrames(new FrameBudget(4), 8, 1000), [4, 2, 1, 0, 1, 0, 1, 0]);
});

test("the part count recovers once frames are fast", () => {
  const budget = new FrameBudget(3);
  runFrames(budget, 3, 1000);
  assert.deepEqual(runFrames(budget, 5, FAST_FRAME_MS - 1), [1, 1, 2, 3, 3]);
});
