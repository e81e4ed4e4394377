"""What a vote may ask about a run, what it shows of the run, and which ballots say the same."""

from collections import Counter
from collections.abc import Sequence

from react_core.common.errors import LabError, one_line
from react_core.common.language import NP_, _, pgettext
from react_core.forks import editable_fields
from react_core.records.label_set import modes
from react_core.records.room import Vote
from react_core.scoring.answer_match import answer_form
from react_core.styles.catalog import CLOSED_BOOK
from react_core.trace import Run, ToolCall

LONGEST_ACTION = 200
LONGEST_EDIT = 600
_FIELD_WORDS = {
    "thought": NP_("field", "thought"),
    "action": NP_("field", "action"),
    "observation": NP_("field", "observation"),
    "message": NP_("field", "message"),
    "system": NP_("field", "system"),
}


def field_word(field: str | None) -> str:
    """For the middle of a sentence, in the reader's language."""
    return pgettext("field", _FIELD_WORDS.get(str(field), str(field)))


def action_turns(run: Run) -> list[int]:
    """The turns whose action the room can predict."""
    return [turn for turn, step in enumerate(run.steps, 1) if step.tool_calls]


def check_subject(vote: Vote, run: Run) -> None:
    if vote.kind == "label":
        if not run.done:
            raise LabError(_("This run has not ended. Run it to the end, then ask for labels."))
    elif vote.turn is None or not 1 <= vote.turn <= len(run.steps):
        if not run.steps:
            raise LabError(_("This run has no such turn. Step it first."))
        raise LabError(_("This run has no such turn. Choose one from 1 to {n}.", n=len(run.steps)))
    elif vote.kind == "action" and vote.turn not in action_turns(run):
        raise LabError(_("Turn {turn} has no action to predict. Choose another turn.", turn=vote.turn))
    elif vote.kind == "edit" and vote.field not in editable_fields(run, vote.turn - 1):
        raise LabError(
            _(
                "Turn {n} has no {field} to edit. Choose another turn or part.",
                n=vote.turn,
                field=field_word(vote.field),
            )
        )


def first_turns(run: Run, turns: int) -> Run:
    """With nothing that tells how it ends, unless that is among them."""
    if run.done and turns >= len(run.steps):
        return run
    unended = run.but(status="running", answer=None, reward=None, source_verdict=None, requirements=())
    return unended.but(steps=run.steps[:turns], pending=None)


def run_as_asked(vote: Vote, run: Run) -> Run:
    """A prediction shows only the turns before, with no answer, until the reveal adds the turn itself."""
    if vote.kind != "action" or vote.turn is None:
        return run
    shown = first_turns(run, vote.turn - (vote.phase != "revealed"))
    return shown if shown.done else shown.but(question=run.question.but(gold=None, aliases=(), facts=()))


def tools_on_offer(vote: Vote, run: Run) -> tuple[str, ...]:
    """The names that a predicted action can have. Empty where actions are free text."""
    step = run.steps[(vote.turn or 1) - 1]
    if step.phase in CLOSED_BOOK:
        return ("Finish",)  # not translated
    prompt = run.prompts.get(step.phase)
    named = all(call.name or call.rejected for each in run.steps for call in each.tool_calls)
    return prompt.actions if prompt and named else ()


def original_text(vote: Vote, run: Run) -> str:
    """What the model or the environment wrote in the place that the vote is about."""
    step = run.steps[(vote.turn or 1) - 1]
    if vote.field == "thought":
        return step.thought
    return (step.tool_calls[0].observation or "") if vote.field == "observation" else step.tool_calls[0].action


def tidy_choice(vote: Vote, choice: str) -> str:
    """The choice as it is stored. Raises LabError for one that this vote does not offer."""
    if vote.kind == "label" or (vote.kind == "edit" and vote.phase == "open"):
        if choice not in (modes() if vote.kind == "label" else vote.proposals):
            raise LabError(_("{choice!r} is not on offer. Choose one from the list.", choice=one_line(choice, 40)))
        return choice
    text = " ".join(choice.split())
    longest = LONGEST_EDIT if vote.kind == "edit" else LONGEST_ACTION
    if not (ToolCall(action=text).argument.strip() if vote.kind == "action" else text):
        raise LabError(_("There is nothing to send yet. Type something first."))
    if len(text) > longest:
        raise LabError(_("That is longer than {longest} characters. Shorten it.", longest=longest))
    return text


def action_key(text: str) -> str:
    """Actions that differ only in how they are typed count as one."""
    call = ToolCall(action=text)
    return f"{call.name.strip()}[{answer_form(call.argument)}]".casefold()


def count_choices(vote: Vote, choices: Sequence[str]) -> tuple[tuple[str, int], ...]:
    """Most votes first. Among tied edits, the one that was proposed first leads."""
    if vote.kind == "action":
        spellings: dict[str, str] = {}
        choices = [spellings.setdefault(action_key(choice), choice) for choice in choices]
    counts = Counter(dict.fromkeys(vote.proposals, 0))
    counts.update(choices)
    return tuple(counts.most_common())
