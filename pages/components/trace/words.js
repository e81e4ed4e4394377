// The reader's words for what is stored or sent as an id: fields, tags and signs.

import { _, pgettext } from "../shared/language.js";

/** @type {Record<string, string>} */
const FIELDS = {
  Thought: _("Thought"),
  Action: _("Action"),
  Observation: _("Observation"),
  Answer: _("Answer"),
  Message: _("Message"),
  Reply: _("Reply"),
  Task: _("Task"),
  User: _("User"),
  System: _("System"),
  "System prompt": _("System prompt"), // not translated: the key
};

/** @param {string} name */
export const fieldName = (name) => FIELDS[name] ?? name;

/** @type {Map<string, [caption: string, hint?: string]>} */
export const TAGS = new Map([
  // not translated: the id
  ["hidden thinking", [_("hidden thinking"), _("The model also reasoned outside the trace, and its server could not switch that off")]],
  ["recorded", [_("recorded"), _("A real reply of this model, recorded earlier and shipped with the app")]],
  ["cached", [_("cached"), _("The model's earlier reply to the very same request")]],
  ["translation", [_("translation"), _("A lesson's translation. The model read or wrote only the original")]],
  ["typed", [_("typed"), _("A person typed this")]],
  ["ungrounded", [_("ungrounded"), _("The model wrote this from memory, and no source backs it")]],
  ["diagnosis", [_("diagnosis"), _("A fork that a diagnosis made, to test a repair")]],
  ["edited", [_("edited"), _("A person changed this text")]],
  ["your function", [_("your function"), _("Your own function gave this result")]], // not translated: the id
  ["from the log", [_("from the log"), _("The same call stands in the log, with this result")]], // not translated: the id
  ["error", [pgettext("tag", "error"), _("The tool reported an error")]],
  ["rejected", [pgettext("tag", "rejected"), _("The environment did not accept this action")]],
  ["imported", [pgettext("tag", "imported")]],
]);

// A rejected action has its own tag, beside the action.
/** @type {Record<string, [caption: string, hint: string]>} */
export const SIGNS = {
  repeat: [pgettext("sign", "repeat"), _("This action was taken before, and brought nothing new")],
  "failed search": [pgettext("sign", "failed search"), _("This action found nothing")], // not translated: the key
  "no effect": [pgettext("sign", "no effect"), _("The command was well formed, but not possible just then")], // not translated: the key
};

/** @type {Record<string, string>} */
export const REQUIREMENTS = {
  type: pgettext("requirement", "type"),
  attribute: pgettext("requirement", "attribute"),
  option: pgettext("requirement", "option"),
  price: pgettext("requirement", "price"),
};

export const NO_REMARKS = "No remarks."; // not translated: it is stored
/** @param {string} note */
export const shownNote = (note) => (note === NO_REMARKS ? _("No remarks.") : note);
