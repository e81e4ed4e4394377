// Draws a run from the data of view.py.

import { button, el, present } from "../shared/dom.js";
import { _, pgettext } from "../shared/language.js";
import { laidOut, unescaped } from "./json.js";
import { briefing, nested, speakerLine } from "./logs.js";
import { allTurns, showOnMap, turnMap } from "./map.js";
import { REQUIREMENTS, SIGNS, TAGS, fieldName } from "./words.js";

/** @import { FieldView, Handover, Requirement, RunView, Source, TurnView, VotesView } from "../generated" */
/** @import { Child, Children } from "../shared/dom.js" */
/** @typedef {FieldView["pieces"]} Pieces */
/** @typedef {{ unfolded: Set<string>, unfold(field: Foldable): void }} Reader */
/** @typedef {Pick<FieldView, "key" | "unsent">} Foldable */

const FOLDED_CHARACTERS = 420;
// One screen of short lines stays whole: folded, it would show only its menu.
const PAGE = { lines: 14, characters: 900 };
// Indents, columns, line numbers and tags: a program printed it, for letters of one width.
const ALIGNED = /^ {2}|\t| {3}|-{5}|^\d+:|^<\w+>/m;
export const VERDICTS = { right: _("✓ Right"), wrong: _("✗ Wrong"), unscored: _("Unscored"), open: _("In progress") };

/** @param {string} name An id, or else words to show as they are. */
export function tag(name) {
  const [caption, hint] = TAGS.get(name) ?? [name];
  return el(`span.tag.${hint ? name.replaceAll(" ", "-") : ""}`, { title: hint }, caption);
}

/** @param {string | undefined} text */
export const gloss = (text) => text && el("span.gloss", { dir: "auto" }, tag("translation"), " ", text);
/** @param {FieldView} field */
export const textOf = (field) => field.pieces.map(([kind, text]) => (kind === "del" ? "" : text)).join("");

/** @param {Pieces} pieces */
export function marked(pieces) {
  const tags = { ins: "ins", del: "del", gold: "mark.gold", fact: "mark.fact" };
  const titles = { ins: null, del: null, gold: _("The gold answer"), fact: _("A supporting fact") };
  return pieces.map(([kind, text]) => (kind ? el(tags[kind], { title: titles[kind] }, text) : text));
}

/** @param {RunView} run */
function verdict(run) {
  const score = run.gold === null && run.reward !== null ? ` · ${pgettext("reward", "score {n}", { n: run.reward.toFixed(2) })}` : "";
  const partly = run.outcome === "wrong" && !run.dissent && run.f1 ? ` · F1 ${run.f1.toFixed(2)}` : "";
  const ending = run.ending && pgettext("after a label", ": {text}", { text: run.ending });
  return el(`span.verdict.${run.outcome}`, null, run.refused ? _("Refused") : VERDICTS[run.outcome], ending, score, partly);
}

/** @type {(name: string, ...value: Children) => HTMLElement} */
export const fact = (name, ...value) => el("span.pair", null, el("span.name", null, name), el("span.value", null, value));

/** @param {RunView} run */
function requirementList({ requirements }) {
  /** @param {Requirement} requirement */
  const item = ({ kind, text, met }) => {
    const named = { kind: REQUIREMENTS[kind] ?? kind };
    const words = met ? _("✓ {kind}: ", named) : _("✗ missed {kind}: ", named);
    return el(`span.requirement.${met ? "met" : "missed"}`, { role: "listitem" }, words, el("b", null, text));
  };
  return requirements.length > 0 && el("span.requirements", { role: "list", "aria-label": _("Requirements") }, requirements.map(item));
}

/** @param {Pick<RunView, "gold" | "aliases">} run */
export function goldFact({ gold, aliases }) {
  return gold !== null && fact(_("Gold"), gold, aliases.map((alias) => [el("span.or", null, pgettext("between answers", " or ")), alias]));
}

/** @param {RunView} run */
function scorerNote({ scorer, dissent }) {
  const by = (/** @type {string} */ name) => pgettext("scorer", "by {name}", { name });
  const ours = dissent && [pgettext("between clauses", "; "), el(`span.sign.${dissent.outcome}`, null, VERDICTS[dissent.outcome]), ` ${by(dissent.scorer)}`];
  return scorer && el("span.quiet.scorer", null, by(scorer), ours);
}

/** @param {RunView} run */
export function answerFacts(run) {
  const answer = run.answer !== null && fact(_("Answer"), run.answer || _("(empty)"));
  if (answer && run.opening) answer.classList.add("said");
  return [answer, el("span", null, verdict(run), " ", scorerNote(run)), requirementList(run)];
}

/**
 * @param {"h1" | "h2"} level
 * @param {RunView} run
 */
