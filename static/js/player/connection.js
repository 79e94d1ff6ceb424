export const CONNECT_TIMEOUT_MS = 1200; // for the socket to open, before requests fall back to HTTP
export const RESPONSE_TIMEOUT_MS = 15_000; // a socket that leaves requests unanswered this long is closed
const HTTP_TIMEOUT_MS = 2 * RESPONSE_TIMEOUT_MS;
const INITIAL_BACKOFF_MS = 100;
const MAX_RECONNECT_BACKOFF_MS = 30_000;
const MAX_RETRY_BACKOFF_MS = 2000;
const NEWLINE_BYTE = 10;

/** The server rejected a request, and a retry would fail too. `field` names the invalid request field. */
export class RequestError extends Error {
  /** @param {{error: string, field: string | null}} response */
  constructor(response) {
    super(response.error);
    this.field = response.field;
  }
}

/**
 * @param {Uint8Array<ArrayBuffer>} bytes gzipped JSON
 * @returns {Promise<Block>}
 */
export async function decompressBlock(bytes) {
  // A Response or a Blob would add several tasks, each of which waits behind a frame on a busy main thread.
  const { readable, writable } = new DecompressionStream("gzip");
  const [reader, writer, decoder] = [readable.getReader(), writable.getWriter(), new TextDecoder()];
  Promise.allSettled([writer.write(bytes), writer.close()]); // an error also rejects `read`
  let json = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read())
    json += decoder.decode(chunk.value, { stream: true });
  return JSON.parse(json);
}

/**
 * Exponential backoff in milliseconds. Jitter of ±50% spreads out the clients of a restarted server.
 * @param {number} failureCount
 * @param {number} maxBackoffMs before jitter
 */
function computeBackoff(failureCount, maxBackoffMs) {
  return Math.min(INITIAL_BACKOFF_MS * 2 ** failureCount, maxBackoffMs) * (0.5 + Math.random());
}

/**
 * @typedef {object} PendingRequest
 * @property {string} body JSON
 * @property {"unsent" | "socket" | "http" | "backoff"} state "socket" and "http" mean in flight on that transport
 * @property {number} failureCount
 * @property {(block: Promise<Block>) => void} resolve
 * @property {(error: RequestError) => void} reject
 */

/**
 * Sends requests over a WebSocket that reconnects automatically, and over HTTP while it is not open.
 * @implements {BlockSource}
 */
