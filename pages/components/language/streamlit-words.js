// Streamlit has no translations of its own words. They are replaced in the few elements that hold none of a user's.
// Only a text node's value changes, so React keeps its nodes. A word that a new Streamlit moves just stays English.

import { _ } from "../shared/language.js";

// not translated: the whole file, whose other strings are Streamlit's words and selectors.
const WORDS = new Map([
  ["Choose an option", _("Choose an option")],
  ["Choose options", _("Choose options")],
  ["Choose or add an option", _("Choose or add an option")],
  ["Choose or add options", _("Choose or add options")],
  ["No options to select", _("No options to select")],
  ["No results", _("No results")],
  ["Select all", _("Select all")],
  ["Upload", _("Upload")],
  ["Drag and drop a file here", _("Drag and drop a file here")],
  ["Drag and drop files here", _("Drag and drop files here")],
  ["view more", _("view more")],
  ["view less", _("view less")],
  ["View less", _("view less")],
  ["Stop", _("Stop")],
  ["System", _("System theme")],
  ["Light", _("Light theme")],
  ["Dark", _("Dark theme")],
  ["Skip to main content", _("Skip to main content")],
  ["Print", _("Print")],
  ["Record screen", _("Record screen")],
]);

/** @type {[RegExp, (...parts: string[]) => string][]} */
const PATTERNS = [
  [/^Press (\S+) to apply$/, (key) => _("Press {key} to apply", { key })],
  [/^Press (\S+) to submit form$/, (key) => _("Press {key} to submit form", { key })],
  [/^(\d+\w+) per file$/, (size) => _("{size} per file", { size })],
  [/^(?:View )?(\d+) more$/, (count) => _("{count} more in the menu", { count })],
];

const TEST_IDS = ["InputInstructions", "stFileUploaderDropzoneInstructions", "stToastViewButton", "stSidebarNavViewButton", "stTopNavSection", "stStatusWidget", "stMainMenuPopover", "stSkipToContent"];
const PLACES = [
  ...TEST_IDS.map((id) => `[data-testid=${id}]`),
  "[data-testid=stFileUploaderDropzone]:not(:has([data-testid=stFileChip]))",
  "[role=listbox][data-empty]",
  "[role=option][data-key=__select_all__]",
].join();

/** @param {string} text */
function translated(text) {
  for (const [pattern, word] of PATTERNS) {
    const found = pattern.exec(text);
    if (found) return word(...found.slice(1));
  }
  return WORDS.get(text) ?? text;
}

export function translateStreamlit() {
  for (const place of document.querySelectorAll(PLACES)) {
    const texts = document.createTreeWalker(place, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const text = texts.currentNode.nodeValue ?? "";
      if (translated(text) !== text) texts.currentNode.nodeValue = translated(text);
    }
  }
  for (const box of document.querySelectorAll("input[role=combobox][placeholder]")) {
    const text = box.getAttribute("placeholder") ?? "";
    if (translated(text) !== text) box.setAttribute("placeholder", translated(text));
  }
}
