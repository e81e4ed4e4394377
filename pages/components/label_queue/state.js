// One person's way through one study: where they are, what they gave, and the traces held for the next keys.

import { NO_LABEL } from "../shared/labels.js";
import { allTurns } from "../trace/map.js";
import { NO_REMARKS } from "../trace/words.js";

/** @import { LabelAction, LabelQueueProps, LabelView, QueueCard, QueueReading, ReadQueue, Suggestion } from "../generated" */
/** @import { Unstamped } from "../shared/outbox.js" */
/** @typedef {Partial<LabelView>} Changes */
/** @typedef {{ waiting: LabelAction[], add(action: Unstamped<LabelAction>): void }} Saver */

// Traces are fetched several at a time: once one of the nearest is missing, so are all up to the farthest.
const [NEAREST, FARTHEST] = [8, 16];
const TRACES_KEPT = 120;
export const [TO_DO, LABELLED, SKIPPED, NOTED] = ["", "labelled", "skipped", "noted"];

/** @param {Changes} label */
const hasNotes = ({ note = "", turn_notes: onTurns = [] }) => [note, ...onTurns.map(({ text }) => text)].some((text) => text.trim());
/** @param {Changes} label */
const markOf = (label) => (label.label ? LABELLED : label.skipped ? SKIPPED : hasNotes(label) ? NOTED : TO_DO);
/** @type {Record<string, Changes>} What a mark tells of a label that has not been fetched. */
const IMPLIED = { [LABELLED]: { label: LABELLED }, [SKIPPED]: { skipped: true }, [NOTED]: { note: NOTED } };

/** Later changes win. A note on a turn replaces only the one with its id, as on the server.
 * @param {(Changes | null | undefined)[]} changes
 * @returns {Changes} */
function merged(...changes) {
  const notes = new Map(changes.flatMap((each) => each?.turn_notes ?? []).map((note) => [note.id, note]));
  return Object.assign({}, ...changes, notes.size > 0 && { turn_notes: [...notes.values()] });
}

export class QueueState {
  /** @type {string[]} The runs, in the order of labelling. The maps are by their ids. */
  ids = [];
  /** @type {Map<string, string>} As the server last gave them. */
  storedMarks = new Map();
  /** @type {Map<string, QueueCard>} */
  cards = new Map();
  /** @type {Set<string>} Cards from before the label set changed. They show until they have been fetched again. */
  stale = new Set();
  /** @type {Map<string, Suggestion | null>} */
  suggestions = new Map();
  /** @type {Map<string, Changes>} What has been given in this browser, saved or not. */
  given = new Map();
  /** @type {Map<string, Changes>} Details that wait for a pause in the typing. */
  drafts = new Map();
  /** @type {Set<string>} */
  unfolded = new Set();
  /** @type {{ id: string, before: Changes }[]} */
  undoable = [];
  /** @type {{ id: string, given: Changes, question?: string, undone?: boolean, noted?: boolean, asked?: boolean } | null} */
  last = null;
  /** @type {QueueReading["others"]} */
  others = [];
  /** One past the last place is the end. */
  at = 0;
  reviewing = false;
  /** With no label to give, a note is all that a run needs. */
  open = false;
  #revision = 0;

  /**
   * @param {LabelQueueProps} props
   * @param {Saver} outbox
   */
  constructor(props, outbox) {
    this.owner = { study: props.study, annotator: props.annotator };
    this.outbox = outbox;
    this.again = props.again;
    this.update(props);
    this.takeUnsaved();
    this.at = this.after(-1);
  }

  /** @param {{ study: string, annotator: string }} other */
  owns({ study, annotator }) {
    return study === this.owner.study && annotator === this.owner.annotator;
  }

  /** @param {LabelQueueProps} props */
  update({ run_ids: ids, marks, modes, revision }) {
    this.storedMarks = new Map(Object.entries(marks));
    this.#list(ids);
    this.offer({ modes, revision });
  }

