// Served as /reveal-plugin.js. In a reveal.js, Quarto or Marp deck, it sends navigation keys to the current
// slide's embeds until they reach their end. It is a classic script, so a deck opened from a file can load it.
(() => {
  // Every snippet includes this script, and only the first copy may handle events.
  const INSTALLED_FLAG = Symbol.for("passo.deck-plugin");
  if (INSTALLED_FLAG in window) return;
  Object.assign(window, { [INSTALLED_FLAG]: true });

  /** @type {Record<string, number>} */
  const KEY_DIRECTIONS = { PageDown: 1, ArrowRight: 1, " ": 1, PageUp: -1, ArrowLeft: -1 };
  const LOAD_TIMEOUT_MS = 1500; // after a slide change, keys are ignored this long while an embed loads

  /**
   * @typedef {object} Deck
   * @property {() => Element[]} getSlides
   * @property {() => Element | null | undefined} getCurrentSlide
   * @property {() => boolean} isPresenting false while an overview or a blackout covers the slide
   * @property {(direction: number) => void} navigate
   */

  const getReveal = () => /** @type {any} */ (window).Reveal;
  /** @type {Deck} */
  const revealDeck = {
    getSlides: () => (getReveal()?.isReady?.() ? getReveal().getSlides() : []),
    getCurrentSlide: () => getReveal()?.getCurrentSlide?.(),
    isPresenting: () => !getReveal()?.isOverview?.() && !getReveal()?.isPaused?.(),
    navigate: (direction) => getReveal()?.[direction > 0 ? "next" : "prev"](),
  };
  /** @type {Deck} */
  const marpDeck = {
    getSlides: () => [...document.querySelectorAll(".bespoke-marp-slide")],
    getCurrentSlide: () => document.querySelector(".bespoke-marp-active"),
    isPresenting: () => true,
    // Marp exposes no navigation API, so it receives a synthetic key event.
    navigate: (direction) =>
      document.dispatchEvent(new KeyboardEvent("keydown", { key: direction > 0 ? "PageDown" : "PageUp" })),
  };
  const getDeck = () => (marpDeck.getCurrentSlide() ? marpDeck : revealDeck);

  /** @type {WeakSet<MessageEventSource>} embeds that have reported their state since the last slide change */
  const readyWindows = new WeakSet();
  /** @type {WeakSet<MessageEventSource>} embeds that have ever reported their state */
  const embedWindows = new WeakSet();
  /** @type {Map<HTMLIFrameElement, boolean>} embeds entered backwards -> whether they must still seek */
  let framesEnteredBackwards = new Map();
  let slideIndex = -1;
  let slideChangeTime = 0;

  /** The current slide's iframes, in the order in which `direction` visits them. */
  function getCurrentFrames(direction = 1) {
    const frames = [...(getDeck().getCurrentSlide()?.querySelectorAll("iframe") ?? [])];
    return direction > 0 ? frames : frames.reverse();
  }

  /**
   * @param {HTMLIFrameElement} frame
   * @param {string} command
   */
  function sendCommand(frame, command) {
    frame.contentWindow?.postMessage({ passo: command }, "*");
  }

  /**
   * Sends one step to the first ready embed in `frames`. Returns false if there is none.
   * @param {HTMLIFrameElement[]} frames
   * @param {number} direction
   */
  function stepFirstReadyEmbed(frames, direction) {
    const frame = frames.find(
      (frame) =>
        frame.contentWindow &&
        readyWindows.has(frame.contentWindow) &&
        !frame.closest(".fragment:not(.visible)"),
    );
    if (!frame) return false;
    framesEnteredBackwards.delete(frame);
    sendCommand(frame, direction > 0 ? "next" : "previous");
    return true;
  }

  function getAllFrames() {
    return getDeck()
      .getSlides()
      .flatMap((slide) => [...slide.querySelectorAll("iframe")]);
  }

  function handleSlideChange() {
    const currentSlide = getDeck().getCurrentSlide();
    const index = currentSlide ? getDeck().getSlides().indexOf(currentSlide) : -1;
    if (index === slideIndex) return;
    framesEnteredBackwards = new Map(
      index < slideIndex ? getCurrentFrames().map((frame) => [frame, true]) : [],
    );
    slideIndex = index;
    slideChangeTime = performance.now();
    for (const { contentWindow } of getCurrentFrames()) {
      if (!contentWindow) continue;
      // reveal.js may have unloaded the iframe, so it must report its state again.
      readyWindows.delete(contentWindow);
      if (embedWindows.has(contentWindow)) contentWindow.postMessage("slide:start", "*");
    }
    // Hidden embeds are queried too, because they may have loaded before this script.
    for (const frame of getAllFrames()) sendCommand(frame, "state");
  }

  addEventListener("message", ({ source, data }) => {
    if (!source || !data?.passo) return;
    const frames = getCurrentFrames(data.direction);
    const frame = frames.find((frame) => frame.contentWindow === source);
    if (data.passo === "state") {
      embedWindows.add(source);
      readyWindows.add(source);
      if (frame && framesEnteredBackwards.get(frame)) {
        framesEnteredBackwards.set(frame, false);
        sendCommand(frame, "last");
      }
      // Decks keep adjacent slides in the viewport but invisible, which an embed cannot detect by itself.
      const hiddenFrame = frame ? undefined : getAllFrames().find((other) => other.contentWindow === source);
      hiddenFrame?.contentWindow?.postMessage("slide:stop", "*");
    }
    if (!frame || data.passo !== "leave") return;
    if (data.by === "message") {
      const remainingFrames = frames.slice(frames.indexOf(frame) + 1);
      if (!stepFirstReadyEmbed(remainingFrames, data.direction)) getDeck().navigate(data.direction);
    } else if (getDeck() === marpDeck) {
      // After a key press inside an embed, reveal.js navigates on the embed's own message. Marp does not.
      marpDeck.navigate(data.direction);
    }
  });

  addEventListener(
    "keydown",
    (event) => {
      const direction = KEY_DIRECTIONS[event.key];
      const hasModifier = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
      const isTyping =
        event.target instanceof Element && event.target.closest("input, textarea, select, [contenteditable]");
      // An event that targets `document` comes from marpDeck.navigate.
      if (!direction || hasModifier || isTyping || event.target === document) return;
      if (!getDeck().isPresenting()) return;
      const frames = getCurrentFrames(direction);
      const isLoading =
        performance.now() - slideChangeTime < LOAD_TIMEOUT_MS &&
        frames.some(({ src }) => src.includes("/embed/"));
      if (!stepFirstReadyEmbed(frames, direction) && !isLoading) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    },
    { capture: true },
  );

  // After a quick return to a slide, the seek may have gone to a document that reveal.js was unloading.
  document.addEventListener(
    "load",
    ({ target }) => {
      if (!(target instanceof HTMLIFrameElement && framesEnteredBackwards.has(target))) return;
      framesEnteredBackwards.set(target, true);
      sendCommand(target, "state");
    },
    { capture: true },
  );

  for (const name of ["ready", "slidechanged"]) document.addEventListener(name, handleSlideChange);
  // Marp fires no event on a slide change: it moves a class.
  new MutationObserver((records) => {
    if (records.some(({ target }) => target instanceof Element && target.matches(".bespoke-marp-active")))
      handleSlideChange();
  }).observe(document.documentElement, { subtree: true, attributeFilter: ["class"] });
  handleSlideChange();
})();
