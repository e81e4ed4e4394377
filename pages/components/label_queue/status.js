// The line above the trace: the last label, the progress, and whatever could not be saved.

import { button, el, present } from "../shared/dom.js";
import { _, pgettext } from "../shared/language.js";
import { outbox } from "./connection.js";
import { LABELLED, NOTED, SKIPPED } from "./state.js";

/** @import { Queue } from "./main.js" */
/** @typedef {NonNullable<Queue["state"]["last"]>} Last */

/** Only when asked for: once it has shown, a slip put right can't be told from a mind that it has changed.
 * @param {Queue} queue
 * @param {Last} last */
function suggestionFor(queue, last) {
  const suggestion = queue.state.suggestions.get(last.id);
  return queue.nodes.once("suggestion", [last, suggestion, suggestion === null], () => {
    const ask = queue.handler(() => queue.state.last && (queue.state.last.asked = true));
    const title = _("If you change this label afterwards, agreement keeps the one that you have just given.");
    if (!last.asked) return button(_("See the suggestion"), ask, { kind: "link", key: "?", title });
    return el(".suggestion", null, suggestion ? queue.suggested(suggestion) : suggestion === null ? _("Nothing is suggested.") : "…");
  });
}

/**
 * @param {Queue} queue
 * @param {Last} last
 */
function confirmation(queue, last) {
  const { label, step } = last.given;
  const number = queue.state.ids.indexOf(last.id) + 1;
  const mode = queue.mode(label);
  const words = queue.nodes.once("last", [number, last.given, last.undone, last.noted, mode], () => {
    const what = label ? `✓ ${mode?.title ?? label}` : last.undone ? _("Undone") : last.noted ? _("✓ Noted") : _("Skipped");
    const where = typeof step === "number" && _(", turn {n}", { n: step });
    return el(".confirmed", { "--colour": mode?.colour, title: last.question }, _("Run {n}: ", { n: number }), el("b", null, what), where);
  });
  return [words, label && suggestionFor(queue, last)];
}

/** @param {Queue} queue */
function refusal(queue) {
  const { refused } = outbox;
  /** @param {boolean} resend */
  const clear = (resend) =>
    queue.handler(() => {
      outbox.clearRefused({ resend });
      queue.state.takeUnsaved();
    });
  const words = _("{n} not saved. {reason}", { n: refused.length, reason: refused.at(-1)?.reason ?? "" });
  return refused.length > 0 && queue.nodes.once("refusal", words, () =>
    el(".notice.bad", { role: "alert" }, el(".grow", null, words), button(_("Try again"), clear(true)), button(pgettext("unsaved labels", "Discard"), clear(false))),
  );
}

/** @param {Queue} queue */
export function status(queue) {
  const { state, nodes } = queue;
  const [labelled, noted, skipped] = [LABELLED, NOTED, SKIPPED].map((mark) => state.count(mark));
  const counts = [
    (labelled > 0 || !state.open) && _("{n} labelled", { n: labelled }),
    (noted > 0 || state.open) && _("{n} noted", { n: noted }),
    skipped > 0 && _("{n} skipped", { n: skipped }),
  ];
  const unsaved = outbox.waiting.length + outbox.refused.length + state.drafts.size;
  const alarmed = unsaved > 0 && (queue.connection.stalled || outbox.refused.length > 0);
  const progress = nodes.once("progress", [state.at, state.end, counts, unsaved, alarmed], () =>
    el(
      ".progress",
      null,
      state.id && el("b", null, _("Run {n} of {total}", { n: state.at + 1, total: state.end })),
      el("span.quiet.grow", null, present(counts).join(pgettext("between clauses", ", "))),
      el(`span.saving.${alarmed ? "alarmed" : "quiet"}`, null, unsaved ? _("{n} unsaved", { n: unsaved }) : _("All saved")),
      el("progress", { value: labelled + skipped + (state.open ? noted : 0), max: state.end || 1, "aria-label": _("Progress") }),
    ),
  );
  const last = nodes.once("confirmation", [], () => el(".confirmation", { role: "status" }));
  return [nodes.box("status", ".status", nodes.fill(last, [state.last && confirmation(queue, state.last)]), progress), refusal(queue)];
}
