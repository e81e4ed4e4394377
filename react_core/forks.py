"""Edits. An edit never changes a run: it makes a fork that names its parent, turn and field."""

from collections.abc import Sequence

from react_core.common.errors import LabError
from react_core.common.language import NP_, _, pgettext
from react_core.envs.logged import log_of, tools_for, typed_call
from react_core.envs.toolbox.own_tools import offering_own_tools
from react_core.loop import append, current_phase
from react_core.styles.catalog import CLOSED_BOOK, style_named
from react_core.styles.conversation import next_speaker, with_call_rewritten
from react_core.styles.notation import has_thought, notation_for
from react_core.styles.parser import Reading
from react_core.styles.prompts import built_in_prompt
from react_core.styles.requests import schemas_of, turns_in
from react_core.tasks.catalog import is_sparse
from react_core.trace import Branch, Change, Edit, Run, Step, ToolCall, new_id, now

_FIELD_TITLES = {
    "thought": NP_("field", "thought"),
    "action": NP_("field", "action"),
    "observation": NP_("field", "observation"),
    "message": NP_("field", "message"),
    "system": NP_("field", "system"),
}


def _field_title(edit: Edit) -> str:
    return pgettext("field", _FIELD_TITLES[edit.field])


def editable_fields(run: Run, position: int) -> list[str]:
    """What can be edited in the step at `position`, counted from 0. The opening is at -1."""
    is_log = bool(log_of(run))
    if position < 0:
        return ["system", *["message"] * bool(run.first_message)] if is_log else []
    step = run.steps[position]
    if step.phase == "cot-sc" or step.caller:
        return []
    prompt = run.prompts.get(step.phase)
    number = len(turns_in(step.phase, run.steps[: position + 1]))
    thinks = has_thought(step.phase, prompt, number) if prompt else step.phase not in ("standard", "act")
    if is_log or is_sparse(run.question.task):
        thinks = bool(step.thought)
    fields = {"thought": thinks, "action": bool(step.tool_calls), "observation": step.observation is not None}
    return [field for field, present in (fields | {"message": is_log and bool(step.message)}).items() if present]


def can_continue(run: Run) -> bool:
    """A conversation can go on past its end, unless a call or a refusal ended it."""
    return bool(log_of(run) and run.steps) and run.main_steps[-1].answer is None and run.status != "refused"


def _rewound(run: Run, kept: int, branch: Branch) -> Run:
    phases, log = style_named(run.setup.style).phases, log_of(run)
    first_phase_turns = len(turns_in(phases[0], run.steps))
    child = run.but(
        id=new_id(),
        log=log,
        # It speaks of the log's run, and often holds its verdict.
        metadata={},
        steps=run.steps[:kept],
        pending=None,
        status="running",
        answer=None,
        reward=None,
        source_verdict=None,
        source_id="",
        trained_on=run.trained_on and bool(kept or branch.field),
        requirements=(),
        outage=None,
        asking=None,
        handover=run.handover if kept >= first_phase_turns else None,
        batch=None,
        purpose="fork",
        branch=branch,
        recorded=False,
        imported=False,
        created_at=now(),
    )
    if log:
        return child.but(tools=run.tools if run.log else tools_for(child))
    # A bare trace of the paper's actions goes on with our prompt.
    prompts = {
        phase: run.prompts.get(phase) or built_in_prompt(run.question.task, phase, question=run.question)
        for phase in phases
    }
    return child.but(prompts=prompts) if run.prompts else offering_own_tools(child.but(prompts=prompts))


def _with_opening(run: Run, turn: int, edit: Edit) -> Run:
    """A new system prompt holds from `turn` on. A new question starts the run again."""
    if edit.field not in editable_fields(run, -1):
        cure = _("Edit one of its turns.") if log_of(run) else _("Start a new run, with another prompt or question.")
        raise LabError(
            _("This run has no opening {field} to edit. {our_cure}", field=_field_title(edit), our_cure=cure)
        )
    if edit.field == "message" and not edit.text.strip():
        raise LabError(_("The message is empty. Type one."))
    first = next((number for number, step in enumerate(run.steps, 1) if step.role == "agent"), len(run.steps) + 1)
    child = fork(run, max(turn, first))
    change = Change(field=edit.field, before=run.system if edit.field == "system" else run.question.text)
    child = child.but(
        branch=Branch(parent_id=run.id, root_id=run.root_id, turn=0, field=edit.field),
        changes=(*(each for each in run.changes if each.field != edit.field), change),
        # The requests behind the turns that stay could no longer be shown as they were.
        steps=tuple(step.but(calls=()) for step in child.steps),
        pending=child.pending and child.pending.but(calls=()),
    )
    if edit.field == "system":
        return child.but(system=edit.text)
    return child.but(question=run.question.but(text=edit.text.strip()))


