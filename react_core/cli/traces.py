"""Prints runs for people to read."""

from react_core.cli.terminal import show
from react_core.common.errors import one_line
from react_core.common.json_text import unescaped
from react_core.envs.scene import scene_of
from react_core.scoring.scorers import SCORER_TITLES
from react_core.styles.catalog import CLOSED_BOOK, style_title
from react_core.styles.requests import turns_in
from react_core.styles.votes import tally
from react_core.tasks.catalog import task_named
from react_core.trace import Run, Step

_THOUGHT, _ACTION, _OBSERVATION = "bold magenta", "bold blue", "bold yellow"
_MESSAGES = {"agent": ("Reply", "bold green"), "user": ("User", "bold cyan"), "system": ("System", "bold")}
_VERDICTS = {"right": ("Right", "bold green"), "wrong": ("Wrong", "bold red"), "unscored": ("Not scored", "bold")}
_NO_ANSWER = {"limit": "ran out of turns", "refused": "the model refused"}


def _field(name: str, style: str, text: str, mark: str = "", depth: int = 0) -> None:
    # Further lines are indented, so that no text can pass for another field.
    bars = "│ " * depth
    show(
        (bars, "dim"), (f"{name}: ", style), text.replace("\n", f"\n{bars}    "), (f"  ({mark})" if mark else "", "dim")
    )


def _origin(step: Step) -> str:
    origins = {call.reply.origin for call in step.calls}
    kept = " and ".join(sorted(origins - {"live"}))
    return f"partly {kept}" if kept and "live" in origins else kept


def _show_step(run: Run, step: Step, number: int, most: int | None = None) -> None:
    suffix, depth = "" if step.phase in CLOSED_BOOK else f" {number}", len(run.callers_of(step))
    who = one_line(" to ".join(filter(None, [step.speaker, step.to])) if step.speaker else step.to and f"to {step.to}")

    def field(name: str, style: str, text: str, mark: str = "") -> None:
        _field(name, style, one_line(text, most) if most else text, mark, depth)

    if step.phase == "cot-sc":
        votes = tally((sample.answer for sample in step.samples), run.question.scorer)
        counts = ", ".join(f"{answer} ({count})" for answer, count in votes.votes) or "none"
        field(f"Votes of {votes.samples} samples", _THOUGHT, counts, _origin(step))
        return
    by = f"{suffix} ({who})" if who else suffix
    if step.thought:
        field(f"Thought{by}", _THOUGHT, step.thought)
    if step.message:
        name, style = _MESSAGES[step.role]
        field(f"{name}{by}", style, step.message, "typed" if step.typed else "")
    if step.format_error:
        field("Format error", "bold red", step.format_error)
    for call in step.tool_calls:
        if step.phase in CLOSED_BOOK:
            field("Answer", _ACTION, call.answer or call.action, _origin(step))
        else:
            field(f"Action{by}", _ACTION, call.action, _origin(step))
        if call.observation is not None:
            field(f"Observation{suffix}", _OBSERVATION, unescaped(call.observation), call.mark or "")


def show_in_brief(run: Run) -> None:
    """Each field on one short line."""
    show("\n", (one_line(run.question.text, 200), "bold"))
    if run.system:
        _field("System", "bold", one_line(run.system, 100))
    if run.tools:
        _field("Tools", "bold", one_line(", ".join(tool.name for tool in run.tools), 100))
    for number, step in enumerate(run.steps, 1):
        _show_step(run, step, number, 100)


def _show_ending(run: Run) -> None:
    if run.status == "needs_input" and run.pending:
        _show_step(run, run.pending, len(run.steps) + 1)
        _field("Needs input", "bold", run.asking or "")
        return
    if not run.done:
        _field("Paused", "bold", "an outage, which is not scored")
        return
    answer = f"no answer ({_NO_ANSWER.get(run.status, 'none could be read')})" if run.answer is None else run.answer
    if run.question.gold is None and run.reward is not None:
        cause = f" ({_NO_ANSWER[run.status]})" if run.status in _NO_ANSWER else ""
        answer = f"{run.answer}, " * bool(run.answer) + f"reward {run.reward:.2f}{cause}"
    gold = f"gold: {' or '.join(run.question.golds)}; by {SCORER_TITLES[run.scored_by or 'reward']}"
    if run.trained_on:
        gold = f"gold: {' or '.join(run.question.golds)}; the model was trained on this question"
    verdict = (f"Refused ({run.refusal})" if run.refusal else "Refused", "bold red")
    _field(
        *(verdict if run.status == "refused" else _VERDICTS[run.outcome]),
        answer,
        gold.replace("\n", " ") if run.question.golds else "",
    )
    if missed := [f"{each.kind}: {each.text}" for each in run.requirements if not each.met]:
        _field("Missed", "bold", "; ".join(missed))


class TracePrinter:
    """Prints one run after another, and of each only what it has not printed yet."""

    def __init__(self) -> None:
        self._run_id = ""
        self._shown = 0

    def on_turn(self, run: Run) -> None:
        if run.id != self._run_id:
            self._run_id, self._shown = run.id, 0
            question = run.question
            noun = task_named(question.task).noun
            about = f"{style_title(run.setup.style)}, {run.setup.model.title}"
            if run.system:
                _field("System", "bold", one_line(run.system, 200))
            _field(noun if question.index is None else f"{noun} {question.index}", "bold", question.text, about)
            if scene := scene_of(run):
                _field("Scene", _OBSERVATION, scene)
        for position, step in enumerate(run.steps[self._shown :], self._shown):
            if position and step.phase != run.steps[position - 1].phase:
                _field("Handover", "bold", run.handover or "")
            _show_step(run, step, len(turns_in(step.phase, run.steps[: position + 1])))
        self._shown = len(run.steps)

    def on_run(self, run: Run) -> None:
        self.on_turn(run)
        _show_ending(run)
        show()
