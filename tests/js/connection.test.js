import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import { gzipSync } from "node:zlib";
import {
  CONNECT_TIMEOUT_MS,
  Connection,
  RESPONSE_TIMEOUT_MS,
  RequestError,
} from "../../static/js/player/connection.js";
import { flushPromises } from "./helpers.js";

let sockets;
let httpRequests;
let statuses;
let connection;

class FakeWebSocket {
  static OPEN = 1;
  readyState = 0;
  isClosed = false;
  requests = [];

  constructor(url) {
    this.url = url;
    sockets.push(this);
  }

  send(body) {
    assert.equal(this.readyState, FakeWebSocket.OPEN);
    this.requests.push(JSON.parse(body));
  }

  /** Also simulates a close by the server. */
  close() {
    this.readyState = 3;
    this.isClosed = true;
    this.onclose?.();
  }

  simulateOpen() {
    this.readyState = FakeWebSocket.OPEN;
    this.onopen?.();
  }

  simulateMessage(data) {
    this.onmessage?.({ data });
  }
}

function encodeBlock(id, block) {
  return new Uint8Array(Buffer.concat([Buffer.from(`${id}\n`), gzipSync(JSON.stringify(block))])).buffer;
}

/** Asserts that `getCount()` increases exactly `delayMs` from now. */
function assertIncrementsAfter(delayMs, getCount) {
  const initialCount = getCount();
  mock.timers.tick(delayMs - 1);
  assert.equal(getCount(), initialCount, `incremented before ${delayMs} ms`);
  mock.timers.tick(1);
  assert.equal(getCount(), initialCount + 1, `not incremented at ${delayMs} ms`);
}

const getSocketCount = () => sockets.length;
const getHttpRequestCount = () => httpRequests.length;

beforeEach(() => {
  sockets = [];
  httpRequests = [];
  statuses = [];
  mock.timers.enable({ apis: ["setTimeout"] });
  mock.method(Math, "random", () => 0.5); // no jitter
  // Never restored, so that a retry that outlives a failed test cannot reach the network.
  globalThis.fetch = (url, { method, body, signal }) => {
    return new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      httpRequests.push({ url, method, body: JSON.parse(body), resolve, reject });
    });
  };
  // The native one ignores mocked timers.
  mock.method(AbortSignal, "timeout", (delayMs) => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(), delayMs);
    return controller.signal;
  });
  Object.assign(globalThis, {
    WebSocket: FakeWebSocket,
    location: { href: "https://localhost/ai/lessons/pca" },
  });
  connection = new Connection("/ai/", (isOnline) => statuses.push(isOnline));
  connection.setActive(true);
});

afterEach(async () => {
  await flushPromises(); // so that pending retries are scheduled on the mocked timers
  mock.reset();
});

test("requests wait for the socket, and responses are matched by ID in any order", async () => {
  const blocks = [connection.requestBlock({ start: 0 }), connection.requestBlock({ start: 32 })];
  const [socket] = sockets;
  socket.simulateOpen();
  assert.equal(socket.url, "wss://localhost/ai/ws");
  assert.deepEqual(socket.requests, [
    { id: 0, start: 0 },
    { id: 1, start: 32 },
  ]);
  socket.simulateMessage(encodeBlock(1, { start: 32 }));
  socket.simulateMessage(encodeBlock(0, { start: 0 }));
  assert.deepEqual(await Promise.all(blocks), [{ start: 0 }, { start: 32 }]);
  assert.deepEqual(httpRequests, []);
  assert.deepEqual(statuses, [true]);
});

test("requests fall back to HTTP after the connect timeout, and are not resent when the socket opens", async () => {
  const block = connection.requestBlock({ start: 0 });
  assertIncrementsAfter(CONNECT_TIMEOUT_MS, getHttpRequestCount);
  const [{ url, method, body, resolve }] = httpRequests;
  assert.deepEqual([url, method, body], ["https://localhost/ai/frames", "POST", { id: 0, start: 0 }]);

  sockets[0].simulateOpen();
  connection.requestBlock({ start: 32 });
  assert.deepEqual(sockets[0].requests, [{ id: 1, start: 32 }]);
  resolve(new Response(encodeBlock(0, { start: 0 })));
  assert.deepEqual(await block, { start: 0 });
});

test("a closed socket's unanswered requests are resent over HTTP at once", () => {
  sockets[0].simulateOpen();
  connection.requestBlock({ start: 0 });
  connection.requestBlock({ start: 32 });
  sockets[0].simulateMessage(encodeBlock(0, {}));
  sockets[0].close();
  assert.deepEqual(
    httpRequests.map(({ body }) => body.start),
    [32],
  );
});

test("requests do not wait for a reconnection", () => {
  sockets[0].close();
  assertIncrementsAfter(100, getSocketCount);
  connection.requestBlock({ start: 0 });
  assert.equal(httpRequests.length, 1);
});

