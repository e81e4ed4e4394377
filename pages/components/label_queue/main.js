// The label queue. A key swaps in a trace that is already here; the server hears of it afterwards.

import { href } from "../shared/address.js";
import { NodeCache, button, el, mounted, present } from "../shared/dom.js";
import { PAUSE_MS, whyLink } from "../shared/labels.js";
import { _, pgettext } from "../shared/language.js";
import { markQuotes, selectedWords } from "../shared/quotes.js";
import { allTurns, turnMap } from "../trace/map.js";
import { answerFacts, contextNote, foldsOf, goldFact, handoverNote, questionHeading, storedTurn, tag } from "../trace/turns.js";
import { Connection, outbox } from "./connection.js";
import { BY_TOUCH, beginTurnNote, turnNoteRow, turnNotes } from "./notes.js";
import { rail } from "./rail.js";
import { LABELLED, NOTED, QueueState, SKIPPED } from "./state.js";
import { status } from "./status.js";

/** @import { LabelQueueProps, QueueCard, RunView, Suggestion, TurnNote, TurnView } from "../generated" */

const NARROW = matchMedia("(max-width: 760px)");

// One person's queue for one study.
export class Queue {
  nodes = new NodeCache();
  /** Whether the next key gives a secondary label. */
  adding = false;
  /** @type {HTMLElement | null} */
  pane = null;
  /** @type {import("../shared/quotes.js").Anchor | null} Words of the trace, on which the next note goes. */
  selected = null;
  /** @type {TurnNote | null} It stays while it has the focus, even with no text. */
  writing = null;
  /** Holds a dialog, where no redrawing reaches it. */
  overlay = el(".overlay");
  /** @type {() => void} Has the page drawn anew. */
  tellPage = () => {};
  #pause = 0;
  #shown = "";
  /** @type {boolean | null} */
  #told = null;

  /**
   * @param {HTMLElement} root
   * @param {LabelQueueProps} props
   */
  constructor(root, props) {
    this.root = root;
    this.props = props;
    this.state = new QueueState(props, outbox);
    this.unfolded = this.state.unfolded;
    this.connection = new Connection(this.state, () => this.draw());
  }

  /** @param {() => unknown} change Of the state, after which the queue is redrawn. */
  handler(change) {
    return () => {
      change();
      this.draw();
    };
  }

  /** @param {import("../trace/turns.js").Foldable} field */
  unfold(field) {
    if (!this.unfolded.delete(field.key)) this.unfolded.add(field.key);
    this.draw();
  }

  /** @param {string | null | undefined} id */
  mode(id) {
    return this.props.modes.unscored?.find((mode) => mode.id === id);
  }

  /** @param {import("./state.js").Changes} details */
  amend(details) {
    this.state.draft(details);
    clearTimeout(this.#pause);
    this.#pause = setTimeout(this.handler(() => this.state.sendDrafts()), PAUSE_MS);
    this.draw();
  }

  selectionChanged() {
    const [before, now] = [this.selected, selectedWords(this.root)];
    this.selected = now;
    if (Boolean(before) !== Boolean(now)) this.draw();
  }

  // Takes the keyboard from the pickers above. With labels, Space then scrolls the trace.
  takeKeys() {
    const box = this.state.open && !BY_TOUCH && this.root.querySelector(".note textarea");
    (box instanceof HTMLElement ? box : this.pane)?.focus({ preventScroll: true });
  }

  /** @param {number | null} step */
  blame(step) {
    this.amend({ step });
    this.root.querySelector(".turn.at-fault")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Suggestion} suggestion */
  suggested({ source, label, step, evidence }) {
    const said = evidence && pgettext("after a label", ": {text}", { text: evidence });
    const words = [el("b", null, this.mode(label)?.title ?? label), typeof step === "number" && _(", turn {n}", { n: step }), said];
    const by = source === "rules" ? _("suggested by rules") : _("suggested by {source}", { source: source.replace(/^judge:/, _("judge:")) });
    return [tag(by), el("span.clip", { title: evidence }, words)];
  }

  /** @param {RunView} run */
  #header(run) {
    const link = el("a.quiet", { href: href("step", { run: run.id }), target: "_blank" }, _("Open in Step ↗"));
    const about = el("span.quiet", null, present([run.style, run.model]).join(" · "));
    const facts = el(".facts", null, goldFact(run), answerFacts(run), about, link, whyLink(run, "_blank"));
    const heading = questionHeading("h1", run);
    heading.dataset.run = run.id;
    return el("header", null, heading, facts);
  }

