// The question of a vote, with the ballot, the host's controls or the result.

import { button, el } from "../shared/dom.js";
import { _, ngettext, pgettext, withParts } from "../shared/language.js";

/** @typedef {import("./live-vote.js").LiveVote} LiveVote */
/** @typedef {import("../generated").VoteAnswer} VoteAnswer */

/**
 * @param {LiveVote} live
 * @param {VoteAnswer} answer
 * @param {string | null | undefined} marked
 */
function options(live, { vote }, marked) {
  const group = live.nodes.once("options", vote.options, () => {
    const rows = vote.options.map(({ value, title, meaning }) => {
      const onchange = () => live.send({ type: "cast", text: value, chosen: [] });
      const words = el("span", { dir: "auto" }, meaning ? [el("b", null, title), el("span.quiet", null, meaning)] : title);
      return el("label.option", null, el("input", { type: "radio", name: "choice", value, onchange }), words);
    });
    return el(".options", { role: "radiogroup", "aria-label": _("Your vote") }, rows);
  });
  // The mark goes back if the ballot is refused.
  for (const input of group.querySelectorAll("input")) input.checked = input.value === marked;
  return group;
}

// An action that is typed whole names its own tool. A Chinese keyboard gives the wide brackets.
/**
 * @param {string} text
 * @param {string[]} tools
 */
function typedWhole(text, tools) {
  const [, name, rest] = /^\s*(\w+)\s*[[［【](.*?)[\]］】]?[\s.。]*$/su.exec(text) ?? [];
  const tool = tools.find((each) => each.toLowerCase() === name?.toLowerCase());
  return tool ? { tool, argument: rest } : null;
}

/**
 * For a phone, where the options have room for their titles alone.
 * @param {LiveVote} live
 * @param {VoteAnswer} answer
 */
function meanings(live, { vote }) {
  const lines = () => vote.options.map(({ title, meaning }) => el("p", null, el("b", null, title), el(".quiet", null, meaning)));
  const build = () => el("details.meanings", null, el("summary", null, _("What the labels mean")), lines());
  return vote.options.some(({ meaning }) => meaning) && live.nodes.once("meanings", vote.options, build);
}

/**
 * @param {LiveVote} live
 * @param {import("../generated").VoteEntry} entry
 * @param {boolean} proposing
 */
function entryForm(live, { label, text, longest, tools }, proposing) {
  const properties = { value: text, maxLength: longest, dir: "auto" };
  const box = proposing ? el("textarea", { ...properties, rows: 5 }) : el("input", { ...properties, autocomplete: "off" });
  const radios = tools.map((value, place) => el("input", { type: "radio", name: "tool", value, checked: !place }));
  box.addEventListener("input", () => {
    const named = radios.find((radio) => radio.value === typedWhole(box.value, tools)?.tool);
    if (named) named.checked = true;
  });
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const tool = radios.find((each) => each.checked)?.value;
    const argument = typedWhole(box.value, tools)?.argument ?? box.value;
    live.send({ type: proposing ? "propose" : "cast", text: tool ? `${tool}[${argument.trim()}]` : box.value, chosen: [] });
  };
  const choices = radios.map((radio) => el("label.option", null, radio, radio.value));
  return el(
    "form",
    { onsubmit },
    tools.length > 0 && el(".facts", { role: "radiogroup", "aria-label": _("Action") }, choices),
    el("label.entry", null, label, box),
    el("button.primary", { type: "submit" }, proposing ? _("Propose") : _("Vote")),
  );
}

/**
 * @param {LiveVote} live
 * @param {VoteAnswer} answer
 */
function ballot(live, answer) {
  const { entry, phase, remarks } = answer.vote;
  const { choice } = answer.own;
  const unsent = live.outbox.waiting.findLast((action) => action.type !== "show");
  const taken = entry ? _("Sent: {choice}", { choice: choice ?? "" }) : _("Your vote is in. You can change it until the reveal.");
  const advice = [...remarks, phase === "open" ? _("Nobody sees your vote before the reveal.") : ""].join(" ");
  return [
    entry
      ? live.nodes.once("entry", entry, () => entryForm(live, entry, phase === "proposing"))
      : [options(live, answer, unsent?.text ?? choice), meanings(live, answer)],
    el(choice && !unsent ? ".notice.good" : ".quiet", { role: "status" }, unsent ? _("Sending…") : choice ? taken : advice),
  ];
}

