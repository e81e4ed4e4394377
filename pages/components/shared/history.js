// Keeps Streamlit in step with the browser's history.
//
// Back changes the address at once, and the view only when Streamlit has answered. Meanwhile the view that was left can
// still ask for a rerun, with its widgets' values, and an earlier rerun can still write its own address. Streamlit takes
// both for the user's wish and has no hook for either, so they are caught here, at its socket and at the history.

// The first byte of Streamlit's request for a rerun.
const RERUN = 0x5a;
// Streamlit never draws some addresses, such as that of a page that does not exist.
const MOST_RETRIES = 3;
const QUIET = "quiet";

/** @type {WebSocket | null} Where another view has been asked for, until it is drawn. */
let asking = null;
let heldBack = false;
/** Until the user next does something, the address is theirs. */
let wentBack = false;
let retries = 0;

/** Streamlit keeps a copy of the address, which only this event renews. */
export const redraw = () => dispatchEvent(new PopStateEvent("popstate"));

/** A new entry in the history, for what is on show already. It costs no rerun.
 * @param {URL} address
 * @param {boolean} inPlace For a move that was not the user's, which is nothing for Back to undo. */
export function record(address, inPlace = false) {
  if (inPlace) amend(address);
  else history.pushState({}, "", address);
  dispatchEvent(new PopStateEvent("popstate", { state: QUIET }));
}

/** Opens an address of the app without loading it afresh, as one entry in the history.
 * @param {string | URL} address */
export function visit(address) {
  if (new URL(address, location.href).href === location.href) return;
  wentBack = false;
  history.pushState({}, "", address);
  [wentBack, retries] = [true, 0];
  redraw();
}

// Later, since Streamlit sets its copy of the address after it has written to the history.
const retry = () => void (wentBack && retries++ < MOST_RETRIES && setTimeout(() => wentBack && redraw()));

/**
 * Call it at the end of each run of a page's script.
 * @param {boolean} present Whether it drew what the address now names.
 * @param {() => void} rerun
 */
export function drawn(present, rerun) {
  if (!present) return retry();
  asking = null;
  if (heldBack) rerun();
}

const { send } = WebSocket.prototype;
WebSocket.prototype.send = function (data) {
  if (data instanceof Uint8Array && data[0] === RERUN) {
    const cause = window.event;
    if (cause instanceof PopStateEvent && cause.state === QUIET) return;
    const followsLink = cause?.type === "click" && cause.target instanceof Element && cause.target.closest("a");
    const moves = cause instanceof PopStateEvent || followsLink;
    if (!moves && asking === this) return void (heldBack = true);
    [asking, heldBack] = [moves ? this : null, false];
  }
  send.call(this, data);
};

const replaceState = history.replaceState.bind(history);
/** Changes the present entry, also after Back.
 * @param {URL} address */
export const amend = (address) => replaceState(history.state, "", address);

for (const name of /** @type {const} */ (["pushState", "replaceState"])) {
  const write = history[name].bind(history);
  history[name] = (...entry) => (wentBack ? retry() : write(...entry));
}

addEventListener("popstate", ({ isTrusted }) => isTrusted && ([wentBack, retries] = [true, 0]));
/** @param {Event} event */
function acted(event) {
  // The keys for Back can be held a little longer.
  if (!(event instanceof KeyboardEvent && event.repeat)) [wentBack, asking] = [false, null];
}
for (const type of ["pointerdown", "click", "keydown", "drop"]) addEventListener(type, acted, { capture: true });
