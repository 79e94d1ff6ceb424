import { THEME_CHANGE_EVENT } from "../color-scheme.js";
import { findElement, findElements } from "../dom.js";
import { ChartActivation } from "./chart-activation.js";
import { loadPlotly, PLOTLY_CONFIG, parseThemedFigure } from "./plotly.js";

const MIN_PLOT_AREA_PX = 20;

/**
 * Replaces a plot's static SVG poster with Plotly once it is hovered or tapped, and keeps the mark layers aligned
 * with Plotly's axes.
 * @implements {PanelController}
 */
export class PlotController {
  /** @type {Point[]} the x and y ranges that the marks' percentage coordinates refer to */
  #initialRanges = [];
  /** @type {PlotlyLibrary | undefined} */
  #plotly;
  #abortController = new AbortController();
  #root;
  #historyLayer;
  #activation;
  #plotElement;
  #resizeObserver;

  /** @param {HTMLElement} panel */
  constructor(panel) {
    this.#root = findElement(panel, ".plane");
    this.#plotElement = /** @type {PlotlyElement} */ (findElement(panel, ".plotly"));
    this.#historyLayer = /** @type {SVGElement | null} */ (panel.querySelector(".history"));
    this.#activation = new ChartActivation(this.#root);
    this.#resizeObserver = new ResizeObserver(() => this.#renderPlot());
    this.#resizeObserver.observe(this.#root);
    const { signal } = this.#abortController;
    document.addEventListener(THEME_CHANGE_EVENT, () => this.#renderPlot(), { signal });
  }

  /**
   * Reveals the history curves up to the x of `focus`.
   * @param {Point | null} focus
   * @param {boolean} animate
   */
  updateView(focus, animate) {
    if (focus) this.#historyLayer?.style.setProperty("--reveal", `${focus[0]}%`);
    this.#activation.handleFrame(animate);
  }

  dispose() {
    this.#abortController.abort();
    this.#resizeObserver.disconnect();
    this.#activation.dispose();
    this.#plotly?.purge(this.#plotElement);
  }

  /**
   * Hides the poster's ticks that lie outside the area. With equal scales, they depend on the panel's shape.
   * @param {"x" | "y"} axis
   */
  #trimPosterTicks(axis) {
    const ticks = findElement(this.#root, `.ticks.${axis}`);
    const length = axis === "x" ? "width" : "height";
    const areaRect = ticks.getBoundingClientRect();
    const frameRect = findElement(ticks, ".frame").getBoundingClientRect();
    for (const label of findElements(ticks, "text")) {
      const fraction = Number.parseFloat(String(label.getAttribute(axis))) / 100;
      const offset = Math.round(frameRect[axis] + fraction * frameRect[length] - areaRect[axis]);
      label.classList.toggle("outside", offset < 0 || offset > Math.ceil(areaRect[length]));
    }
    ticks.classList.add("trimmed");
  }

  /** @returns {SVGElement[]} */
  get #markLayers() {
    return findElements(this.#root, ".area > .frame:not(.poster)");
  }

  /** Shows the poster, which follows size and theme through CSS alone, until Plotly has rendered again. */
  async #renderPlot() {
    this.#root.classList.remove("plotted");
    for (const { style } of this.#markLayers) Object.assign(style, { inset: "", width: "", height: "" });
    for (const axis of /** @type {const} */ (["x", "y"])) this.#trimPosterTicks(axis);
    this.#plotly = await loadPlotly("plotly", this.#activation);
    if (this.#abortController.signal.aborted) return;
    const { data, layout } = parseThemedFigure(this.#root, this.#plotElement);
    const outerRect = this.#root.getBoundingClientRect();
    const areaRect = findElement(this.#root, ".area").getBoundingClientRect();
    if (areaRect.width < MIN_PLOT_AREA_PX || areaRect.height < MIN_PLOT_AREA_PX) return;
    const isFirstRender = !this.#initialRanges.length;
    this.#initialRanges = structuredClone([layout.xaxis.range, layout.yaxis.range]);
    Object.assign(layout, {
      width: outerRect.width,
      height: outerRect.height,
      margin: {
        l: areaRect.left - outerRect.left,
        r: outerRect.right - areaRect.right,
        t: areaRect.top - outerRect.top,
        b: outerRect.bottom - areaRect.bottom,
        autoexpand: false,
      },
      font: { size: Number.parseFloat(getComputedStyle(findElement(this.#root, ".ticks")).fontSize) },
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a touch drag scrolls the page
    });
    await this.#plotly.react(this.#plotElement, data, layout, PLOTLY_CONFIG);
    if (isFirstRender) this.#plotElement.on("plotly_relayout", (update) => this.#handleRelayout(update));
    this.#alignMarkLayers();
    this.#root.classList.add("plotted");
    this.#activation.replayPointer();
  }

  /**
   * After a zoom, realigns the marks and replaces the server's ticks with Plotly's automatic ones.
   * @param {Record<string, unknown>} update
   */
  #handleRelayout(update) {
    this.#alignMarkLayers();
    if ("xaxis.dtick" in update) return; // caused by the call below
    this.#plotly?.relayout(this.#plotElement, {
      "xaxis.dtick": null,
      "yaxis.dtick": null,
      "xaxis.tick0": null,
      "yaxis.tick0": null,
    });
  }

  #alignMarkLayers() {
    const [[x0, x1], [y0, y1]] = this.#initialRanges;
    const [left, right] = this.#plotElement.layout.xaxis.range;
    const [bottom, top] = this.#plotElement.layout.yaxis.range;
    for (const { style } of this.#markLayers) {
      style.left = `${(100 * (x0 - left)) / (right - left)}%`;
      style.width = `${(100 * (x1 - x0)) / (right - left)}%`;
      style.top = `${(100 * (top - y1)) / (top - bottom)}%`;
      style.height = `${(100 * (y1 - y0)) / (top - bottom)}%`;
    }
  }
}
