// The label buttons, shared by every page that labels.

import { turnTitle } from "../trace/map.js";
import { tag } from "../trace/turns.js";
import { href } from "./address.js";
import { button, el } from "./dom.js";
import { _ } from "./language.js";

/** @import { LabelView, ModeView, RunView, TurnView } from "../generated" */

/** @type {LabelView} */
export const NO_LABEL = { label: null, step: null, note: "", turn_notes: [], secondary: [], skipped: false };
// A note is sent once the typing pauses, so that not every letter is a revision.
export const PAUSE_MS = 600;
export const LONGEST_NOTE = 10_000;

// `keys` is off where several runs share the keyboard. `defined` puts each definition on its button.
/**
 * @param {ModeView[]} modes
 * @param {{ label: string | null, secondary?: string[] }} current
 * @param {(mode: ModeView) => void} onChange
 * @param {{ keys: boolean, defined?: boolean }} options
 */
export function modeButtons(modes, current, onChange, { keys, defined }) {
  const definition = el(".definition", { "aria-live": "polite" });
  /** @param {ModeView} [mode] */
  const define = (mode) => (definition.textContent = mode?.definition ?? "");
  const chosen = modes.find((mode) => mode.id === current.label);
  /** @param {ModeView} mode */
  const caption = (mode) => [
    mode.title,
    current.secondary?.includes(mode.id) && [" ", tag(_("also"))],
    defined && el("small.meaning", null, mode.definition),
  ];
  /** @param {ModeView} mode */
  const draw = (mode) =>
    button([el("i.swatch"), el("span", null, caption(mode))], () => onChange(mode), {
      kind: "mode",
      key: keys && mode.key ? mode.key : undefined,
      "--colour": mode.colour,
      "aria-pressed": mode === chosen,
      title: mode.definition,
      onpointerenter: () => define(mode),
      onfocus: () => define(mode),
      onpointerleave: () => define(chosen),
    });
  define(chosen);
  const rest = modes.filter((mode) => !mode.fitting);
  const more = el(
    "details",
    { open: rest.some((mode) => mode === chosen) },
    el("summary", null, _("Labels for the other outcome")),
    el(".modes", null, rest.map(draw)),
  );
  return [el(".modes", null, modes.filter((mode) => mode.fitting).map(draw)), rest.length > 0 && more, !defined && definition];
}

// The way to a run's diagnosis.
/**
 * @param {RunView} run
 * @param {string} [target]
 */
export function whyLink({ id, outcome, repeatable }, target) {
  if (!["right", "wrong"].includes(outcome) || !repeatable) return null;
  const title = _("Test it by changing one thing at a time. Labels that you give afterwards count as assisted.");
  return el("a.why", { href: href("diagnose", { run: id }), title, target }, outcome === "right" ? _("Why was it right?") : _("Why did it fail?"));
}

/**
 * @param {TurnView[]} turns
 * @param {number | null} step
 * @param {(step: number | null) => void} onChange
 */
export function turnAtFault(turns, step, onChange) {
  const options = turns.map((turn) => el("option", { value: `${turn.number}`, selected: turn.number === step }, turnTitle(turn)));
  const list = el("select", { "aria-label": _("Turn at fault") }, el("option", { value: "" }, _("Turn at fault")), options);
  list.addEventListener("change", () => onChange(list.value ? Number(list.value) : null));
  return list;
}
