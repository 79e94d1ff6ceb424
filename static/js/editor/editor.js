/** @import { Player } from "../player/player.js" */
/** @import { Settings } from "../player/settings.js" */
import { findElement } from "../dom.js";
import { computeDistance } from "../utils.js";
import { PendingGestures } from "./gestures.js";
import { Overlay } from "./overlay.js";
import { ValuePrompt } from "./prompt.js";
import { findNearestTarget, findTargetAt, ToolCanvas } from "./tool-canvas.js";

const HIT_RADIUS_PX = 30;
const BRUSH_RADIUS_PX = 14; // replaces HIT_RADIUS_PX for painting above DENSE_TARGET_COUNT targets
const DENSE_TARGET_COUNT = 200;
const BRUSH_SAMPLE_SPACING_PX = 4;
const MIN_DRAG_PX = 3;
const KEY_STRIDE_PX = 10;
const SHIFT_KEY_STRIDE_PX = 50;
const OFF_AXIS_PENALTY = 3; // an arrow key prefers targets in line with its direction
const KEY_DIRECTIONS = /** @type {Record<string, Point>} */ ({
  ArrowRight: [1, 0],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, 1],
  ArrowUp: [0, -1],
});

/**
 * Turns the pointer and the keyboard into gestures for the lesson's tools. app/passo/sdk/tools.py lists the kinds.
 * Both drive one cursor, through `#pressAtCursor`, `#moveCursorTo` and `#releaseAtCursor`.
 * No state is stored in screen coordinates.
 */
export class Editor {
  /** @type {Tool[]} */
  #tools = [];
  /** @type {{tool: Tool, canvas: ToolCanvas} | undefined} */
  #activeTool;
  /** @type {Point | undefined} in the panel's units */
  #cursor;
  /** @type {number | undefined} the index of the target that the arrow keys selected */
  #selectedIndex;
  /** @type {Gesture | undefined} pressed and not yet complete */
  #gesture;
  #toolName = "";
  #player;
  #settings;
  #overlay;
  #prompt;
  #pendingGestures;

  /**
   * @param {Player} player
   * @param {Settings} settings
   */
  constructor(player, settings) {
    const root = findElement(player.root, "[data-editor]");
    this.#player = player;
    this.#settings = settings;
    this.#overlay = new Overlay(root);
    this.#prompt = new ValuePrompt(root);
    this.#pendingGestures = new PendingGestures(settings, String(root.dataset.missingTarget));
    player.addEventListener("load", () => this.#loadTools());
    player.root.addEventListener("change", ({ target }) => {
      if (target instanceof HTMLInputElement && target.name === "tool") this.#selectTool(target.value);
    });
    this.#listenToPointer(player.root);
    this.#overlay.svg.addEventListener("keydown", (event) => this.#handleKey(event));
  }

  #loadTools() {
    const json = this.#player.root.querySelector("[data-tools] script")?.textContent;
    /** @type {{tools: Tool[], indexMaps: IndexMaps}} */
    const { tools, indexMaps } = json ? JSON.parse(json) : { tools: [], indexMaps: {} };
    this.#tools = tools;
    this.#pendingGestures.renumberTargets(indexMaps);
    if (this.#selectedIndex !== undefined && this.#activeTool?.tool.kind !== "cell") {
      this.#selectedIndex = indexMaps[this.#toolName]?.[this.#selectedIndex] ?? undefined;
    }
    this.#selectTool(this.#toolName);
  }

