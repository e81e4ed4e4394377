"""A room's votes and ballots, and where the host has sent it."""

from typing import Literal

from pydantic import Field

from react_core.trace import EditableField, Record, now

VoteKind = Literal["label", "action", "edit"]


Phase = Literal["proposing", "open", "revealed"]


class Vote(Record):
    """Holds nothing that a participant may not see: the tally is empty until the reveal."""

    id: str
    kind: VoteKind
    run_id: str
    turn: int | None = None
    field: EditableField | None = None
    phase: Phase = "open"
    proposals: tuple[str, ...] = ()
    """The edits to choose from, earliest first."""
    tally: tuple[tuple[str, int], ...] = ()
    """Most votes first."""
    created_at: str = Field(default_factory=now)

    @property
    def total(self) -> int:
        return sum(count for _, count in self.tally)


class Ballot(Record):
    """One person's choice, or the edit that they propose."""

    person: str
    choice: str
    assisted: bool = False
    created_at: str = Field(default_factory=now)


class Destination(Record):
    kind: Literal["run", "lesson", "vote"]
    id: str
    part: int | None = None
    """Of a lesson, counting from 1."""


class AnswerChart(Record):
    """The class's answers to one check of a lesson, for the projector."""

    kind: Literal["chart"] = "chart"
    id: str
    part: int
    solved: bool = False
    """Whether the right answer is marked."""


class Lead(Record):
    """How far the host has taken the run that the room was sent to."""

    sending: int
    root: str
    run: str
    turns: int | None = None
    """While the host replays it, how many are on show."""


class Place(Record):
    """Where a participant is in the lessons."""

    lesson: str
    part: int


class Stage(Record):
    sent_to: Destination | None = None
    sendings: int = 0
    projected: Destination | AnswerChart | None = None
    projected_turns: int | None = None
    lead: Lead | None = None
    """It outlasts a vote, which leaves people where they are."""
    lesson: str | None = None
    """The last that the room was sent to."""
    gold_hidden: bool = False
    """From the projector, and from those who follow the host."""
    revision: int = 0
    """Grows with every change to the stage or to a vote. Ballots leave it alone, so they redraw nobody's page."""