export function questionHeading(level, { question, question_gloss: glossed, opening: first }) {
  const twice = first?.fields.some(({ kind }) => kind === "message");
  return el(`${level}.${twice ? "opening" : ""}`, { dir: "auto" }, twice ? question.slice(0, 400) : question, gloss(glossed));
}

/** @param {Source} source */
function sourceLink(source) {
  const linked = /^https?:\/\//i.test(source.url ?? "");
  // not translated
  return linked && el("a", { href: source.url, target: "_blank", rel: "noopener noreferrer" }, `${source.title} ↗`);
}

// A fold hides all but four lines, yet the browser would lay out the rest. Hundreds of such turns take seconds.
/** @param {Pieces} pieces */
export function opening(pieces) {
  let room = PAGE.characters;
  return pieces.flatMap(([kind, text]) => {
    const part = text.slice(0, Math.max(room, 0));
    room -= text.length;
    return part ? /** @type {Pieces} */ ([[kind, part]]) : [];
  });
}

// Finds again, in a part of the text, the words that were marked in the whole.
/** @param {Pieces} pieces */
function marker(pieces) {
  const golds = [...new Set(pieces.filter(([kind]) => kind === "gold").map(([, text]) => text.replace(/[^\p{L}\p{N}\s]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`)))];
  const pattern = new RegExp(`(?<![A-Za-z0-9])(${golds.join("|")})(?![A-Za-z0-9])`, "u");
  /** @param {string} text */
  return (text) => (golds.length ? marked(text.split(pattern).map((part, place) => [place % 2 ? "gold" : "", part])) : text);
}

// An edit shows its changed words, which no layout could.
/** @param {FieldView} field */
function jsonLines(field) {
  const { kind, tool, pieces, unsent, edited } = field;
  if (edited || (kind === "action" && !field.arguments)) return null;
  const options = { cut: unsent > 0, mark: marker(pieces) };
  return kind === "action" ? laidOut(field.arguments ?? "", { ...options, tool }) : laidOut(textOf(field), options);
}

// JSON within other text still has its escapes.
/** @type {(field: FieldView) => Pieces} */
const readable = ({ kind, edited, pieces }) =>
  kind === "observation" && !edited ? pieces.map(([mark, text]) => [mark, text.replace(/(?<!\\)(\\u[\da-fA-F]{4}){2,}/g, unescaped)]) : pieces;

/**
 * @param {FieldView} field
 * @param {Reader} reader
 */
export function fieldText(field, reader) {
  const text = textOf(field);
  const json = jsonLines(field);
  const lines = Math.max(json?.length ?? 0, text.split("\n", PAGE.lines + 1).length);
  const isPrompt = field.kind === "system" || field.name === "System";
  const roomy = lines > 7 || json || field.kind === "message";
  const tooLong = roomy ? lines > PAGE.lines || text.length > PAGE.characters : text.length > FOLDED_CHARACTERS;
  const long = field.unsent > 0 || (isPrompt ? !field.edited && (lines > 1 || text.length > 80) : tooLong);
  const folded = long && !reader.unfolded.has(field.key);
  const pieces = folded && field.unsent ? opening(readable(field)) : readable(field);
  const size = (text.length + field.unsent).toLocaleString("en");
  const face = json ? "json" : field.kind === "observation" && field.tool && lines > 1 && ALIGNED.test(text) ? "output" : "";
  return [
    el(
      `.text.${face}.${folded ? "folded" : ""}`,
      { dir: json ? "ltr" : "auto" },
      json ? json.slice(0, folded ? 8 : undefined) : text || field.edited ? marked(pieces) : el("i", null, _("(empty)")),
    ),
    long && button(folded ? (isPrompt ? _("Show") : _("Show all {size} characters", { size })) : _("Fold"), () => reader.unfold(field), { kind: "link" }),
    gloss(field.gloss),
  ];
}

/**
 * @param {Partial<Omit<FieldView, "kind">> & { kind: string, name: string }} field
 * @param {Child} body
 * @param {Children} tools
 */
export function fieldRow(field, body, ...tools) {
  const footnotes = present([field.source && sourceLink(field.source), field.note && el("span", null, field.note)]);
  return el(
    `.field.${field.kind}`,
    null,
    el(".name", null, fieldName(field.name), field.edited && tag("edited"), field.flag && tag(field.flag)),
    el(".body", null, body, footnotes.length > 0 && el(".footnote", null, footnotes)),
    el(".tools", null, tools),
  );
}

/** @param {VotesView} votes */
function votesRow({ tally, total, tied, samples }) {
  const bars = tally
    .slice(0, 8)
    .map(([answer, votes]) =>
      el(
        ".vote",
        { "--share": `${(100 * votes) / total}%` },
        el("span", null, answer || _("(empty)")),
        el("b", null, votes),
      ),
    );
  const unread = samples.filter((sample) => sample.answer === null).length;
  const remarks = [
    tied && _("A tie: the answer that was sampled first wins."),
    tally.length > 8 && _("{n} more answers.", { n: tally.length - 8 }),
    unread > 0 && _("{unread} of {total} samples gave no answer.", { unread, total }),
  ];
  const list = samples.map(({ thought, answer }) =>
    el("li", null, thought, " ", el("b", null, `→ ${answer ?? _("no answer")}`)),
  );
  const all = el("details", null, el("summary", null, _("All {n} samples", { n: total })), el("ol.samples", null, list));
  return fieldRow({ kind: "thought", name: _("Votes"), note: present(remarks).join(" ") }, [bars, all]);
}

// `rows` are the turn's drawn fields; `tools` go in its footer.
/**
 * @param {Partial<TurnView> & { number: number, name: string }} turn
 * @param {Child} rows
 * @param {Children} tools
 */
export function turnCard(turn, rows, ...tools) {
  const { name, tags = [], problems = [] } = turn;
  const discarded = el(
    "details.discarded",
    null,
    el("summary", null, _("Discarded: written past its turn")),
    el(".text", null, turn.discarded),
  );
  const signs = (turn.signs ?? []).filter((sign) => sign in SIGNS);
  const flags = signs.map((sign) => el("span.flag", { title: SIGNS[sign][1] }, SIGNS[sign][0]));
  const footer = present([flags, tags.map(tag), turn.usage && el("span.usage", null, turn.usage), tools]);
  return el(
    `article.turn.${turn.role === "agent" ? "" : (turn.role ?? "")}`,
    { "aria-label": _("Turn {n}", { n: name }), "data-turn": turn.number, "data-at": turn.key },
    el(".number", null, name),
    el(
      signs.length ? ".card.flagged" : ".card",
      null,
      turn.speaker && speakerLine(turn.speaker),
      turn.votes && votesRow(turn.votes),
      rows,
      problems.map((problem) => el(".problem", null, problem)),
      turn.discarded && discarded,
      footer.length > 0 && el("footer", null, footer),
    ),
  );
}

/**
 * A finished turn of a run, the opening included.
 * @param {RunView} run
 * @param {TurnView} turn
 * @param {Reader} reader
 * @param {{ row?: (field: FieldView) => HTMLElement, tools?: Child }} parts
 */
export function storedTurn(run, turn, reader, { row = (field) => fieldRow(field, fieldText(field, reader)), tools } = {}) {
  const [prompt, rest] = [true, false].map((wanted) => turn.fields.filter(({ kind }) => (kind === "system") === wanted).map(row));
  const above = present(turn.number === 0 ? [prompt, briefing(run, reader)] : []);
  const card = turnCard(turn, [above.length > 0 && el(".briefing", null, above), rest], tools);
  card.hidden = turn.number === 0 && !above.length && !rest.length;
  showOnMap(card);
  return nested(card, turn, reader);
}

/**
 * What a drawn turn depends on, apart from its data.
 * @param {TurnView} turn
 * @param {Reader} reader
 */
export const foldsOf = ({ fields, nests }, { unfolded }) => [...fields, ...nests].map(({ key }) => unfolded.has(key));

// What the model reads before its first turn, apart from the question.
/** @param {RunView} run */
export function contextNote(run) {
  const { context, scene } = run;
  // With no opening to stand in, metadata stands here.
  const alone = run.metadata && !run.opening && el(".briefing.alone-above", null, briefing(run, { unfolded: new Set(), unfold() {} }));
  if (!context && !scene) return alone || null;
  const title = el("b", null, scene ? _("Scene") : _("Given with the question"));
  return el(scene ? ".context.scene" : ".context", null, title, el(".text", { dir: "auto", tabIndex: 0 }, scene || context), alone);
}

/** @param {Handover} handover */
export const handoverNote = (handover) => el(".handover", null, el("b", null, _("Hand-over. ")), handover.text);

/**
 * A trace with no controls.
 * @param {RunView} run
 * @param {Record<string, string[]>} flags Short remarks to pin on turns, by turn number.
 * @param {Reader} reader
 */
export function readOnlyTrace(run, flags, reader) {
  const cards = allTurns(run).map((turn) => [
    storedTurn(run, turn, reader, { tools: (flags[turn.number] ?? []).map((remark) => el("span.tag.edited", null, remark)) }),
    run.handover?.after === turn.number && handoverNote(run.handover),
  ]);
  const about = el("span.quiet", null, present([run.style, run.model]).join(" · "));
  const facts = el(".facts", null, goldFact(run), answerFacts(run), about);
  return el(".turns", null, questionHeading("h2", run), facts, turnMap(run, { blamed: Object.keys(flags).map(Number) }), contextNote(run), cards);
}
