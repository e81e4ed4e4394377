// Where a person types into a run: an edit of one field, or a whole turn.

import { button, el } from "../shared/dom.js";
import { _ } from "../shared/language.js";
import { remembered, stored } from "../shared/storage.js";
import { fieldRow, fieldText, foldsOf, gloss, textOf, turnCard } from "../trace/turns.js";
import { fieldName } from "../trace/words.js";

/** @import { FieldView, RunView } from "../generated" */
/** @import { Column } from "./column.js" */

/** @type {Record<string, string>} */
const EDIT_HINTS = {
  thought: _("The model goes on from your thought."),
  action: _("The action is really carried out."),
  observation: _("The model will read your text."),
  message: _("The model will read your text."),
  system: _("The model will read your prompt."),
};

/**
 * @param {Column} column
 * @param {FieldView} field
 */
function editHint(column, { kind, name }) {
  if (name === "Answer") return _("Your answer is scored.");
  return kind === "action" && column.data.from_log ? _("Its result comes from your function, the log or you.") : EDIT_HINTS[kind];
}

/** @type {(run: string, turns: number, what: "play" | "reply") => string} */
const typedKey = (run, turns, what) => `${run}/${turns}/${what}`;
/** @param {RunView} run */
export const playKey = (run) => typedKey(run.id || run.question, run.turns.length, "play");

// Text that is typed but not yet sent. The tab keeps a copy, so that it outlives a refresh.
export class Drafts {
  /** @type {Map<string, string>} */
  texts = new Map();
  storage = stored("sessionStorage", "draft:");

  /** @param {string} key */
  get(key) {
    return this.texts.get(key) ?? /** @type {string | undefined} */ (this.storage.get(key));
  }

  /**
   * @param {string} key
   * @param {string} text
   */
  set(key, text) {
    this.texts.set(key, text);
    this.storage.set(key, text);
  }

  /** @param {string} key */
  delete(key) {
    this.texts.delete(key);
    this.storage.delete(key);
  }

  /**
   * Drops what an action has carried to the server.
   * @param {import("./connection.js").Action} action
   * @param {string} question A run that has yet to begin goes by it.
   */
  forget(action, question) {
    const { run } = action.source;
    if (action.type === "supply") this.delete(typedKey(run, action.seen, "reply"));
    if (action.type === "play") for (const end of ["/thought", "/action"]) this.delete(typedKey(run || question, action.seen, "play") + end);
    if ((action.type !== "fork" && action.type !== "play") || !action.edit) return;
    const turn = action.edit.field === "system" ? 0 : action.type === "fork" ? action.turn : action.seen;
    const key = `${run}/${turn - 1}/${action.edit.field}/${action.edit.call ?? 0}`;
    // A recorded edit is not what was typed there.
    if (this.get(key) === action.edit.text) this.delete(key);
  }

  /**
   * @param {string} from
   * @param {string} to
   */
  move(from, to) {
    const text = this.get(from);
    if (text !== undefined) this.set(to, text);
    this.delete(from);
  }
}

// Grows with its text. Enter submits, and Shift+Enter breaks the line.
/**
 * @param {Drafts} drafts
 * @param {string} key
 * @param {import("../shared/dom.js").Properties<HTMLTextAreaElement>} properties
 * @param {() => void} onSubmit
 */
