// What stands beside a run: its branches, its label, or a legend until it has either.

import { button, el, present } from "../shared/dom.js";
import { LONGEST_NOTE, NO_LABEL, PAUSE_MS, modeButtons, turnAtFault, whyLink } from "../shared/labels.js";
import { _, pgettext } from "../shared/language.js";
import { allTurns } from "../trace/map.js";
import { VERDICTS } from "../trace/turns.js";
import { fieldName, shownNote } from "../trace/words.js";

/** @import { AmendLabel, BranchView } from "../generated" */
/** @import { Column } from "./column.js" */

const OUTCOME_SIGNS = { right: "✓", wrong: "✗", unscored: "–", open: "…" };

/** @param {BranchView} branch */
function branchName({ parent, field, turn }) {
  if (!parent) return pgettext("run", "Original");
  if (field && !turn) return field === "system" ? _("System prompt edited") : _("First message edited");
  if (!field) return _("From turn {n}", { n: turn });
  return pgettext("field", "{field} {turn} edited", { field: fieldName(field[0].toUpperCase() + field.slice(1)), turn });
}

/** @param {Column} column */
export function branchTree(column) {
  const { family, run } = column.data;
  if (family.length < 2) return null;
  /** @param {BranchView} member */
  const item = (member) => {
    const { id, outcome, answer, model } = member;
    const newModel = family.some((other) => other.id === member.parent && other.model !== model);
    const caption = [
      el(`span.sign.${outcome}`, { title: VERDICTS[outcome] }, OUTCOME_SIGNS[outcome]),
      el("span", null, branchName(member)),
      el("span.quiet", null, present([answer, newModel && model]).join(" · ")),
    ];
    const open = () => column.view.connection.open(column.place, id);
    const children = list(family.filter((other) => other.parent === id));
    return el(
      "li",
      null,
      button(caption, open, { kind: "branch", title: model, "aria-pressed": id === run.id }),
      children,
    );
  };
  /** @type {(members: BranchView[]) => HTMLElement | false} */
  const list = (members) => members.length > 0 && el("ul", null, members.map(item));
  const known = new Set(family.map((member) => member.id));
  const roots = family.filter((member) => !known.has(member.parent ?? ""));
  return column.once("branches", [family, run.id], () =>
    el("section.branches", null, el("h3", null, _("Branches")), list(roots)),
  );
}

/**
 * @param {Column} column
 * @param {string} chosen
 */
function studyChoice(column, chosen) {
  const names = column.data.label_slots.map((slot) => slot.study).toSorted((one, other) => Number(!one) - Number(!other) || one.localeCompare(other));
  const build = () => {
    const titles = new Map(column.data.label_slots.map(({ study, title }) => [study, title]));
    const caption = (/** @type {string} */ name) => (name ? _("Counts in: {name}", { name: titles.get(name) ?? name }) : _("Counts in no study"));
    const options = names.map((name) => el("option", { value: name, selected: name === chosen }, caption(name)));
    const list = el("select.study", { "aria-label": _("Study that the label counts in") }, options);
    list.addEventListener("change", () => {
      column.study = list.value;
      column.view.draw();
    });
    return list;
  };
  return names.length > 1 && column.once("study", [column.run.id, names, chosen], build);
}

/**
 * Each action names only what it changes, and the server keeps the rest of the label.
 * @param {Column} column
 * @param {boolean} keys
 */
export function labelPanel(column, keys) {
  const { run, source, view } = column;
  if (!run.done || column.shown !== null) return null;
  /** @param {string | null} name */
  const slotOf = (name) => column.data.label_slots.find((slot) => slot.study === name);
  const { study, modes } = slotOf(column.study) ?? column.data.label_slots[0];
  column.study = study;
  const unsent = () => view.connection.outbox.waiting.filter((each) => each.type === "label" && each.source.run === run.id && each.study === study);
  /** @type {() => typeof NO_LABEL} */
  const current = () => Object.assign({ ...NO_LABEL }, slotOf(study)?.mine, ...unsent());
  /** A note can be sent after the column has gone on to another run.
   * @param {Pick<AmendLabel, "label" | "step" | "note">} changes */
  const amend = (changes) => column.send({ type: "label", study, ...changes }, source);
  /** @param {{ id: string }} mode */
  const choose = ({ id }) => amend({ label: id === current().label ? null : id });
  const { label, step, note, turn_notes: onTurns } = current();
  const kept = label ? _("Saved") : note ? _("Note saved. No label yet.") : view.rule;
  const state = column.typing || unsent().length ? _("Saving…") : kept;
  const details = () => {
    const box = el("textarea", { value: shownNote(note), rows: 1, placeholder: _("Note"), dir: "auto", "aria-label": _("Note"), maxLength: LONGEST_NOTE });
    const sendNote = () => {
      if (!column.typing) return;
      clearTimeout(column.typing);
      column.typing = 0;
      removeEventListener("pagehide", sendNote);
      amend({ note: box.value });
    };
    box.addEventListener("change", sendNote);
    box.addEventListener("input", () => {
      clearTimeout(column.typing);
      column.typing = setTimeout(sendNote, PAUSE_MS);
      addEventListener("pagehide", sendNote);
      view.draw();
    });
    return el(".label-details", null, turnAtFault(allTurns(run), step, (turn) => amend({ step: turn })), box);
  };
  return column.box(
    "label",
    "section.labelling",
    ["right", "wrong"].includes(run.outcome) && column.once("why", run.id, () => whyLink(run)),
    column.once("label-head", state, () => el("h3", null, _("Label"), el("span.quiet", { role: "status" }, state))),
    studyChoice(column, study),
    column.once("modes", [run.id, study, modes, label, keys], () =>
      el("", null, modeButtons(modes, { label }, choose, { keys })),
    ),
    column.once("label-details", [run.id, study], details),
    column.once("turn-notes", onTurns, () =>
      onTurns.map(({ turn, quote, text }) => el(".turn-note", null, el("div", { dir: "auto" }, el("b", null, _("Turn {n}: ", { n: turn })), text, quote && el("q", null, quote)))),
    ),
  );
}

export function turnLegend() {
  /** @type {(kind: string, name: string, text: string) => HTMLElement} */
  const entry = (kind, name, text) => el(`.field.${kind}`, null, el(".name", null, name), el(".quiet", null, text));
  return el(
    "section.legend",
    null,
    el("h3", null, _("One turn of ReAct")),
    entry("thought", _("Thought"), _("The model reasons. Only its own context changes.")),
    entry("action", _("Action"), _("The model asks for something to be done, then stops.")),
    entry("observation", _("Observation"), _("The world answers. Change its answer and see what follows.")),
  );
}
