"""What the run view's route and its browser code say to each other."""

from pages.components.trace.records import LabelView, ModeView, RunView
from react_core.services.changes import States
from react_core.trace import ModelSpec, Outcome, Question, Record, Setup


class Choices(Record):
    """What the page's pickers have chosen to go on with."""

    model: ModelSpec
    wiki: str | None


class Draft(Record):
    """A run that has yet to begin."""

    question: Question
    setup: Setup


class ColumnSource(Record):
    """What a column shows. The page signs the choices and the draft, so the browser cannot make up its own."""

    run: str
    draft: str
    """Empty where there is a run."""
    choices: str


class BranchView(Record):
    id: str
    parent: str | None
    field: str | None
    turn: str
    outcome: Outcome
    answer: str | None
    model: str


class MoveView(Record):
    """What a person has to type for the next turn."""

    thinks: bool
    actions: list[str]
    choices: list[str]


class DownloadView(Record):
    name: str
    size: str
    topic: str | None
    """None for a participant, since the host downloads."""


class RecordedEdit(Record):
    turn: int
    title: str
    text: str


class LabelSlotView(Record):
    study: str
    title: str
    modes: list[ModeView]
    mine: LabelView | None


class Parting(Record):
    """Where a fork leaves the related run beside it."""

    turn: int
    text: str


class ColumnView(Record):
    run: RunView
    root: str
    """The id of the run that it and its forks began as."""
    states: States
    """The event stream's topics that this view rests on, as they stood when it was made."""
    job_topic: str
    outage: str | None
    missing: str | None
    person: bool
    move: MoveView | None
    from_log: bool
    """It goes on with the prompt and tools of another agent's log."""
    logged_reply: str | None
    """While the run waits for its user: what the log's user said next, or nothing."""
    can_continue: bool
    """It has ended, but only as a conversation does."""
    model: str
    """The one that takes the next turn."""
    wiki: str
    download: DownloadView | None
    family: list[BranchView]
    recorded_edits: list[RecordedEdit]
    label_slots: list[LabelSlotView]
    label_title: str
    summary: str
    own_question: bool
    shared: int
    """How many turns all columns have in common."""
    parting: Parting | None
