// In a workshop, the host's run view says where it has moved to, and the participants' go there too.

import { following } from "../follow/following.js";
import { button, el } from "../shared/dom.js";
import { _ } from "../shared/language.js";
import { follow } from "../shared/stream.js";

/** @import { Lead, RunViewProps } from "../generated" */

export class RoomLead {
  /** @type {RunViewProps["role"]} */
  role = "alone";
  /** @type {Lead | null} */
  #lead = null;
  /** @type {{ root: string, run: string, turns: number | null } | null} What the host's view last showed. */
  #shown = null;
  #hostHidesGold = false;
  #goldTold = false;
  #unfollow = () => {};

  /** @param {import("./main.js").RunsView} view */
  constructor(view) {
    this.view = view;
  }

  /** @param {RunViewProps["role"]} role */
  takeRole(role) {
    if (role === this.role) return;
    this.role = role;
    following.listeners.add(this.#catchUp);
    this.#unfollow = follow(["lead", "hidden"], ({ lead, hidden }) => {
      if (lead !== undefined) this.#lead = lead && typeof lead === "object" && "sending" in lead ? lead : null;
      if (hidden !== undefined) this.#hostHidesGold = Boolean(hidden);
      this.#catchUp();
    });
  }

  close() {
    following.listeners.delete(this.#catchUp);
    this.#unfollow();
  }

  // Runs side by side are nobody's lead.
  get #column() {
    return this.view.columns.length === 1 ? this.view.columns[0] : null;
  }

  get #follows() {
    const { sending, run } = following.get();
    return this.role === "participant" && sending === this.#lead?.sending && run === this.view.connection.wanted;
  }

  get hidesGold() {
    return this.#hostHidesGold && this.#follows;
  }

  // Whoever does something of their own stays with it.
  leave() {
    if (this.#column && this.#follows) following.set({ ...following.get(), run: null });
  }

  /** @param {Lead} lead */
  #join({ sending, run }) {
    following.set({ sending, run });
    if (run !== this.view.connection.wanted) this.view.connection.open(0, run, { inPlace: true });
  }

  #catchUp = () => {
    const [lead, column] = [this.#lead, this.#column];
    if (!column) return;
    if (lead && this.role === "participant") {
      const arrived = lead.sending > following.get().sending && lead.run === this.view.connection.wanted;
      const behind = this.#follows && lead.run !== following.get().run;
      if (column.unsaved && (behind || (this.#follows && lead.turns !== column.shown))) this.leave();
      else if (arrived || behind) this.#join(lead);
    }
    const before = column.shown;
    this.view.draw();
    if (column.shown !== before) this.view.reveal();
  };

  /** Call it before each drawing. */
  keepUp() {
    const [lead, column] = [this.#lead, this.#column];
    if (this.role === "host") this.#tellOfGold();
    if (!column) return;
    if (this.#follows && lead?.run === column.run.id) column.shown = lead.turns ?? null;
    if (this.role !== "host") return;
    const [before, shown] = [this.#shown, { root: column.data.root, run: column.run.id, turns: column.shown }];
    this.#shown = shown;
    // Opening a run moves nobody, so the host can look at one alone.
    if (before?.root === shown.root && (before.run !== shown.run || before.turns !== shown.turns)) this.#tell();
  }

  #tell() {
    const column = this.#column;
    if (column) this.view.connection.add({ type: "lead", turns: column.shown, column: 0, source: column.source, visit: column.visit });
  }

  // The browser remembers that it is hidden, so that counts from the start. Only a click shows it to the room again.
  #tellOfGold() {
    const { goldHidden: hidden, columns, connection } = this.view;
    if (hidden === this.#goldTold || !columns.length) return;
    this.#goldTold = hidden;
    connection.add({ type: "gold", hidden, column: 0, source: columns[0].source, visit: columns[0].visit });
  }

  banner() {
    const [lead, column, follows] = [this.#lead, this.#column, this.#follows];
    if (!lead || column?.data.root !== lead.root) return null;
    return this.view.nodes.once("room-lead", [follows], () => {
      if (this.role === "host") return el(".room-lead.live", null, _("The room follows as you step, edit or replay this run."));
      if (follows) return el(".room-lead.live", null, _("You are following the host."), button(_("Stop following"), () => this.leave()));
      const rejoin = () => {
        if (this.#column) this.#column.editing = null;
        if (this.#lead) this.#join(this.#lead);
      };
      return el(".room-lead", null, _("You are on your own."), button(_("Follow the host"), rejoin));
    });
  }
}