export class Connection {
  canRenderOnDemand = true;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Map<number, PendingRequest>} by request ID */
  #pendingRequests = new Map();
  #isActive = false;
  /** Whether requests are waiting for the socket to open. Reconnections after a failure do not delay them. */
  #isConnecting = false;
  #nextRequestId = 0;
  #socketFailureCount = 0;
  /** The connect timeout, the response timeout or the reconnect delay, depending on the socket's state. */
  #socketTimer = 0;
  #siteUrl;
  #onStatusChange;

  /**
   * @param {string} sitePath the path that the site is mounted at, with a trailing slash
   * @param {(isOnline: boolean) => void} onStatusChange
   */
  constructor(sitePath, onStatusChange) {
    this.#siteUrl = new URL(sitePath, location.href).href;
    this.#onStatusChange = onStatusChange;
  }

  /** @param {boolean} isActive an inactive connection has no socket, and queues its requests */
  setActive(isActive) {
    if (isActive === this.#isActive) return;
    this.#isActive = isActive;
    if (isActive) this.#openSocket();
    else this.#closeSocket();
  }

  /**
   * Retries until the server responds. Rejects only with a `RequestError`, or if the block is corrupt.
   * @param {object} request
   * @returns {Promise<Block>}
   */
  requestBlock(request) {
    return new Promise((resolve, reject) => {
      const id = this.#nextRequestId++;
      const body = JSON.stringify({ id, ...request });
      this.#pendingRequests.set(id, { body, state: "unsent", failureCount: 0, resolve, reject });
      this.#flushRequests();
    });
  }

  get #isSocketOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /** Whether any request is in flight on the socket. */
  get #hasPendingRequests() {
    return [...this.#pendingRequests.values()].some(({ state }) => state === "socket");
  }

  #openSocket() {
    const socket = new WebSocket(`${this.#siteUrl.replace(/^http/, "ws")}ws`);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.#socketFailureCount = 0;
      this.#onStatusChange(true);
      this.#resetResponseTimer();
      this.#flushRequests();
    };
    socket.onmessage = (event) => this.#handleResponse(event.data);
    socket.onclose = () => this.#closeSocket();
    this.#socket = socket;
    this.#isConnecting = this.#socketFailureCount === 0;
    this.#setSocketTimer(CONNECT_TIMEOUT_MS, () => {
      this.#isConnecting = false;
      this.#flushRequests();
    });
  }

  /** Discards the socket. If the connection is active, resends its requests and schedules a reconnection. */
  #closeSocket() {
    if (this.#socket) {
      Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null });
      this.#socket.close();
    }
    this.#socket = undefined;
    this.#isConnecting = false;
    clearTimeout(this.#socketTimer);
    for (const request of this.#pendingRequests.values()) {
      if (request.state === "socket") request.state = "unsent";
    }
    if (this.#isActive) {
      const delayMs = computeBackoff(this.#socketFailureCount++, MAX_RECONNECT_BACKOFF_MS);
      this.#setSocketTimer(delayMs, () => this.#openSocket());
    }
    this.#flushRequests();
  }

  /** Sends every unsent request, over the socket if it is open and over HTTP otherwise. */
  #flushRequests() {
    const isSocketOpen = this.#isSocketOpen;
    if (!this.#isActive || (this.#isConnecting && !isSocketOpen)) return;
    const wasIdle = !this.#hasPendingRequests;
    for (const request of this.#pendingRequests.values()) {
      if (request.state !== "unsent") continue;
      request.state = isSocketOpen ? "socket" : "http";
      if (isSocketOpen) this.#socket?.send(request.body);
      else this.#postRequest(request);
    }
    if (wasIdle) this.#resetResponseTimer();
  }

  /** @param {PendingRequest} request */
  async #postRequest(request) {
    try {
      const signal = AbortSignal.timeout(HTTP_TIMEOUT_MS);
      const response = await fetch(`${this.#siteUrl}frames`, { method: "POST", body: request.body, signal });
      if (!response.ok) throw new Error(`POST frames returned status ${response.status}`);
      const isJson = response.headers.get("content-type") === "application/json";
      this.#handleResponse(await (isJson ? response.text() : response.arrayBuffer()));
      this.#onStatusChange(true);
    } catch {
      if (request.failureCount > 0) this.#onStatusChange(false);
      this.#scheduleRetry(request);
    }
  }

  /** @param {PendingRequest} request */
  #scheduleRetry(request) {
    request.state = "backoff";
    const delayMs = computeBackoff(request.failureCount++, MAX_RETRY_BACKOFF_MS);
    setTimeout(() => {
      request.state = "unsent";
      this.#flushRequests();
    }, delayMs);
  }

  /** Restarts the open socket's response timeout, or clears it if no request is in flight there. */
  #resetResponseTimer() {
    if (!this.#isSocketOpen) return;
    clearTimeout(this.#socketTimer);
    if (this.#hasPendingRequests) this.#setSocketTimer(RESPONSE_TIMEOUT_MS, () => this.#closeSocket());
  }

  /**
   * @param {number} delayMs
   * @param {() => void} callback
   */
  #setSocketTimer(delayMs, callback) {
    clearTimeout(this.#socketTimer);
    this.#socketTimer = setTimeout(callback, delayMs);
  }

  /** @param {string | ArrayBuffer} data a JSON error, or the request ID, a newline and a gzipped block */
  #handleResponse(data) {
    if (typeof data === "string") {
      const response = JSON.parse(data);
      const request = this.#pendingRequests.get(response.id);
      if (request && response.retry) this.#scheduleRetry(request);
      else this.#removeRequest(response.id)?.reject(new RequestError(response));
    } else {
      const bytes = new Uint8Array(data);
      const newlineIndex = bytes.indexOf(NEWLINE_BYTE);
      const id = Number(new TextDecoder().decode(bytes.subarray(0, newlineIndex)));
      this.#removeRequest(id)?.resolve(decompressBlock(bytes.subarray(newlineIndex + 1)));
    }
    this.#resetResponseTimer();
  }

  /** @param {number} id */
  #removeRequest(id) {
    const request = this.#pendingRequests.get(id);
    this.#pendingRequests.delete(id);
    return request;
  }
}
