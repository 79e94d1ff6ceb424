// The parts of the page that show a frame. Each can be rendered alone.
import { findElement, findElements, scrollLinesIntoView } from "../dom.js";
import { DiagramCamera } from "../panels/camera.js";
import { MarkRenderer } from "../panels/marks.js";
import { PlotController } from "../panels/plot.js";
import { RichTextRenderer } from "../panels/rich-text.js";
import { SurfaceController } from "../panels/surface.js";
import { TableController } from "../panels/table.js";

/** @type {Record<string, new (panel: HTMLElement) => PanelController>} by the panel's `data-kind` */
const CONTROLLER_CLASSES = {
  diagram: DiagramCamera,
  plane: PlotController,
  surface: SurfaceController,
  table: TableController,
};

/** @implements {FramePart} */
export class PanelPart {
  /** @type {Frame["panels"][string] | undefined} */
  #renderedState;
  #markRenderer;
  #noteRenderer;
  #controller;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.slot = String(element.dataset.panel);
    this.isMain = element.matches(".main, .compared");
    this.#markRenderer = new MarkRenderer(findElement(element, "[data-marks]"));
    this.#noteRenderer = new RichTextRenderer(findElement(element, "[data-note]"));
    this.#controller = new CONTROLLER_CLASSES[String(element.dataset.kind)](element);
  }

  /** @param {Frame} frame */
  adoptFrame(frame) {
    this.#markRenderer.adoptMarks(frame.panels[this.slot].marks);
  }

  /** @param {Frame} frame */
  isCurrent(frame) {
    const { marks, note, focus } = frame.panels[this.slot];
    const rendered = this.#renderedState;
    return (
      note === rendered?.note &&
      String(focus) === String(rendered.focus) &&
      marks.length === rendered.marks.length &&
      marks.every(({ markup }, index) => markup === rendered.marks[index].markup)
    );
  }

  /**
   * @param {Frame} frame
   * @param {boolean} animate
   */
  renderFrame(frame, animate) {
    this.#renderedState = frame.panels[this.slot];
    this.#markRenderer.renderMarks(this.#renderedState.marks, animate);
    this.#noteRenderer.renderHtml(this.#renderedState.note);
  }

  /**
   * @param {Frame} frame
   * @param {boolean} animate
   */
  updateView(frame, animate) {
    this.#controller.updateView(frame.panels[this.slot].focus, animate);
  }

  /** @param {Point} point in the panel's units */
  panToPoint(point) {
    if (this.#controller instanceof DiagramCamera) this.#controller.updateView(point, false);
  }

  dispose() {
    this.#controller.dispose();
  }
}

/** @implements {FramePart} */
export class CaptionPart {
  /** @type {Frame | undefined} */
  #renderedFrame;
  #narrationRenderer;
  #formulaRenderer;

  /**
   * @param {HTMLElement} narration
   * @param {HTMLElement} formula
   */
  constructor(narration, formula) {
    this.element = narration;
    this.#narrationRenderer = new RichTextRenderer(narration);
    this.#formulaRenderer = new RichTextRenderer(formula);
  }

  /** @param {Frame} frame */
  isCurrent({ sentence, formula }) {
    return sentence === this.#renderedFrame?.sentence && formula === this.#renderedFrame.formula;
  }

  /** @param {Frame} frame */
  renderFrame(frame) {
    this.#renderedFrame = frame;
    this.#narrationRenderer.renderHtml(frame.sentence);
    this.#formulaRenderer.renderHtml(frame.formula);
  }
}

/** @implements {FramePart} */
export class CodePart {
  /** @type {string | undefined} a pseudocode tag; an empty one highlights no line */
  #highlightedTag;
  #shouldScroll = false;
  #listings;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.#listings = findElements(element, "[data-code]").map((list) => ({
      list,
      lines: findElements(list, "[aria-current]"),
    }));
    this.#updateBoardClass();
    element.addEventListener("change", () => {
      this.#updateBoardClass();
      this.#scrollToHighlightedLines();
    });
  }

  /** @param {Frame} frame */
  isCurrent({ tag }) {
    return tag === this.#highlightedTag;
  }

  /** @param {Frame} frame */
  renderFrame(frame) {
    this.#shouldScroll = !this.isCurrent(frame);
    if (!this.#shouldScroll) return;
    this.#highlightedTag = frame.tag;
    for (const listing of this.#listings) {
      for (const line of listing.lines) line.removeAttribute("aria-current");
      listing.lines = frame.tag ? findElements(listing.list, `[data-tag="${frame.tag}"]`) : [];
      for (const line of listing.lines) line.setAttribute("aria-current", "step");
    }
  }

  updateView() {
    if (this.#shouldScroll) this.#scrollToHighlightedLines();
  }

  #updateBoardClass() {
    const isPythonSelected = Boolean(this.element.querySelector("[value=python]:checked"));
    this.element.closest(".board")?.classList.toggle("shows-python", isPythonSelected);
  }

  #scrollToHighlightedLines() {
    for (const { list, lines } of this.#listings) {
      if (lines.length) scrollLinesIntoView(list, lines[0], lines.at(-1));
    }
  }
}
