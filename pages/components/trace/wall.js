// A trace on a projector, which nobody scrolls: the question stays on top, and the turns slide beneath it.

import { el } from "../shared/dom.js";

/**
 * @param {HTMLElement} trace From `readOnlyTrace`.
 * @param {string} [turn] The number of the turn to keep in view, if not the newest.
 */
export function onWall(trace, turn) {
  const [question, facts, ...rest] = trace.children;
  const sliding = el(".sliding", null, rest);
  trace.classList.add("wall");
  trace.replaceChildren(question, facts, sliding);
  const cards = [...sliding.querySelectorAll("article")];
  const card = cards.find((each) => each.dataset.turn === turn) ?? cards.at(-1);
  // As far as the end allows, so that a turn that is taller than the wall shows its start.
  const slide = new ResizeObserver(() => sliding.scrollTo(0, card?.offsetTop ?? 0));
  for (const each of [sliding, ...cards.slice(-1)]) slide.observe(each);
  return trace;
}
