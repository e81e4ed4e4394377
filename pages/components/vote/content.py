"""What a vote shows to everyone: the question, the run as far as it may be seen, the choices and the result."""

from collections.abc import Collection

from pages.components.links import STEP
from pages.components.trace.view import run_view
from pages.components.vote.records import VoteBar, VoteEntry, VoteOption, VoteTrace, VoteView
from react_core.records.label_set import RULE, modes_for
from react_core.records.room import Vote
from react_core.records.set_revisions import default_set
from react_core.services.lab import Lab
from react_core.services.runs.queries import load_run
from react_core.services.workshop import room_votes
from react_core.services.workshop.room_choices import (
    LONGEST_ACTION,
    LONGEST_EDIT,
    action_key,
    original_text,
    run_as_asked,
    tools_on_offer,
)
from react_core.trace import Run

_MOST_BARS = 8


def question_of(vote: Vote) -> str:
    if vote.kind == "label":
        return "Which label fits this run?"
    if vote.kind == "action":
        return f"What will the model do in turn {vote.turn}?"
    if vote.phase == "proposing":
        return f"Rewrite the {vote.field} of turn {vote.turn}"
    return f"Which {vote.field} should turn {vote.turn} have?"


def bar_key(vote: Vote, choice: str) -> str:
    return action_key(choice) if vote.kind == "action" else choice


def _options(vote: Vote, run: Run) -> list[VoteOption]:
    if vote.kind != "label":
        return [VoteOption(value=text, title=text, meaning="") for text in vote.proposals]
    offered = (
        mode for mode in modes_for(run.outcome) if run.outcome == "unscored" or mode.fits in (run.outcome, "any")
    )
    return [VoteOption(value=mode.id, title=mode.title, meaning=mode.definition) for mode in offered]


def _entry(vote: Vote, run: Run) -> VoteEntry | None:
    if vote.phase == "proposing":
        before = original_text(vote, run)[:LONGEST_EDIT]
        return VoteEntry(label=f"Your {vote.field}", text=before, longest=LONGEST_EDIT, tools=())
    if vote.kind != "action":
        return None
    tools = tools_on_offer(vote, run)
    return VoteEntry(label="With" if tools else "Action", text="", longest=LONGEST_ACTION - 20, tools=tools)


def _bar(vote: Vote, run: Run, choice: str, count: int) -> VoteBar:
    mode, key = default_set().mode(choice) if vote.kind == "label" else None, bar_key(vote, choice)
    tags = {
        "the model's": vote.kind == "action" and key == action_key(original_text(vote, run)),
        "wins": vote.kind == "edit" and choice == vote.tally[0][0],
    }
    title, colour = (mode.title, mode.colour) if mode else (choice, None)
    earned = [tag for tag, has in tags.items() if has]
    return VoteBar(key=key, title=title, count=count, share=count / vote.total, colour=colour, tags=earned)


def _remarks(lab: Lab, vote: Vote, run: Run) -> list[str]:
    if not vote.tally:
        return [RULE] if vote.kind == "label" else []
    remarks = []
    if rest := sum(count for _, count in vote.tally[_MOST_BARS:]):
        remarks.append(f"{rest} more chose something else.")
    if vote.kind == "action":
        taken = original_text(vote, run)
        right = sum(count for choice, count in vote.tally if action_key(choice) == action_key(taken))
        remarks.append(f"The model chose {taken}, as did {right} of {vote.total}.")
    elif vote.kind == "edit" and len(vote.tally) > 1 and vote.tally[0][1] == vote.tally[1][1]:
        remarks.append("A tie: the edit that was proposed first wins.")
    if (pairs := room_votes.agreeing_pairs(vote)) is not None:
        remarks.append(f"{vote.tally[0][1]} of {vote.total} made the top choice. {pairs:.0%} of pairs agree.")
    if (
        vote.kind == "label"
        and (overall := room_votes.room_agreement(lab)).runs > 1
        and overall.coefficient is not None
    ):
        interval = " (95% interval {:.2f} to {:.2f})".format(*overall.interval) if overall.interval else ""
        remarks.append(f"Over {overall.runs} runs so far, Krippendorff's α is {overall.coefficient:.2f}{interval}.")
    return remarks


def _action(vote: Vote, fork: Run | None) -> str:
    if vote.phase == "revealed":
        return "Run the winning edit" if vote.kind == "edit" and not (fork and fork.done) else ""
    if vote.phase == "proposing":
        return "Start the voting"
    return "Reveal and run the winner" if vote.kind == "edit" else "Reveal"


def vote_content(lab: Lab, vote: Vote, whole: Collection[str]) -> tuple[VoteView, VoteTrace]:
    """`whole` holds the keys of long fields to send in full."""
    run, fork = load_run(lab, vote.run_id), room_votes.winning_fork(lab, vote)
    paused = ["The model could not go on, so the run is paused."] if fork and fork.outage else []
    view = VoteView(
        question=question_of(vote),
        phase=vote.phase,
        action=_action(vote, fork),
        options=_options(vote, run),
        entry=_entry(vote, run),
        bars=[_bar(vote, run, choice, count) for choice, count in vote.tally[:_MOST_BARS]],
        remarks=_remarks(lab, vote, run) + paused,
        fork_href=STEP.href({"run": fork.id}) if fork else None,
    )
    flags = {str(vote.turn): [f"the room edits this {vote.field}"]} if vote.field and not fork else {}
    return view, VoteTrace(run=run_view(fork or run_as_asked(vote, run), whole), flags=flags)
