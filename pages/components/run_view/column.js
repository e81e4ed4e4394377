// One run in the run view: what the reader has done to it, and its turns.

import { button, el } from "../shared/dom.js";
import { _, pgettext } from "../shared/language.js";
import { randomId } from "../shared/outbox.js";
import { allTurns, turnMap } from "../trace/map.js";
import { contextNote, fieldRow, fieldText, foldsOf, handoverNote, marked, storedTurn, textOf, turnCard } from "../trace/turns.js";
import { fieldName } from "../trace/words.js";
import { jobIn } from "./connection.js";
import { Drafts, fieldEditor, playForm, playKey, replyForm } from "./editors.js";
import { hintNotice, troubleNotice } from "./notices.js";
import { labelPanel } from "./rail.js";

/** @import { FieldView, RecordedEdit, TurnView } from "../generated" */
/** @import { Action, Shown } from "./connection.js" */
/**
 * @template Each
 * @typedef {Each extends unknown ? Omit<Each, "id" | "time" | "column" | "source" | "visit"> : never} OwnPart
 */

export class Column {
  drafts = new Drafts();
  /** @type {Set<string>} */
  unfolded = new Set();
  /** @type {string | null} The key of the field whose editor is open. */
  editing = null;
  // Counts closed editors, so that a cancelled one is drawn afresh.
  resets = 0;
  /** @type {number | null} While replaying, how many turns are on show. */
  shown = null;
  /** @type {string | null} The one that a label counts in. */
  study = null;
  // While a note is being typed, the timer that will send it.
  typing = 0;
  // The turn from which an edited system prompt holds.
  systemFrom = 0;
  visit = randomId();

  /**
   * @param {import("./main.js").RunsView} view
   * @param {number} place
   * @param {Shown} shown
   */
  constructor(view, place, shown) {
    this.view = view;
    this.place = place;
    this.source = shown.source;
    this.data = shown.view;
    this.shown = this.shownAtFirst;
    this.reopenEditor();
  }

  /** @param {Shown} shown */
  update({ source, view }) {
    const [left, run] = [this.run, view.run];
    [this.source, this.data] = [source, view];
    if (run.id === left.id) return this;
    // A turn that is half typed follows the edit of the observation before it.
    if (run.parent_id === left.id && run.turns.length === left.turns.length && !run.pending) {
      for (const end of ["/thought", "/action"]) this.drafts.move(playKey(left) + end, playKey(run) + end);
    }
    [this.editing, this.shown, this.study, this.systemFrom, this.visit] = [null, this.shownAtFirst, null, 0, randomId()];
    this.reopenEditor();
    return this;
  }

  reopenEditor() {
    const unsaved = this.places.find(({ field }) => field.editable && !field.unsent && this.changed(field));
    if (unsaved && unsaved.field !== this.openField) this.editing = unsaved.field.key;
  }

  get run() {
    return this.data.run;
  }

  get shownAtFirst() {
    return this.run.id && this.run.id === this.view.replayed ? 0 : null;
  }

  get job() {
    return jobIn(this.data.states[this.data.job_topic]);
  }

  get busy() {
    return this.job?.state === "active";
  }

  get turnsShown() {
    return this.shown ?? this.run.turns.length;
  }

  // Changes whenever something new stands at the end of the run.
  get progress() {
    return [this.run.id, this.run.turns.length, this.asked, this.job?.state].join();
  }

  get canGoOn() {
    return this.shown !== null || (!this.run.done && !this.personsTurn && !this.data.missing && !this.asked);
  }

  // Whether the run waits for a person to type an observation.
  get asked() {
    return this.run.asking !== null;
  }

  get personsTurn() {
    return this.data.person && !this.run.pending?.fields.some((field) => field.kind === "action");
  }

  get places() {
    return allTurns(this.run).flatMap((turn) => turn.fields.map((field) => ({ turn: turn.number, field })));
  }

  // The observation from which the next turn has yet to begin.
  get lastObservation() {
    const last = this.run.turns.at(-1)?.fields.at(-1);
    return !this.run.done && !this.run.pending && last?.kind === "observation" ? last : null;
  }

  // The newest observation of a waiting run is always open to editing. Once edited, it shows its changed words.
  get openField() {
    const last = this.lastObservation;
    return last?.editable && !this.asked && !this.busy && this.shown === null && !this.editing && !last.edited && !last.unsent ? last : null;
  }

  // The place whose editor is open and holds new text.
  get unsaved() {
    const key = this.editing ?? this.openField?.key;
    return this.places.find(({ field }) => field.key === key && this.changed(field));
  }

