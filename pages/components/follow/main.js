// Goes where the host sends the room, once for each sending.

import { post } from "../shared/api.js";
import { button, el, mounted } from "../shared/dom.js";
import { visit } from "../shared/history.js";
import { _ } from "../shared/language.js";
import { Outbox } from "../shared/outbox.js";
import { follow } from "../shared/stream.js";
import { LiveVote } from "../vote/live-vote.js";
import { following } from "./following.js";

/** @typedef {import("../generated").FollowAnswer} FollowAnswer */

// Kept here, since Streamlit may mount the component anew with the number that the page was loaded with.
let followed = 0;

class Follower {
  /** @type {{ sendings: number, close: () => void } | null} */
  openVote = null;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    /** @type {Outbox<import("../generated").FollowAction, FollowAnswer>} */
    this.outbox = new Outbox({
      name: "follow",
      place: "sessionStorage",
      send: (actions) => post("follow", { actions }),
      onChange: (answer) => answer && root.isConnected && this.go(answer),
    });
    this.unfollow = follow(["sendings"], ({ sendings }) => {
      if (this.isNew(Number(sendings))) this.outbox.add({ followed: null });
    });
  }

  /** @param {import("../types").Update<import("../generated").FollowProps>} component */
  update({ data }) {
    followed = Math.max(followed, data.followed);
  }

  close() {
    this.unfollow();
    this.outbox.close();
    this.openVote?.close();
  }

  /** @param {number} sendings */
  isNew(sendings) {
    return sendings > (this.openVote?.sendings ?? followed);
  }

  /** @param {number} sendings */
  note(sendings) {
    followed = sendings;
    this.outbox.add({ followed });
  }

  /** @param {FollowAnswer} answer */
  go({ sendings, vote, run, href }) {
    if (!this.isNew(sendings)) return;
    this.openVote?.close();
    if (vote) return this.showVote(vote, sendings);
    this.note(sendings);
    if (run) following.set({ sending: sendings, run });
    if (href) visit(href);
  }

  /**
   * It counts as followed only once it is closed, so a reload brings it back.
   * @param {string} vote
   * @param {number} sendings
   */
  showVote(vote, sendings) {
    const body = el(".vote-body");
    const live = new LiveVote(body, { vote, projected: false, with_trace: true });
    // The page beneath has keys of its own, which step and label.
    /** @param {KeyboardEvent} event */
    const keepKey = (event) => event.stopPropagation();
    const close = () => {
      removeEventListener("keydown", keepKey, true);
      live.close();
      dialog.remove();
      this.openVote = null;
    };
    const leave = () => {
      close();
      this.note(sendings);
    };
    const header = el("header", null, el("b", null, _("The host asks the room")), button(_("Back to my page"), leave));
    /** @param {MouseEvent} event */
    const onclick = (event) => {
      if (event.target instanceof HTMLAnchorElement && event.target.origin === location.origin) leave();
    };
    const dialog = el("dialog", { "aria-label": _("The room's vote"), tabIndex: -1, onclose: leave, onclick }, header, body);
    addEventListener("keydown", keepKey, true);
    this.openVote = { sendings, close };
    this.root.append(dialog);
    dialog.showModal();
    // Not the button, which a key that was meant for the page would press.
    dialog.focus();
  }
}

export default mounted(Follower);
