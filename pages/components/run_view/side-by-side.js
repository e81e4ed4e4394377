// Several runs in the run view. They share their rows, and what forks have in common is folded away.

import { button, el } from "../shared/dom.js";
import { _ } from "../shared/language.js";
import { runFacts } from "./header.js";
import { branchTree } from "./rail.js";

/** @import { Column } from "./column.js" */

export class SideBySide {
  narrow = matchMedia("(max-width: 640px)");
  /** @type {string | null} The runs whose common turns the reader has asked to see. */
  unfoldedFor = null;

  /** @param {import("./main.js").RunsView} view */
  constructor(view) {
    this.view = view;
    this.narrow.addEventListener("change", () => view.root.isConnected && view.draw());
  }

  get stacked() {
    return this.narrow.matches;
  }

  get ids() {
    return this.view.columns.map((column) => column.run.id).join();
  }

  // A turn that is being replayed or edited has to stay in sight.
  get foldable() {
    const { columns } = this.view;
    const { shared } = columns[0].data;
    /** @param {Column} column */
    const inUse = ({ shown, places, editing, openField }) =>
      shown !== null || places.some(({ turn, field }) => turn <= shared && [editing, openField?.key].includes(field.key));
    return columns.some(inUse) ? 0 : shared;
  }

  /**
   * @param {string} key
   * @param {string} selector
   * @param {HTMLElement[]} children
   */
  grid(key, selector, children) {
    const grid = this.view.nodes.box(key, selector, children);
    grid.style.setProperty("--columns", `${this.view.columns.length}`);
    return grid;
  }

  // Each run's verdict stays on top, with the question. On a phone it goes with its column.
  heads() {
    const { view } = this;
    const heads = () => view.columns.map((column) => column.box("head", ".head", runFacts(column), column.map()));
    return !this.stacked && this.grid("heads", ".heads.wide", heads());
  }

  /**
   * @param {number} turns
   * @param {boolean} folded
   */
  foldBar(turns, folded) {
    const { view, ids } = this;
    const names = view.columns[0].run.turns.map((turn) => turn.name);
    const which = { first: names[0], last: names[turns - 1] };
    const toggle = () => {
      this.unfoldedFor = folded ? ids : null;
      view.draw();
    };
    const inBoth = turns === 1 ? _("Turn {first} is the same in both runs.", which) : _("Turns {first} to {last} are the same in both runs.", which);
    const inAll = turns === 1 ? _("Turn {first} is the same in all these runs.", which) : _("Turns {first} to {last} are the same in all these runs.", which);
    const text = view.columns.length === 2 ? inBoth : inAll;
    return view.nodes.once("fold", [text, folded, ids], () =>
      el(".common", null, text, button(folded ? _("Show") : _("Fold"), toggle, { kind: "link", "aria-expanded": !folded })),
    );
  }

  // A row that one column needs is left empty in the others, so that the turns stay level.
  /**
   * @param {Column} column
   * @param {number} hidden
   */
  rowsOf(column, hidden) {
    const { columns } = this.view;
    /** @param {string | number} key */
    const gap = (key) => column.once(`gap/${key}`, [], () => el(".gap-row"));
    const { parting } = column.data;
    /** @param {number} turn */
    const mark = (turn) =>
      parting?.turn === turn ? column.once("parting", parting, () => el(".parting", null, parting.text)) : gap(turn);
    const turns = column.turns().flatMap((row, place) => {
      if (place < hidden) return [];
      return columns.some((other) => other.data.parting?.turn === place + 1) ? [mark(place + 1), row] : [row];
    });
    return columns.some(({ run }) => run.context || run.scene || run.opening || run.metadata) ? [column.context() || gap("context"), ...turns] : turns;
  }

  draw() {
    const { view, foldable } = this;
    const folded = this.unfoldedFor !== this.ids;
    const drawn = view.columns.map((column) => this.rowsOf(column, folded ? foldable : 0));
    const rows = Math.max(...drawn.map((each) => each.length));
    const sections = view.columns.map((column, place) => {
      const labels = column.labels(false);
      // Open, the labels would put a whole screen between one run and the next.
      const summary = () => column.once("label summary", [], () => el("summary", null, _("Label this run")));
      const foot = column.box("foot", ".foot", branchTree(column), labels && this.stacked ? column.box("label fold", "details", summary(), labels) : labels);
      const end = column.box("end", ".end", drawn[place].at(-1), foot);
      end.style.setProperty("--rest", `${rows - drawn[place].length + 1}`);
      const head = this.stacked && [runFacts(column), column.map()];
      const section = column.box("column", "section.column", head, drawn[place].slice(0, -1), end);
      section.setAttribute("aria-label", _("Column {n}: {style}", { n: place + 1, style: column.run.style }));
      return section;
    });
    const grid = this.grid("grid", ".grid", sections);
    grid.style.setProperty("--rows", `${rows}`);
    return [foldable > 0 && this.foldBar(foldable, folded), grid];
  }
}
