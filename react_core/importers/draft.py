"""What a reader found out about one run, and how that becomes a Run."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _
from react_core.envs.toolbox.words import built_in_tool
from react_core.files.json_values import parsed
from react_core.scoring.answer_match import same_answer
from react_core.scoring.scorers import exact_match
from react_core.styles.catalog import CLOSED_BOOK
from react_core.styles.parser import parse_action
from react_core.tasks.catalog import TASKS
from react_core.trace import NO_QUESTION, ModelSpec, Question, Run, Setup, Status, Step, ToolCall, ToolSchema, stable_id

UNKNOWN_MODEL = N_("unknown model")
SIMPLE_STYLES = ("standard", "cot", "act", "react", "react-tools")
_PAPER_ACTIONS = ("Search", "Lookup", "Finish")  # not translated
_CLAIM_LABELS = ("SUPPORTS", "REFUTES", "NOT ENOUGH INFO")  # not translated
_REJECTION = re.compile(
    r"(?:error: )?(?:invalid (?:action|format|tool|or incomplete response)|unknown (?:action|tool)"
    r"|please always provide exactly one action|your output was not formatted correctly|format error:"
    r"|my previous action is invalid"
    r"|无效的动作|could not parse llm output|[^\n]{1,120} is not a valid tool)",
    re.IGNORECASE,
)
_VERDICT = re.compile(
    r"(?:episode finished[,.]? ?|^)reward ?[=:] ?(true|false|\d{1,3}(?:\.\d{1,20})?)"
    r"|(?-i:Answer is (CORRECT|INCORRECT))|^(?:(?:the|your) )?(?:answer is )?(correct|incorrect|wrong)[.!]?$",
    re.IGNORECASE | re.MULTILINE,
)
_SCORES = {"true": 1.0, "correct": 1.0, "c": 1.0, "p": 0.5, "false": 0.0, "incorrect": 0.0, "wrong": 0.0, "i": 0.0}


def as_score(value: object) -> float | None:
    """None for whatever is not a score from 0 to 1."""
    if isinstance(value, str):
        word = value.strip().lower()
        value = float(word) if re.fullmatch(r"[01](\.[0-9]+)?", word) else _SCORES.get(word)
    return float(value) if isinstance(value, int | float) and 0 <= value <= 1 else None


def verdict_of(line: str) -> float | None:
    """The score, for a line that is a verdict and nothing else."""
    verdict = _VERDICT.fullmatch(line.strip())
    return as_score(verdict[1] or verdict[2] or verdict[3]) if verdict else None


def is_rejection(observation: str) -> bool:
    return _REJECTION.match(observation) is not None


def tidy_action(text: str) -> str:
    """In our spelling where the call can be read, and otherwise as it stands."""
    call = ToolCall(action=text)
    is_plain = "\n" not in text and re.fullmatch(r"\w[\w.-]{0,63}", call.name)
    action = call if is_plain else parse_action(text, _PAPER_ACTIONS) or call
    return named_action(action.name, action.argument) if action.name else text


def named_action(name: str, arguments: object) -> str:
    """A lone argument is written bare, as in `Search[Oslo]`, and several as JSON."""
    if isinstance(arguments, dict) and len(arguments) <= 1:
        arguments = next(iter(arguments.values()), "")
    name = name.capitalize() if name.capitalize() in _PAPER_ACTIONS else name
    return f"{name}[{arguments.strip() if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)}]"


def decoded(arguments: object) -> object:
    """Arguments or messages that came as JSON text."""
    if isinstance(arguments, str) and re.match(r"\s*(?:\[\s*)?\{", arguments):
        try:
            return parsed(arguments)
        except (ValueError, RecursionError):
            pass
    return arguments


@dataclass
class DraftRun:
    question: str = ""
    steps: list[Step] = field(default_factory=list)
    style: str = "react"
    gold: str | None = None
    aliases: tuple[str, ...] = ()
    answer: str | None = None
    """As the source states it beside the trace. Empty when it states that there was none."""
    score: float | None = None
    verdict: bool | None = None
    """Where the source gives one beside a partial score. Otherwise a score of 0 or 1 is the verdict."""
    halted: bool = False
    is_claim: bool = False
    dataset: str | None = None
    index: int | None = None
    model: str | None = None
    trial: int | None = None
    """Reflexion's, which is no repeat: later trials copy earlier runs."""
    epoch: int = 0
    """Inspect's, counted from 0."""
    repeat: int | None = None
    source_id: str = ""
    rating: float | None = None
    """The record's `score`, which may prove to be on another scale than 0 to 1."""
    setup: Setup | None = None
    """Our own Inspect logs state it."""
    system: str = ""
    tools: tuple[ToolSchema, ...] = ()
    metadata: dict[str, Any] = field(default_factory=dict)
    identity: str = ""
    """Of its task, where the user words that anew in each trial."""
    question_apart: bool = False
    """The question is not the message that opens the log, so every message is among the steps."""
    left_out: Counter[str] = field(default_factory=Counter)
    """What the record held and the run does not, each as a plural: `Images`."""

    @property
    def _last_turn(self) -> int:
        """The place of the agent's own last turn."""
        places = reversed(range(len(self.steps)))
        return next((n for n in places if self.steps[n].role == "agent" and not self.steps[n].caller), -1)

    @property
    def last_finish(self) -> str | None:
        return self.steps[self._last_turn].answer if self.steps else None

    @property
    def final_answer(self) -> str | None:
        """As the trace itself has it."""
        return self.answer if self.steps and self.steps[self._last_turn].message else self.last_finish

    def _without_verdict(self, call: ToolCall, is_last: bool) -> ToolCall:
        if call.observation is None:
            return call
        ends = call.answer is not None and not call.rejected
        verdict = _VERDICT.search(call.observation) if ends or is_last else None
        # A tool may well answer "Correct" or "Reward: 1", but not in the words of the paper's code or of Reflexion.
        if verdict and not (ends or verdict[2] or verdict[0].lower().startswith("episode")):
            verdict = None
        if verdict and is_last and self.score is None:
            self.score = as_score(verdict[1] or verdict[2] or verdict[3])
        if ends and (verdict or not call.tool or call.observation in ("", call.answer)):
            return call.but(observation=None)
        return call.but(observation=call.observation[: verdict.start()].strip() or None) if verdict else call

    def _task(self) -> str:
        if self.is_claim or self.gold in _CLAIM_LABELS:
            return "claim"
        if self.system or self.tools or self.identity:
            return "qa"
        calls = (call for step in self.steps for call in step.tool_calls if not call.rejected)
        names = {call.name or call.action for call in calls}
        everyday = "Lookup" not in names and any(map(built_in_tool, names - {"Search"}))  # not translated
        return "toolbox" if everyday and self.style in TASKS["toolbox"].styles else "qa"

    def _ending(self) -> tuple[Status, str | None]:
        answer = self.last_finish
        # The stated answer is the one that was scored, but it is often the same one in lower case.
        if self.answer and (answer is None or not same_answer(answer, self.answer)):
            answer = self.answer
        if answer:
            return "finished", answer
        cut_off = self.answer == "" and self.last_finish is None and self.steps[-1].observation is not None
        return "limit" if self.halted or cut_off else "no_answer", None

    def _content_id(self, steps: list[Step], answer: str | None) -> str:
        """Stored runs and label sheets bear it, so what goes into it, exact match included, must never change."""
        finish = self.last_finish
        if finish and self.answer:
            answer = finish if exact_match(finish, self.answer) else self.answer
        golds = (self.gold or "", *self.aliases)
        gold = next((each for each in golds if each and answer and exact_match(answer, each)), self.gold)
        said = [step.texts for step in steps]
        if steps[-1].message and steps[-1].role == "agent":
            said[-1] = (steps[-1].thought, f"Finish[{steps[-1].message}]", None)  # not translated
        turns = (text for texts in said for text in texts)
        about = (self.question, self.index, gold, answer, self.model, self.trial, self.epoch)
        return stable_id("imported", *about, *turns)

    def to_run(self) -> Run:
        """Its id stands for its content. An import adds what tells equal runs apart."""
        if not self.steps:
            raise LabError(_("The run of {question!r} has no turns.", question=one_line(self.question, 60)))
        style = self.style
        if style in CLOSED_BOOK and len(self.steps) > 1:
            raise LabError(_("A run of {n} turns cannot have the style {style}.", n=len(self.steps), style=style))
        steps = []
        for number, step in enumerate(self.steps, 1):
            calls = tuple(self._without_verdict(call, number == len(self.steps)) for call in step.tool_calls)
            steps.append(step.but(phase=style, tool_calls=calls))
        status, answer = self._ending()
        if answer and not steps[-1].tool_calls and not steps[-1].message and steps[-1].raw is None:
            steps[-1] = steps[-1].but(tool_calls=(ToolCall.of("Finish", answer),))  # not translated
        run_id = self._content_id(steps, answer)
        from_fever = self.gold in _CLAIM_LABELS and self.index is not None
        model = ModelSpec(backend="imported", name=self.model or UNKNOWN_MODEL)
        setup = self.setup or Setup(model=model, style=style)
        is_whole = self.score in (0, 1)
        # Many conversations open with the same greeting.
        asked = [step.message for step in steps if step.role == "user" and not step.caller]
        is_dialogue = len(asked) > self.question_apart and self.gold is None
        identity = self.identity or (stable_id(self.question, *asked) if is_dialogue else "")
        details = {"identity": identity, "apart": self.question_apart}
        return Run(
            id=run_id,
            question=Question(
                # The id keeps runs whose questions are unknown from being paired with each other.
                text=self.question or f"{NO_QUESTION}, {run_id[:8]})",
                gold=self.gold,
                aliases=self.aliases,
                task=self._task(),
                dataset=self.dataset or ("fever" if from_fever else "custom"),
                index=self.index,
                details={name: value for name, value in details.items() if value},
            ),
            system=self.system,
            tools=self.tools,
            metadata=self.metadata,
            setup=setup.but(model=model, repeat=self.epoch if self.repeat is None else self.repeat),
            steps=tuple(steps),
            status=status,
            answer=answer,
            reward=None if is_whole and self.gold is not None else self.score,
            source_verdict=self.score == 1 if is_whole else self.verdict,
            source_id=self.source_id,
            purpose="batch",
            imported=True,
        )
