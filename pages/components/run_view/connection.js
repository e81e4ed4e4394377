// Keeps the run view's columns in step with the server and with the page's address. The other end is route.py.

import { Refusal, UNREACHABLE, post } from "../shared/api.js";
import { redraw } from "../shared/history.js";
import { _ } from "../shared/language.js";
import { Outbox } from "../shared/outbox.js";
import { follow } from "../shared/stream.js";
import { recordMoves, runInAddress } from "./history.js";

/** @import { ColumnSource, ColumnView, RunViewProps, RunsRequest } from "../generated" */
/** @typedef {RunsRequest["actions"][number]} Action */
/** @typedef {ColumnView["states"]} States */
/** @typedef {{ source: ColumnSource, view: ColumnView }} Shown */

const BRANCHES_KEPT = 20;
const LONG_FIELDS_KEPT = 3;
const RETRY_MS = 1000;

/** @type {(one: unknown, other: unknown) => boolean} */
const equal = (one, other) => JSON.stringify(one) === JSON.stringify(other);
/** @type {(one: ColumnSource, other?: ColumnSource) => boolean} */
const sameRun = (one, other) => one.run === other?.run && one.draft === other.draft;
/** @param {States[string]} state */
export const jobIn = (state) => (state && typeof state === "object" && "state" in state ? state : null);

export class Connection {
  /** @type {Shown[]} */
  shown = [];
  /** Why the last thing that was asked for did not happen. */
  problem = "";
  /** @type {ColumnSource[]} What the columns are to show. `shown` follows once the server has answered. */
  #sources = [];
  /** @type {RunViewProps["parameters"]} */
  #parameters = [];
  /** @type {Set<number>} The columns that have moved since the address was written. */
  #moved = new Set();
  /** @type {Set<number>} The columns whose move no run of the page's script has seen. */
  #ahead = new Set();
  /** @type {Map<string, ColumnView>} By run id, so that going back to a branch need not wait for the server. */
  #seen = new Map();
  /** @type {string[]} */
  #whole = [];
  /** @type {States} From the stream, while a request was under way. */
  #heard = {};
  /** @type {Promise<unknown>} */
  #lastRequest = Promise.resolve();
  #requests = 0;
  #stale = false;
  #closed = false;
  #topics = "";
  #unfollow = () => {};

  /**
   * @param {HTMLElement} _root
   * @param {(done: Action[]) => void} onChange With the actions that have just been carried out.
   */
  constructor(_root, onChange) {
    this.onChange = onChange;
    this.outbox = new Outbox({
      name: "run-view",
      place: "sessionStorage",
      send: (/** @type {Action[]} */ actions) => this.#request(actions),
      onChange: (_answer, done) => {
        const waiting = this.outbox.failures > 2 ? _("{problem} What you did is kept, and will be sent.", { problem: UNREACHABLE }) : "";
        this.problem = this.outbox.refused.at(-1)?.reason ?? waiting;
        this.outbox.clearRefused({ resend: false });
        this.#changed(done);
      },
    });
  }

