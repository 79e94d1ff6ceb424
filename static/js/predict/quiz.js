/** @import { Player } from "../player/player.js" */
import { createElement, findElement } from "../dom.js";
import { getScreenMatrix } from "../panels/coordinates.js";
import { parseMark } from "../panels/marks.js";
import { buildRunUrl } from "../player/run-url.js";
import { parseAnswer } from "./answer-parser.js";

const MAX_STEPS_BETWEEN_QUESTIONS = 12; // after an answer, stepping forward skips to a question farther than this
const VARIANT_COUNT = 1e6;
/** Each outcome's key in the quiz's messages, and its CSS class. */
const OUTCOME_STYLES = {
  correct: { messageKey: "right", roleClass: "r-best" },
  incorrect: { messageKey: "wrong", roleClass: "r-pruned" },
  revealed: { messageKey: "shown", roleClass: "" },
};

/** @typedef {keyof typeof OUTCOME_STYLES} Outcome */

/**
 * Stops the player before each question, and grades the answers.
 * @implements {NavigationGuard}
 */
export class Quiz {
  /** @type {Map<Question, Outcome>} */
  #outcomes = new Map();
  /** @type {Question | undefined} */
  #openQuestion;
  /** @type {Question[]} */
  #questions;
  /** @type {Record<string, string>} translated, with {name} placeholders */
  #messages;
  #player;
  #root;

  /**
   * @param {Player} player
   * @param {HTMLElement} root
   */
  constructor(player, root) {
    this.#player = player;
    this.#root = root;
    this.#messages = JSON.parse(String(root.dataset.words));
    this.#questions = JSON.parse(findElement(root, "script").textContent);
    findElement(root, "[data-onward]").onclick = () => this.#skipToNextQuestion();
    findElement(root, "[data-another]").onclick = () => this.#loadRandomVariant();
    this.#updateNextButton();
  }

  /**
   * @param {number} fromStep
   * @param {number} toStep
   */
  canNavigate(fromStep, toStep) {
    const isForward = toStep > fromStep;
    if (this.#openQuestion) {
      // Stepping forward reveals the answer, and stepping back closes the question.
      if (isForward) this.#completeQuestion(this.#openQuestion, "revealed");
      else this.#player.seek(fromStep, false);
      return false;
    }
    const question = this.#findUnansweredQuestion(fromStep);
    if (!question) return true;
    const isDistant = question.after - fromStep > MAX_STEPS_BETWEEN_QUESTIONS;
    const shouldSkip = isForward && isDistant && this.#isPausedAtAnswer(fromStep);
    if (toStep <= question.after && !shouldSkip) return true;
    this.#showQuestion(question);
    return false;
  }

  /**
   * Closes the open question, and shows the score at the last step.
   * @param {number} step
   */
  handleSeek(step) {
    this.#openQuestion = undefined;
    this.#root.querySelector("[data-question]")?.remove();
    const hasStarted = this.#outcomes.size > 0;
    const isFinished = hasStarted && step === this.#player.lastStep;
    if (hasStarted) {
      const gradedOutcomes = [...this.#outcomes.values()].filter((outcome) => outcome !== "revealed");
      this.#showMessage(isFinished && gradedOutcomes.length ? this.#messages.score : "", {
        right: gradedOutcomes.filter((outcome) => outcome === "correct").length,
        total: gradedOutcomes.length,
      });
    }
    findElement(this.#root, "[data-another]").hidden = !isFinished;
    this.#updateNextButton();
  }