test("the reconnect delay doubles up to 30 s, and resets once a socket opens", () => {
  for (const delayMs of [100, 200, 400, 800, 1600, 3200, 6400, 12_800, 25_600, 30_000, 30_000]) {
    sockets.at(-1).close();
    assertIncrementsAfter(delayMs, getSocketCount);
  }
  sockets.at(-1).simulateOpen();
  sockets.at(-1).close();
  assertIncrementsAfter(100, getSocketCount);
});

test("the reconnect delay has jitter", () => {
  Math.random.mock.mockImplementation(() => 0);
  sockets[0].close();
  assertIncrementsAfter(50, getSocketCount);
});

test("the response timeout closes the socket, and later requests do not extend it", () => {
  sockets[0].simulateOpen();
  connection.requestBlock({ start: 0 });
  mock.timers.tick(RESPONSE_TIMEOUT_MS - 1);
  connection.requestBlock({ start: 32 });
  assert.equal(sockets[0].isClosed, false);
  mock.timers.tick(1);
  assert.equal(sockets[0].isClosed, true);
  assert.equal(httpRequests.length, 2);
});

test("each response restarts the response timeout", () => {
  sockets[0].simulateOpen();
  connection.requestBlock({ start: 0 });
  connection.requestBlock({ start: 32 });
  mock.timers.tick(RESPONSE_TIMEOUT_MS - 1);
  sockets[0].simulateMessage(encodeBlock(0, {}));
  assertIncrementsAfter(RESPONSE_TIMEOUT_MS, getHttpRequestCount);
});

test("an idle socket has no timeout", () => {
  sockets[0].simulateOpen();
  connection.requestBlock({ start: 0 });
  sockets[0].simulateMessage(encodeBlock(0, {}));
  mock.timers.tick(10 * RESPONSE_TIMEOUT_MS);
  assert.equal(sockets[0].isClosed, false);
});

test("a busy server's requests are retried, with a delay that doubles up to 2 s", async () => {
  const [socket] = sockets;
  socket.simulateOpen();
  const block = connection.requestBlock({ start: 0 });
  for (const delayMs of [100, 200, 400, 800, 1600, 2000, 2000]) {
    socket.simulateMessage(JSON.stringify({ id: 0, error: "Busy", retry: true }));
    assertIncrementsAfter(delayMs, () => socket.requests.length);
  }
  socket.simulateMessage(encodeBlock(0, { start: 0 }));
  assert.deepEqual(await block, { start: 0 });
});

test("an error response rejects with a RequestError on either transport, and is not retried", async () => {
  sockets[0].simulateOpen();
  const blocks = [connection.requestBlock({ start: 0 }), connection.requestBlock({ start: 32 })];
  const error = { error: "Unknown run", field: "run" };
  sockets[0].simulateMessage(JSON.stringify({ id: 0, ...error }));
  sockets[0].close();
  httpRequests[0].resolve(Response.json({ id: 1, ...error }));
  for (const { reason } of await Promise.allSettled(blocks)) {
    assert.ok(reason instanceof RequestError);
    assert.deepEqual([reason.message, reason.field], ["Unknown run", "run"]);
  }
  mock.timers.tick(10_000);
  assert.equal(httpRequests.length, 1);
});

test("HTTP failures are retried, and the status is offline from the second until a success", async () => {
  sockets[0].close();
  const block = connection.requestBlock({ start: 0 });
  httpRequests[0].reject(new TypeError("Network error"));
  await flushPromises();
  assert.deepEqual(statuses, []);
  assertIncrementsAfter(100, getHttpRequestCount);

  httpRequests[1].resolve(new Response("Bad gateway", { status: 502 }));
  await flushPromises();
  assert.deepEqual(statuses, [false]);
  assertIncrementsAfter(200, getHttpRequestCount);

  httpRequests[2].resolve(new Response(encodeBlock(0, { start: 0 })));
  assert.deepEqual(await block, { start: 0 });
  assert.deepEqual(statuses, [false, true]);
});

test("an HTTP request that times out is retried", async () => {
  sockets[0].close();
  connection.requestBlock({ start: 0 });
  mock.timers.tick(2 * RESPONSE_TIMEOUT_MS);
  await flushPromises();
  assertIncrementsAfter(100, getHttpRequestCount);
});

test("an inactive connection closes its socket, and holds its requests until it is active", () => {
  sockets[0].simulateOpen();
  connection.requestBlock({ start: 0 });
  connection.setActive(false);
  connection.requestBlock({ start: 32 });
  mock.timers.tick(60_000);
  assert.deepEqual([sockets.length, sockets[0].isClosed, httpRequests.length], [1, true, 0]);

  connection.setActive(true);
  connection.setActive(true);
  assert.equal(sockets.length, 2);
  sockets[1].simulateOpen();
  assert.deepEqual(
    sockets[1].requests.map(({ start }) => start),
    [0, 32],
  );
});
