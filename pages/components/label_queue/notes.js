// The queue's notes: one on the whole run, beside the trace, and any number on its turns and words.

import { button, el } from "../shared/dom.js";
import { LONGEST_NOTE } from "../shared/labels.js";
import { _ } from "../shared/language.js";
import { randomId } from "../shared/outbox.js";
import { shownNote } from "../trace/words.js";

/** @import { TurnNote } from "../generated" */
/** @import { Queue } from "./main.js" */

// With no keyboard there is no Shift+Enter, and a box that takes the focus covers the trace with keys.
// not translated
export const BY_TOUCH = matchMedia("(pointer: coarse)").matches;

/**
 * @param {Queue} queue
 * @param {string} name
 * @param {(text: string) => void} onInput
 * @param {() => void} onEnter
 */
function noteBox(queue, name, onInput, onEnter) {
  const box = el("textarea", { rows: 1, maxLength: LONGEST_NOTE, dir: "auto", "aria-label": name });
  box.addEventListener("input", () => onInput(box.value));
  box.addEventListener("keydown", (event) => {
    // Safari ends the composition before it reports the Enter that confirmed it.
    if (event.isComposing || event.keyCode === 229) return;
    const { pane } = queue;
    if (event.key === "Enter" && event.repeat && !event.shiftKey) return event.preventDefault();
    if (event.key === "Escape") pane?.focus();
    else if (event.key === "Enter" && !event.shiftKey && !BY_TOUCH) onEnter();
    // not translated
    else if (event.key.startsWith("Page")) pane?.scrollBy(0, (event.key === "PageUp" ? -0.8 : 0.8) * pane.clientHeight);
    else return;
    event.preventDefault();
  });
  // Later, since a box also loses the focus in the middle of the redrawing that removes it.
  box.addEventListener("blur", () => setTimeout(queue.handler(() => queue.state.sendDrafts())));
  return box;
}

/**
 * @param {Queue} queue
 * @param {import("../shared/quotes.js").Anchor} anchor
 */
export function beginTurnNote(queue, anchor) {
  const note = (queue.writing = { ...anchor, id: randomId(), text: "" });
  getSelection()?.removeAllRanges();
  queue.selected = null;
  queue.draw();
  /** @type {HTMLElement | null} */ (queue.root.querySelector(`[data-note="${note.id}"] textarea`))?.focus();
}

/** Those that have text, and the one that is being written.
 * @param {Queue} queue */
export function turnNotes({ state, writing }) {
  const notes = state.current.turn_notes;
  const unsaid = writing && !notes.some(({ id }) => id === writing.id) ? [writing] : [];
  return [...notes, ...unsaid].filter(({ id, text }) => text.trim() || id === writing?.id);
}

/**
 * @param {Queue} queue
 * @param {TurnNote} note
 */
export function turnNoteRow(queue, note) {
  return queue.nodes.once(`note${note.id}`, [], () => {
    /** @param {string} text */
    const write = (text) => queue.amend({ turn_notes: [{ ...note, text }] });
    const box = noteBox(queue, _("Note on turn {turn}", { turn: note.turn }), write, () => queue.takeKeys());
    box.value = note.text;
    box.addEventListener("focus", () => (queue.writing = note));
    box.addEventListener("blur", () => {
      // The box keeps the focus while another window is in front.
      if (queue.writing?.id === note.id && document.hasFocus()) queue.writing = null;
    });
    const remove = button(_("Delete"), () => write(""), { kind: "link", "aria-label": _("Delete the note on turn {turn}", { turn: note.turn }) });
    remove.addEventListener("focus", () => (queue.writing = null));
    return el(".turn-note", { "data-note": note.id }, el("div", null, note.quote && el("q", { dir: "auto" }, note.quote), box), remove);
  });
}

/** @param {Queue} queue */
export function runNote(queue) {
  const { state, nodes, selected } = queue;
  const box = nodes.once("note", state.id, () => {
    // Fixed for this run, so that Enter keeps its meaning if someone adds the first mode in mid-sentence.
    const { open } = state;
    const made = noteBox(queue, _("Note"), (note) => queue.amend({ note }), open ? queue.handler(() => state.moveOn()) : () => queue.pane?.focus());
    made.placeholder = open ? _("What went wrong first?") : "";
    return made;
  });
  // Until the trace is here, so is no earlier note, which typing would replace.
  box.readOnly = !state.card;
  if (box.value !== shownNote(state.current.note)) box.value = shownNote(state.current.note);
  const begin = nodes.once("begin note", [state.id, Boolean(selected)], () =>
    button(selected ? _("Note on the words") : _("Note"), () => (queue.selected ? beginTurnNote(queue, queue.selected) : box.focus()), {
      key: "n",
      kind: selected ? "strong" : "",
      title: _("Select words of the trace first, to put the note on them"),
      // Pressing it would otherwise end the selection.
      onpointerdown: (event) => event.preventDefault(),
    }),
  );
  return nodes.box("run note", ".label-details.note", begin, box);
}
