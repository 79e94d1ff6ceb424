// Starts the player. Both the editor bundle and the embed bundle import this module.
import "../theme.js";
import { Quiz } from "../predict/quiz.js";
import { getOrCreatePlayer } from "./instance.js";
import { connectRunUrl } from "./run-url.js";
import { Settings } from "./settings.js";
import { connectTraining } from "./training.js";

export const player = getOrCreatePlayer();
const { site: sitePath, embedded } = player.root.dataset;
player.addEventListener("load", () => {
  const quizElement = player.root.querySelector("[data-quiz]");
  if (quizElement instanceof HTMLElement) player.navigationGuard = new Quiz(player, quizElement);
  // A microtask, so that the question opens after the seek that follows a load.
  if (player.run?.manifest.restartsQuiz) queueMicrotask(() => player.stepBy(1, false));
  document.querySelector("[data-predict]")?.setAttribute("aria-pressed", String(Boolean(quizElement)));
});
player.setActive(embedded === undefined);
player.loadRun();
export const settings = document.querySelector("#settings") && new Settings(player);
// Connected after the first load, so that the URL stays as typed until the run or the step changes.
if (sitePath) connectRunUrl(player, settings);
if (settings) connectTraining(player, settings);
