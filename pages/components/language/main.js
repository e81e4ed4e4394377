// Sets the page's language, and puts the switch in Streamlit's top bar.

import { el } from "../shared/dom.js";
import { COOKIE, LANGUAGE } from "../shared/language.js";
import { translateStreamlit } from "./streamlit-words.js";

const YEAR_SECONDS = 365 * 24 * 3600;
// not translated: the switch speaks to someone who cannot read the page.
const OTHER = LANGUAGE === "en" ? { lang: "zh-Hans", name: "中文" } : { lang: "en", name: "English" };
// not translated
const STYLE = `
.language-switch { flex: none; padding: .3rem .5rem; border: 0; border-radius: .5rem; background: none; color: inherit; font: inherit; font-size: .875rem; white-space: nowrap; cursor: pointer; pointer-events: auto }
.language-switch:hover { background: color-mix(in srgb, currentColor 10%, transparent) }
html:lang(zh) { line-break: strict; text-autospace: normal; font-synthesis-style: none }
:lang(zh) :is(button, [role=tab]) p { word-break: keep-all; overflow-wrap: anywhere }`;

function change() {
  document.cookie = `${COOKIE}=${OTHER.lang}; Max-Age=${YEAR_SECONDS}; Path=/; SameSite=Lax`;
  location.reload();
}

const toggle = el("button.language-switch", { type: "button", lang: OTHER.lang, onclick: change }, OTHER.name);

// Streamlit draws its bar anew when the menu comes or goes.
function keepUp() {
  if (!toggle.isConnected) document.querySelector("[data-testid=stMainMenu]")?.before(toggle);
  if (LANGUAGE !== "en") translateStreamlit();
}

/** While an input method composes, every key is its own. Safari ends the composition first, and leaves only the 229.
 * @param {KeyboardEvent} event */
function leaveToInputMethod(event) {
  if (event.isComposing || event.keyCode === 229) event.stopImmediatePropagation();
}

document.documentElement.lang = LANGUAGE;
document.head.append(el("style", null, STYLE));
addEventListener("keydown", leaveToInputMethod, { capture: true });
const rewritten = LANGUAGE === "en" ? {} : { characterData: true, attributeFilter: ["placeholder"] };
new MutationObserver(keepUp).observe(document.body, { childList: true, subtree: true, ...rewritten });
keepUp();

export default () => {};
