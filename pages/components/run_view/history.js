// Keeps the runs on show in the page's address.

import { record } from "../shared/history.js";

/** @param {string} name A parameter such as `runs=a,,c`, in which places matter. */
const listed = (name) => (new URLSearchParams(location.search).get(name) ?? "").split(",").map((each) => each.trim());

/** @typedef {import("../generated").RunViewProps["parameters"][number]} Place */

/** @param {Place} place */
export const runInAddress = ([name, place]) => listed(name)[place];

/** All the columns that one click has moved make one entry.
 * @param {[Place, string][]} moves
 * @param {boolean} inPlace */
export function recordMoves(moves, inPlace) {
  const url = new URL(location.href);
  /** @type {Record<string, string[]>} */
  const lists = {};
  for (const [[name, place], run] of moves) (lists[name] ??= listed(name))[place] = run;
  for (const [name, runs] of Object.entries(lists)) url.searchParams.set(name, runs.join());
  if (moves.length && url.href !== location.href) record(url, inPlace);
}
