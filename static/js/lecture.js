/** @type {any} */ (window).Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0.02,
  hash: true,
  controls: false,
  transition: "fade",
});

export {};
