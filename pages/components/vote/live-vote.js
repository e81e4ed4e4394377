// One vote: sends what the user does to endpoint.py, and asks again when the stream tells of a change.

import { post } from "../shared/api.js";
import { NodeCache } from "../shared/dom.js";
import { Outbox } from "../shared/outbox.js";
import { follow } from "../shared/stream.js";
import { readOnlyTrace } from "../trace/turns.js";
import { onWall } from "../trace/wall.js";
import { panel } from "./panel.js";

/** @typedef {import("../generated").VoteAction} VoteAction */
/** @typedef {import("../generated").VoteAnswer} VoteAnswer */

// While ballots pour in, the host's count is asked for no more often than this.
const REST_MS = 250;
/** @type {Set<LiveVote>} A lesson may show the vote that is also open over it. */
const onPage = new Set();

export class LiveVote {
  /** @type {VoteAnswer | null} */
  answer = null;
  /** @type {VoteAnswer["trace"]} */
  trace = null;
  /** @type {Set<string>} */
  unfolded = new Set();
  /** @type {string[]} The keys of the long fields that were last unfolded. */
  whole = [];
  /** @type {Set<string>} The proposals that the host has unticked. */
  dropped = new Set();
  nodes = new NodeCache();
  /** @type {VoteAnswer["states"]} What the stream has said that no answer has been checked against. */
  #news = {};
  #topics = "";
  #unfollow = () => {};
  #askedAt = 0;
  #resting = 0;
  /** Whether a new phase has yet to be drawn. */
  #turned = false;

  /**
   * @param {HTMLElement} root
   * @param {import("../generated").VoteProps} props
   */
  constructor(root, props) {
    this.root = root;
    this.props = props;
    /** @type {Outbox<VoteAction, VoteAnswer>} */
    this.outbox = new Outbox({
      name: `vote:${props.vote}`,
      place: "sessionStorage",
      send: (actions) => {
        const trace_version = props.with_trace ? (this.answer?.trace_version ?? "") : null;
        return post("vote", { vote: props.vote, projected: props.projected, actions, trace_version, whole: this.whole });
      },
      onChange: (answer, done) => this.#take(answer, done),
    });
    onPage.add(this);
    root.replaceChildren();
    this.#ask();
  }

  close() {
    onPage.delete(this);
    this.outbox.close();
    this.#unfollow();
    clearTimeout(this.#resting);
  }

  /** @param {import("../shared/outbox.js").Unstamped<VoteAction>} action */
  send(action) {
    this.outbox.clearRefused({ resend: false });
    this.outbox.add(action);
    this.draw();
  }

  /** @param {import("../trace/turns.js").Foldable} field */
  unfold(field) {
    if (!this.unfolded.delete(field.key)) this.unfolded.add(field.key);
    if (field.unsent) {
      this.whole = [...this.whole.slice(-2), field.key];
      this.#ask();
    }
    this.draw();
  }

  #ask() {
    this.#askedAt = performance.now();
    this.outbox.add({ type: "show", text: "", chosen: [] });
  }

  #catchUp() {
    if (this.outbox.waiting.length || this.#resting) return;
    const drawn = this.answer?.states ?? {};
    if (Object.keys(this.#news).some((topic) => JSON.stringify(this.#news[topic]) !== JSON.stringify(drawn[topic]))) {
      const wait = this.#askedAt + REST_MS - performance.now();
      this.#resting = setTimeout(() => {
        this.#resting = 0;
        this.#news = {};
        this.#ask();
      }, wait);
    } else this.#news = {};
  }

  /**
   * @param {VoteAnswer | null} answer
   * @param {VoteAction[]} done
   */
  #take(answer, done) {
    if (!onPage.has(this)) return;
    if (answer) {
      if (answer.vote.phase !== this.answer?.vote.phase && !Object.keys(answer.refusals).length) {
        this.outbox.clearRefused({ resend: false });
      }
      this.#turned ||= answer.vote.phase !== this.answer?.vote.phase;
      this.answer = answer;
      this.trace = answer.trace ?? this.trace;
      this.#follow(Object.keys(answer.states));
    }
    if (done.some((action) => action.type !== "show")) {
      for (const other of onPage) if (other !== this && other.props.vote === this.props.vote) other.#ask();
    }
    this.#catchUp();
    this.draw();
  }

  /** @param {string[]} topics */
  #follow(topics) {
    if (topics.join() === this.#topics) return;
    this.#topics = topics.join();
    this.#unfollow();
    this.#unfollow = follow(topics, (states) => {
      Object.assign(this.#news, states);
      this.#catchUp();
    });
  }

  /** @param {import("../generated").VoteTrace} trace */
  #drawTrace({ run, flags }) {
    const drawn = readOnlyTrace(run, flags, this);
    return this.props.projected ? onWall(drawn, Object.keys(flags)[0]) : drawn;
  }

  draw() {
    const { nodes, trace, answer } = this;
    const inputs = [answer?.trace_version, [...this.unfolded]];
    const run = trace && nodes.box("run", ".asked", nodes.once("trace", inputs, () => this.#drawTrace(trace)));
    const ballot = nodes.box("panel", ".panel", panel(this));
    nodes.fill(this.root, [nodes.box("all", `.poll.${trace ? "beside" : ""}`, run, ballot)]);
    nodes.finish();
    // Each phase is read from its top, wherever the last was left.
    if (this.#turned) for (const box of [run, ballot, this.root.closest("dialog")]) box?.scrollTo(0, 0);
    this.#turned = false;
  }
}
