// A local model's download, wherever the user is: its progress, its end, or why it failed.

import { NodeCache, button, el, mounted } from "../shared/dom.js";
import { _ } from "../shared/language.js";
import { stored } from "../shared/storage.js";
import { follow } from "../shared/stream.js";

/** @import { JobProgress, ModelDownloadProps } from "../generated" */
/** @typedef {import("../types").Update<ModelDownloadProps>} Update */

// By topic, the download that this browser has seen under way, and so is told the end of.
const watched = stored("localStorage", "download:");
const READY_MS = 20_000;

class Downloads {
  nodes = new NodeCache();
  /** @type {import("../generated").Changes["states"]} */
  states = {};
  /** @type {Update | null} */
  component = null;
  /** @type {(() => void) | null} */
  unfollow = null;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
  }

  /** @param {Update} component */
  update(component) {
    this.component = component;
    this.unfollow ??= follow(Object.keys(component.data.models), (states) => {
      Object.assign(this.states, states);
      this.draw();
    });
  }

  close() {
    this.unfollow?.();
  }

  draw() {
    const rows = Object.entries(this.component?.data.models ?? {}).map(([topic, name]) => {
      const job = this.states[topic];
      if (!job || typeof job !== "object" || !("state" in job)) return null;
      if (job.state === "active" && watched.get(topic) !== job.created_at) watched.set(topic, job.created_at);
      if (job.state === "active") return this.progress(name, job);
      return job.state !== "stopped" && watched.get(topic) === job.created_at && this.ending(topic, name, job);
    });
    this.nodes.fill(this.root, rows);
    this.nodes.finish();
  }

  /** @type {(name: string, stop: boolean) => () => void} */
  press = (name, stop) => () => this.component?.setTriggerValue("pressed", { name, stop, at: Date.now() });

  /**
   * @param {string} name
   * @param {JobProgress} job
   */
  progress(name, { share, note, stop_asked: stopping }) {
    const percent = share === null ? "" : `${Math.floor(100 * share)}%`;
    const text = stopping ? _("Stopping…") : note || _("Starting…");
    const state = this.nodes.once(`${name}/state`, [text, percent], () =>
      el(".grow", { title: text }, el(".line", null, el("b", null, percent), text), el("progress", { value: share, "aria-label": name })),
    );
    const cancel = () => button(_("Cancel"), this.press(name, true), { kind: "link", "aria-label": _("Cancel the download") });
    return this.nodes.box(name, ".download", state, this.nodes.once(`${name}/cancel`, [], cancel));
  }

  /**
   * @param {string} topic
   * @param {string} name
   * @param {JobProgress} job
   */
  ending(topic, name, job) {
    const dismiss = () => {
      watched.delete(topic);
      this.draw();
    };
    return this.nodes.once(`${name}/ending`, job, () => {
      if (!job.error) setTimeout(dismiss, READY_MS);
      return el(
        ".download",
        { role: job.error ? "alert" : "status" },
        el(".grow", null, job.error || _("{name} is ready. Runs that waited for it go on.", { name })),
        job.error && button(_("Resume"), this.press(name, false), { kind: "link" }),
        button(_("Close"), dismiss, { kind: "link" }),
      );
    });
  }
}

export default mounted(Downloads);
