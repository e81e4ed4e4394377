"""What trace/turns.js draws. The browser's types are generated from these."""

from typing import Any, Literal

from react_core.records.labels import TurnNote
from react_core.trace import EditableField, Outcome, Record, Requirement, Role, Source

PieceKind = Literal["", "ins", "del", "gold", "fact"]
Pieces = list[tuple[PieceKind, str]]
"""A text, cut where its marking changes."""


class FieldView(Record):
    key: str
    kind: EditableField
    name: str
    call: int
    editable: bool
    pieces: Pieces
    edited: bool
    unsent: int
    """Characters that are sent only when the reader asks for them."""
    flag: str = ""
    source: Source | None = None
    note: str = ""
    tool: str = ""
    """The tool's own name, on a call that has one and on its result."""
    arguments: str = ""
    """As JSON, to be shown in place of the action."""
    gloss: str = ""
    """A lesson's translation, to stand under the text."""


class Speaker(Record):
    name: str
    to: str
    place: int
    """Among the run's agents. It picks the colour."""


class Nest(Record):
    """The turns of one call to a sub-agent."""

    key: str
    title: str
    caller: int
    first: int
    turns: int


class ToolView(Record):
    name: str
    agent: str
    takes: str
    description: str
    schema_text: str


class MetadataView(Record):
    glimpse: str
    text: str
    cut: bool


class SampleView(Record):
    thought: str
    answer: str | None


class VotesView(Record):
    tally: list[tuple[str, int]]
    total: int
    tied: bool
    samples: list[SampleView]


class TurnView(Record):
    key: str
    number: int
    """Its place in the run, from 1. The opening is 0."""
    name: str
    """Its number in the prompt."""
    fields: list[FieldView]
    votes: VotesView | None
    tags: list[str]
    signs: list[str]
    problems: list[str]
    discarded: str
    usage: str
    calls: int
    role: Role
    speaker: Speaker | None
    nests: list[Nest]
    """Outermost first."""
    gist: str
    """Empty in the paper's runs."""


class Dissent(Record):
    """Our own verdict, where the source's stands in its place and differs."""

    scorer: str
    outcome: Outcome


class Handover(Record):
    after: int
    text: str


class RunView(Record):
    id: str
    parent_id: str | None
    noun: str
    question: str
    question_gloss: str
    gold: str | None
    aliases: list[str]
    answer: str | None
    outcome: Outcome
    scorer: str
    dissent: Dissent | None
    ending: str
    refused: bool
    f1: float | None
    reward: float | None
    requirements: list[Requirement]
    done: bool
    style: str
    model: str
    tags: list[str]
    usage: str
    opening: TurnView | None
    """The system prompt and the first message. The paper's runs have none."""
    tools: list[ToolView]
    metadata: MetadataView | None
    turns: list[TurnView]
    next_name: str
    context: str
    scene: str
    sparse: bool
    pending: TurnView | None
    asking: str | None
    repeatable: bool
    retriable: bool
    handover: Handover | None


class ModeView(Record):
    id: str
    title: str
    definition: str
    key: str
    colour: str
    fitting: bool
    """False for a label that is meant for the other outcome."""


class LabelView(Record):
    label: str | None
    step: int | None
    note: str
    turn_notes: list[TurnNote]
    secondary: list[str]
    skipped: bool


class CallView(Record):
    """What the model saw, and what it sent back."""

    run: str
    turn: int
    name: str
    number: int
    calls: int
    parts: list[tuple[str, str]]
    cut: int
    stop: list[str]
    reply: str
    facts: list[str]
    sent: dict[str, Any]
    notes: list[str]
