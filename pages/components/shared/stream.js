// The tab's one event stream, which all its components share. The other end is pages/server/stream.py.

import { LANGUAGE } from "./language.js";

/** @typedef {import("../generated").Changes["states"]} States */

const LONGEST_WAIT_MS = 5000;

/** @type {Set<{ topics: string[], listener: (states: States) => void }>} */
const followers = new Set();
/** @type {WebSocket | null} */
let socket = null;
let failures = 0;
let subscribing = false;

// The server answers with each topic's present state, which is also how a stream that dropped catches up.
function subscribe() {
  subscribing = false;
  if (socket?.readyState !== WebSocket.OPEN) return;
  /** @type {import("../generated").Subscribe} */
  const message = { topics: [...new Set([...followers].flatMap((each) => each.topics))] };
  socket.send(JSON.stringify(message));
}

/** @param {MessageEvent<string>} event */
function receive(event) {
  failures = 0;
  /** @type {import("../generated").Changes} */
  const { states } = JSON.parse(event.data);
  for (const { topics, listener } of Array.from(followers)) {
    const theirs = Object.entries(states).filter(([topic]) => topics.includes(topic));
    if (theirs.length) listener(Object.fromEntries(theirs));
  }
}

function connect() {
  if (socket || !followers.size) return;
  const url = new URL(`api/events?language=${LANGUAGE}`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  socket = new WebSocket(url);
  socket.addEventListener("open", subscribe);
  socket.addEventListener("message", receive);
  socket.addEventListener("close", () => {
    socket = null;
    // At random, so that a room does not come back to a restarted server all at once.
    setTimeout(connect, Math.min(250 * 2 ** failures++, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2));
  });
}

function changed() {
  connect();
  if (!subscribing) queueMicrotask(subscribe);
  subscribing = true;
}

/**
 * The listener gets the topics' present states, and then each change. It may get a state twice.
 * @param {string[]} topics
 * @param {(states: States) => void} listener
 * @returns {() => void} What ends the following.
 */
export function follow(topics, listener) {
  const follower = { topics, listener };
  followers.add(follower);
  changed();
  return () => void (followers.delete(follower) && changed());
}

// A phone that wakes up need not sit out the wait.
document.addEventListener("visibilitychange", connect);
addEventListener("online", connect);
