"""What a vote shows to everyone: the question, the run as far as it may be seen, the choices and the result."""

from collections.abc import Collection

from pages.components.links import STEP
from pages.components.trace.view import run_view
from pages.components.vote.records import VoteBar, VoteEntry, VoteOption, VoteTrace, VoteView
from react_core.common.language import _, pgettext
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
    field_word,
    original_text,
    run_as_asked,
    tools_on_offer,
)
from react_core.trace import Run

_MOST_BARS = 8


def question_of(vote: Vote) -> str:
    if vote.kind == "label":
        return _("Which label fits this run?")
    if vote.kind == "action":
        return _("What will the model do in turn {turn}?", turn=vote.turn)
    if vote.phase == "proposing":
        return _("Rewrite the {field} of turn {turn}", field=field_word(vote.field), turn=vote.turn)
    return _("Which {field} should turn {turn} have?", field=field_word(vote.field), turn=vote.turn)


def bar_key(vote: Vote, choice: str) -> str:
    return action_key(choice) if vote.kind == "action" else choice


def _options(vote: Vote, run: Run) -> list[VoteOption]:
    if vote.kind != "label":
        return [VoteOption(value=text, title=text, meaning="") for text in vote.proposals]
    offered = (
        mode for mode in modes_for(run.outcome) if run.outcome == "unscored" or mode.fits in (run.outcome, "any")
    )
    return [VoteOption(value=mode.id, title=mode.shown_title, meaning=mode.shown_definition) for mode in offered]


def _entry(vote: Vote, run: Run) -> VoteEntry | None:
    if vote.phase == "proposing":
        before = original_text(vote, run)[:LONGEST_EDIT]
        label = pgettext("field", "Your {field}", field=field_word(vote.field))
        return VoteEntry(label=label, text=before, longest=LONGEST_EDIT, tools=())
    if vote.kind != "action":
        return None
    tools = tools_on_offer(vote, run)
    return VoteEntry(
        label=pgettext("an action's argument", "With") if tools else _("Action"),
        text="",
        longest=LONGEST_ACTION - 20,
        tools=tools,
    )


def _bar(vote: Vote, run: Run, choice: str, count: int) -> VoteBar:
    mode, key = default_set().mode(choice) if vote.kind == "label" else None, bar_key(vote, choice)
    tags = {
        _("the model's"): vote.kind == "action" and key == action_key(original_text(vote, run)),
        pgettext("vote", "wins"): vote.kind == "edit" and choice == vote.tally[0][0],
    }
    title, colour = (mode.shown_title, mode.colour) if mode else (choice, None)
    earned = [tag for tag, has in tags.items() if has]
    return VoteBar(key=key, title=title, count=count, share=count / vote.total, colour=colour, tags=earned)


def _remarks(lab: Lab, vote: Vote, run: Run) -> list[str]:
    if not vote.tally:
        return [_(RULE)] if vote.kind == "label" else []
    remarks = []
    if rest := sum(count for _unused, count in vote.tally[_MOST_BARS:]):
        remarks.append(_("{rest} more chose something else.", rest=rest))
    if vote.kind == "action":
        taken = original_text(vote, run)
        right = sum(count for choice, count in vote.tally if action_key(choice) == action_key(taken))
        remarks.append(
            _("The model chose {taken}, as did {right} of {total}.", taken=taken, right=right, total=vote.total)
        )
    elif vote.kind == "edit" and len(vote.tally) > 1 and vote.tally[0][1] == vote.tally[1][1]:
        remarks.append(_("A tie: the edit that was proposed first wins."))
    if (pairs := room_votes.agreeing_pairs(vote)) is not None:
        top = _(
            "{top} of {total} made the top choice. {pairs:.0%} of pairs agree.",
            top=vote.tally[0][1],
            total=vote.total,
            pairs=pairs,
        )
        remarks.append(top)
    if (
        vote.kind == "label"
        and (overall := room_votes.room_agreement(lab)).runs > 1
        and overall.coefficient is not None
    ):
        interval = ""
        if overall.interval:
            interval = _(" (95% interval {low:.2f} to {high:.2f})", low=overall.interval[0], high=overall.interval[1])
        remarks.append(
            _(
                "Over {runs} runs so far, Krippendorff's α is {alpha:.2f}{interval}.",
                runs=overall.runs,
                alpha=overall.coefficient,
                interval=interval,
            )
        )
    return remarks


def _action(vote: Vote, fork: Run | None) -> str:
    if vote.phase == "revealed":
        return _("Run the winning edit") if vote.kind == "edit" and not (fork and fork.done) else ""
    if vote.phase == "proposing":
        return _("Start the voting")
    return _("Reveal and run the winner") if vote.kind == "edit" else _("Reveal")


def vote_content(lab: Lab, vote: Vote, whole: Collection[str]) -> tuple[VoteView, VoteTrace]:
    """`whole` holds the keys of long fields to send in full."""
    run, fork = load_run(lab, vote.run_id), room_votes.winning_fork(lab, vote)
    paused = [_("The model could not go on, so the run is paused.")] if fork and fork.outage else []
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
    flags = (
        {str(vote.turn): [_("the room edits this {field}", field=field_word(vote.field))]}
        if vote.field and not fork
        else {}
    )
    return view, VoteTrace(run=run_view(fork or run_as_asked(vote, run), whole), flags=flags)
