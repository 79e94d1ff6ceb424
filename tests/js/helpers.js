/** Resolves after all pending promise callbacks. `setImmediate` is not among the mocked timers. */
export function flushPromises() {
  return new Promise((resolve) => setImmediate(resolve));
}
