// Asks for the name and definition of a new mode.

import { post, reasonOf } from "./api.js";
import { button, el } from "./dom.js";
import { _ } from "./language.js";

/** @import { MakeMode, ModeMade } from "../generated" */

const FITS = { wrong: _("Wrong runs"), right: _("Right runs"), any: _("Any run") };

/**
 * @param {HTMLElement} parent
 * @param {string} action The caption of the button that makes it.
 * @param {MakeMode} draft
 * @returns {Promise<ModeMade | null>} Null if the person thinks better of it.
 */
export function askForMode(parent, action, draft) {
  const title = el("input", { value: draft.title, required: true, maxLength: 60, dir: "auto" });
  const definition = el("textarea", { value: draft.definition?.slice(0, 1000), rows: 3, maxLength: 1000, dir: "auto" });
  const fits = el("select", null, Object.entries(FITS).map(([value, words]) => el("option", { value, selected: value === draft.fits }, words)));
  const problem = el(".notice.bad", { role: "alert", hidden: true });
  const submit = el("button.primary", { type: "submit" }, action);
  const dialog = el("dialog.new-mode", { "aria-label": _("New mode") });
  const form = el(
    "form",
    null,
    el("h2", null, _("New mode")),
    el("label", null, _("Name"), title),
    el("label", null, _("Definition, for other annotators and the judge"), definition),
    el("label", null, _("Applies to"), fits),
    problem,
    el(".buttons", null, button(_("Cancel"), () => dialog.close()), submit),
  );
  parent.appendChild(dialog).append(form);
  dialog.showModal();
  title.select();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(null);
    });
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      submit.disabled = true;
      try {
        const typed = { title: title.value, definition: definition.value, fits: /** @type {MakeMode["fits"]} */ (fits.value) };
        resolve(await post("make-mode", { ...draft, ...typed }));
        dialog.close();
      } catch (error) {
        [problem.textContent, problem.hidden, submit.disabled] = [reasonOf(error), false, false];
      }
    });
  });
}

/** A mode that is drawn from runs with no verdict is taken for a failure.
 * @param {string[]} outcomes
 * @returns {MakeMode["fits"]} */
export function fitFor(outcomes) {
  const right = outcomes.filter((outcome) => outcome === "right").length;
  return !right ? "wrong" : right === outcomes.length ? "right" : "any";
}
