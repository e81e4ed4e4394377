// The grid of pages/components/diagnosis_grid/view.py: a row for each turn, and a column for each repair.

import { NodeCache, el, mounted, present } from "../shared/dom.js";
import { _, pgettext } from "../shared/language.js";

/** @import { ArmView, CellView, DiagnosisGridProps, ForkView, OriginalTurn, RepairColumn } from "../generated" */

/** @param {ArmView} arm */
function armRow({ name, k, n, once, forks }) {
  /** @type {(fork: ForkView, place: number) => HTMLElement} */
  const dot = ({ right, link }, place) => {
    const title = right ? _("{arm} {n}: right", { arm: name, n: place + 1 }) : _("{arm} {n}: wrong", { arm: name, n: place + 1 });
    return el(`a.dot.${right ? "hit" : "miss"}`, { href: link, target: "_blank", title, "aria-label": title }, right ? "✓" : "✗");
  };
  const only = once && el("span.quiet", { title: _("No model is asked, so there is one way for it to go") }, _("one possible run"));
  return el(".arm", null, el("span", null, name), el(".dots", null, forks.map(dot), only), el("b", null, pgettext("forks", "{k} of {n}", { k, n })));
}

/** @param {CellView} cell */
function cellHeadline({ kind, arms, state }) {
  if (!arms.length) return state === "spared" ? _("Not needed") : _("Not tried yet");
  const { k, n, once } = arms[0];
  if (kind === "corrupt") return once ? (k ? _("Still right") : _("Not still right")) : _("Still right {k} of {n}", { k, n });
  return once ? (k ? _("Rescued") : _("Not rescued")) : _("Rescued {k} of {n}", { k, n });
}

/** @param {CellView} cell */
function cellDetails({ text, placebo, p }) {
  /** @type {(name: string, words: string) => import("../shared/dom.js").Child} */
  const quoted = (name, words) => words && [el(".round", null, name), el("blockquote", { dir: "auto" }, words)];
  const parts = present([
    p !== null && el(".quiet", null, _("Corrected for the other repairs, p {value}.", { value: p < 0.001 ? "< 0.001" : `= ${p.toFixed(3)}` })),
    quoted(_("What the forks are given"), text),
    quoted(_("The placebo"), placebo),
  ]);
  return parts.length > 0 && el("details", null, el("summary", null, _("Details")), parts);
}

/**
 * @param {CellView} cell
 * @param {RepairColumn} column
 */
function cellCard(cell, column) {
  const open = cell.link && el("a.open", { href: cell.link, target: "_blank" }, _("Beside the original ↗"));
  const tag = (cell.state === "proven" && el("span.tag.sure", null, _("✓ confirmed"))) || (cell.state === "cleared" && el("span.tag", null, _("ruled out")));
  return el(
    `article.cell.${cell.state}`,
    { "aria-label": _("{repair}, turn {turn}", { repair: column.title, turn: cell.turn }) },
    el(".kind.quiet", null, column.title),
    el("h3", null, cellHeadline(cell), tag, el("span.gap"), open),
    el(".facts.quiet", null, cell.sign || (cell.page && `“${cell.page}”`), cell.holds_answer && el("span.tag.leak", null, _("holds the answer"))),
    cell.arms.map(armRow),
    cellDetails(cell),
  );
}

class DiagnosisGrid {
  nodes = new NodeCache();

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
  }

  /** @param {RepairColumn} column */
  heading({ title, tests, colour }) {
    const swatch = colour && el("i.swatch", { "--colour": colour });
    return el("", { role: "columnheader" }, el("b", null, title), el(".tests.quiet", null, swatch, tests));
  }

  /**
   * @param {OriginalTurn} turn
   * @param {number} number
   * @param {DiagnosisGridProps} grid
   */
  line({ action, observation }, number, { columns, cells }) {
    const { nodes } = this;
    const turn = nodes.once(`turn${number}`, [action, observation], () =>
      el(
        ".original",
        { role: "rowheader" },
        el("b.count", null, number),
        el("", null, el("code", { dir: "auto" }, action), el(".seen.quiet", { dir: "auto" }, observation)),
      ),
    );
    const slots = columns.map((column) => {
      const own = cells.filter((cell) => cell.turn === number && cell.kind === column.kind);
      const key = `${number}/${column.kind}`;
      const cards = own.map((cell, place) => nodes.once(`${key}/${place}`, cell, () => cellCard(cell, column)));
      return nodes.fill(nodes.once(key, [], () => el(".slot", { role: "cell" })), cards);
    });
    return nodes.fill(nodes.once(`line${number}`, [], () => el(".line", { role: "row" })), [turn, slots]);
  }

  /** @param {{ data: DiagnosisGridProps }} component */
  update({ data: grid }) {
    const { nodes } = this;
    const head = nodes.once("head", grid.columns, () =>
      el(".line.head", { role: "row" }, el("b", { role: "columnheader" }, _("The original run")), grid.columns.map(this.heading)),
    );
    const table = nodes.once("table", [], () => el(".repairs", { role: "table", "aria-label": _("Turns against repairs") }));
    // A repair with no fork has little to show, and leaves its room to the others.
    const tried = new Set(grid.cells.filter(({ arms }) => arms.length).map(({ kind }) => kind));
    const widths = grid.columns.map(({ kind }) => (tried.has(kind) ? "minmax(16rem, 1.5fr)" : "minmax(9rem, 0.6fr)"));
    table.style.setProperty("--columns", widths.join(" "));
    const legend = nodes.once("legend", [], () =>
      el("p.quiet", null, _("Each mark is one fork; click it to read it. A control goes on from the same point with nothing changed. A placebo gets an irrelevant paragraph.")),
    );
    const lines = grid.turns.map((turn, place) => this.line(turn, place + 1, grid));
    nodes.fill(this.root, [nodes.fill(table, [head, lines]), legend]);
    nodes.finish();
  }
}

export default mounted(DiagnosisGrid);