  /** @param {number} fromStep */
  #findUnansweredQuestion(fromStep) {
    return this.#questions.find((question) => question.after >= fromStep && !this.#outcomes.has(question));
  }

  /** @param {number} step */
  #isPausedAtAnswer(step) {
    return !this.#player.isPlaying && [...this.#outcomes.keys()].some((question) => question.step === step);
  }

  #updateNextButton() {
    const button = findElement(this.#root, "[data-onward]");
    const hasStarted = this.#outcomes.size > 0;
    let labelKey = "end";
    if (this.#getUpcomingQuestion()) labelKey = hasStarted ? "next" : "first";
    button.textContent = String(button.dataset[labelKey]);
    button.hidden = hasStarted ? this.#player.step === this.#player.lastStep : !this.#questions.length;
  }

  /** Until a question is answered, this is the first question, whatever the current step. */
  #getUpcomingQuestion() {
    return this.#outcomes.size ? this.#findUnansweredQuestion(this.#player.step) : this.#questions[0];
  }

  /** Opens the upcoming question, or seeks to the last step if there is none. */
  #skipToNextQuestion() {
    const question = this.#getUpcomingQuestion();
    if (question) this.#showQuestion(question);
    else this.#player.seek(this.#player.lastStep, false);
  }

  /** A standalone export has only one variant, so it reloads. */
  #loadRandomVariant() {
    const { run, root } = this.#player;
    if (!run || !root.dataset.site) return location.reload();
    const url = buildRunUrl(run.manifest, 0);
    url.searchParams.set("variant", String(1 + Math.floor(Math.random() * VARIANT_COUNT)));
    for (const name of ["from", "to"]) url.searchParams.delete(name);
    location.assign(url);
  }

  /**
   * @param {string} template
   * @param {Record<string, unknown>} values for the template's placeholders
   */
  #showMessage(template, values, roleClass = "", feedbackHtml = "") {
    const text = template.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
    const feedback = Object.assign(createElement("span"), { innerHTML: feedbackHtml });
    findElement(this.#root, "[data-verdict]").replaceChildren(createElement("b", text), " ", feedback);
    this.#root.className = `quiz ${roleClass}`;
  }

  /** @param {Frame<string>} frame */
  #showFrame(frame) {
    const panels = Object.entries(frame.panels).map(([slot, panel]) => [
      slot,
      { ...panel, marks: panel.marks.map(parseMark) },
    ]);
    this.#player.showOverlayFrame({ ...frame, panels: Object.fromEntries(panels) });
  }

  /** @param {Question} question */
  #showQuestion(question) {
    this.#player.setPlaying(false);
    this.#player.seek(question.after, false);
    this.#showFrame(question.frame);
    this.#openQuestion = question;
    this.#showMessage(this.#messages.count, {
      n: this.#questions.indexOf(question) + 1,
      total: this.#questions.length,
    });
    this.#renderAnswerForm(question);
  }

  /** @param {Question} question */
  #renderAnswerForm(question) {
    const template = /** @type {HTMLTemplateElement} */ (findElement(this.#root, "template"));
    const form = /** @type {HTMLFormElement} */ (findElement(template.content, "form").cloneNode(true));
    const inputs = question.blanks.map(() =>
      Object.assign(document.createElement("input"), { type: "text" }),
    );
    const optionButtons = question.options.map((option) => {
      const onclick = () =>
        this.#completeQuestion(question, option.right ? "correct" : "incorrect", option.why);
      if (option.at) this.#addOptionMarker(question, option.at, onclick);
      return Object.assign(createElement("button", option.label), {
        type: "button",
        className: "button",
        onclick,
      });
    });
    findElement(form, "[data-answers]").append(
      ...optionButtons,
      ...inputs.map((input, index) => createElement("label", `${question.blanks[index].label} = `, input)),
    );
    findElement(form, "[data-check]").hidden = !inputs.length;
    findElement(form, "[data-reveal]").onclick = () => this.#completeQuestion(question, "revealed");
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#gradeNumericAnswers(question, inputs);
    };
    template.after(form);
    // An embed that took the focus would take the slide deck's key events too.
    if (document.hasFocus() && !matchMedia("(pointer: coarse)").matches)
      inputs[0]?.focus({ preventScroll: true });
  }

  /**
   * Adds a clickable ring to the main panel, which tracks `position` while `question` is open.
   * @param {Question} question
   * @param {Point} position in the panel's units
   * @param {() => void} onclick
   */
  #addOptionMarker(question, position, onclick) {
    const panel = this.#player.root.querySelector("[data-panel=main]");
    if (!(panel instanceof HTMLElement)) return;
    const marker = Object.assign(createElement("span"), { className: "answer-spot", onclick });
    panel.append(marker);
    const updatePosition = () => {
      if (this.#openQuestion !== question || !panel.isConnected) return marker.remove();
      const { x, y } = getScreenMatrix(panel).transformPoint({ x: position[0], y: position[1] });
      const { left, top } = panel.getBoundingClientRect();
      marker.style.cssText = `left:${x - left - 1}px;top:${y - top - 1}px`; // less the panel's 1px border
      requestAnimationFrame(updatePosition);
    };
    updatePosition();
  }

  /**
   * Completes `question`, unless one of `inputs` is not a number.
   * @param {Question} question
   * @param {HTMLInputElement[]} inputs one for each of the question's blanks
   */
  #gradeNumericAnswers(question, inputs) {
    const candidatesByInput = inputs.map(({ value }, index) =>
      parseAnswer(question.blanks[index].isPercentage ? value.replace(/%\s*$/, "") : value),
    );
    const invalidInput = inputs.find((_, index) => !candidatesByInput[index].length);
    for (const input of inputs) input.setAttribute("aria-invalid", String(input === invalidInput));
    if (invalidInput) {
      findElement(this.#root, "[data-verdict]").textContent = this.#messages.number;
      invalidInput.focus();
      return;
    }
    /** @param {number[]} expectedValues */
    const matchesInputs = (expectedValues) =>
      expectedValues.every((expected, index) =>
        candidatesByInput[index].some(
          (actual) => Math.abs(expected - actual) <= question.blanks[index].tolerance,
        ),
      );
    const isCorrect = matchesInputs(question.blanks.map(({ value }) => value));
    const commonMistake = question.slips.find(({ values }) => matchesInputs(values));
    this.#completeQuestion(question, isCorrect ? "correct" : "incorrect", commonMistake?.why);
  }

  /**
   * Records the outcome, and shows the step that answers `question`.
   * @param {Question} question
   * @param {Outcome} outcome
   * @param {string} feedbackHtml shown only for an incorrect answer
   */
  #completeQuestion(question, outcome, feedbackHtml = "") {
    this.#outcomes.set(question, outcome);
    this.#player.seek(question.step);
    if (question.explanation) this.#showFrame(/** @type {Frame<string>} */ (question.explanation));
    const { messageKey, roleClass } = OUTCOME_STYLES[outcome];
    // At the last step, handleSeek has just written the score.
    const isLastStep = question.step === this.#player.lastStep;
    const score = isLastStep ? findElement(this.#root, "[data-verdict]").textContent : "";
    const template = `${this.#messages[messageKey]} ${score}`;
    this.#showMessage(template, question, roleClass, outcome === "incorrect" ? feedbackHtml : "");
  }
}
