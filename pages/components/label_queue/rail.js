// The queue's controls. Handlers read the state when they run, since a burst of keys reuses the same buttons.

import { button, el } from "../shared/dom.js";
import { modeButtons, turnAtFault } from "../shared/labels.js";
import { _, pgettext } from "../shared/language.js";
import { askForMode, fitFor } from "../shared/new-mode.js";
import { allTurns } from "../trace/map.js";
import { shownNote } from "../trace/words.js";
import { BY_TOUCH, runNote } from "./notes.js";

/** @import { Queue } from "./main.js" */

/** @param {Queue} queue */
async function addMode(queue) {
  const { state } = queue;
  const { id, card, current } = state;
  if (!card) return;
  const definition = shownNote(current.note) || (current.turn_notes[0]?.text ?? "");
  const made = await askForMode(queue.overlay, _("Add it, and label this run"), { ...state.owner, title: "", definition, fits: fitFor([card.run.outcome]) });
  if (made) {
    queue.props = { ...queue.props, modes: made.modes };
    state.offer(made);
    if (state.id === id) state.choose(made.mode);
  }
  queue.draw();
}

function openAdvice() {
  const keys = !BY_TOUCH && el("p.quiet", null, _("Enter moves on, Shift+Enter starts a line, and Esc frees the other keys."));
  const words = el("p.quiet", null, _("Select words to put a note on them. After twenty runs or so, group your notes into modes under Notes."));
  return [el("h3", null, _("Say what went wrong, in your own words.")), el(".advice", null, keys, words)];
}

/** @param {Queue} queue */
function labels(queue) {
  const { state, nodes, props } = queue;
  if (state.open) return nodes.once("advice", [], openAdvice);
  const { label, secondary } = state.current;
  const outcome = state.card?.run.outcome ?? "unscored";
  /** @param {{ id: string }} mode */
  const choose = ({ id }) => {
    const { label: first, secondary: others } = state.current;
    if (!queue.adding) state.choose(id);
    else if (id !== first) queue.amend({ secondary: others.includes(id) ? others.filter((each) => each !== id) : [...others, id] });
    queue.adding = false;
    queue.draw();
  };
  const former = label && props.former[label];
  const heading = queue.adding ? _("Choose a secondary label.") : former ? _("It has “{former}”, which is no longer offered.", { former }) : props.rule;
  const modes = props.modes[outcome] ?? [];
  return [
    nodes.once("rule", heading, () => el("h3", null, heading)),
    nodes.once("modes", [modes, label, secondary], () => el(".choices", null, modeButtons(modes, { label, secondary }, choose, { keys: true, defined: true }))),
  ];
}

/** @param {Queue} queue */
function details(queue) {
  const { state, nodes } = queue;
  const { step, secondary } = state.current;
  const turns = state.card ? allTurns(state.card.run) : [];
  const steps = [null, ...turns.map(({ number }) => number)];
  /** @param {number} by */
  const nudge = (by) => () => queue.blame(steps.at((steps.indexOf(state.current.step) + by) % steps.length) ?? null);
  const fault = nodes.once("fault", [turns.length, step, state.id], () =>
    el(
      ".label-details",
      null,
      turnAtFault(turns, step, (chosen) => {
        queue.blame(chosen);
        queue.pane?.focus();
      }),
      button("", nudge(1), { key: "ArrowDown", kind: "pip", "aria-label": _("Blame the next turn") }),
      button("", nudge(-1), { key: "ArrowUp", kind: "pip", "aria-label": _("Blame the turn before") }),
    ),
  );
  const also = nodes.once("also", [queue.adding, secondary.length], () =>
    button(secondary.length ? _("Also ({n})", { n: secondary.length }) : _("Also"), queue.handler(() => (queue.adding = !queue.adding)), {
      key: "e",
      title: _("Add or remove a secondary label"),
      "aria-pressed": queue.adding,
    }),
  );
  const add = nodes.once("add mode", [], () => button(_("New mode"), () => addMode(queue), { key: "m", title: _("Add a mode, and give it to this run") }));
  return nodes.box("details", ".details", fault, !state.open && also, queue.props.may_add && add, runNote(queue));
}

/**
 * @param {Queue} queue
 * @param {boolean} canLabel
 */
function moves(queue, canLabel) {
  const { state } = queue;
  const { at, end } = state;
  const [canGoBack, canUndo] = [at > 0, state.undoable.length > 0];
  const canGoOn = at + 1 < end || (at + 1 === end && state.after(at) === end);
  const [back, next] = [-1, 1].map((by) => queue.handler(() => (state.at += by)));
  const done = queue.handler(() => state.moveOn());
  const undo = queue.handler(() => state.undo());
  return queue.nodes.once("moves", [canGoBack, canGoOn, canUndo, canLabel, state.open], () =>
    el(
      ".moves",
      null,
      button(_("Back"), back, { key: "ArrowLeft", disabled: !canGoBack }),
      button(pgettext("run", "Next"), next, { key: "ArrowRight", disabled: !canGoOn, hidden: state.open && canLabel }),
      state.open && canLabel && button(pgettext("run", "Next"), done, { key: "Enter", kind: "primary" }),
      button(_("Skip"), queue.handler(() => state.choose(null)), { key: "s", disabled: !canLabel }),
      button(_("Undo"), undo, { key: "u", disabled: !canUndo }),
      button(_("Back"), back, { key: "b", disabled: !canGoBack, hidden: true }),
      button(_("Undo"), undo, { key: "z", disabled: !canUndo, hidden: true }),
    ),
  );
}

/** @param {Queue} queue */
export function rail(queue) {
  const { state, connection } = queue;
  // A burst may run ahead of the traces. Once the server has gone quiet, nobody labels what they cannot see.
  const canLabel = Boolean(state.id && (state.card || (state.cards.size && !connection.stalled && !connection.refusal)));
  return queue.nodes.box("rail", ".rail", canLabel && [labels(queue), details(queue)], moves(queue, canLabel));
}