/**
 * @param {LiveVote} live
 * @param {string} text
 */
function proposal(live, text) {
  const onchange = () => {
    if (!live.dropped.delete(text)) live.dropped.add(text);
    live.draw();
  };
  const tick = () => el("input", { type: "checkbox", checked: !live.dropped.has(text), onchange });
  return live.nodes.once(`proposal:${text}`, text, () => el("label.option", null, tick(), el("span", { dir: "auto" }, text)));
}

/**
 * @param {LiveVote} live
 * @param {VoteAnswer} answer
 */
function controls(live, { vote, own }) {
  const kept = () => (live.answer?.own.proposals ?? []).filter((text) => !live.dropped.has(text));
  const { type, ready, note } = {
    proposing: {
      type: /** @type {const} */ ("start"),
      ready: kept().length > 0,
      note: _("Only you see these so far. Untick any that should not go to the vote."),
    },
    open: {
      type: /** @type {const} */ ("reveal"),
      ready: Boolean(own.turnout?.count),
      note: _("Nobody sees the choices before the reveal, not even you."),
    },
    revealed: { type: /** @type {const} */ ("run"), ready: !own.working, note: own.job_note },
  }[vote.phase];
  const press = () => live.send({ type, text: "", chosen: kept() });
  const build = () => button(vote.action, press, { kind: "primary", disabled: !ready });
  const proposals = (own.proposals ?? []).map((text) => proposal(live, text));
  return [
    proposals.length > 0 && live.nodes.box("proposals", ".options.proposals", proposals),
    vote.action && [live.nodes.once("action", [vote.action, ready], build), el(".quiet", null, note)],
  ];
}

/**
 * @param {import("../generated").Turnout} turnout
 * @param {VoteAnswer["vote"]} vote
 */
function count({ count: handedIn, everyone }, { phase }) {
  const later = { count: "{count}" };
  const proposed = ngettext("{count} has proposed", "{count} have proposed", handedIn, later);
  const done = phase === "proposing" ? proposed : ngettext("{count} has voted", "{count} have voted", handedIn, later);
  const bar = el("progress", { value: handedIn, max: Math.max(everyone, 1) });
  return el("div", null, withParts(done, { count: el("b", null, _("{n} of {total}", { n: handedIn, total: everyone })) }), bar);
}

/** @param {VoteAnswer} answer */
function result({ vote, own }) {
  const bars = vote.bars.map(({ key, title, count: votes, share, colour, tags }) => {
    const marks = [...(key === own.bar ? [pgettext("vote", "yours")] : []), ...tags].map((tag) => el("span.tag", null, tag));
    const caption = [el("span.grow", { dir: "auto" }, title, marks), el("b", null, votes)];
    return el(".room-bar", { "--share": `${100 * share}%`, "--colour": colour }, caption);
  });
  return [bars, vote.remarks.map((remark) => el("div", null, remark))];
}

/** @param {LiveVote} live */
export function panel(live) {
  const { answer, outbox, props } = live;
  const trouble = outbox.failures > 1 ? _("The server cannot be reached. Trying again…") : outbox.refused.at(-1)?.reason;
  const alert = trouble && el(".notice.bad", { role: "alert" }, trouble);
  if (!answer) return [alert];
  const { vote, own } = answer;
  const listed = props.projected && vote.phase === "open" && vote.options.filter((option) => !option.meaning);
  return [
    el("h2", null, vote.question),
    vote.phase === "revealed" ? result(answer) : own.turnout ? count(own.turnout, vote) : ballot(live, answer),
    listed && listed.map(({ title }) => el("li", { dir: "auto" }, title)),
    own.leads && controls(live, answer),
    !props.projected && vote.fork_href && el("a", { href: vote.fork_href }, _("Open the fork in Step")),
    alert,
  ];
}
