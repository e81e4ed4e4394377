// The run view: the question and the controls on top, and a column for each run below.

import { post, reasonOf } from "../shared/api.js";
import { NodeCache, mounted, present } from "../shared/dom.js";
import { remembered } from "../shared/storage.js";
import { Column } from "./column.js";
import { Connection } from "./connection.js";
import { header } from "./header.js";
import { inspector } from "./inspector.js";
import { branchTree, turnLegend } from "./rail.js";
import { RoomLead } from "./room-lead.js";
import { SideBySide } from "./side-by-side.js";

/** @import { CallRequest, CallView, RunViewProps } from "../generated" */

export class RunsView {
  nodes = new NodeCache();
  /** @type {Column[]} */
  columns = [];
  goldHidden = remembered.get("goldHidden", false);
  stepping = false;
  rule = "";
  hasPickers = true;
  goldAtEnd = false;
  // Set only while the page's own choice is taken in: picked among the branches, that run opens whole like any other.
  replayed = "";
  /** @type {CallView | null} What the inspector shows. */
  call = null;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.sideBySide = new SideBySide(this);
    this.room = new RoomLead(this);
    // Streamlit's shortcuts cannot see that a box in here has the keyboard.
    root.addEventListener("keydown", (event) => {
      if (event.target instanceof Element && event.target.matches("input, textarea, select")) event.stopPropagation();
    });
    this.connection = new Connection(root, (done) => {
      for (const action of done) this.columns[action.column]?.drafts.forget(action, this.columns[action.column].run.question);
      this.showColumns();
    });
  }

  /** @param {{ data: RunViewProps }} component */
  update({ data }) {
    [this.rule, this.hasPickers, this.goldAtEnd] = [data.rule, data.has_pickers, data.gold_at_end];
    this.room.takeRole(data.role);
    this.replayed = data.replayed;
    this.connection.take(data);
    this.replayed = "";
  }

  close() {
    this.room.close();
    this.connection.close();
  }

  get goldWithheld() {
    return this.room.hidesGold || (this.goldAtEnd && !this.columns[0].run.done);
  }

  showColumns() {
    const before = this.columns.map(({ progress, run }) => ({ progress, id: run.id }));
    this.columns = this.connection.shown.map((shown, place) => this.columns[place]?.update(shown) ?? new Column(this, place, shown));
    this.draw();
    // Side by side, other runs are read from their start.
    const moved = this.columns.filter(({ progress, run }, place) => {
      const old = before[place];
      return old && old.progress !== progress && (this.columns.length === 1 || old.id === run.id);
    });
    const follows = this.columns.length === 1 || this.stepping;
    if (follows && moved.length && !this.columns.some((column) => column.editing)) this.reveal(moved);
  }

  // Brings the end of the longest of these runs into view.
  reveal(columns = this.columns) {
    const { place } = columns.reduce((one, other) => (other.turnsShown > one.turnsShown ? other : one));
    const ends = this.root.querySelectorAll(".turns > .row:last-child, .end > .row");
    if (this.columns.length === 1 || !this.sideBySide.stacked) ends[place]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {boolean} hidden */
  hideGold(hidden) {
    remembered.set("goldHidden", (this.goldHidden = hidden));
    this.draw();
  }

  /** @param {CallRequest | null} call None closes the inspector. */
  async inspect(call) {
    try {
      this.call = call && (await post("call", call));
    } catch (error) {
      this.connection.problem = reasonOf(error);
    }
    this.draw();
  }

  /** @param {Column} column */
  alone(column) {
    const { nodes } = this;
    const panels = present([branchTree(column), column.labels(true)]);
    const rail = nodes.box("rail", "aside", panels.length ? panels : nodes.once("legend", [], turnLegend));
    return nodes.box("alone", ".alone", nodes.box("turns", ".turns", column.context(), column.turns()), rail);
  }

  draw() {
    const { nodes, call, columns } = this;
    this.room.keepUp();
    const dialog = call && nodes.once("inspector", [call.run, call.turn, call.number], () => inspector(call, (other) => this.inspect(other)));
    this.root.classList.toggle("gold-hidden", this.goldHidden || this.goldWithheld);
    nodes.fill(this.root, [header(this), columns.length === 1 ? this.alone(columns[0]) : this.sideBySide.draw(), dialog]);
    nodes.finish();
    if (dialog && !dialog.open) dialog.showModal();
  }
}

export default mounted(RunsView);
