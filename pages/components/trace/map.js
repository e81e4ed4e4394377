// The way round a long run: a strip with a mark for each turn, and a list to go to one.

import { el } from "../shared/dom.js";
import { _, pgettext } from "../shared/language.js";

/** @import { RunView, TurnView } from "../generated" */

const LONG = { log: 10, other: 51 };
/** @type {Set<string>} The keys of the turns that are in sight. */
const inSight = new Set();
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const key = target.getAttribute("data-at") ?? "";
      if (isIntersecting) inSight.add(key);
      else inSight.delete(key);
      find(target, "data-mark", key)?.classList.toggle("here", isIntersecting);
    }
  },
  { rootMargin: "-20% 0px 0px" },
);

/** @type {(near: Element, attribute: string, key: string) => Element | null} */
const find = (near, attribute, key) => near.closest(".root")?.querySelector(`[${attribute}="${CSS.escape(key)}"]`) ?? null;

/** @param {HTMLElement} card */
export const showOnMap = (card) => watcher.observe(card);
/** @param {Pick<TurnView, "name" | "gist">} turn */
export const turnTitle = ({ name, gist }) => _("Turn {n}", { n: name }) + (gist && ` · ${gist}`);
/** @param {RunView} run */
export const allTurns = ({ opening, turns }) => (opening ? [opening, ...turns] : turns);

/** @param {TurnView} turn */
function kindOf({ role, fields, signs, problems }) {
  if (role !== "agent") return role;
  if (signs.length || problems.length || fields.some(({ flag }) => flag === "error")) return "trouble";
  return ["action", "message"].find((kind) => fields.some((field) => field.kind === kind)) ?? "thought";
}

/**
 * @param {RunView} run
 * @param {{ shown?: number, blamed?: (number | null | undefined)[] }} options
 */
export function turnMap(run, { shown = run.turns.length, blamed = [] } = {}) {
  if (shown < (run.opening ? LONG.log : LONG.other)) return null;
  const turns = allTurns(run).filter(({ number }) => number <= shown);
  const map = el("nav.map", { "aria-label": pgettext("map", "Turns") });
  // A turn that is folded away leads to the nearest before it.
  /** @param {number} place */
  const go = (place) => {
    const drawn = turns.slice(0, place + 1).findLast(({ key }) => find(map, "data-at", key)?.clientHeight);
    const card = drawn && find(map, "data-at", drawn.key);
    card?.scrollIntoView({ block: "center" });
    // not translated
    card?.animate({ background: ["color-mix(in srgb, var(--accent) 30%, transparent)", "transparent"] }, 1200);
  };
  const marks = turns.map((turn, place) => {
    const states = [turn.nests.length && "inner", inSight.has(turn.key) && "here", blamed.includes(turn.number) && "blamed"];
    const about = { title: turnTitle(turn), "data-mark": turn.key, onclick: () => go(place) };
    return el(`span.${kindOf(turn)}.${states.filter(Boolean).join(".")}`, about);
  });
  const options = turns.map((turn) => el("option", null, turnTitle(turn)));
  const list = el("select", { "aria-label": _("Go to a turn") }, el("option", { hidden: true }, _("Go to turn")), options);
  list.addEventListener("change", () => go(list.selectedIndex - 1));
  list.addEventListener("blur", () => (list.selectedIndex = 0));
  // The page's keys are off while a list has the keyboard.
  list.addEventListener("pointerdown", () => list.addEventListener("change", () => list.blur(), { once: true }));
  map.append(el(turns.length > 120 ? ".marks.dense" : ".marks", { "aria-hidden": "true" }, marks), list);
  return map;
}
