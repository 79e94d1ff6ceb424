import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import { RequestError } from "../../static/js/player/connection.js";
import {
  FrameCache,
  MAX_CACHED_CHARACTERS,
  PREFETCH_DEBOUNCE_MS,
} from "../../static/js/player/frame-cache.js";
import { flushPromises } from "./helpers.js";

const BLOCK_LENGTH = 10;
const MAX_RESPONSES = 200; // more means that the cache refetches what it evicts

/** Responds only when a test tells it to. A frame's `sentence` is its step. */
class FakeBlockSource {
  canRenderOnDemand = true;
  markup = '<g data-key="a"/>';
  requests = [];
  pending = [];

  requestBlock(request) {
    this.requests.push(request);
    return new Promise((resolve, reject) => this.pending.push({ request, resolve, reject }));
  }

  get jumpSteps() {
    return this.requests.filter(({ count }) => count === 1).map(({ start }) => start);
  }

  get blockIndices() {
    return this.requests.filter(({ count }) => count > 1).map(({ start }) => start / BLOCK_LENGTH);
  }

  async resolveOldest() {
    const { request, resolve } = this.pending.shift();
    const frames = Array.from({ length: request.count }, (_, offset) => ({
      sentence: String(request.start + offset),
      panels: { main: { marks: [1, 0] } },
    }));
    resolve({ marks: [this.markup, "<path/>"], frames });
    await flushPromises();
  }

  async rejectOldest(error, field = null) {
    this.pending.shift().reject(new RequestError({ error, field }));
    await flushPromises();
  }

  async resolveAll() {
    for (let count = 0; this.pending.length; count++) {
      assert.ok(count < MAX_RESPONSES, "the cache never stops requesting");
      await this.resolveOldest();
    }
  }
}

let source;
let onResponse;

/** By default the run has 1,000 blocks. */
function createCache(overrides = {}) {
  const manifest = { lesson: "pca", lang: "en", key: "key", params: { k: 2 }, opening: null };
  const range = { first: 0, step: 0, last: 9999, blockLength: BLOCK_LENGTH };
  return new FrameCache({ ...manifest, ...range, ...overrides }, source, onResponse);
}

function findCachedBlocks(cache) {
  const indices = Array.from({ length: 1000 }, (_, index) => index);
  return indices.filter((index) => cache.getFrame(index * BLOCK_LENGTH + 1));
}

async function visitStep(cache, step) {
  cache.requestStep(step);
  mock.timers.tick(PREFETCH_DEBOUNCE_MS);
  await source.resolveAll();
}

beforeEach(() => {
  mock.timers.enable({ apis: ["setTimeout"] });
  source = new FakeBlockSource();
  onResponse = mock.fn();
});

afterEach(() => mock.reset());

test("an uncached step is requested alone before its block, and each response is reported", async () => {
  const cache = createCache({ step: 13 });
  cache.requestStep(13);
  assert.deepEqual(source.requests, [
    { lesson: "pca", lang: "en", params: { k: 2 }, start: 13, count: 1, background: false },
    { lesson: "pca", lang: "en", params: { k: 2 }, start: 10, count: 10, background: true },
  ]);
  await source.resolveOldest();
  assert.deepEqual([cache.getFrame(13).sentence, cache.getFrame(14)], ["13", undefined]);
  await source.resolveOldest();
  assert.equal(cache.getFrame(14).sentence, "14");
  assert.equal(onResponse.mock.callCount(), 2);
});

test("mark indices are expanded to keyed marks", async () => {
  const cache = createCache();
  await visitStep(cache, 0);
  assert.deepEqual(cache.getFrame(5).panels.main.marks, [
    { key: "<path/>", markup: "<path/>" },
    { key: "a", markup: '<g data-key="a"/>' },
  ]);
});

