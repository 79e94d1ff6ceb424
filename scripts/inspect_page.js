/**
 * Runs in a lesson's page, and returns a description of each layout defect.
 * @param {{minLabelPx: number, minSentencePx: number, mustFitViewport: boolean}} rules
 */
// biome-ignore lint/correctness/noUnusedVariables: gallery.py calls it in the page
function inspectPage({ minLabelPx, minSentencePx, mustFitViewport }) {
  /** @typedef {{left: number, right: number, top: number, bottom: number}} Bounds */
  const GLYPH_INSET_EM = 0.2; // a text's box is taller than its glyphs by about this much on each side
  /** @type {Set<string>} */
  const defects = new Set();

  /** @param {string} selector */
  const findVisibleElements = (selector) =>
    [...document.querySelectorAll(selector)].filter((element) =>
      element.checkVisibility({ visibilityProperty: true }),
    );
  /** @param {Element} element */
  const getFontSize = (element) => Number.parseFloat(getComputedStyle(element).fontSize);
  /** @param {Element} element */
  const overflowsHorizontally = (element) => element.scrollWidth > element.clientWidth + 1;
  /** @type {(a: Bounds, b: Bounds) => boolean} */
  const areOverlapping = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  /** @type {(a: Bounds, b: Bounds) => boolean} */
  const areDisjoint = (a, b) => a.right < b.left || a.left > b.right || a.bottom < b.top || a.top > b.bottom;
  /** @type {(inner: Bounds, outer: Bounds) => boolean} */
  const exceedsBounds = (inner, outer) =>
    inner.left < outer.left - 1 ||
    inner.right > outer.right + 1 ||
    inner.top < outer.top - 1 ||
    inner.bottom > outer.bottom + 1;

  function checkPageLayout() {
    if (document.documentElement.scrollWidth > innerWidth) defects.add("the page scrolls sideways");
    if (
      mustFitViewport &&
      findVisibleElements(".controls")[0].getBoundingClientRect().bottom > innerHeight + 1
    ) {
      defects.add("the controls are below the fold");
    }
    for (const element of findVisibleElements(
      ".narration, .formula, .masthead, .panel > header, .controls",
    )) {
      if (element.scrollHeight > element.clientHeight + 2 || overflowsHorizontally(element)) {
        defects.add(`overflow: ${element.textContent.trim().replace(/\s+/g, " ").slice(0, 70)}`);
      }
    }
    if (findVisibleElements(".table").some(overflowsHorizontally)) defects.add("a table scrolls sideways");
    if (getFontSize(findVisibleElements(".narration")[0]) < minSentencePx)
      defects.add("the sentence is small");
  }

  /**
   * Reports labels that are too small, clipped or overlapping.
   * @param {Element} panel
   */
  function checkLabels(panel) {
    const panelBounds = panel.getBoundingClientRect();
    /** @type {(Bounds & {text: string})[]} */
    const labels = [];
    for (const element of panel.querySelectorAll("text, .axis-title")) {
      const bounds = element.getBoundingClientRect();
      if (!bounds.width || !element.textContent.trim() || element.closest(".poster")) continue;
      const clipBounds = element.closest(".area")?.getBoundingClientRect() ?? panelBounds;
      if (areDisjoint(bounds, clipBounds)) continue;

      const matrix = element instanceof SVGGraphicsElement ? element.getScreenCTM() : null;
      const fontSize = getFontSize(element) * (matrix ? Math.hypot(matrix.a, matrix.b) : 1);
      if (fontSize < minLabelPx - 0.01)
        defects.add(`text of ${fontSize.toFixed(1)}px in ${panel.parentElement?.ariaLabel}`);
      const label = {
        text: element.textContent,
        left: bounds.left + 0.5,
        right: bounds.right - 0.5,
        top: bounds.top + fontSize * GLYPH_INSET_EM,
        bottom: bounds.bottom - fontSize * GLYPH_INSET_EM,
      };
      if (exceedsBounds(label, clipBounds) && !panel.matches(".cropped"))
        defects.add(`cut off: ${label.text}`);
      labels.push(label);
    }
    for (const [index, label] of labels.entries()) {
      for (const other of labels.slice(index + 1)) {
        if (areOverlapping(label, other)) defects.add(`labels collide: ${label.text} and ${other.text}`);
      }
    }
  }

  checkPageLayout();
  for (const panel of findVisibleElements(".diagram, .plane")) checkLabels(panel);
  return [...defects];
}
