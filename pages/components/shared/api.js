// Calls the routes in pages/server/routes.py.

import { _, LANGUAGE } from "./language.js";

/** @typedef {import("../generated").Routes} Routes */

const PATIENCE_MS = 30_000;

/** The server said no, and would say so again. Any other failure is worth another try. */
export class Refusal extends Error {}

/**
 * @template {keyof Routes} Name
 * @param {Name} name
 * @param {Routes[Name]["request"]} request
 * @returns {Promise<Routes[Name]["response"]>}
 */
export async function post(name, request) {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Language": LANGUAGE },
    body: JSON.stringify(request),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (response.ok) return response.json();
  throw new (response.status > 500 ? Error : Refusal)(await response.text());
}

export const UNREACHABLE = _("The server cannot be reached.");

/** @param {unknown} error What `post` threw. */
export const reasonOf = (error) => (error instanceof Refusal ? error.message : _("The server cannot be reached. Try again."));
