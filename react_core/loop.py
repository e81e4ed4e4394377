"""The loop: a function from a run to a run that is one turn longer."""

from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.common.progress import SILENT, Watcher, watched_by
from react_core.common.prompt_templates import say, table_of
from react_core.common.remarks import remark
from react_core.envs.base import Effect, Environment
from react_core.envs.registry import switchable_tools
from react_core.envs.toolbox.own_tools import offering_own_tools
from react_core.models.base import Model
from react_core.models.local.tuned import was_trained_on
from react_core.models.registry import PERSON
from react_core.styles.catalog import CLOSED_BOOK, style_named
from react_core.styles.parser import visible
from react_core.styles.prompts import built_in_prompt
from react_core.styles.requests import turns_in
from react_core.styles.text_calls import stated_answer
from react_core.styles.tuned import as_trained
from react_core.styles.turns import Turn
from react_core.styles.votes import tally
from react_core.tasks.catalog import task_named
from react_core.tasks.plugins import HasTools, plugin_for
from react_core.trace import Prompt, Question, Run, Setup, State, Step, ToolCall

MOST_STEPS = 500
MOST_SAMPLES = 200
UNATTENDED_TURNS = 30
"""A log states no limit. Its fork stops after this many turns without the user, or a few more than the log had."""


def check_setup(setup: Setup, task_name: str) -> None:
    style_named(setup.style)
    styles = task_named(task_name).styles
    if setup.style not in styles:
        raise LabError(
            _(
                "The style {style} does not fit this dataset. Choose from: {names}.",
                style=setup.style,
                names=", ".join(styles),
            )
        )
    if setup.max_steps is not None and not 1 <= setup.max_steps <= MOST_STEPS:
        raise LabError(_("The number of turns must be between 1 and {most_steps}.", most_steps=MOST_STEPS))
    if not 1 <= setup.samples <= MOST_SAMPLES:
        raise LabError(_("The number of samples must be between 1 and {most_samples}.", most_samples=MOST_SAMPLES))
    for name in setup.without:
        if name not in (tools := switchable_tools(task_name)):
            cure = (
                _("Choose from: {names}.", names=", ".join(tools))
                if tools
                else _("This dataset's tools are always on.")
            )
            raise LabError(
                _("There is no tool {name!r} to switch off. {our_cure}", name=one_line(name, 70), our_cure=cure)
            )


def start(question: Question, setup: Setup, prompts: Mapping[str, Prompt] | None = None) -> Run:
    """A run with no turns yet. `prompts`, by phase, take the place of the built-in ones."""
    check_setup(setup, question.task)
    if not question.text.strip():
        raise LabError(_("The question is empty. Type one, or pick one from a dataset."))
    name = "default" if prompts else setup.prompt
    chosen = {
        phase: (prompts or {}).get(phase) or built_in_prompt(question.task, phase, name, question)
        for phase in style_named(setup.style).phases
    }
    if setup.without and isinstance(plugin := plugin_for(question.task), HasTools):
        chosen = {phase: plugin.without(prompt, setup.without) for phase, prompt in chosen.items()}
    run = offering_own_tools(Run(question=question, setup=setup, prompts=chosen))
    return as_trained(run) if setup.model.tuning else run


def current_phase(run: Run) -> str:
    return style_named(run.setup.style).phases[1 if run.handover else 0]


def turn_limit(run: Run) -> int:
    task = task_named(run.question.task)
    return run.setup.max_steps or (task.handover_steps if run.setup.style == "react-then-cot-sc" else task.max_steps)


def state_of(run: Run, env: Environment) -> State:
    if run.log:
        return env.state_after(run.steps)
    turns = [step for step in run.steps if step.phase not in CLOSED_BOOK]
    return turns[-1].state if turns and turns[-1].state is not None else env.state_after(turns)


def advance(run: Run, model: Model, env: Environment, watcher: Watcher = SILENT) -> Run:
    """Take one turn. On an Outage nothing has changed, and the same call can be made again.

    A tool may leave the run with the status `needs_input`. It then goes on only through `supply` or `tried_again`.
    """
    if run.done:
        return run
    if run.status == "needs_input":
        raise LabError(_("The run waits for a person. Supply what it asks for: {asking}", asking=one_line(run.asking)))
    needs_model = not (run.pending and run.pending.ready)
    if needs_model and run.setup.model.backend == "imported":
        run = run.but(setup=run.setup.but(model=model.spec))
    if needs_model and was_trained_on(model.spec, run.question):
        run = run.but(trained_on=True)
    step, turn = run.pending, Turn(run, current_phase(run), model, watcher)
    if step is None or not step.ready:
        step = turn.ask(step)
    if step.phase in CLOSED_BOOK and not run.log:
        return append(run, step)
    return _carry_out(turn, step, env)


def waits_for_user(run: Run) -> bool:
    """For a message to the agent, and not for a call's result."""
    return run.status == "needs_input" and run.pending is None