def _continued(child: Run, parent: Run, turn: int) -> Run:
    """A log's fork with no edit. Only the agent's turns are the model's to take."""
    taken = parent.steps[turn - 1] if turn <= len(parent.steps) else None
    last = child.main_steps[-1] if child.steps else Step()
    if taken is None and _is_unanswered(last) and last is child.steps[-1]:
        return _settled(child.but(steps=child.steps[:-1]), last)
    if taken.role == "user" if taken else last.role == "agent" and not last.tool_calls and last.message:
        return child.but(status="needs_input", asking=last.message)
    return child


def _is_unanswered(step: Step) -> bool:
    return any(call.observation is None and call.answer is None for call in step.tool_calls)


def _never_run(calls: Sequence[ToolCall]) -> list[ToolCall]:
    """A log may end on calls that have no result. Their mark keeps them from the user's functions."""
    return [call.but(mark="log") if call.observation is None and call.answer is None else call for call in calls]


def _settled(run: Run, step: Step) -> Run:
    """A log's turn is whole once its calls have results, or one of them has ended the run."""
    if run.log and any(call.observation is None for call in step.tool_calls):
        return run.but(pending=step.but(tool_calls=tuple(_never_run(step.tool_calls)), state=None))
    return append(run, step)


def fork(run: Run, turn: int, edit: Edit | None = None) -> Run:
    """A new run that shares the turns before `turn`, which counts from 1.

    With no edit the model takes that turn again. An edited thought has the model choose the action anew, and an
    edited action is carried out; both happen on the next `advance`. Where thoughts are sparse, an edited thought is
    the whole turn, and an action can be rewritten as a thought. Turn 0 of a log is its system prompt and question.
    """
    if edit and (turn == 0 or edit.field == "system"):
        return _with_opening(run, turn, edit)
    last = len(run.steps) + (edit is None)
    if not 1 <= turn <= last:
        raise LabError(_("This run has no turn {turn}. Choose one from 1 to {last}.", turn=turn, last=last))
    if edit is None and turn == last and run.status in ("finished", "refused") and not can_continue(run):
        raise LabError(_("This run has ended. Continue it from an earlier turn."))
    if caller := run.steps[turn - 1].caller if turn <= len(run.steps) else None:
        raise LabError(
            _(
                "Turn {turn} is a sub-agent's. Edit the call that started it, or its result, in turn {caller}.",
                turn=turn,
                caller=caller.turn,
            )
        )
    branch = Branch(parent_id=run.id, root_id=run.root_id, turn=turn, field=edit.field if edit else None)
    child = _rewound(run, turn - 1, branch)
    if edit is None and child.log and (turn < last or run.done):
        return _continued(child, run, turn)
    if edit is None:
        waiting = (
            {"status": run.status, "asking": run.asking, "outage": run.outage} if run.status == "needs_input" else {}
        )
        return child.but(pending=run.pending, **waiting) if turn == last else child
    step = run.steps[turn - 1]
    if edit.field not in editable_fields(run, turn - 1) or not 0 <= edit.call < max(len(step.tool_calls), 1):
        raise LabError(_("Turn {turn} has no {field} to edit.", turn=turn, field=_field_title(edit)))
    if edit.field == "message":
        if not edit.text.strip():
            raise LabError(_("The message is empty. Type one."))
        changes = (
            *(each for each in step.changes if each.field != "message"),
            Change(field="message", before=step.message),
        )
        return _settled(child, step.but(message=edit.text.strip(), raw=None, changes=changes))
    sparse = is_sparse(run.question.task)
    thought = _read(child, step.phase, edit.text).thought if sparse and edit.field == "action" else ""
    if edit.field == "thought" or thought:
        change = Change(field="thought", before=step.thought)
        if sparse:
            return _with_thought(child, Step(phase=step.phase, thought=thought or edit.text.strip(), changes=(change,)))
        return child.but(pending=Step(phase=step.phase, thought=edit.text.strip(), changes=(change,)))
    calls = list(step.tool_calls)
    old = calls[edit.call]
    before = old.action if edit.field == "action" else old.observation or ""
    change = Change(field=edit.field, before=before, call=edit.call)
    kept = tuple(each for each in step.changes if (each.field, each.call) != (edit.field, edit.call))
    if edit.field == "observation":
        calls[edit.call] = old.but(observation=edit.text, mark=None, failed=False, note="" if old.mark else old.note)
        return _settled(child, step.but(tool_calls=tuple(calls), changes=(*kept, change)))
    # The turn's other calls are made again, since the state is. Those of a log are never run, and keep their results.
    asked = {"action", "id", "rejected", "tool", "arguments"}
    calls = _never_run(calls) if child.log else [ToolCall(**call.model_dump(include=asked)) for call in calls]
    calls[edit.call] = _typed_action(child, step.phase, edit.text, old).but(id=old.id)
    stay = (each for each in kept if each.field != "observation" or (child.log and each.call != edit.call))
    step = step.but(calls=tuple(call for call in step.calls if not call.aside), format_error=None, state=None)
    step = step.but(tool_calls=tuple(calls), changes=(*stay, change))
    return child.but(pending=with_call_rewritten(child, step, old) if child.log else step)