  /** @param {OwnPart<Action>} action */
  send(action, source = this.source) {
    if (action.type !== "label") this.view.room.leave();
    this.view.connection.add({ ...action, column: this.place, source, visit: this.visit });
    this.view.draw();
  }

  /** @param {number} turn */
  retake(turn) {
    this.send({ type: "fork", turn, edit: null, until: turn });
  }

  /** @type {import("../shared/dom.js").NodeCache["once"]} */
  once = (key, inputs, build) => this.view.nodes.once(`${this.place}/${key}`, inputs, build);

  /** @type {import("../shared/dom.js").NodeCache["box"]} */
  box = (key, selector, ...children) => this.view.nodes.box(`${this.place}/${key}`, selector, ...children);

  /** @param {number} turns */
  show(turns) {
    this.view.room.leave();
    this.shown = turns >= this.run.turns.length ? null : Math.max(turns, 0);
    this.editing = null;
    this.view.draw();
    this.view.reveal();
  }

  /** @param {boolean} toTheEnd */
  advance(toTheEnd) {
    if (this.shown !== null) return this.show(toTheEnd ? Infinity : this.shown + 1);
    if (!this.canGoOn || this.busy) return;
    this.goOn({ toTheEnd });
  }

  // Going on with an editor open means going on from what was typed there.
  goOn({ toTheEnd = false, offline = false } = {}) {
    const open = this.unsaved;
    if (!open) return this.send({ type: "advance", offline, until: toTheEnd ? null : this.run.turns.length + 1 });
    const whole = ["observation", "message", "system"].includes(open.field.kind) || (open.field.kind === "thought" && this.run.sparse);
    const next = whole ? open.turn + 1 : open.turn;
    this.saveEdit(open.turn, open.field, toTheEnd ? null : next);
  }

  /** @param {FieldView} field */
  changed(field) {
    const draft = this.drafts.get(field.key);
    return draft !== undefined && draft !== textOf(field).replace(/\r\n?/g, "\n");
  }

  /** @param {FieldView} field */
  typedInto({ kind, call, key }) {
    return { field: kind, call, text: this.drafts.get(key) ?? "" };
  }

  /**
   * @param {number} turn
   * @param {FieldView} field
   * @param {number | null} until
   */
  saveEdit(turn, field, until = turn) {
    if (!this.changed(field)) return this.closeEditor(field);
    const from = (field.kind === "system" && this.systemFrom) || turn;
    const kept = Math.max(from - turn - 1, 0);
    this.send({ type: "fork", turn: from, edit: this.typedInto(field), until: until === null ? null : until + kept });
  }

  /**
   * @param {string} thought
   * @param {string} action
   */
  play(thought, action) {
    const edit = this.unsaved ? this.typedInto(this.unsaved.field) : null;
    this.send({ type: "play", seen: this.run.turns.length, thought, action, edit });
  }

  /** @param {FieldView} field */
  closeEditor(field) {
    this.drafts.delete(field.key);
    this.editing = null;
    this.resets += 1;
    this.view.draw();
  }

  /** @param {import("../trace/turns.js").Foldable} field */
  unfold(field) {
    if (!this.unfolded.delete(field.key)) this.unfolded.add(field.key);
    if (field.unsent) this.view.connection.fetchWhole(field.key);
    this.view.draw();
  }

  /** @param {FieldView} field */
  edit(field) {
    this.view.room.leave();
    this.editing = field.key;
    if (field.unsent) this.view.connection.fetchWhole(field.key);
    this.view.draw();
  }

  /**
   * @param {TurnView} turn
   * @param {FieldView} field
   */
  row(turn, field) {
    if (field.key === this.openField?.key) return fieldEditor(this, turn.number, field, { always: true });
    if (field.key === this.editing && !field.unsent) return fieldEditor(this, turn.number, field, { always: false });
    const name = pgettext("field", "Edit {field} {turn}", { field: fieldName(field.name).toLowerCase(), turn: turn.name });
    const edit = button(_("Edit"), () => this.edit(field), { kind: "link", "aria-label": name });
    return fieldRow(field, fieldText(field, this), field.editable && edit, field === turn.fields[0] && this.isBare(turn) && this.retakeButton(turn));
  }

  // A logged turn needs no footer for one button.
  /** @param {TurnView} turn */
  isBare({ calls }) {
    return this.run.opening !== null && !calls;
  }

