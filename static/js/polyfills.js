// The first import of the editor bundle, whose other modules therefore run after the top-level await.
import { getStaticUrl } from "./static-url.js";

if (!("popover" in HTMLElement.prototype)) {
  const OPEN_CLASS = ":popover-open";
  /** @type {WeakSet<EventTarget>} */
  const openPopovers = new WeakSet();
  document.addEventListener(
    "beforetoggle",
    ({ target, newState }) => {
      if (target && newState === "open") openPopovers.add(target);
      else if (target) openPopovers.delete(target);
    },
    { capture: true },
  );
  // The polyfill shows a popover through OPEN_CLASS, which htmx removes when it morphs the settings form.
  new MutationObserver(() => {
    for (const popover of document.querySelectorAll("[popover]"))
      popover.classList.toggle(OPEN_CLASS, openPopovers.has(popover));
  }).observe(document.body, { subtree: true, attributeFilter: ["class"] });
  // If the download fails, the player still starts.
  await import(getStaticUrl("vendor/popover.js")).catch(reportError);
}