  /** @param {RunViewProps} props From a run of the page's script, which may have begun before our last move. */
  take({ sources, parameters, columns }) {
    const overtaken = (/** @type {number} */ number) =>
      !sameRun(this.#sources[number], sources[number]) && runInAddress(this.#parameters[number]) === this.#sources[number].run;
    if ([...this.#ahead].some(overtaken)) return void redraw();
    this.#ahead.clear();
    const showing = sources.length === this.shown.length && this.shown.every(({ source }, number) => sameRun(source, sources[number]));
    [this.#sources, this.#parameters] = [sources, parameters];
    // Of two views of one run, there is no telling which is the newer.
    if (showing) this.#stale ||= this.shown.some(({ view }, number) => !equal(view, columns[number]));
    else this.problem = "";
    this.shown = sources.map((source, number) => ({ source, view: showing ? this.shown[number].view : columns[number] }));
    this.#changed();
  }

  /** @param {import("../shared/outbox.js").Unstamped<Action>} action */
  add(action) {
    this.problem = "";
    this.outbox.add(action);
  }

  /**
   * @param {number} number
   * @param {string} run
   */
  open(number, run, { inPlace = false } = {}) {
    this.#move(number, run);
    this.#writeAddress(inPlace);
    const known = this.shown.length === 1 && this.#seen.get(run);
    if (known) this.shown = [{ source: this.#sources[0], view: { ...known, family: this.shown[0].view.family } }];
    [this.problem, this.#stale] = ["", true];
    this.#changed();
  }

  /** The run that the first column shows, or is about to. */
  get wanted() {
    return this.#sources[0]?.run;
  }

  /** @param {string} key A long field's. */
  fetchWhole(key) {
    this.#whole = [...this.#whole, key].slice(-LONG_FIELDS_KEPT);
    this.#stale = true;
    this.#catchUp();
  }

  // The outbox goes on, so that a label is saved though the page is left at once.
  close() {
    this.#closed = true;
    this.#sources = [];
    this.#unfollow();
  }

  /**
   * @param {number} number
   * @param {string} run
   */
  #move(number, run) {
    if (this.#sources[number].run === run) return;
    this.#sources = this.#sources.with(number, { ...this.#sources[number], run, draft: "" });
    this.#moved.add(number);
  }

  #writeAddress(inPlace = false) {
    recordMoves([...this.#moved].map((number) => [this.#parameters[number], this.#sources[number].run]), inPlace);
    for (const number of this.#moved) this.#ahead.add(number);
    this.#moved.clear();
  }

  /** One at a time, so that no answer overtakes a newer one.
   * @param {Action[]} actions */
  #request(actions) {
    const ask = async () => {
      const sources = this.#sources;
      this.#stale = false;
      const answer = await post("runs", { actions, sources, whole: this.#whole });
      const unchanged = equal(sources, this.#sources);
      answer.columns.forEach(({ run }, number) => sameRun(sources[number], this.#sources[number]) && this.#move(number, run.id));
      if (unchanged) this.shown = answer.columns.map((view, number) => ({ source: this.#sources[number], view }));
      else this.#stale = true;
      return answer;
    };
    this.#requests += 1;
    const request = this.#lastRequest.then(ask).finally(() => (this.#requests -= 1));
    this.#lastRequest = request.catch(() => {});
    return request;
  }

  async #refresh() {
    try {
      await this.#request([]);
    } catch (error) {
      if (!(error instanceof Refusal)) {
        this.#stale = true;
        return void setTimeout(() => this.#catchUp(), RETRY_MS);
      }
      this.problem = error.message;
    }
    this.#changed();
  }

  /** @param {Action[]} done */
  #changed(done = []) {
    if (this.#closed) return;
    this.onChange(done);
    this.#writeAddress();
    for (const { view } of this.shown) {
      this.#seen.delete(view.run.id);
      if (jobIn(view.states[view.job_topic])?.state !== "active") this.#seen.set(view.run.id, view);
    }
    for (const id of [...this.#seen.keys()].slice(0, -BRANCHES_KEPT)) this.#seen.delete(id);
    const topics = this.shown.flatMap(({ view }) => Object.keys(view.states));
    if (topics.join() !== this.#topics) {
      this.#topics = topics.join();
      this.#unfollow();
      this.#unfollow = follow(topics, (states) => {
        Object.assign(this.#heard, states);
        this.#catchUp();
      });
    }
    this.#catchUp();
  }

  // A job's progress is drawn straight from the stream. Any other news means asking for the columns again.
  #catchUp() {
    if (this.#closed || this.#requests || this.outbox.waiting.length) return;
    let progressed = false;
    for (const [topic, heard] of Object.entries(this.#heard)) {
      for (const { states } of this.shown.map(({ view }) => view)) {
        const known = states[topic];
        if (known === undefined || equal(known, heard)) continue;
        const [before, job] = [jobIn(known), jobIn(heard)];
        // The stream can lag behind an answer.
        if (job?.state === "active" && job.created_at === before?.created_at) {
          if (before.state === "active") [states[topic], progressed] = [job, true];
        } else this.#stale ||= !(typeof known === "number" && typeof heard === "number" && heard < known);
      }
    }
    this.#heard = {};
    if (progressed) this.onChange([]);
    if (this.#stale) void this.#refresh();
  }
}