  /** @param {TurnView} turn */
  retakeButton({ number, role, nests }) {
    const { person, model } = this.data;
    const title = person ? _("Fork here, and take this turn afresh yourself") : _("Fork here, and take this turn afresh with {model}", { model });
    return role === "agent" && !nests.length && button(_("Retake"), () => this.retake(number), { kind: "link", title });
  }

  /**
   * @param {TurnView} shown
   * @param {RecordedEdit[]} offers
   */
  cardTools(shown, offers) {
    const { number: turn, calls } = shown;
    /** @param {RecordedEdit} edit */
    const offered = ({ title, text }) => {
      const play = () => this.send({ type: "fork", turn, edit: { field: "observation", text }, until: null, recorded: true });
      return button(title, play, { kind: "link.offer", title: text });
    };
    const inspect = () => this.view.inspect({ run: this.run.id, turn, number: 0 });
    return [
      offers.length > 0 && el("span.quiet", null, _("Try a recorded edit:")),
      offers.map(offered),
      el("span.gap"),
      calls > 0 && button(_("What the model saw"), inspect, { kind: "link" }),
      this.retakeButton(shown),
    ];
  }

  get continueCaption() {
    const { person, model } = this.data;
    return person ? _("Continue from here yourself") : _("Continue from here with {model}", { model });
  }

  /** @param {TurnView} turn */
  card(turn) {
    const offers = this.data.recorded_edits.filter((offer) => offer.turn === turn.number);
    const open = this.openField?.key;
    const states = [turn.fields.map(({ key }) => [key === this.editing, key === open]), foldsOf(turn, this)];
    return this.once(`turn${turn.number}`, [this.run.id, turn, states, offers, this.resets, this.data.model], () => {
      const tools = !this.isBare(turn) && this.cardTools(turn, offers);
      return storedTurn(this.run, turn, this, { row: (field) => this.row(turn, field), tools });
    });
  }

  map() {
    const { run, turnsShown: shown } = this;
    const blamed = this.data.label_slots.map(({ mine }) => mine?.step);
    return this.once("map", [run.id, shown, blamed], () => turnMap(run, { shown, blamed }));
  }

  // The turn that has begun. Its card is kept while only the streamed text changes.
  writing() {
    const { pending, turns, next_name: name } = this.run;
    const card = this.once("writing", [pending, turns.length, name, this.busy], () => {
      const rows = (pending?.fields ?? []).map((field) => fieldRow(field, el(".text", null, marked(field.pieces))));
      const body = [el(".text", null, el("span.stream"), el("i.caret")), el(".footnote", { role: "status" })];
      const live = this.busy && fieldRow({ kind: "live", name: pgettext("model", "Working") }, body);
      return turnCard({ number: turns.length + 1, name }, [rows, live]);
    });
    if (!this.busy || !this.job) return card;
    const { text, note, stop_asked: stopping } = this.job;
    const acting = pending?.fields.some((field) => field.kind === "action");
    const waiting = text ? "" : acting ? _("Carrying out the action…") : _("Waiting for the model…");
    card.querySelector(".stream")?.replaceChildren(text.trimStart());
    card.querySelector("[role=status]")?.replaceChildren(stopping ? _("Stopping…") : note || waiting);
    return card;
  }

  nextTurn() {
    if (this.shown !== null || this.run.done || this.data.missing) return null;
    // An edit further up leads to a fork that has no such turn.
    const superseded = this.editing && this.editing !== this.lastObservation?.key;
    if (this.asked && !this.busy) return !superseded && replyForm(this);
    if (this.personsTurn && !this.busy) return !superseded && playForm(this);
    return (this.busy || this.run.pending) && this.writing();
  }

  // What stands before the first turn.
  context() {
    const { context, scene, metadata, opening } = this.run;
    const note = this.once("context", [context, scene, metadata], () => contextNote(this.run));
    return opening ? this.box("opening", ".row", this.card(opening), note) : note;
  }

  /** @param {boolean} keys */
  labels(keys) {
    return labelPanel(this, keys);
  }

  // One node for each turn, so that columns line up row by row.
  turns() {
    const { handover, turns } = this.run;
    const cards = turns.slice(0, this.turnsShown).map((turn) => {
      const note = handover?.after === turn.number && this.once("handover", handover, () => handoverNote(handover));
      return this.box(`row${turn.number}`, ".row", this.card(turn), note);
    });
    const next = this.nextTurn();
    const trouble = this.shown === null && troubleNotice(this);
    return [...cards, this.box("next", ".row", next, trouble, !next && !trouble && hintNotice(this))];
  }
}
