"""The records that everything else passes around. All are immutable."""

import hashlib
import json
import re
import secrets
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)
from pydantic_core import from_json

from react_core.common.language import _
from react_core.common.plain_values import plain_values
from react_core.common.remarks import RemarkOrText
from react_core.common.run_json import as_fields, as_line, version_problem
from react_core.scoring.answer_match import as_typed
from react_core.scoring.scorers import ANSWER_MATCH, EXACT_MATCH, PAPER_DATASETS, Scorer, normalise

Status = Literal["running", "paused", "needs_input", "finished", "limit", "no_answer", "refused"]
Outcome = Literal["right", "wrong", "unscored", "open"]
Purpose = Literal["batch", "interactive", "fork", "diagnosis"]
EditableField = Literal["thought", "action", "observation", "message", "system"]
Mark = Literal["typed", "ungrounded", "function", "log"]
Role = Literal["agent", "user", "system"]
State = dict[str, Any]

NO_QUESTION = "(Question not in the log"  # not translated
"""Opens the text that stands in for one."""
FINE_TUNED = "fine-tuned"
"""A tuned model's variant."""

_LOOSE_SPACE = re.compile(r"(?<=\W) | (?=\W)")


def new_id() -> str:
    return secrets.token_hex(8)


def stable_id(*parts: object) -> str:
    """The same id for the same parts, so that doing a thing twice stores it once."""
    return hashlib.sha256("\x1f".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def question_key(text: str) -> str:
    """Pairs runs of one question across files that differ in case, spacing, typography or the closing mark."""
    typed = as_typed(text).casefold()
    return stable_id(_LOOSE_SPACE.sub("", typed).rstrip(".?") or typed)


def _if_set(default: Any) -> Any:
    """A field that is written only where it is used, so that the paper's runs are stored without it."""
    return Field(default, exclude_if=lambda value: value == default)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Fact(Record):
    """A sentence that the answer rests on."""

    title: str
    sentence: str
    paragraph: str = ""


class Question(Record):
    text: str
    gold: str | None = None
    aliases: tuple[str, ...] = ()
    """Other answers that are right too."""
    task: str = "qa"
    dataset: str = "custom"
    index: int | None = None
    typed: bool = False
    """A person's own, which only borrows the dataset's wiki."""
    kind: str = ""
    """Bridge or comparison, or the type of a game."""
    facts: tuple[Fact, ...] = ()
    details: dict[str, Any] = Field(default_factory=dict)
    """What the task's environment needs to set the scene. An `identity` tells apart problems that are worded alike."""

    @property
    def key(self) -> str:
        identity = self.details.get("identity")
        return stable_id(self.task, identity) if identity else question_key(self.text)

    @property
    def split_key(self) -> str:
        """Wordings that differ only in articles or plain punctuation fall on one side of a split."""
        return self.key if "identity" in self.details else stable_id(normalise(self.text) or self.text)

    @property
    def benchmark(self) -> str | None:
        """The paper's dataset that it is from, if any."""
        return None if self.typed else PAPER_DATASETS.get(self.dataset)

    @property
    def scorer(self) -> Scorer:
        return EXACT_MATCH if self.benchmark else ANSWER_MATCH

    @property
    def golds(self) -> tuple[str, ...]:
        return () if self.gold is None else (self.gold, *self.aliases)

    def accepts(self, answer: str | None) -> bool:
        return answer is not None and any(self.scorer.matches(answer, gold) for gold in self.golds)


class Prompt(Record):
    instruction: str
    examples: str
    actions: tuple[str, ...] = ()
    """The actions that the prompt offers."""
    later_thoughts: bool = True
    """False when all the reasoning belongs in the first turn."""
    spelling: str = ""
    """How turns are written, for a task that has several ways."""
    trained: bool = _if_set(False)
    """A fine-tuned model's. It has no examples, so it is of no use to another model."""


class Tuning(Record):
    """What `react-lab train` taught a model."""

    id: str
    """Differs with the data and the settings, where a folder's name may not."""
    base: str
    """The name of the model that it began as."""
    style: str
    prompts: tuple[tuple[str, Prompt], ...]
    """Each after the name of its task."""


class ModelSpec(Record):
    """Names a model. It never holds a key."""

    backend: str
    name: str
    base_url: str | None = None
    tuning: Tuning | None = _if_set(None)

    @property
    def title(self) -> str:
        """A tuned model goes by its folder's last part. Results tell two of one title apart by their training."""
        return re.split(r"[/\\]", self.name)[-1] if self.tuning else self.name


class Setup(Record):
    """The choices that make a run, apart from its question."""

    model: ModelSpec
    style: str = "react"
    prompt: str = "default"
    wiki: str | None = None
    """`offline`, `live`, a language code or an API URL. None takes the dataset's default."""
    max_steps: int | None = None
    samples: int = 21
    """How many answers CoT-SC draws."""
    temperature: float = 0.0
    repeat: int = 0
    salt: str = ""
    """A new salt gets fresh replies in place of cached ones."""
    without: tuple[str, ...] = ()
    """Tools that are switched off."""

    @property
    def variant(self) -> str:  # not translated: it is stored, and `variant_title` shows it.
        """What sets these runs apart from plain ones of the same style and model."""
        parts = [self.prompt if self.prompt != "default" else "", f"{self.max_steps} turns" if self.max_steps else ""]
        parts += [f"no {tool}" for tool in self.without] + [FINE_TUNED] * bool(self.model.tuning)
        return ", ".join(part for part in parts if part)


class ToolUse(Record):
    """A native tool call, as the model made it."""

    id: str
    name: str
    arguments: str


class Reply(Record):
    text: str
    ending: Literal["stop", "length", "refusal"] = "stop"
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int = 0
    seconds: float = 0.0
    sent: dict[str, Any] = Field(default_factory=dict)
    """The settings that really went to the model."""
    notes: tuple[RemarkOrText, ...] = ()
    """Such as a setting that could not be sent."""
    tool_uses: tuple[ToolUse, ...] = ()
    thinking: tuple[dict[str, Any], ...] = ()
    """The provider's thinking blocks, which have to be sent back unchanged."""
    origin: Literal["live", "cached", "recorded"] = "live"
    hidden_thinking: bool = False
    """The model reasoned outside the trace, and could not be told not to."""
    refusal_category: str = ""


class Aside(Record):
    """What a tool asks of the model, apart from the run's prompt and history."""

    instruction: str
    question: str
    cue: str = _if_set("")
    stop: tuple[str, ...] = _if_set(())


class ModelCall(Record):
    """One request and its reply. The rest of the request is the run's prompt and the turns before."""

    model: ModelSpec
    cue: str
    stop: tuple[str, ...]
    max_tokens: int
    temperature: float
    sample: str
    reply: Reply
    discarded: str = ""
    """What the model wrote past its turn. It stays out of the history."""
    aside: Aside | None = None
    """The whole request, for a call that a tool made."""


class Source(Record):
    title: str
    url: str | None = None


class ToolSchema(Record):
    """A tool, as a log says that it was offered."""

    name: str
    description: str = ""
    parameters: dict[str, Any] = Field(default_factory=dict)
    """A JSON schema."""
    agent: str = _if_set("")
    """The sub-agent that has it. Empty for the run's own agent."""


class ToolCall(Record):
    action: str
    """As it is stored and shown: `Search[Oslo]`, or a game's plain command. Read it by `name` and `argument`."""
    observation: str | None = None
    """None for an action that ends the run, or that has yet to be carried out."""
    rejected: bool = False
    source: Source | None = None
    note: str = ""
    """For the reader, not for the model."""
    id: str = ""
    mark: Mark | None = None
    """Where the observation came from, if not from the run's own environment: a person typed it, a model wrote it
    from memory, the user's own function gave it, or a fork took it from its log."""
    tool: str = _if_set("")
    """The tool's name, letter for letter, where the call is known as more than its action. Read it by `name`."""
    arguments: dict[str, Any] | str | None = _if_set(None)
    """Beside `tool`: by name, or the model's text where that is no JSON object."""
    in_text: bool = _if_set(False)
    """Beside `tool`: it was read out of `Step.raw`, from a code fence or a tag, and is no native call."""
    failed: bool = _if_set(False)
    """The tool ran and reported an error. A call that was not fit to run is `rejected`."""

    @classmethod
    def of(cls, name: str, argument: object) -> Self:
        return cls(action=f"{name}[{argument}]")

    @classmethod
    def to(cls, tool: str, arguments: dict[str, Any] | str, **fields: Any) -> Self:
        """A call with structured arguments. Its action has a lone argument bare, and several as JSON."""
        lone = next(iter(arguments.values()), "") if isinstance(arguments, dict) and len(arguments) <= 1 else arguments
        written = lone.strip() if isinstance(lone, str) else json.dumps(lone, ensure_ascii=False)
        return cls.model_validate({"action": f"{tool}[{written}]", "tool": tool, "arguments": arguments} | fields)

    def _parts(self) -> tuple[str, str]:
        """The outer brackets count, whatever others the argument holds."""
        name, _unused, rest = self.action.strip().partition("[")
        return (name, rest[:-1]) if name and rest.endswith("]") else ("", self.action)

    @property
    def name(self) -> str:
        """Empty for an action that has no `tool` and is not written `name[argument]`."""
        return self.tool or self._parts()[0]

    @property
    def argument(self) -> str:
        """The whole action, where it has no name."""
        return self._parts()[1]

    @property
    def named_arguments(self) -> dict[str, Any] | str:
        """`arguments`, or for a plain action its one argument as `input`, unless that is a JSON object."""
        if self.arguments is not None:
            return self.arguments
        if self.answer is None and self.argument.startswith("{"):
            with suppress(ValueError):
                return dict(from_json(self.argument, allow_inf_nan=False))
        return {"input" if self.answer is None else "answer": self.argument}

    @property
    def answer(self) -> str | None:
        """The argument of an action written `Finish[...]`, whatever its `tool`. None for any other."""
        name, argument = self._parts()
        return argument if name.lower() == "finish" else None


class Sample(Record):
    thought: str
    answer: str | None


class Edit(Record):
    """New text for one field of a turn. Turn 0 has two: `system`, and the question as `message`."""

    field: EditableField
    text: str
    call: int = 0
    """Which of the turn's tool calls is meant."""


class Change(Record):
    """Marks a field whose text is not the original."""

    field: EditableField
    before: str
    call: int = 0


class Caller(Record):
    """The call that started a sub-agent."""

    turn: int
    """An earlier turn of the same run, from 1."""
    call: int = 0
    """Which of that turn's tool calls, from 0."""


class Step(Record):
    """One turn: an agent's thought, words and calls with their results, or one message of a user or the system."""

    phase: str = "react"
    """The simple style that this turn belongs to; a hybrid has two."""
    thought: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    samples: tuple[Sample, ...] = ()
    calls: tuple[ModelCall, ...] = ()
    format_error: str | None = None
    changes: tuple[Change, ...] = ()
    typed: bool = False
    """A person played the model."""
    state: State | None = None
    """The environment after this turn. Imported turns have none."""
    role: Role = _if_set("agent")
    """A user's or the system's turn has a `message` and no thought or call. It is never an observation."""
    speaker: str = _if_set("")
    """Its name, where a log has several agents or users."""
    message: str = _if_set("")
    """What it says to another. An agent's reasoning, and a remark that only leads up to its call, are its `thought`."""
    to: str = _if_set("")
    """The named agent that the message is for, if the log says. A named agent's system prompt is such a message."""
    raw: str | None = _if_set(None)
    """The text of the agent's message as logged, where `message or thought` is not that. Read it by `written`."""
    caller: Caller | None = _if_set(None)
    """Set on every turn inside a sub-agent, its system prompt and its task included."""

    @property
    def written(self) -> str:
        """The text to send back to a model, beside the turn's native calls."""
        return (self.message or self.thought) if self.raw is None else self.raw

    @property
    def texts(self) -> tuple[str | None, ...]:
        """What it says, as ids are made of it. For a turn with no message this must never change."""
        said = (self.role, self.speaker, self.message) if self.message else ()
        return (self.thought, self.action, self.observation, *said)

    @property
    def action(self) -> str | None:
        return "\n".join(call.action for call in self.tool_calls) if self.tool_calls else None

    @property
    def observation(self) -> str | None:
        seen = [call.observation for call in self.tool_calls if call.observation is not None]
        return "\n".join(seen) if seen else None

    @property
    def answer(self) -> str | None:
        return next((call.answer for call in self.tool_calls if call.answer is not None and not call.rejected), None)

    @property
    def ready(self) -> bool:
        """Whether a turn that has begun needs nothing more from the model."""
        return self.typed or bool(self.tool_calls or self.message)

    @property
    def broke_format(self) -> bool:
        return self.format_error is not None or any(call.rejected for call in self.tool_calls)


class Requirement(Record):
    """One of the things that a reward was made of."""

    kind: str
    """Results are counted by it."""
    text: str
    met: bool


class Branch(Record):
    """Where a fork leaves its parent."""

    parent_id: str
    root_id: str
    turn: int
    """The first turn that differs; 0 for the system prompt or the question."""
    field: EditableField | None = None
    """None when the run was continued without an edit."""


class Run(Record):
    """Turn n is `steps[n - 1]`, whoever speaks in it. Turn 0 is the opening: the system prompt and the question,
    which is the user's first message and is not repeated as a step.

    A sub-agent's turns stand in `steps` like any others, straight after the turn that called it, and name their
    `caller`. So every message has a number that a label can blame.
    """

    id: str = Field(default_factory=new_id)
    question: Question
    setup: Setup
    prompts: dict[str, Prompt] = Field(default_factory=dict)
    """By phase."""
    system: str = _if_set("")
    """The system prompt of the log that it comes from. Later system messages are turns."""
    tools: tuple[ToolSchema, ...] = _if_set(())
    """The tools that the log offered."""
    metadata: dict[str, Any] = _if_set({})
    """All else that the log says about the run, as JSON. Runs are filtered and grouped by its short, plain values."""
    changes: tuple[Change, ...] = _if_set(())
    """A fork's edits to turn 0."""
    log: tuple[Step, ...] = _if_set(())
    """In a fork that goes on with a log's own prompt: that log's turns, to answer the same calls from."""
    steps: tuple[Step, ...] = ()
    pending: Step | None = None
    """A turn that has begun: an edited thought, or an action that waits to be carried out."""
    status: Status = "running"
    answer: str | None = None
    """A Finish's argument, or the agent's last `message`; a conversation needs no Finish."""
    reward: float | None = None
    """From 0 to 1, where the environment or an imported log gives the score in place of a gold answer."""
    source_verdict: bool | None = None
    """Whether the log that it was imported from calls it right. That outranks our scorer."""
    source_id: str = ""
    """What that log calls it. Its trial there is `setup.repeat`."""
    trained_on: bool = _if_set(False)
    """Its model was fine-tuned on this question, so nothing scores it."""
    requirements: tuple[Requirement, ...] = ()
    handover: RemarkOrText | None = None
    """Why a hybrid moved to its second style."""
    outage: str | None = None
    asking: str | None = None
    """What a person is asked for, while the run needs input."""
    batch: str | None = None
    purpose: Purpose = "interactive"
    branch: Branch | None = None
    recorded: bool = False
    """Shipped with the app."""
    imported: bool = False
    created_by: str = ""
    created_at: str = Field(default_factory=now)

    @model_validator(mode="before")
    @classmethod
    def _read(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "format_version" not in given:
            return given
        if problem := version_problem(given):
            raise ValueError(problem)
        try:
            return as_fields(given)
        except (KeyError, TypeError) as error:
            raise ValueError(_("The record is not whole ({error}). Export it again.", error=error)) from error

    @model_serializer(mode="wrap", when_used="json")
    def _write(self, fields_of: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
        """Only a whole run makes a line."""
        some = info.include or info.exclude or info.exclude_defaults or info.exclude_unset or info.exclude_none
        return fields_of(self) if some else self._line(fields_of(self))

    def _line(self, fields: dict[str, Any]) -> dict[str, Any]:
        for place, (step, body) in enumerate(zip(self.steps, fields["steps"], strict=True)):
            for call, each in zip(step.tool_calls, body["tool_calls"], strict=True):
                each |= {"name": call.name, "arguments": each.get("arguments", call.named_arguments)}
            said = {"role": step.role, "message": step.message, "thought": step.thought}
            fields["steps"][place] = said | {"action": step.action, "observation": step.observation} | body
        score = {"em": None if self.em is None else int(self.em), "f1": self.f1, "scored_by": self.scored_by}
        return as_line(fields, score | {"parent_id": self.branch.parent_id if self.branch else None})

    def _repr_html_(self) -> str:
        """For notebooks."""
        from react_core.common.notebook import trace_html

        return trace_html(self)

    @property
    def plain_metadata(self) -> dict[str, str]:
        """What it can be filtered and grouped by."""
        return plain_values(self.metadata)

    @property
    def has_opening(self) -> bool:
        """Turn 0 is shown and can be blamed in a run with more than the paper's thoughts, actions and observations."""
        told = any(step.message or step.speaker or step.caller for step in self.steps)
        named = self.imported and any(call.tool for step in self.steps for call in step.tool_calls)
        return told or named or bool(self.system or self.tools)

    @property
    def first_message(self) -> str:
        """The question. Empty where that does not open the log, whose user's messages are then all turns."""
        is_asked = any(step.role == "user" and step.caller is None for step in self.log or self.steps)
        is_apart = self.question.details.get("apart") and (is_asked or self.question.text.startswith(NO_QUESTION))
        return "" if is_apart else self.question.text

    @property
    def last_turn(self) -> int:
        """The number of the agent's own last turn, which a user's or a sub-agent's may follow."""
        own = (turn for turn, step in enumerate(self.steps, 1) if step.role == "agent" and step.caller is None)
        return max(own, default=len(self.steps))

    @property
    def done(self) -> bool:
        return self.status not in ("running", "paused", "needs_input")

    @property
    def root_id(self) -> str:
        return self.branch.root_id if self.branch else self.id

    @property
    def main_steps(self) -> list[Step]:
        """The conversation itself, without what went on inside sub-agents."""
        return [step for step in self.steps if step.caller is None]

    def callers_of(self, step: Step) -> list[Caller]:
        """The calls that a turn is inside, innermost first."""
        found: list[Caller] = []
        while step.caller and 0 < step.caller.turn < (found[-1].turn if found else len(self.steps) + 1):
            found.append(step.caller)
            step = self.steps[step.caller.turn - 1]
        return found

    @property
    def own_verdict(self) -> bool | None:
        """What our scorer makes of its answer. None while it is open, or with no gold answer."""
        return self.question.accepts(self.answer) if self.done and self.question.golds and not self.trained_on else None

    @property
    def scored_by(self) -> str | None:
        """A key of SCORER_TITLES. None when there is nothing to score it by."""
        if self.trained_on:
            return None
        if self.source_verdict is not None:
            return "source"
        if self.question.golds:
            return self.question.scorer.name
        return None if self.reward is None else "reward"

    @property
    def em(self) -> bool | None:
        """Whether the run is right; None while it is open, or when there is nothing to score it by."""
        if not self.done or self.trained_on:
            return None
        if self.source_verdict is not None:
            return self.source_verdict
        return self.own_verdict if self.question.golds or self.reward is None else self.reward >= 1

    @property
    def f1(self) -> float | None:
        if self.own_verdict is None:
            return None
        return max(self.question.scorer.f1(self.answer or "", gold) for gold in self.question.golds)

    @property
    def outcome(self) -> Outcome:
        if not self.done:
            return "open"
        right = self.em
        return "unscored" if right is None else "right" if right else "wrong"

    @property
    def touched(self) -> bool:
        """Forked, played or answered by a person, and so left out of accuracy figures."""
        answered = any(call.mark == "typed" for step in self.steps for call in step.tool_calls)
        return self.branch is not None or answered or any(step.typed or step.changes for step in self.steps)

    @property
    def refusal(self) -> str:
        """The category that the provider gave, if the run ended in a refusal."""
        return self.calls[-1].reply.refusal_category if self.status == "refused" and self.calls else ""

    @property
    def calls(self) -> list[ModelCall]:
        return [call for step in self.steps for call in step.calls]
