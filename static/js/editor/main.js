// The lesson page's entry point: the player, plus editing, undo, data import, sharing and predict mode.
import "../polyfills.js";
import "./await-first-paint.js";
import { findElement } from "../dom.js";
import { applyFontFaces } from "../fonts.js";
import { settings as optionalSettings, player } from "../player/main.js";
import { getStaticUrl } from "../static-url.js";
import { connectDataImport } from "./data-import.js";
import { Editor } from "./editor.js";
import { connectHistory } from "./history.js";

const settings = /** @type {NonNullable<typeof optionalSettings>} */ (optionalSettings);
applyFontFaces(settings.waitForQueue(), () => player.waitForScrubPause());
connectHistory(player, settings);

const dataDialog = document.querySelector("dialog#data");
if (dataDialog instanceof HTMLDialogElement) connectDataImport(dataDialog, settings);

new Editor(player, settings);
// A lesson without tools has no Edit button, and one without questions has no Predict button.
const editButton = document.querySelector("[data-edit]");
editButton?.addEventListener("click", async () => {
  const isEditing = editButton.ariaPressed !== "true";
  editButton.ariaPressed = String(isEditing);
  player.setPlaying(false);
  const isKeyboardClick = editButton.matches(":focus-visible");
  await settings.sendChange(
    () => {
      settings.isEditing = isEditing; // not earlier: the gestures ahead in the queue still need their tools
      return { restore: settings.link };
    },
    { keepsStep: true },
  );
  if (isKeyboardClick)
    /** @type {HTMLElement | null} */ (document.querySelector("[name=tool]:checked"))?.focus();
});

findElement(document, "[data-open=share]").onclick = async () => {
  player.setPlaying(false);
  await settings.waitForQueue();
  /** @type {typeof import("../share/dialog.js")} */
  const { openShareDialog } = await import(getStaticUrl("dist/share.js"));
  openShareDialog(player);
};

document.querySelector("[data-predict]")?.addEventListener("click", () => {
  player.setPlaying(false);
  settings.sendChange(() => ({
    restore: `${settings.link}&mode=${player.navigationGuard ? "single" : "predict"}`,
    step: "0",
  }));
});