test("six blocks on each side are prefetched, one at a time, nearest and forward first", async () => {
  const cache = createCache({ step: 500 });
  cache.requestStep(500);
  cache.requestStep(500);
  assert.deepEqual([source.jumpSteps, source.blockIndices], [[500], [50]]);
  cache.requestStep(501);
  await source.resolveAll();
  assert.deepEqual(source.blockIndices, [50, 51, 49, 52, 48, 53, 47, 54, 46, 55, 45, 56, 44]);

  source.requests = [];
  cache.requestStep(510);
  assert.deepEqual([source.jumpSteps, source.blockIndices], [[], [57]]);
});

test("a short run is prefetched whole, with no debounce and only within its range", async () => {
  const cache = createCache({ first: 25, step: 25, last: 175 });
  cache.requestStep(174);
  cache.requestStep(175);
  await source.resolveAll();
  assert.deepEqual(source.blockIndices, [17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2]);
});

test("each jump restarts the prefetch debounce", () => {
  const cache = createCache();
  for (const step of [1000, 2000]) {
    cache.requestStep(step);
    mock.timers.tick(PREFETCH_DEBOUNCE_MS - 1);
  }
  assert.deepEqual([source.jumpSteps, source.blockIndices], [[1000, 2000], []]);
  mock.timers.tick(1);
  assert.deepEqual(source.blockIndices, [200]);
});

test("at most three jump requests are in flight, and the next is for the latest step", async () => {
  const cache = createCache();
  for (const step of [1000, 2000, 3000, 4000, 5000]) cache.requestStep(step);
  assert.deepEqual(source.jumpSteps, [1000, 2000, 3000]);
  await source.resolveAll();
  assert.deepEqual(source.jumpSteps, [1000, 2000, 3000, 5000]);
});

test("only the latest 50 jump frames are cached", async () => {
  const cache = createCache();
  for (let step = 100; step <= 5100; step += 100) {
    cache.requestStep(step);
    await source.resolveAll();
  }
  assert.deepEqual([cache.getFrame(100), cache.getFrame(200).sentence], [undefined, "200"]);
});

test("the nearest step is a cached one, or else the rendered one", async () => {
  const cache = createCache();
  for (const step of [1, 0]) await visitStep(cache, step);
  cache.requestStep(5000);
  assert.equal(cache.findNearestStep(5000, 0), 69);
  assert.equal(cache.findNearestStep(5000, 4000), 4000);
  await source.resolveOldest();
  assert.equal(cache.findNearestStep(6000, 0), 5000);
});

test("eviction keeps the cache within its size limit, and removes the farthest blocks", async () => {
  source.markup = "x".repeat(MAX_CACHED_CHARACTERS / 10); // with their overhead, nine blocks fit
  const cache = createCache();
  for (const step of [1000, 3000, 2000]) await visitStep(cache, step);
  await visitStep(cache, 2020);
  const cachedBlocks = findCachedBlocks(cache);
  assert.equal(cachedBlocks.length, 9);
  assert.deepEqual(cachedBlocks.slice(0, 7), [198, 199, 200, 201, 202, 203, 204]);
});

test("four blocks stay cached even if each exceeds the size limit", async () => {
  source.markup = "x".repeat(MAX_CACHED_CHARACTERS);
  const cache = createCache();
  for (const step of [1002, 1000, 2000]) await visitStep(cache, step);
  assert.deepEqual(findCachedBlocks(cache), [101, 199, 200, 201]);
});

test("a superseded run stops prefetching, and its late responses do not reach the new run", async () => {
  const oldCache = createCache();
  oldCache.requestStep(0);
  oldCache.setPrefetchPaused(true);
  const newCache = createCache({ params: { k: 3 } });
  newCache.requestStep(0);
  await source.resolveOldest();
  await source.resolveOldest();
  assert.equal(newCache.getFrame(0), undefined);
  await source.resolveAll();
  assert.equal(source.requests.filter(({ params }) => params.k === 2).length, 2);
  assert.equal(newCache.getFrame(0).sentence, "0");
});