  /**
   * @param {RunView} run
   * @param {TurnView} turn
   */
  #turn(run, turn) {
    const begin = () => beginTurnNote(this, { turn: turn.number, quote: "", occurrence: 0 });
    const card = storedTurn(run, turn, this, { tools: button(_("Add a note"), begin, { kind: "link.add-note", "aria-label": _("Add a note on turn {n}", { n: turn.name }) }) });
    card.addEventListener("click", ({ target }) => {
      const reading = (target instanceof Element && target.closest("a, button, details, .nest")) || selectedWords(this.root);
      if (!reading) this.blame(this.state.current.step === turn.number ? null : turn.number);
    });
    return card;
  }

  /** @param {QueueCard} card */
  #trace({ run, suggestion }) {
    const { nodes, state } = this;
    const { handover } = run;
    const notes = turnNotes(this);
    const turns = allTurns(run).map((turn) => {
      const folds = [foldsOf(turn, this), turn.fields.map((field) => field.unsent)];
      const card = nodes.once(`turn${turn.number}`, [run.id, folds], () => this.#turn(run, turn));
      card.classList.toggle("at-fault", turn.number === state.current.step);
      const own = notes.filter((note) => note.turn === turn.number).map((note) => turnNoteRow(this, note));
      return [card, own, handover?.after === turn.number && nodes.once("handover", run.id, () => handoverNote(handover))];
    });
    const advice = _("No gold answer: your label is the verdict. A label for right runs scores it right, and one for wrong runs scores it wrong.");
    const above = nodes.once("above", [run.id, state.open], () => [
      run.outcome === "unscored" && run.gold === null && !state.open && el(".notice", null, advice),
      suggestion && el(".notice", null, this.suggested(suggestion)),
      contextNote(run),
    ]);
    const pane = nodes.once("pane", run.id, () => el(".turns", { tabIndex: 0, role: "region", "aria-label": _("Trace") }));
    const map = nodes.once("map", [run.id, state.current.step], () => turnMap(run, { blamed: [state.current.step] }));
    return [nodes.once("header", run.id, () => this.#header(run)), map, nodes.fill(pane, [above, turns]), this.#meanings(run)];
  }

  // A phone's buttons have no room for the definitions, and nothing to hover with.
  /** @param {RunView} run */
  #meanings({ outcome }) {
    const modes = (this.props.modes[outcome] ?? []).filter((mode) => mode.fitting);
    const rows = () => modes.map(({ title, definition }) => [el("dt", null, title), el("dd", null, definition)]);
    return modes.length > 0 && this.nodes.once("meanings", modes, () => el("details.meanings", null, el("summary", null, _("What the labels mean")), el("dl", null, rows())));
  }

  #finished() {
    const { state, nodes } = this;
    const { study, may_add: isHost } = this.props;
    const [labelled, noted, skipped] = [LABELLED, NOTED, SKIPPED].map((mark) => state.count(mark));
    const saved = !outbox.waiting.length;
    const counts = { done: state.open ? noted : labelled, total: state.end, skipped };
    const ofNotes = skipped ? _("{done} of {total} runs noted, {skipped} skipped.", counts) : _("{done} of {total} runs noted.", counts);
    const ofLabels = skipped ? _("{done} of {total} runs labelled, {skipped} skipped.", counts) : _("{done} of {total} runs labelled.", counts);
    const summary = nodes.once("summary", [labelled, noted, skipped, state.end, state.others, state.open], () => [
      el("h1", null, _("You have reached the end")),
      el("", null, state.open ? ofNotes : ofLabels),
      state.others.map(([name, done]) => el(".quiet", null, _("{name} has labelled {done}.", { name, done }))),
    ]);
    const next = state.open
      ? el("a.onward", { href: href("label", { study, view: "notes" }) }, isHost ? _("Group your notes into modes") : _("See your notes"))
      : [
          el("a.onward", { href: href("failure-modes", { of: `study:${study}` }) }, _("See the failure modes")),
          isHost && el("a", { href: href("label", { study, view: "judge" }) }, _("Have a judge label the rest")),
        ];
    const onward = nodes.once("onward", [saved, skipped, state.open], () => [
      saved && !this.props.in_lesson && next,
      skipped > 0 && button(_("Go through the {skipped} skipped", { skipped }), this.handler(() => state.reviewSkipped())),
    ]);
    return nodes.box("finished", ".empty.finished", summary, onward);
  }

  #stage() {
    const { state, connection } = this;
    if (state.card) return this.#trace(state.card);
    if (!state.id) return this.#finished();
    const quiet = _("The server is not answering. Your labels are kept in this browser, and are sent when it is back.");
    const words = connection.refusal || (connection.stalled ? quiet : _("Loading the trace…"));
    return this.nodes.once("loading", words, () => el(".empty", null, words));
  }

  draw() {
    const { nodes, connection } = this;
    // A timer can outlast the queue.
    if (!connection.isOpen) return;
    connection.keepUp();
    const isAnother = this.#shown !== this.state.id;
    const isFirst = !this.root.hasChildNodes();
    if (isAnother) [this.#shown, this.writing, this.selected] = [this.state.id, null, null];
    this.root.classList.toggle("open", this.state.open);
    nodes.fill(this.root, [status(this), nodes.box("body", ".queue-body", nodes.box("stage", ".stage", this.#stage()), rail(this)), this.overlay]);
    nodes.finish();
    const pane = /** @type {HTMLElement | null} */ (this.root.querySelector(".turns"));
    const moved = isAnother || pane !== this.pane;
    this.pane = pane;
    if (moved) this.takeKeys();
    // On a phone it is the page that scrolls, and the next run is to be read from its top.
    if (isAnother && !isFirst && NARROW.matches) this.root.scrollIntoView();
    markQuotes(this.root, turnNotes(this));
    if (this.props.in_lesson && !outbox.waiting.length) this.#reportCompletion();
  }

  // Only when the page believes otherwise, so that labelling costs one rerun and not ten.
  #reportCompletion() {
    const { run_ids: ids, marks } = this.props;
    const complete = this.state.count(LABELLED) === ids.length;
    if (complete === ids.every((id) => marks[id] === LABELLED) || this.#told === complete) return;
    this.#told = complete;
    this.tellPage();
  }
}

// The component, which stays while the study or the annotator changes.
class LabelQueue {
  /** @type {Queue | undefined} */
  #queue;
  #listening = new AbortController();

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    root.classList.add("queue");
    root.style.setProperty("--at-fault", JSON.stringify(_("Turn at fault")));
    addEventListener("resize", () => this.#fit(), this.#listening);
    // From the outbox, a note outlives the page.
    addEventListener("pagehide", () => this.#queue?.state.sendDrafts(), this.#listening);
    // A phone may end a page that is out of sight without a word.
    document.addEventListener("visibilitychange", () => this.#queue?.state.sendDrafts(), this.#listening);
    document.addEventListener("selectionchange", () => this.#queue?.selectionChanged(), this.#listening);
  }

  /** @param {import("../types").Update<LabelQueueProps>} component */
  update({ data: props, setTriggerValue }) {
    // The same data comes again when the theme changes, and its clock is then behind.
    if (props.now === this.#queue?.props.now) return;
    outbox.clockGap = props.now - Date.now();
    if (this.#queue?.state.owns(props)) {
      this.#queue.props = props;
      this.#queue.state.update(props);
      this.#queue.connection.refusal = "";
    } else {
      this.#queue?.connection.close();
      this.#queue = new Queue(this.root, props);
    }
    this.#queue.tellPage = () => setTriggerValue("complete", Date.now());
    this.#queue.draw();
    this.#fit();
  }

  close() {
    this.#listening.abort();
    this.#queue?.connection.close();
  }

  // The queue takes the rest of the window and the trace scrolls inside it, so the controls stay put.
  #fit() {
    const { host } = /** @type {ShadowRoot} */ (this.root.getRootNode());
    const scrolled = host?.closest("section")?.scrollTop ?? 0;
    this.root.style.setProperty("--above", `${Math.round(this.root.getBoundingClientRect().top + scrolled)}px`);
  }
}

export default mounted(LabelQueue);
