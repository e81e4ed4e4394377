// Draws the trace of reader.py.

import { post, reasonOf } from "../shared/api.js";
import { el, mounted, present } from "../shared/dom.js";
import { allTurns } from "./map.js";
import { readOnlyTrace } from "./turns.js";
import { onWall } from "./wall.js";

/** @import { ReaderProps } from "../generated" */

class TraceReader {
  /** @type {Set<string>} */
  unfolded = new Set();
  /** @type {ReaderProps | null} */
  props = null;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
  }

  /** @param {{ data: ReaderProps }} component */
  update({ data }) {
    if (JSON.stringify(data) === JSON.stringify(this.props)) return;
    this.props = data;
    void this.draw();
  }

  /** @param {import("./turns.js").Foldable} field */
  unfold(field) {
    if (!this.unfolded.delete(field.key)) this.unfolded.add(field.key);
    void this.draw();
  }

  async draw() {
    const { props } = this;
    if (!props) return;
    const unsent = allTurns(props.run).flatMap((turn) => turn.fields).filter((field) => field.unsent);
    const whole = unsent.map(({ key }) => key).filter((key) => this.unfolded.has(key));
    let { run } = props;
    let problem = "";
    try {
      if (whole.length) run = await post("unfold", { token: props.token, whole });
    } catch (error) {
      problem = reasonOf(error);
      for (const key of whole) this.unfolded.delete(key);
    }
    const notice = problem && el(".problem", { role: "alert" }, problem);
    const trace = readOnlyTrace(props.gold_hidden ? { ...run, gold: null } : run, props.flags, this);
    this.root.classList.toggle("gold-hidden", props.gold_hidden);
    if (props === this.props) this.root.replaceChildren(...present([notice, props.on_wall ? onWall(trace) : trace]));
  }
}

export default mounted(TraceReader);
