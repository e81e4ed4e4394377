// Words of a trace that a note sits on: reading them from the selection, and marking them again.

/** @import { TurnNote } from "../generated" */
/** @typedef {Pick<TurnNote, "turn" | "quote" | "occurrence">} Anchor */

const LONGEST_QUOTE = 1000;
const TEXTS = ".field .text";

/** Counts characters, not nodes, since a fold or a gold mark splits the same text differently.
 * @param {Element} turn */
function textNodes(turn) {
  return [...turn.querySelectorAll(TEXTS)].flatMap((text) => {
    const [walker, nodes] = [document.createTreeWalker(text, NodeFilter.SHOW_TEXT), /** @type {Text[]} */ ([])];
    while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
    return nodes;
  });
}

/**
 * @param {Text[]} nodes
 * @param {string} quote
 */
function startsOf(nodes, quote) {
  const [text, starts] = [nodes.map(({ data }) => data).join(""), /** @type {number[]} */ ([])];
  for (let at = text.indexOf(quote); at >= 0; at = text.indexOf(quote, at + 1)) starts.push(at);
  return starts;
}

/** What is selected, as far as the end of the field in which it starts.
 * @param {HTMLElement} root
 * @returns {Anchor | null} */
export function selectedWords(root) {
  const shadowRoots = [/** @type {ShadowRoot} */ (root.getRootNode())];
  const [span] = getSelection()?.getComposedRanges?.({ shadowRoots }) ?? [];
  if (!span || span.collapsed) return null;
  const range = new Range();
  range.setStart(span.startContainer, span.startOffset);
  range.setEnd(span.endContainer, span.endOffset);
  const field = [...root.querySelectorAll(TEXTS)].find((each) => range.intersectsNode(each));
  const turn = field?.closest("[data-turn]");
  if (!field || !(turn instanceof HTMLElement)) return null;
  if (!field.contains(range.startContainer)) range.setStart(field, 0);
  if (!field.contains(range.endContainer)) range.setEnd(field, field.childNodes.length);
  const quote = String(range).trim().slice(0, LONGEST_QUOTE);
  if (!quote) return null;
  const nodes = textNodes(turn);
  const before = nodes.filter((node) => range.comparePoint(node, 0) < 0);
  const start = before.reduce((sum, node) => sum + (node === range.startContainer ? range.startOffset : node.length), 0);
  return { turn: Number(turn.dataset.turn), quote, occurrence: startsOf(nodes, quote).filter((at) => at < start).length };
}

/** The browser paints the marks over the text, so no node changes under a selection.
 * @param {HTMLElement} root
 * @param {Anchor[]} anchors */
export function markQuotes(root, anchors) {
  const ranges = anchors.flatMap(({ turn, quote = "", occurrence = 0 }) => {
    const card = quote && root.querySelector(`article[data-turn="${turn}"]`);
    const nodes = card ? textNodes(card) : [];
    const start = card ? startsOf(nodes, quote)[occurrence] : undefined;
    if (start === undefined) return [];
    const [range, end] = [new Range(), start + quote.length];
    let passed = 0;
    for (const node of nodes) {
      if (passed <= start) range.setStart(node, Math.min(start - passed, node.length));
      if (passed < end) range.setEnd(node, Math.min(end - passed, node.length));
      passed += node.length;
    }
    return [range];
  });
  CSS.highlights?.set("noted", new Highlight(...ranges));
}
