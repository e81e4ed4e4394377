// A study's notes in groups of similar ones. Ticked notes become a mode, or join one.

import { href } from "../shared/address.js";
import { post, reasonOf } from "../shared/api.js";
import { NodeCache, button, el, mounted, present } from "../shared/dom.js";
import { _, ngettext } from "../shared/language.js";
import { askForMode, fitFor } from "../shared/new-mode.js";

/** @import { GroupView, ModeMade, NoteBoardProps, NoteView } from "../generated" */

/** @type {(notes: NoteView[]) => number} */
const runsOf = (notes) => new Set(notes.map(({ run }) => run)).size;

class NoteBoard {
  nodes = new NodeCache();
  /** @type {Set<string>} */
  ticked = new Set();
  overlay = el(".overlay");
  message = "";
  /** @type {NoteBoardProps} */
  props = /** @type {never} */ (null);

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    root.classList.add("board");
  }

  /** @param {{ data: NoteBoardProps }} component */
  update({ data }) {
    this.props = data;
    this.draw();
  }

  get chosen() {
    return this.props.groups.flatMap(({ notes }) => notes).filter(({ key }) => this.ticked.has(key));
  }

  /** @param {NoteView[]} notes */
  #request(notes) {
    const { study, annotator } = this.props;
    return { study, annotator, notes: notes.map(({ run, turn }) => ({ run_id: run, turn })) };
  }

  /**
   * @param {ModeMade | null} made
   * @param {NoteView[]} notes
   */
  #done(made, notes) {
    if (!made) return;
    for (const { key } of notes) this.ticked.delete(key);
    const title = made.modes.unscored?.find(({ id }) => id === made.mode)?.title ?? made.mode;
    this.message = ngettext("✓ {title}: {n} run labelled.", "✓ {title}: {n} runs labelled.", runsOf(notes), { title });
    this.draw();
  }

  /**
   * @param {NoteView[]} notes
   * @param {GroupView["proposal"]} proposal
   */
  async #make(notes, proposal) {
    const draft = { ...this.#request(notes), title: proposal?.title ?? "", definition: proposal?.definition ?? notes[0].text, fits: fitFor(notes.map(({ outcome }) => outcome)) };
    this.#done(await askForMode(this.overlay, ngettext("Make it, and label {n} run", "Make it, and label {n} runs", runsOf(notes)), draft), notes);
  }

  /** @param {string} mode */
  async #add(mode) {
    const notes = this.chosen;
    try {
      this.#done(await post("make-mode", { ...this.#request(notes), mode }), notes);
    } catch (error) {
      this.message = reasonOf(error);
      this.draw();
    }
  }

  /** Ticks the notes, and shows how many of them are ticked.
   * @param {string} key
   * @param {NoteView[]} notes */
  #tick(key, notes) {
    const keys = notes.map((note) => note.key);
    const box = this.nodes.once(`tick ${key}`, keys, () => el("input", { type: "checkbox" }));
    const ticked = keys.filter((each) => this.ticked.has(each)).length;
    [box.checked, box.indeterminate] = [ticked === keys.length, ticked > 0 && ticked < keys.length];
    box.onchange = () => {
      for (const each of keys) this.ticked[box.checked ? "add" : "delete"](each);
      this.message = "";
      this.draw();
    };
    return box;
  }

  /** @param {NoteView} note */
  #note(note) {
    const { key, run, question, turn, quote, text, by, modes } = note;
    const box = this.#tick(key, [note]);
    return this.nodes.once(key, note, () => {
      const labels = modes.map(({ title, colour }) => el("span.given", { "--colour": colour }, el("i.swatch"), title));
      const link = el("a", { href: href("step", { run }), target: "_blank", dir: "auto" }, question);
      const about = el(".about.quiet", null, labels, present([by, turn !== null && _("Turn {turn}", { turn })]).map((words) => el("span", null, words)), link);
      return el("li", null, el("label", null, box, el("span", { dir: "auto" }, text, quote && el("q", null, quote))), about);
    });
  }

  /**
   * @param {GroupView} group
   * @param {number} place
   */
  #group(group, place) {
    const { nodes } = this;
    const { words, notes, proposal } = group;
    const box = this.#tick(`group ${place}`, notes); // not translated
    const heading = nodes.once(`heading ${place}`, group, () => {
      const title = el("label", null, box, el("b", { dir: "auto" }, words.join(_(", ")) || _("Like no other")), el("span.quiet", null, ngettext("{n} note", "{n} notes", notes.length)));
      // Unticking a note first leaves it out of the proposal.
      const accept = () => this.#make(notes.some(({ key }) => this.ticked.has(key)) ? this.chosen : notes, proposal);
      const proposed = proposal && [
        el(".grow", { dir: "auto" }, el("b", null, proposal.title), " ", proposal.definition, " ", el("span.tag", null, _("proposed by {model}", { model: proposal.model }))),
        button(_("Edit and accept"), accept),
      ];
      return [el("header", null, title), proposed && el(".notice", null, proposed)];
    });
    return nodes.box(`group ${place}`, "section", heading, nodes.box(`list ${place}`, "ul", notes.map((note) => this.#note(note))));
  }

  #actions() {
    const { modes, may_add: mayAdd } = this.props;
    const { length } = this.chosen;
    const words = this.message || (length ? ngettext("{n} note ticked", "{n} notes ticked", length) : _("Tick notes that describe the same thing."));
    const said = this.nodes.box("said", ".grow", this.nodes.once("words", words, () => el("span", null, words)));
    said.role = "status";
    const controls = this.nodes.once("controls", [modes, length > 0, this.message], () => {
      const options = modes.map(({ id, title }) => el("option", { value: id }, title));
      const list = el("select", { "aria-label": _("Mode to add them to"), disabled: !length }, options);
      return [
        modes.length > 0 && el(".existing", null, list, button(_("Add to it"), () => this.#add(list.value), { disabled: !length })),
        mayAdd && button(_("Make a mode"), () => this.#make(this.chosen, null), { kind: "primary", key: "m", disabled: !length }),
      ];
    });
    return this.nodes.box("actions", ".actions", said, controls);
  }

  draw() {
    this.nodes.fill(this.root, [this.#actions(), this.props.groups.map((group, place) => this.#group(group, place)), this.overlay]);
    this.nodes.finish();
  }
}

export default mounted(NoteBoard);
