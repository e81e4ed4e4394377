// Messages in the person's language. The other end is react_core/common/language.py, which has the same functions.

export const COOKIE = "react_lab_language";

const chosen = document.cookie.match(new RegExp(`(?:^|; )${COOKIE}=([^;]+)`))?.[1];
/** It lasts as long as the page, which the switch reloads. */
export const LANGUAGE = /^zh/i.test(chosen ?? navigator.language) ? "zh-Hans" : "en";

/** @type {Map<string, string>} */
let translations = new Map();

async function load() {
  const response = await fetch(new URL(`../messages/${LANGUAGE}.json`, import.meta.url));
  translations = new Map(Object.entries(await response.json()));
}

/** mount.py waits for this before it imports any other module. Without its messages, the page works in English. */
export const ready = LANGUAGE === "en" ? null : load().catch(console.error);

/** @typedef {Record<string, string | number>} Values */

/** @type {(template: string, values?: Values) => string} */
const filled = (template, values) =>
  values ? template.replace(/\{(\w+)(:,)?\}/g, (_whole, name, grouped) => (grouped ? values[name].toLocaleString("en") : `${values[name]}`)) : template;

/** @type {(message: string, values?: Values) => string} */
export const _ = (message, values) => filled(translations.get(message) ?? message, values);

/** @type {(singular: string, plural: string, n: number, values?: Values) => string} */
export const ngettext = (singular, plural, n, values) => filled(translations.get(singular) ?? (n === 1 ? singular : plural), { n, ...values });

/** @type {(context: string, message: string, values?: Values) => string} */
export const pgettext = (context, message, values) => filled(translations.get(`${context}\u0004${message}`) ?? message, values);

/**
 * A sentence with elements in it, as children for `el`.
 * @template Part
 * @param {string} translated From `_`, with its placeholders still in it.
 * @param {Record<string, Part>} parts
 */
export const withParts = (translated, parts) => translated.split(/\{(\w+)\}/).map((piece, place) => (place % 2 ? parts[piece] : piece));
