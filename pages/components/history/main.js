// The browser's end of replace_address. Streamlit itself can only add to the history.

import { amend, drawn } from "../shared/history.js";

/** Streamlit gives a link to the home page an empty path, so in a new tab it would open the page that it stands on.
 * @param {Event} event */
function mendHomeLink({ target }) {
  const link = target instanceof Element && target.closest('a[href=""], a[href^="?"]');
  if (link) link.setAttribute("href", `./${link.getAttribute("href")}`);
}
for (const name of ["pointerover", "focusin"]) document.addEventListener(name, mendHomeLink);

/** The first click of two can move a link under the pointer, and has followed one that was there already.
 * So it is with the host's alerts, where the second would grant the next person's claim.
 * @param {MouseEvent} event */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.composedPath().some((each) => each instanceof Element && each.matches("a, .st-key-alerts"))) return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("click", ignoreSecondClick, { capture: true });

// Streamlit goes on asking for the address as it was before it was replaced.
let last = { asked: "", shown: "" };

/** @param {import("../types").Component<import("../generated").HistoryProps>} component */
export default function replaceAddress({ data: [props], setTriggerValue }) {
  const url = new URL(location.href);
  const query = url.searchParams;
  // Streamlit keeps its embedding options from the page.
  const names = [...new Set(query.keys())].filter((name) => !name.startsWith("embed"));
  const present = JSON.stringify(Object.fromEntries(names.map((name) => [name, query.getAll(name)])));
  const [asked, shown] = [props.asked, props.shown].map((each) => JSON.stringify(each));
  // The user may have moved on while this was on its way.
  const sameQuery = present === asked || present === shown || (present === last.shown && asked === last.asked);
  const stayed = sameQuery && url.pathname.endsWith(`/${props.path}`);
  drawn(stayed, () => setTriggerValue("missed", Date.now()));
  if (!stayed || present === shown) return;
  last = { asked, shown };
  for (const name of names) query.delete(name);
  for (const [name, values] of Object.entries(props.shown)) for (const value of values) query.append(name, value);
  amend(url);
}
