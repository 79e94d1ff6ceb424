type Point = [number, number];

/** Receives the completed fraction, from 0 to 1. */
type ProgressCallback = (fraction: number) => void;

/** The server's description of the run on the page. */
interface Manifest {
  lesson: string;
  lang: string;
  key: string;
  params: Record<string, unknown>;
  /** The run's step count. `first` and `last` bound the playable range, and `step` is the initial step. */
  steps: number;
  first: number;
  step: number;
  last: number;
  /** The delta encoding of `iterationEnds`, which compresses far better. */
  iterationLengths: number[];
  /** Computed by the player: 0, then the last step of each iteration. */
  iterationEnds: number[];
  blockLength: number;
  /** Set if the run is a preview: the first steps of an incomplete training. */
  opening: { wantedStep: number } | null;
  /** Whether a step past the last question was requested, so that the quiz opens at its first. */
  restartsQuiz: boolean;
  query: string;
  /** The names of the query parameters that belong to the run and not to the page. */
  names: string[];
}

interface Mark {
  key: string;
  markup: string;
}

interface Frame<M = Mark> {
  tag: string;
  sentence: string;
  formula: string;
  panels: Record<string, { marks: M[]; focus: Point | null; note: string }>;
}

/** Consecutive frames from step `start`. Their marks are indices into `marks`. */
interface Block {
  run: string;
  steps: number;
  start: number;
  marks: string[];
  frames: Frame<number>[];
}

/** Provides blocks, from the server or from a standalone export. */
interface BlockSource {
  /** Whether any range of steps can be requested, and not only whole blocks. */
  canRenderOnDemand: boolean;
  requestBlock(request: { start: number } & Record<string, unknown>): Promise<Block>;
  setActive(isActive: boolean): void;
}

/** A panel, the caption or the code pane. */
interface FramePart {
  element: HTMLElement;
  /** Whether the part already shows what `frame` has for it. */
  isCurrent(frame: Frame): boolean;
  /** Writes to the DOM, and reads no layout. */
  renderFrame(frame: Frame, animate: boolean): void;
  /** Pans or scrolls, after all parts have been written. */
  updateView?(frame: Frame, animate: boolean): void;
}

/** The behaviour of one kind of panel, apart from rendering its marks. */
interface PanelController {
  /** Called after each frame's marks are rendered. `focus` is the point to keep in view. */
  updateView(focus: Point | null, animate: boolean): void;
  dispose(): void;
}

interface PlotlyAxis {
  range: Point;
}

interface PlotlyElement extends HTMLElement {
  layout: { xaxis: PlotlyAxis; yaxis: PlotlyAxis };
  on(event: string, listener: (change: Record<string, unknown>) => void): void;
}

interface PlotlyLibrary {
  react(element: HTMLElement, data: unknown[], layout: object, config: object): Promise<PlotlyElement>;
  relayout(element: HTMLElement, change: object): Promise<PlotlyElement>;
  restyle(element: HTMLElement, change: object, traces: number[]): Promise<PlotlyElement>;
  purge(element: HTMLElement): void;
}

interface Tool {
  name: string;
  label: string;
  kind: "pick" | "paint" | "join" | "value" | "drag" | "place" | "cell";
  slot: string;
  targets: [x: number, y: number, label: string, value: string][];
  showValues: boolean;
  /** The only step that shows the targets, or null if every step does. */
  step: number | null;
  /** The side of a target's square cell in the panel's units, or 0. */
  cellSize: number;
}

/** Tool name -> the new index of each target of the previous run, or null for one that is gone. */
type IndexMaps = Record<string, (number | null)[] | undefined>;

interface Gesture {
  tool: Tool;
  /** Indices in the current run. The only target of the "cell" kind is its table, at index 0. */
  targets: (number | null)[];
  /** In the panel's units, in the run of `sourceLink`. */
  position: Point;
  sourceLink: string;
  /** The target as it was when pressed. */
  hitTarget?: HitTarget;
  cell?: HitTarget["cell"];
}

/** A tool's target, with its position and size in screen pixels. */
interface HitTarget {
  index: number;
  position: Point;
  size: Point;
  label: string;
  value: string;
  cell?: [row: string, column: number];
}

/** Intercepts stepping and playback, as a quiz does. */
interface NavigationGuard {
  /** Whether the player may move. If it returns false, the guard has handled the navigation itself. */
  canNavigate(fromStep: number, toStep: number): boolean;
  handleSeek(step: number): void;
}

interface Question {
  /** The step at which the question is asked. */
  after: number;
  /** The step that shows the answer. */
  step: number;
  frame: Frame<string>;
  /** For a multiple-choice question. `why` is feedback in HTML, and `at` a position in the main panel. */
  options: { label: string; right: boolean; why: string; at: Point | null }[];
  /** For a numeric question: the expected values. */
  blanks: { label: string; value: number; tolerance: number; isPercentage: boolean }[];
  /** Common mistakes: a value for each blank, and feedback in HTML. */
  slips: { values: number[]; why: string }[];
  answer: string;
  [field: string]: unknown;
}

interface Htmx {
  process(element: Element): void;
}

interface Window {
  htmx?: Htmx;
}