def supply(run: Run, text: str) -> Run:
    """A person types what the run waits for: the user's next message, or a result, whose turn `advance` completes."""
    if run.status != "needs_input":
        raise LabError(_("This run is not waiting for input. Edit an observation to change what the model reads."))
    if not text.strip():
        raise LabError(_("The reply is empty. Type what the model should read."))
    if run.pending is None:
        return append(run, Step(phase=current_phase(run), role="user", message=text.strip(), typed=True))
    calls = list(run.pending.tool_calls)
    if (place := next((n for n, call in enumerate(calls) if call.observation is None), None)) is not None:
        calls[place] = calls[place].but(observation=text.strip(), mark="typed")
    return tried_again(run).but(pending=run.pending.but(tool_calls=tuple(calls)))


def tried_again(run: Run) -> Run:
    """The next `advance` repeats the action that made the run wait, since a service may be back."""
    return run.but(status="running", asking=None, outage=None) if run.status == "needs_input" and run.pending else run


def end(run: Run) -> Run:
    """The user has no more to say. The agent's last words are the answer."""
    if not waits_for_user(run):
        raise LabError(_("This run does not wait for its user, who alone can end it. Take another turn."))
    answer = next((step.message for step in reversed(run.main_steps) if step.role == "agent"), "")
    return run.but(status="finished" if answer else "no_answer", answer=stated_answer(answer) or None, asking=None)


def _refused(call: ToolCall, prompt: Prompt | None) -> ToolCall:
    if prompt is None or call.tool:
        return call.but(observation=say("loop", "invalid_arguments", name=call.name))
    wording = own if (own := f"invalid_action_{prompt.spelling}") in table_of("loop") else "invalid_action"
    return call.but(observation=say("loop", wording, action=call.action, actions=prompt.actions))


def _carry_out(turn: Turn, step: Step, env: Environment) -> Run:
    run, ending, calls = turn.run, None, list(step.tool_calls)
    state = state_of(run, env) if step.state is None else step.state
    for place, call in enumerate(calls):
        if call.observation is not None:  # Carried out or typed while the run waited.
            continue
        if call.rejected:
            calls[place] = _refused(call, run.prompts.get(step.phase))
            continue
        with watched_by(turn.watcher):
            effect = env.act(state, call)
        # A person who plays the model also answers what a tool would ask of it.
        if asking := effect.aside.question if effect.aside and run.setup.model == PERSON else effect.asking:
            waiting = step.but(tool_calls=tuple(calls), state=state)
            return run.but(status="needs_input", asking=asking, pending=waiting, outage=effect.outage)
        state, ending = effect.state, ending or (effect if effect.done else None)
        seen: dict[str, Any] = {
            name: getattr(effect, name) for name in ("observation", "source", "note", "mark", "failed")
        }
        if effect.aside:
            made = turn.consult(effect.aside)
            step = step.but(calls=(*step.calls, made))
            seen |= {"observation": visible(made.reply.text).strip(), "mark": "ungrounded"}
        calls[place] = call.but(rejected=effect.rejected, **seen)
    return append(run, step.but(tool_calls=tuple(calls), state=state), ending)


def _conversing(run: Run, step: Step) -> Run:
    """An agent that calls nothing has spoken to its user, unless it was put one question that has an answer."""
    if step.role == "agent" and not step.tool_calls and (step.message or step.calls):
        is_dialogue = sum(each.role == "user" and not each.caller for each in run.log) > (not run.first_message)
        waiting = run.but(status="needs_input", asking=step.message or step.format_error or "")
        return end(waiting) if run.question.golds and not is_dialogue else waiting
    alone = sum(1 for _unused in takewhile(lambda each: each.role != "user", reversed(run.main_steps)))
    return run if alone < (run.setup.max_steps or max(UNATTENDED_TURNS, len(run.log) + 5)) else run.but(status="limit")


def append(run: Run, step: Step, ending: Effect | None = None) -> Run:
    """Add a finished turn, and decide whether the run goes on, hands over or ends."""
    run = run.but(steps=(*run.steps, step), pending=None, status="running", outage=None, asking=None)
    may_hand_over = len(style_named(run.setup.style).phases) > 1 and not run.handover
    unearned = 0.0 if task_named(run.question.task).rewarded else None
    if {call.reply.ending for call in step.calls if not call.aside} == {"refusal"}:
        return run.but(status="refused", reward=unearned)
    if run.log and not ending:
        return _conversing(run, step)
    if step.phase in CLOSED_BOOK and not run.log:
        votes = tally((sample.answer for sample in step.samples), run.question.scorer)
        if may_hand_over and not votes.confident:
            return run.but(handover=remark("weak_vote", votes=votes.winning_votes, samples=votes.samples))
        return run.but(status="no_answer" if step.answer is None else "finished", answer=step.answer)
    if ending:
        return run.but(status="finished", answer=ending.answer, reward=ending.reward, requirements=ending.requirements)
    turns = len(turns_in(step.phase, run.steps))
    if turns < turn_limit(run):
        return run
    if may_hand_over:
        return run.but(handover=remark("out_of_turns", turns=turns))
    return run.but(status="limit", reward=unearned)