test("a paused cache still sends jump requests, and prefetches once it is resumed", () => {
  const cache = createCache();
  cache.setPrefetchPaused(true);
  cache.requestStep(3);
  assert.deepEqual([source.jumpSteps, source.blockIndices], [[3], []]);
  cache.setPrefetchPaused(false);
  assert.deepEqual(source.blockIndices, [0]);
});

test("a rejected block is not requested again until the requested step enters another block", async () => {
  const cache = createCache({ last: 19 });
  cache.requestStep(0);
  await source.rejectOldest("Too large");
  await source.rejectOldest("Too large");
  await visitStep(cache, 1);
  assert.deepEqual([cache.getErrorMessage(9), cache.getErrorMessage(10)], ["Too large", undefined]);
  assert.deepEqual([source.jumpSteps, source.blockIndices], [[0], [0, 1]]);
  await visitStep(cache, 10);
  assert.deepEqual([cache.getErrorMessage(0), cache.getFrame(0).sentence], [undefined, "0"]);
});

test("custom data are sent only after the server reports the run key as unknown", async () => {
  const params = { data: "1,2" };
  const cache = createCache({ params });
  cache.setPrefetchPaused(true);
  cache.requestStep(0);
  await source.rejectOldest("Unknown run", "run");
  await source.resolveOldest();
  assert.equal(cache.getFrame(0).sentence, "0");
  cache.requestStep(1);
  await source.rejectOldest("Invalid range", "start");
  assert.equal(cache.getErrorMessage(1), "Invalid range");
  assert.deepEqual(
    source.requests.map((request) => [request.run, request.params]),
    [
      ["key", undefined],
      [undefined, params],
      ["key", undefined],
    ],
  );
});

test("a preview's requests are flagged", () => {
  const cache = createCache({ opening: { wantedStep: 0 } });
  for (const step of [0, BLOCK_LENGTH]) cache.requestStep(step);
  assert.deepEqual(
    source.requests.map(({ opening, background }) => [opening, background]),
    [
      [true, false],
      [true, false],
      [true, true],
    ],
  );
});

test("until the user steps, only the block of the next step is prefetched", async () => {
  const cache = createCache({ step: 19 });
  for (const step of [19, 19]) await visitStep(cache, step);
  assert.deepEqual([source.jumpSteps, source.blockIndices], [[19], [2]]);
});

test("until the user steps, no block of a preview is prefetched", async () => {
  await visitStep(createCache({ opening: { wantedStep: 0 } }), 0);
  assert.deepEqual([source.jumpSteps, source.blockIndices], [[0], []]);
});

test("the page's frames are not requested again", () => {
  const cache = createCache({ step: 4 });
  const frames = ["4", "5"].map((sentence) => ({ sentence, panels: {} }));
  cache.addFrames({ start: 4, marks: [], frames });
  cache.requestStep(4);
  assert.deepEqual([source.jumpSteps, cache.getFrame(5).sentence], [[], "5"]);
});

test("a fast scrub of a long run requests only its own steps, and blocks after a pause", async () => {
  const cache = createCache();
  await visitStep(cache, 0);
  for (const step of [7, 13, 21, 28]) {
    cache.requestStep(step, true);
    await source.resolveAll();
  }
  assert.deepEqual([source.jumpSteps, source.blockIndices], [[0, 13, 21, 28], [0]]);
  mock.timers.tick(PREFETCH_DEBOUNCE_MS);
  assert.deepEqual(source.blockIndices, [0, 2]);
});

test("while a block is delayed, each step is cached before the user reaches it", async () => {
  const cache = createCache();
  cache.requestStep(0);
  source.pending.pop(); // the block, which never arrives
  cache.requestStep(2);
  for (let step = 4; step < 30; step += 2) {
    await source.resolveAll();
    assert.equal(cache.getFrame(step)?.sentence, String(step));
    cache.requestStep(step);
  }
  assert.deepEqual(source.blockIndices, [0]);
});

test("a source of whole blocks gets no jump request and no debounce", () => {
  source.canRenderOnDemand = false;
  createCache().requestStep(5005);
  assert.deepEqual([source.jumpSteps, source.blockIndices], [[], [500]]);
});
