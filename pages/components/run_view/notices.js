// What stands under a run's last turn when it cannot simply go on: a download, an outage or a hint.

import { href } from "../shared/address.js";
import { button, el } from "../shared/dom.js";
import { _, pgettext, withParts } from "../shared/language.js";
import { jobIn } from "./connection.js";

/** @import { Column } from "./column.js" */

/**
 * @param {Column} column
 * @param {import("../generated").JobProgress} job
 */
function downloadProgress(column, job) {
  const cancel = column.once("cancel", [], () => button(_("Cancel"), () => column.send({ type: "download", stop: true })));
  const progress = column.once("progress", job, () =>
    el(
      ".grow",
      null,
      job.stop_asked ? _("Stopping…") : job.note || _("Starting…"),
      el("progress", { value: job.share }),
      el("span.quiet", null, _("This run then goes on by itself. Meanwhile you can use the other pages, or close the tab.")),
    ),
  );
  return column.box("downloading", ".notice", progress, cancel);
}

/** @param {Column} column */
function downloadNotice(column) {
  const { download } = column.data;
  if (!download) {
    return column.once("ready", column.data.model, () =>
      el(".notice", null, el("span", null, withParts(_("{model} is ready. Press {button}."), { model: column.data.model, button: el("b", null, _("Next turn")) }))),
    );
  }
  const { name, size, topic } = download;
  if (!topic) {
    const waiting = _("No recording goes this way. This run goes on by itself once the host has downloaded {name}.", { name });
    return column.once("host", name, () => el(".notice", null, el(".grow", null, waiting), button(_("Try again"), () => column.goOn())));
  }
  const job = jobIn(column.data.states[topic]);
  if (job?.state === "active") return downloadProgress(column, job);
  const offer = _("To go on, download {name} once ({size}, from Hugging Face): a small model that runs on this computer. This run then goes on by itself. ", { name, size });
  const otherwise = column.view.hasPickers
    ? _("Or choose another model above, or “You are the model”.")
    : el("a", { href: href("step", { run: column.run.id }) }, _("Or open it in Step, to choose another model or be the model."));
  return column.once("download", [download, job, column.run.id], () =>
    el(
      ".notice",
      null,
      el(".grow", null, el("b", null, _("No recording goes this way. ")), offer, otherwise),
      button(pgettext("button", "Download {size}", { size }), () => column.send({ type: "download", stop: false }), { kind: "strong" }),
      job?.error && el(".problem.wide", { role: "alert" }, job.error),
    ),
  );
}

/** @param {Column} column */
export function troubleNotice(column) {
  const { missing, outage } = column.data;
  if (missing && !column.run.done) return column.once("missing", missing, () => el(".notice", null, missing));
  if (column.busy || column.run.done || column.personsTurn) return null;
  const failed = column.job?.state === "failed" ? column.job : null;
  if (failed?.error_kind === "ModelMissing") return downloadNotice(column);
  const message = failed?.error ?? (!column.asked && outage);
  if (!message) return null;
  return column.once("trouble", [message, failed?.error_kind], () =>
    el(
      ".notice.bad",
      { role: "alert" },
      el(".grow", null, el("b", null, _("Paused, and not scored. ")), message),
      failed?.error_kind === "WikiOutage" && button(_("Use the offline wiki"), () => column.goOn({ offline: true })),
      button(_("Try again"), () => column.goOn()),
    ),
  );
}

/** @param {Column} column */
export function hintNotice(column) {
  const { run, shown, continueCaption } = column;
  if (shown !== null) {
    const retake = () => column.retake(shown + 1);
    const { missing } = column.data;
    const opens = shown === 0 && run.tags.includes("recorded") && column.view.columns.length === 1;
    return column.once("hint", [shown, run.id, run.turns.length, continueCaption, missing, opens], () => {
      const opening = _("A real run of {model}, recorded. Press {button} to step through it.");
      return el(
        ".empty",
        null,
        opens
          ? el("span", null, withParts(opening, { model: run.model, button: el("b", null, _("Next turn")) }))
          : _("Replaying: {shown} of {total}.", { shown, total: run.turns.length }),
        missing ? shown === 0 && el("span.quiet", null, missing) : button(continueCaption, retake),
      );
    });
  }
  if (column.data.can_continue) {
    const goOn = () => column.retake(run.turns.length + 1);
    return column.once("hint", [run.id, continueCaption], () => el(".empty", null, button(continueCaption, goOn)));
  }
  if (run.turns.length || run.done) return null;
  if (column.view.columns.length > 1) return column.once("hint", column.data.summary, () => el(".empty", null, column.data.summary));
  const hint = _("Press {button} and the model takes its first turn. You can edit anything it thinks, does or sees.");
  return column.once("hint", [], () => el(".empty", null, el("span", null, withParts(hint, { button: el("b", null, _("Next turn")) }))));
}