  /** A mode that has gone may have been merged, and then only the server knows what its labels became.
   * @param {Pick<LabelQueueProps, "modes" | "revision">} labelSet */
  offer({ modes, revision }) {
    const offered = (modes.unscored ?? []).map(({ id }) => id);
    this.open = !offered.length;
    if (this.#revision === revision) return;
    this.#revision = revision;
    this.stale = new Set(this.cards.keys());
    /** @param {Changes} changes */
    const isOutdated = ({ label, secondary = [] }) => [label, ...secondary].some((id) => id && !offered.includes(id));
    for (const [id, given] of this.given) {
      const { label: _label, secondary: _secondary, ...rest } = given;
      if (isOutdated(given)) this.given.set(id, rest);
    }
    this.undoable = this.undoable.filter(({ before }) => !isOutdated(before));
  }

  /** Stays at the same run, or the next that is left.
   * @param {string[]} ids */
  #list(ids) {
    const left = new Set(ids);
    const current = this.ids.find((id, place) => place >= this.at && left.has(id));
    this.at = current ? ids.indexOf(current) : ids.length;
    this.ids = ids;
    this.undoable = this.undoable.filter(({ id }) => left.has(id));
    if (this.last && !left.has(this.last.id)) this.last = null;
  }

  // Labels that an earlier visit left in the outbox count as given.
  takeUnsaved() {
    for (const action of this.outbox.waiting) if (this.owns(action)) this.#give(action.run, action);
  }

