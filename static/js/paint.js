const MAX_PAINT_WAIT_MS = 100; // a hidden page has no animation frames

/** Resolves in a task that follows the next paint. */
export function waitForPaint() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, MAX_PAINT_WAIT_MS);
  });
}
