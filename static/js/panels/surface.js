import { THEME_CHANGE_EVENT } from "../color-scheme.js";
import { findElement } from "../dom.js";
import { ChartActivation } from "./chart-activation.js";
import { loadPlotly, PLOTLY_CONFIG, parseThemedFigure } from "./plotly.js";

const TRAIL_THROTTLE_MS = 80; // a 3D restyle is too slow for every frame
const TRAIL_TRACE_INDICES = [1, 2]; // the path and its last point

/**
 * Replaces a 3D surface's static SVG poster with a rotatable Plotly figure once it is hovered or tapped, if WebGL
 * is available.
 * @implements {PanelController}
 */
export class SurfaceController {
  /** @type {PlotlyLibrary | undefined} */
  #plotly;
  #abortController = new AbortController();
  #trailTimer = 0;
  #root;
  #activation;
  #plotElement;
  #resizeObserver;

  /** @param {HTMLElement} panel */
  constructor(panel) {
    this.#root = findElement(panel, ".surface");
    this.#plotElement = findElement(panel, ".plotly");
    this.#activation = new ChartActivation(this.#root);
    this.#resizeObserver = new ResizeObserver(() => this.#renderPlot());
    this.#resizeObserver.observe(this.#root);
    const { signal } = this.#abortController;
    document.addEventListener(THEME_CHANGE_EVENT, () => this.#renderPlot(), { signal });
  }

  /**
   * @param {Point | null} _focus
   * @param {boolean} animate
   */
  updateView(_focus, animate) {
    this.#activation.handleFrame(animate);
    if (!this.#plotly) return;
    this.#trailTimer ||= setTimeout(() => {
      this.#trailTimer = 0;
      if (this.#root.matches(".plotted")) this.#renderTrail();
    }, TRAIL_THROTTLE_MS);
  }

  dispose() {
    this.#abortController.abort();
    this.#resizeObserver.disconnect();
    this.#activation.dispose();
    clearTimeout(this.#trailTimer);
    this.#plotly?.purge(this.#plotElement);
  }

  async #renderPlot() {
    this.#root.classList.remove("plotted");
    if (!this.#root.clientWidth || !("WebGLRenderingContext" in window)) return;
    const { signal } = this.#abortController;
    this.#plotly = await loadPlotly("plotly-3d", this.#activation);
    if (signal.aborted) return;
    const { data, layout } = parseThemedFigure(this.#root, this.#plotElement);
    const size = { width: this.#root.clientWidth, height: this.#root.clientHeight };
    await this.#plotly.react(this.#plotElement, data, { ...layout, ...size }, PLOTLY_CONFIG);
    if (signal.aborted || this.#plotElement.querySelector(".no-webgl")) return;
    this.#renderTrail();
    this.#root.classList.add("plotted");
  }

  /** Copies the current frame's path over the surface to Plotly. */
  #renderTrail() {
    /** @type {number[][]} */
    const coordinates = JSON.parse(String(findElement(this.#root, "[data-trail]").dataset.trail));
    const [x, y, z] = coordinates.map((values) => [values, values.slice(-1)]);
    this.#plotly?.restyle(this.#plotElement, { x, y, z }, TRAIL_TRACE_INDICES);
  }
}
