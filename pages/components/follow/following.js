// Whether this tab follows the host through a run. It outlives a reload, so that a phone that slept catches up.

import { stored } from "../shared/storage.js";

/**
 * @typedef {object} Following
 * @property {number} sending The last that sent the room to a run, as far as this tab knows.
 * @property {string | null} run The one that the host last brought this tab to. Null once its user has left.
 */

const storage = stored("sessionStorage", "following:");
let present = /** @type {Following} */ (storage.get("run") ?? { sending: 0, run: null });
/** @type {Set<() => void>} */
const listeners = new Set();

export const following = {
  listeners,
  get: () => present,
  /** @param {Following} next */
  set(next) {
    storage.set("run", (present = next));
    for (const listener of listeners) queueMicrotask(listener);
  },
};
