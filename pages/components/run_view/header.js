// What stays on top: the question, each run's verdict, and the controls.

import { href } from "../shared/address.js";
import { button, el, present } from "../shared/dom.js";
import { _, pgettext } from "../shared/language.js";
import { answerFacts, fact, goldFact, questionHeading, tag } from "../trace/turns.js";

/** @import { Column } from "./column.js" */
/** @import { RunsView } from "./main.js" */

/** @param {RunsView} view */
function controls(view) {
  const { columns } = view;
  const busy = columns.some((column) => column.busy);
  const canGoOn = columns.some((column) => column.canGoOn && !column.busy);
  const furthest = () => Math.max(...view.columns.map((column) => column.turnsShown));
  const ended = columns.every((column) => column.run.done && column.shown === null);
  const canGoBack = !busy && furthest() > 0;
  /** @param {number} turns */
  const showAll = (turns) => columns.forEach((column) => column.show(turns));
  /** @param {boolean} toTheEnd */
  const advance = (toTheEnd) => () => {
    // Following the longest run to its end would scroll the short ones out of sight.
    view.stepping = !toTheEnd;
    columns.forEach((column) => column.advance(toTheEnd));
  };
  const stop = () => columns.forEach((column) => column.busy && column.send({ type: "stop" }));
  const playing = columns.every((column) => column.data.person || column.asked) && !canGoOn;
  return view.nodes.once("controls", [busy, canGoOn, ended, canGoBack, playing, columns.length], () =>
    el(
      ".controls",
      null,
      ended
        ? button(_("Replay"), () => showAll(0), { kind: "primary", key: "p" })
        : button(_("Next turn"), advance(false), { kind: playing ? "" : "primary", key: "ArrowRight", disabled: !canGoOn }),
      busy ? button(_("Stop"), stop, { key: "s" }) : button(_("Run to the end"), advance(true), { key: "e", disabled: !canGoOn }),
      button(_("Back"), () => showAll(furthest() - 1), { key: "ArrowLeft", disabled: !canGoBack }),
    ),
  );
}

/** @param {Column} column */
export function runFacts(column) {
  const { run, shown, view } = column;
  const { label_title: label, wiki, own_question: ownQuestion } = column.data;
  const alone = view.columns.length === 1;
  const golds = [run, view.columns[0].run].map(({ gold, aliases }) => JSON.stringify([gold, aliases]));
  const ownGold = !view.goldHidden && golds[0] !== golds[1];
  const about = present([alone && run.style, run.model, wiki]).join(" · ");
  const usage = () => run.usage && el("span.usage", null, about && " · ", run.usage);
  const besideParent = () => el("a.related", { href: href("compare", { runs: `${run.parent_id},${run.id}` }) }, _("Beside its parent"));
  return column.once("facts", [run.id, run.outcome, run.style, about, run.usage, shown === null, label, ownQuestion, ownGold], () =>
    el(
      ".facts",
      null,
      !alone && el("h2", null, run.style, run.parent_id && pgettext("after a style", " fork")),
      ownQuestion && el(".wide", null, fact(pgettext("question", "Another {noun}", { noun: run.noun.toLowerCase() }), run.question)),
      ownGold && goldFact(run),
      shown === null && run.done && answerFacts(run),
      label && tag(label),
      el("span.quiet.about", null, about, usage(), run.tags.map(tag)),
      alone && run.parent_id && besideParent(),
    ),
  );
}

/** @param {RunsView} view */
export function header(view) {
  const { nodes, columns, goldHidden } = view;
  const { noun, question, gold, aliases } = columns[0].run;
  const { problem } = view.connection;
  const goldAndSwitch = () => {
    const [verb, name] = goldHidden ? [_("Show"), _("Show the gold answer")] : [_("Hide"), _("Hide the gold answer")];
    const hide = button(verb, () => view.hideGold(!goldHidden), { kind: "link", "aria-label": name });
    return el(".facts", null, goldHidden ? fact(_("Gold"), "•••••") : goldFact({ gold, aliases }), hide);
  };
  return nodes.box(
    "header",
    "header.top",
    nodes.box(
      "summary",
      ".summary",
      nodes.once("question", [noun, question], () => Object.assign(questionHeading("h1", columns[0].run), { ariaLabel: `${noun}: ${question}` })),
      nodes.box(
        "facts",
        ".facts",
        gold !== null && !view.goldWithheld && nodes.once("gold", [gold, aliases, goldHidden], goldAndSwitch),
        columns.length === 1 && runFacts(columns[0]),
      ),
    ),
    controls(view),
    view.room.banner(),
    columns.length > 1 ? view.sideBySide.heads() : columns[0].map(),
    problem && nodes.once("problem", problem, () => el(".notice.bad.wide", { role: "alert" }, problem)),
  );
}