  /**
   * @param {string} id
   * @param {Changes} changes
   */
  #give(id, changes) {
    this.given.set(id, merged(this.given.get(id), changes));
  }

  /** @param {LabelAction} action */
  refused(action) {
    if (!this.owns(action)) return;
    this.given.delete(action.run);
    this.cards.delete(action.run);
    if (this.last?.id === action.run) this.last = null;
  }

  get end() {
    return this.ids.length;
  }

  /** Empty at the end. */
  get id() {
    return this.ids[this.at] ?? "";
  }

  get card() {
    return this.cards.get(this.id);
  }

  /** @returns {LabelView} */
  get current() {
    return { ...NO_LABEL, ...merged(this.card?.mine, this.given.get(this.id), this.drafts.get(this.id)) };
  }

  /** @param {string} id */
  mark(id) {
    const [given, stored] = [this.given.get(id), this.storedMarks.get(id) ?? TO_DO];
    if (!given) return stored;
    if (this.again) return given.label ? LABELLED : stored;
    return markOf(merged(this.cards.get(id)?.mine ?? IMPLIED[stored], given));
  }

  /** @param {string} mark */
  count(mark) {
    const known = new Set([...this.storedMarks.keys(), ...this.given.keys()]);
    return this.ids.filter((id) => known.has(id) && this.mark(id) === mark).length;
  }

  /** Where a label on this place leads.
   * @param {number} place */
  after(place) {
    /** @type {(marks: string[], from: number) => number | null} */
    const next = (marks, from) => {
      for (let each = from; each < this.end; each++) if (marks.includes(this.mark(this.ids[each]))) return each;
      return null;
    };
    // Once there are modes, a noted run needs one: shares of only the runs that were easy to sort would be biased.
    const due = this.open ? [TO_DO] : [TO_DO, NOTED];
    return next(due, place + 1) ?? (this.reviewing ? next([SKIPPED], place + 1) : null) ?? (this.again ? null : next(due, 0)) ?? this.end;
  }

  /** The runs that the next keys can lead to.
   * @param {number} ahead */
  #near(ahead) {
    const coming = new Set([this.at]);
    for (let place = this.after(this.at); coming.size <= ahead && !coming.has(place); place = this.after(place)) coming.add(place);
    const places = new Set([...coming, this.at - 1, this.at + 1, this.at - 2, this.at + 2]);
    return [...places].map((place) => this.ids[place]).filter(Boolean);
  }

  /** @param {string} id */
  #lacks(id) {
    const run = this.cards.get(id)?.run;
    const fields = run && allTurns(run).flatMap((turn) => turn.fields);
    return !fields || this.stale.has(id) || fields.some((field) => field.unsent && this.unfolded.has(field.key));
  }

  /** What to ask the server for, if anything.
   * @returns {ReadQueue | null} */
  missing() {
    const [nearest, farthest] = [NEAREST, FARTHEST].map((ahead) => this.#near(ahead).filter((id) => this.#lacks(id)));
    const { last } = this;
    // The server gives no suggestion before it has the label.
    const due = last?.asked && !this.suggestions.has(last.id) && !this.outbox.waiting.some(({ run }) => run === last.id);
    if (!nearest.length && !due) return null;
    return { ...this.owner, runs: farthest, whole: [...this.unfolded], suggest: due ? last.id : null };
  }

  /**
   * @param {ReadQueue} request
   * @param {QueueReading} reading
   */
  received({ runs = [], suggest, others }, reading) {
    const gone = new Set(runs);
    for (const card of reading.cards) {
      gone.delete(card.run.id);
      this.cards.set(card.run.id, card);
      this.stale.delete(card.run.id);
      // It may have been labelled in another tab.
      if (!this.again) this.storedMarks.set(card.run.id, markOf(card.mine ?? {}));
    }
    if (gone.size) this.#list(this.ids.filter((id) => !gone.has(id)));
    if (suggest) this.suggestions.set(suggest, reading.suggestion);
    if (others) this.others = reading.others;
    const near = this.#near(FARTHEST);
    for (const id of [...this.cards.keys()].slice(0, -TRACES_KEPT)) if (!near.includes(id)) this.cards.delete(id);
  }

  /** Names only what has changed: the trace, and with it the rest of the label, may not be here yet.
   * @param {string} id
   * @param {Changes} [more]
   * @param {boolean} [chosen] Whether a label was chosen, even the same again, from the set as it is now. */
  #send(id, more, chosen) {
    const changes = merged(this.drafts.get(id), more);
    this.#give(id, changes);
    this.drafts.delete(id);
    this.outbox.add({ ...this.owner, run: id, ...changes, ...(chosen && { set_revision: this.#revision }) });
  }

  /** Null skips the run. Skipping one that has a label leaves the label.
   * @param {string | null} label */
  choose(label) {
    const { id, current } = this;
    if (label || !current.label) {
      const { skipped, secondary } = current;
      const promoted = label !== null && secondary.includes(label);
      this.undoable.push({ id, before: { label: current.label, skipped, ...(promoted && { secondary }) } });
      this.last = { id, given: { label, step: current.step }, question: this.card?.run.question };
      this.#send(id, { label, skipped: !label, ...(promoted && { secondary: secondary.filter((each) => each !== label) }) }, label !== null);
    }
    this.at = this.after(this.at);
  }

  // A run with nothing to note is not skipped: it needs a label later like the others, or shares would lack its kind.
  moveOn() {
    const { id, current, card } = this;
    if (!card) return;
    if (!hasNotes(current)) {
      this.undoable.push({ id, before: { note: "", skipped: current.skipped } });
      this.draft({ note: NO_REMARKS });
    }
    if (this.drafts.has(id) || current.skipped) this.#send(id, { skipped: false });
    this.last = { id, given: { step: current.step }, question: card.run.question, noted: true };
    this.at = this.after(this.at);
  }

  undo() {
    const done = this.undoable.pop();
    if (!done) return;
    this.#send(done.id, done.before);
    this.last = { id: done.id, given: {}, undone: true };
    this.at = this.ids.indexOf(done.id);
  }

  /** @param {Changes} details */
  draft(details) {
    this.drafts.set(this.id, merged(this.drafts.get(this.id), details));
  }

  sendDrafts() {
    for (const id of Array.from(this.drafts.keys())) this.#send(id);
  }

  reviewSkipped() {
    this.reviewing = true;
    this.at = this.after(-1);
  }
}