function draftBox(drafts, key, properties, onSubmit) {
  const box = el("textarea", { rows: 1, dir: "auto", spellcheck: false, ...properties });
  box.value = drafts.get(key) ?? box.value;
  const fit = () => {
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight + 2}px`;
  };
  box.addEventListener("input", () => {
    drafts.set(key, box.value);
    fit();
  });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    onSubmit();
  });
  queueMicrotask(fit);
  return box;
}

// A new system prompt can be tried on the turn that went wrong, with the turns before it as they were.
/** @param {Column} column */
function startPicker(column) {
  const { turns, done } = column.run;
  const own = turns.filter(({ role, nests }) => role === "agent" && !nests.length);
  const later = [...own, ...(done ? [] : [{ number: turns.length + 1, gist: _("the next") }])].slice(1);
  const option = (/** @type {number} */ value, /** @type {string} */ text) =>
    el("option", { value: `${value}`, selected: value === column.systemFrom }, text);
  const options = [option(0, _("From the start")), later.map(({ number, gist }) => option(number, _("From turn {n}: {gist}", { n: number, gist })))];
  const picker = el("select", { "aria-label": _("Where the fork begins") }, options);
  picker.addEventListener("change", () => (column.systemFrom = Number(picker.value)));
  return later.length > 0 && picker;
}

// An editor that is `always` open shows its buttons only once its text has changed.
/**
 * @param {Column} column
 * @param {number} turn
 * @param {FieldView} field
 * @param {{ always: boolean }} options
 */
export function fieldEditor(column, turn, field, { always }) {
  const save = () => column.saveEdit(turn, field);
  const cancel = () => column.closeEditor(field);
  const untouched = () => always && !column.changed(field);
  const buttons = el(
    ".edit-bar",
    { hidden: untouched() },
    button([_("Fork with this edit"), keyCap("↵")], save, { kind: "strong" }),
    field.kind === "system" && startPicker(column),
    button([_("Cancel"), keyCap("Esc")], cancel),
    el("span.quiet", null, _("{hint} The original stays.", { hint: editHint(column, field) })),
  );
  const box = draftBox(column.drafts, field.key, { value: textOf(field), "aria-label": `${fieldName(field.name)} ${column.run.turns[turn - 1]?.name ?? ""}`.trim() }, save);
  box.addEventListener("input", () => (buttons.hidden = untouched()));
  box.addEventListener("keydown", (event) => event.key === "Escape" && cancel());
  if (!always) queueMicrotask(() => box.focus());
  return fieldRow(field, [box, gloss(field.gloss), buttons], always && el("span.quiet", null, _("editable")));
}

/** @param {string} cap */
const keyCap = (cap) => el("kbd", { "aria-hidden": "true" }, cap);

let choicesOpen = remembered.get("choicesOpen", false);

// The admissible actions. The model is never shown them, so they stay folded until the player asks.
/**
 * @param {string[]} choices
 * @param {(choice: string) => void} choose
 */
function choiceList(choices, choose) {
  if (!choices.length) return null;
  const list = el(
    "details.choices",
    { open: choicesOpen },
    el("summary", null, _("Admissible actions ({n})", { n: choices.length })),
    el("", null, choices.map((choice) => button(choice, () => choose(choice)))),
  );
  list.addEventListener("toggle", () => remembered.set("choicesOpen", (choicesOpen = list.open)));
  return list;
}

// The turn that waits for a person, with a box in the place of its observation or of the user's message.
/** @param {Column} column */
export function replyForm(column) {
  const { run, drafts } = column;
  const seen = run.turns.length;
  const alone = column.view.columns.length === 1;
  return column.once("reply", [run.id, run.pending, run.pending && foldsOf(run.pending, column), run.asking, seen, alone], () => {
    const { logged_reply: logged } = column.data;
    const key = typedKey(run.id, seen, "reply");
    const observed = run.pending?.fields.filter((field) => field.kind === "observation").length ?? 0;
    const submit = () => column.send({ type: "supply", seen, observed, text: box.value });
    const box = draftBox(drafts, key, { placeholder: _("The model will read this."), "aria-label": _("Your reply") }, submit);
    if (alone) queueMicrotask(() => box.focus({ preventScroll: true }));
    const again = () => column.send({ type: "advance", until: seen + 1 });
    const useLogged = () => {
      box.value = logged ?? "";
      box.dispatchEvent(new Event("input"));
      box.focus();
    };
    const buttons = el(
      ".edit-bar",
      null,
      button([_("Reply"), keyCap("↵")], submit, { kind: alone ? "primary" : "strong" }),
      run.retriable && button(_("Try the tool again"), again),
      logged && button(_("Use the log’s reply"), useLogged, { title: logged }),
      logged !== null && button(_("End the conversation"), () => column.send({ type: "end", seen })),
    );
    if (logged !== null) {
      const waiting = el(".text.asking", { role: "status" }, el("b", null, _("Waiting for you. ")), _("Answer the agent as its user."));
      return turnCard({ number: seen + 1, name: run.next_name, role: "user" }, fieldRow({ kind: "message", name: _("User") }, [waiting, box, buttons]));
    }
    const asking = el(".text.asking", { dir: "auto", role: "status" }, el("b", null, _("Waiting for you. ")), run.asking);
    const rows = (run.pending?.fields ?? []).map((field) => fieldRow(field, fieldText(field, column)));
    const reply = fieldRow({ kind: "observation", name: _("Observation") }, [asking, box, buttons]);
    return turnCard({ ...run.pending, number: seen + 1, name: run.next_name }, [rows, reply]);
  });
}

/** @param {Column} column */
export function playForm(column) {
  const { run, drafts } = column;
  const { move } = column.data;
  const seen = run.turns.length;
  return column.once("play", [run.id, run.question, seen, move], () => {
    if (!move) return el(".empty", null, _("A vote needs a model to sample from. Choose a model, or another style."));
    const key = playKey(run);
    const submit = () => column.play(move.thinks ? thought.value : "", action.value);
    const begun = run.pending?.fields[0];
    const thought = draftBox(
      drafts,
      `${key}/thought`,
      {
        value: begun ? textOf(begun) : "",
        placeholder: run.sparse ? _("Think only when it helps.") : _("What do you know, and what do you need?"),
        "aria-label": _("Your thought"),
      },
      () => action.focus(),
    );
    const name = move.actions.length ? _("Action") : _("Answer");
    const placeholder = move.actions.join(" · ");
    const action = draftBox(
      drafts,
      `${key}/action`,
      { placeholder, "aria-label": move.actions.length ? _("Your action") : _("Your answer") },
      submit,
    );
    if (seen > 0) queueMicrotask(() => (move.thinks && !run.sparse ? thought : action).focus({ preventScroll: true }));
    const take = el(".edit-bar", null, button([_("Take the turn"), keyCap("↵")], submit, { kind: "primary" }));
    /** @param {string} choice */
    const choose = (choice) => {
      action.value = choice;
      submit();
    };
    const rows = [
      move.thinks && fieldRow({ kind: "thought", name: _("Thought") }, thought),
      fieldRow({ kind: "action", name }, [action, take, choiceList(move.choices, choose)]),
    ];
    return turnCard({ number: seen + 1, name: run.next_name }, rows);
  });
}
