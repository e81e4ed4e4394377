// What only another agent's run has: its tools and metadata, who speaks, and sub-agents. The data is from logs.py.

import { button, el } from "../shared/dom.js";
import { _, ngettext, pgettext, withParts } from "../shared/language.js";
import { laidOut } from "./json.js";

/** @import { Nest, RunView, Speaker, ToolView, TurnView } from "../generated" */
/** @import { Child } from "../shared/dom.js" */
/** @import { Reader } from "./turns.js" */

const SPEAKER_COLOURS = ["#3b7ddd", "#c8599b", "#14915f", "#c27c0e", "#8467e8", "#1b9aaa"];

/** @type {(folded: boolean, turns: number) => string} */
const foldCaption = (folded, turns) => (folded ? ngettext("Show {n} turn", "Show {n} turns", turns) : ngettext("Fold {n} turn", "Fold {n} turns", turns));
/** @type {(text: string, cut?: boolean) => HTMLElement} */
const jsonText = (text, cut) => el(".text.json", null, laidOut(text, { cut }) ?? text);

/**
 * One line that opens. What it holds is built only then.
 * @param {string} key
 * @param {Reader} reader
 * @param {Child} summary
 * @param {() => Child} build
 */
function fold(key, reader, summary, build) {
  const node = el("details", { open: reader.unfolded.has(key) }, el("summary", { "data-show": _("Show"), "data-fold": _("Fold") }, summary));
  const fill = () => node.open && node.children.length === 1 && node.append(el(".opened", null, build()));
  node.addEventListener("toggle", () => {
    if (node.open) reader.unfolded.add(key);
    else reader.unfolded.delete(key);
    fill();
  });
  fill();
  return node;
}

/** @type {(name: string, glimpse: string) => Child} */
const heading = (name, glimpse) => [el("span.name", null, name), el("span.glimpse", null, glimpse)];

/**
 * @param {RunView} run
 * @param {Reader} reader
 */
export function briefing({ id, tools, metadata }, reader) {
  /** @type {(tool: ToolView, place: number) => Child} */
  const tool = ({ name, takes, agent, description, schema_text: schema }, place) =>
    fold(`${id}/tool/${place}`, reader, [el("code", null, el("b", null, name), `(${takes})`), agent && el("span.tag", null, agent)], () => [
      description && el(".text", { dir: "auto" }, description),
      schema && jsonText(schema, true),
    ]);
  return [
    tools.length > 0 && fold(`${id}/tools`, reader, heading(_("Tools ({n})", { n: tools.length }), tools.map(({ name }) => name).join(", ")), () => tools.map(tool)),
    metadata && fold(`${id}/metadata`, reader, heading(_("Metadata"), metadata.glimpse), () => jsonText(metadata.text, metadata.cut)),
  ];
}

/** @param {Speaker} speaker */
export function speakerLine({ name, to, place }) {
  const colour = SPEAKER_COLOURS[place % SPEAKER_COLOURS.length];
  const addressee = to && el("span.quiet", null, withParts(pgettext("speaker", "to {name}"), { name: el("bdi", null, to) }));
  return el(".speaker", { "--colour": colour }, name && el("bdi", null, name), addressee);
}

// A sub-agent's turns are open at first, so its key among the reader's stands for folding them.
/**
 * @param {HTMLElement} card
 * @param {TurnView} turn
 * @param {Reader} reader
 */
export function nested(card, { nests, number }, reader) {
  const own = nests.at(-1);
  if (!own) return card;
  const folded = nests.find(({ key }) => reader.unfolded.has(key));
  const caption = own.first === number && (folded ?? own) === own && nestCaption(own, Boolean(folded), reader);
  if (folded) card.replaceChildren();
  card.classList.add("inner");
  card.style.setProperty("--nests", `${Math.min(nests.length, 4)}`);
  card.hidden = Boolean(folded) && !caption;
  if (caption) card.prepend(caption);
  return card;
}

/** @type {(nest: Nest, folded: boolean, reader: Reader) => HTMLElement} */
function nestCaption({ key, title, caller, turns }, folded, reader) {
  const toggle = () => reader.unfold({ key, unsent: 0 });
  const switcher = button(foldCaption(folded, turns), toggle, { kind: "link", "aria-expanded": !folded });
  const words = withParts(_("Inside {tool}, called in turn {n}"), { tool: el("code", null, title), n: `${caller}` });
  return el(".nest", null, el("span", null, words), switcher);
}
