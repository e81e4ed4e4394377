// "What the model saw": one request in its parts, and the raw reply.

import { button, el, present } from "../shared/dom.js";
import { _ } from "../shared/language.js";
import { fact } from "../trace/turns.js";

/** @type {Record<string, string>} */
const PARTS = {
  Instruction: _("Instruction"),
  Tools: _("Tools"),
  Examples: _("Examples"),
  Question: _("Question"),
  History: _("History"),
  Cue: _("Cue"),
  Raw: _("Raw reply"),
};

/**
 * @param {import("../generated").CallView} call
 * @param {(call: import("../generated").CallRequest | null) => unknown} show
 */
export function inspector(call, show) {
  /** @type {(name: string, text: string) => HTMLElement} */
  const part = (name, text) => {
    const body = el("pre", null, text || el("i", null, _("(none)")));
    const size = el("span", null, _("{n:,} characters", { n: text.length }));
    return el(
      `details.part.${name.toLowerCase()}`,
      { open: name !== "Examples" },
      el("summary", null, el("b", null, PARTS[name]), size),
      body,
    );
  };
  const others = Array.from({ length: call.calls }, (_unused, number) =>
    button(number + 1, () => show({ run: call.run, turn: call.turn, number }), {
      kind: "pip",
      "aria-pressed": number === call.number,
      "aria-label": _("Call {n}", { n: number + 1 }),
    }),
  );
  /** @type {HTMLDialogElement} */
  const dialog = el(
    "dialog.inspector",
    { onclose: () => show(null) },
    el(
      ".sheet",
      null,
      el(
        "header",
        null,
        el("h2", null, _("What the model saw at turn {n}", { n: call.name })),
        button(_("Close"), () => dialog.close(), { key: "Escape" }),
      ),
      el(".quiet", null, present(call.facts).join(" · ")),
      call.calls > 1 && el(".pips", null, _("Call"), others),
      call.parts.map(([name, text]) => part(name, text)),
      call.cut > 0 &&
        el(
          ".quiet",
          null,
          _("The first {n:,} characters of the history were sent too, but are not shown.", { n: call.cut }),
        ),
      fact(_("Stop sequences"), el("code", null, call.stop.map((each) => JSON.stringify(each)).join("  ") || _("(none)"))),
      fact(_("Settings sent"), el("code", null, JSON.stringify(call.sent))),
      call.notes.map((note) => el(".problem", null, note)),
      part("Raw", call.reply), // not translated: the key
    ),
  );
  // An `onclick` that returned false would cancel every click inside, and no part could be folded.
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  return dialog;
}