def _with_thought(run: Run, step: Step) -> Run:
    """A sparse thought is a whole turn, and leaves the environment as it was."""
    if not step.thought:
        raise LabError(_("The thought is empty. Type one, or retake the turn."))
    return append(run, step.but(state=run.steps[-1].state if run.steps else None))


def _read(run: Run, phase: str, text: str) -> Reading:
    prompt = run.prompts[phase]
    notation = notation_for(run.question.task, prompt)
    return notation.read(text, phase, prompt, notation.cue(phase, prompt, 1, ""))


def _typed_action(run: Run, phase: str, text: str, old: ToolCall | None = None) -> ToolCall:
    if not text.strip():
        raise LabError(
            _("The answer is empty. Type one.") if phase in CLOSED_BOOK else _("The action is empty. Type one.")
        )
    if run.log and phase in CLOSED_BOOK and old and old.answer is not None:
        return ToolCall.of("Finish", text.strip())  # not translated
    if run.log or (phase == "react-tools" and ToolCall(action=text).name in schemas_of(run)):
        return typed_call(run.but(tools=tuple(schemas_of(run).values())) if not run.log else run, text, old)
    action = _read(run, phase, text).action
    return ToolCall(action=action or text.strip(), rejected=action is None and not is_sparse(run.question.task))


def _played(run: Run, thought: str, action: str) -> Step:
    """In a log's fork, whatever is not a call to one of its tools is said to the user."""
    step = Step(thought=thought, speaker=next_speaker(run, run.steps))
    if ToolCall(action=action).name not in (*(tool.name for tool in run.tools), "Finish"):  # not translated
        return step.but(message=action.strip())
    return with_call_rewritten(run, step.but(tool_calls=(typed_call(run, action),)), ToolCall(action=""))


def play(run: Run, thought: str, action: str) -> Run:
    """A person takes the model's turn. The next `advance` carries the action out."""
    if run.done:
        raise LabError(_("This run has ended. Start a new one, or continue it from an earlier turn."))
    if run.status == "needs_input":
        raise LabError(_("This run waits for your reply. Type that first."))
    phase = current_phase(run)
    if phase == "cot-sc":
        raise LabError(_("A vote needs a model to sample from. Choose another style to play yourself."))
    changes = run.pending.changes if run.pending else ()
    if run.log and action.strip():
        return run.but(pending=_played(run, thought.strip(), action).but(phase=phase, typed=True, changes=changes))
    if is_sparse(run.question.task):
        reading = _read(run, phase, action)
        thought = f"{thought} {reading.thought}".strip()
        if thought and not reading.action:
            return run.but(pending=Step(phase=phase, thought=thought, typed=True))
    call = _typed_action(run, phase, action)
    return run.but(pending=Step(phase=phase, thought=thought.strip(), tool_calls=(call,), typed=True, changes=changes))