  /** @param {string} name */
  #selectTool(name) {
    const { root } = this.#player;
    const tool = this.#tools.find((tool) => tool.name === name) ?? this.#tools[0];
    const isNewTool = tool?.name !== this.#activeTool?.tool.name;
    this.#activeTool?.canvas.panel.classList.remove("editing");
    this.#activeTool = tool && {
      tool,
      canvas: new ToolCanvas(findElement(root, `[data-panel=${tool.slot}]`), tool),
    };
    if (isNewTool) {
      this.#cancelGesture();
      this.#cursor = this.#selectedIndex = undefined;
      this.#prompt.close();
      queueMicrotask(() => this.#seekToToolStep()); // after the seek that follows a load
    }
    if (!this.#activeTool) {
      this.#overlay.root.hidden = true;
      return;
    }
    this.#toolName = tool.name;
    const selected = this.#selectedIndex === undefined ? undefined : tool.targets[this.#selectedIndex];
    if (selected) this.#cursor = [selected[0], selected[1]];
    const radio = /** @type {HTMLInputElement} */ (findElement(root, `[name=tool][value="${tool.name}"]`));
    radio.checked = true;
    findElement(root, "[data-hint-text]").textContent = String(radio.dataset.hint);
    this.#activeTool.canvas.panel.classList.add("editing");
    this.#trackView(this.#activeTool, "");
  }

  /** Whether the current step shows the tool's targets. */
  get #isAtToolStep() {
    return (this.#activeTool?.tool.step ?? this.#player.step) === this.#player.step;
  }

  #seekToToolStep() {
    if (this.#isAtToolStep) return;
    this.#player.setPlaying(false);
    this.#player.seek(Number(this.#activeTool?.tool.step), false);
  }

  /**
   * Redraws the overlay whenever the panel under it has been scrolled, panned, zoomed or resized.
   * @param {{tool: Tool, canvas: ToolCanvas}} active
   * @param {string} previousView
   */
  #trackView(active, previousView) {
    if (active !== this.#activeTool || !active.canvas.panel.isConnected) return;
    const view = `${active.canvas.screenMatrix} ${this.#isAtToolStep}`;
    if (view !== previousView) {
      this.#overlay.renderHandles(active.canvas, active.tool, this.#isAtToolStep);
      this.#prompt.updatePosition();
      this.#drawCursor();
    }
    requestAnimationFrame(() => this.#trackView(active, view));
  }

  /** Whether the cursor can take any position. Otherwise it snaps to targets. */
  get #isCursorFree() {
    const kind = this.#activeTool?.tool.kind;
    return kind === "place" || (kind === "drag" && Boolean(this.#gesture));
  }

  /** The cursor's position on screen. */
  get #screenCursor() {
    return this.#cursor && this.#activeTool?.canvas.toScreenPoint(this.#cursor);
  }

  #findCursorTarget(hitTargets = this.#activeTool?.canvas.getHitTargets() ?? []) {
    const position = this.#screenCursor;
    return position && this.#isAtToolStep ? findTargetAt(hitTargets, position, HIT_RADIUS_PX) : undefined;
  }

  /**
   * The screen positions of the gesture's targets.
   * @param {Gesture | undefined} gesture
   */
  #locateTargets(gesture, hitTargets = this.#activeTool?.canvas.getHitTargets() ?? []) {
    if (!gesture || gesture.tool.name !== this.#activeTool?.tool.name) return [];
    if (gesture.cell)
      return hitTargets
        .filter(({ cell }) => String(cell) === String(gesture.cell))
        .map(({ position }) => position);
    return gesture.targets.flatMap((index) => (index === null ? [] : [hitTargets[index].position]));
  }

  #drawCursor(isVisible = true) {
    const hitTargets = this.#activeTool?.canvas.getHitTargets() ?? [];
    const points = this.#locateTargets(this.#gesture, hitTargets);
    const position = this.#isCursorFree ? this.#screenCursor : this.#findCursorTarget(hitTargets)?.position;
    if (position && isVisible) points.push(position);
    this.#overlay.renderCursor(points, this.#activeTool?.tool.kind !== "paint");
  }

  /**
   * Moves the cursor. A paint gesture gains every target along the way.
   * @param {Point} position on screen
   */
  #moveCursorTo(position) {
    if (!this.#activeTool) return;
    const origin = this.#screenCursor ?? position;
    this.#cursor = this.#activeTool.canvas.toPanelPoint(position);
    const gesture = this.#gesture;
    if (gesture) Object.assign(gesture, { position: this.#cursor, sourceLink: this.#settings.link });
    if (gesture?.tool.kind === "paint") {
      const hitTargets = this.#activeTool.canvas.getHitTargets();
      const radius = hitTargets.length > DENSE_TARGET_COUNT ? BRUSH_RADIUS_PX : HIT_RADIUS_PX;
      const sampleCount = Math.ceil(computeDistance(position, origin) / BRUSH_SAMPLE_SPACING_PX) || 1;
      for (let sample = 1; sample <= sampleCount; sample++) {
        const [x, y] = origin.map((start, axis) => start + ((position[axis] - start) * sample) / sampleCount);
        const hitTarget = findTargetAt(hitTargets, [x, y], radius);
        if (hitTarget && !gesture.targets.includes(hitTarget.index)) gesture.targets.push(hitTarget.index);
      }
    }
    this.#drawCursor();
  }

  /** Starts a gesture at the cursor, or continues a join. Returns false if there is no target there. */
  #pressAtCursor() {
    if (!this.#activeTool || !this.#cursor) return false;
    const { tool } = this.#activeTool;
    const hitTarget = this.#findCursorTarget();
    if (!hitTarget && tool.kind !== "place") return false;
    // Blurring commits a field that is being typed in, which must precede this gesture in the queue.
    /** @type {HTMLElement | null} */ (document.querySelector(".settings :focus"))?.blur();
    this.#gesture ??= this.#pendingGestures.createGesture(tool);
    this.#gesture.position = this.#cursor;
    if (hitTarget && !this.#gesture.targets.includes(hitTarget.index)) {
      this.#gesture.targets.push(hitTarget.cell ? 0 : hitTarget.index);
      this.#gesture.hitTarget = hitTarget;
      this.#gesture.cell = hitTarget.cell;
    }
    return true;
  }

  /** Sends the gesture, or opens the prompt for its value. A join stays pending until it has two targets. */
  #releaseAtCursor() {
    const gesture = this.#gesture;
    if (!gesture) return;
    const { kind } = gesture.tool;
    if (kind === "join" && gesture.targets.length === 1) {
      const hitTarget = this.#findCursorTarget();
      if (!hitTarget || gesture.targets.includes(hitTarget.index)) return;
      gesture.targets.push(hitTarget.index);
    }
    this.#gesture = undefined;
    this.#drawCursor();
    const onDone = () => this.#pendingGestures.deleteGesture(gesture);
    if (gesture.hitTarget && (kind === "value" || kind === "cell")) {
      this.#prompt.open({
        label: gesture.hitTarget.label,
        text: gesture.hitTarget.value,
        getPosition: () => this.#locateTargets(gesture)[0],
        submit: (text) => this.#pendingGestures.sendGesture(gesture, text),
        onDone,
      });
    } else {
      this.#pendingGestures.sendGesture(gesture).then(onDone);
    }
  }

  #cancelGesture() {
    this.#pendingGestures.deleteGesture(this.#gesture);
    this.#gesture = undefined;
  }

  /** @param {HTMLElement} root */
  #listenToPointer(root) {
    /** @type {PointerEvent | undefined} */
    let pressEvent;
    /** @param {PointerEvent} event */
    const trackPointer = (event) => {
      /** @type {Point} */
      const position = [event.clientX, event.clientY];
      const isOnControl = event.target instanceof Element && event.target.closest("button, .prompt");
      const isInside = Boolean(
        this.#activeTool?.canvas.containsPoint(position) && (pressEvent || !isOnControl),
      );
      if (isInside) {
        this.#selectedIndex = undefined;
        this.#moveCursorTo(position);
      } else if (!pressEvent) {
        this.#drawCursor(false);
      }
      return isInside;
    };
    // Captured, so that the camera pans only when the press is not an edit.
    root.addEventListener(
      "pointerdown",
      (event) => {
        if (event.button !== 0 || isPopoverOpen() || !trackPointer(event)) return;
        this.#prompt.close();
        const isPressed = this.#pressAtCursor();
        this.#seekToToolStep();
        if (!isPressed) return;
        pressEvent = event;
        event.stopPropagation();
        event.preventDefault();
      },
      { capture: true },
    );
    document.addEventListener("pointermove", trackPointer);
    document.addEventListener("pointerup", ({ clientX, clientY }) => {
      if (!pressEvent) return;
      const distance = Math.hypot(clientX - pressEvent.clientX, clientY - pressEvent.clientY);
      pressEvent = undefined;
      if (this.#gesture?.tool.kind === "drag" && distance <= MIN_DRAG_PX) this.#cancelGesture();
      else this.#releaseAtCursor();
    });
    document.addEventListener("pointercancel", () => {
      if (pressEvent) this.#cancelGesture();
      pressEvent = undefined;
    });
  }

  /** @param {KeyboardEvent} event */
  #handleKey(event) {
    if (!this.#activeTool || !(event.key in KEY_DIRECTIONS || ["Escape", "Enter", " "].includes(event.key)))
      return;
    event.preventDefault();
    const isDrag = this.#activeTool.tool.kind === "drag";
    if (event.key === "Escape") this.#cancelGesture();
    else if (!this.#isAtToolStep) this.#seekToToolStep();
    else if (event.key in KEY_DIRECTIONS)
      this.#moveCursorByKey(KEY_DIRECTIONS[event.key], event.shiftKey ? SHIFT_KEY_STRIDE_PX : KEY_STRIDE_PX);
    else if (isDrag && this.#gesture) this.#releaseKeyboardDrag();
    else if (this.#pressAtCursor() && !isDrag) this.#releaseAtCursor();
    this.#drawCursor();
  }

  #releaseKeyboardDrag() {
    const [[origin], destination] = [this.#locateTargets(this.#gesture), this.#screenCursor];
    if (origin && destination && computeDistance(origin, destination) <= MIN_DRAG_PX) this.#cancelGesture();
    else this.#releaseAtCursor();
  }

  /**
   * @param {Point} direction
   * @param {number} stride pixels, when the cursor is free
   */
  #moveCursorByKey([directionX, directionY], stride) {
    if (!this.#activeTool) return;
    const { canvas, tool } = this.#activeTool;
    const { left, top, width, height } = canvas.body.getBoundingClientRect();
    const origin = this.#screenCursor;
    if (this.#isCursorFree) {
      /** @type {Point} */
      const destination = origin
        ? [origin[0] + directionX * stride, origin[1] + directionY * stride]
        : [left + width / 2, top + height / 2];
      this.#selectedIndex = undefined;
      if (canvas.containsPoint(destination)) this.#moveCursorTo(destination);
      return;
    }
    /** @type {(dx: number, dy: number) => number} */
    const getDistanceAhead = (dx, dy) =>
      dx * directionX + dy * directionY > 1
        ? Math.abs(dx * directionX + dy * directionY) +
          OFF_AXIS_PENALTY * Math.abs(dx * directionY + dy * directionX)
        : Infinity;
    const hitTarget = origin
      ? findNearestTarget(canvas.getHitTargets(), origin, getDistanceAhead)
      : canvas.getHitTargets()[0];
    if (!hitTarget) return;
    this.#cursor = canvas.toPanelPoint(hitTarget.position);
    this.#selectedIndex = hitTarget.index;
    if (!canvas.containsPoint(hitTarget.position)) {
      if (hitTarget.cell)
        canvas.body.scrollBy(
          hitTarget.position[0] - left - width / 2,
          hitTarget.position[1] - top - height / 2,
        );
      else this.#player.run?.renderer.panToPoint(tool.slot, this.#cursor);
      this.#cursor = canvas.toPanelPoint(canvas.getHitTargets()[hitTarget.index].position);
    }
    this.#overlay.announceText(`${hitTarget.label} ${hitTarget.value}`);
  }
}

/** A press outside an open popover only dismisses it. */
function isPopoverOpen() {
  return [...document.querySelectorAll("[popover]")].some((popover) => popover.getClientRects().length > 0);
}
