"""The room's votes and ballots, and what the host has put on stage. All are documents, so replicas share them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, select

from react_core.common.errors import LabError
from react_core.common.language import _
from react_core.common.storable import plain
from react_core.records.jobs import Job
from react_core.records.labels import Label
from react_core.records.room import Ballot, Place, Stage, Vote
from react_core.store.database import Database, from_json
from react_core.store.documents import DocumentCollection
from react_core.store.labels import insert_label
from react_core.store.schema import documents, jobs
from react_core.trace import Record


class TroublesSeen(Record):
    at: str


VOTES = DocumentCollection("vote", Vote)
BALLOTS = DocumentCollection("ballot", Ballot)
_STAGE = DocumentCollection("stage", Stage)
PLACES = DocumentCollection("place", Place)
TROUBLES_SEEN = DocumentCollection("troubles seen", TroublesSeen)  # not translated


class NoSuchVote(LabError):
    def __init__(self) -> None:
        super().__init__(_("That vote is not in this room. Open the Room page to see the current one."))


def box_of(vote: Vote) -> str:
    """How the names of the ballots begin that the vote's present phase collects."""
    return f"{vote.id}/{'proposed' if vote.phase == 'proposing' else 'cast'}/"


def _in_box(vote: Vote) -> ColumnElement[bool]:
    return (documents.c.kind == BALLOTS.kind) & documents.c.name.startswith(box_of(vote), autoescape=True)


def count_ballots(db: Database, vote: Vote) -> int:
    with db.read() as connection:
        return connection.execute(select(func.count()).where(_in_box(vote))).scalar_one()


def _locked(connection: Connection, kind: str, name: str) -> str | None:
    named = select(documents.c.body).where(documents.c.kind == kind, documents.c.name == plain(name))
    body: str | None = connection.execute(named.with_for_update()).scalar()
    return body


def participants_failures(db: Database) -> list[Job]:
    failed = (from_json(Job, body) for body in db.column(select(jobs.c.body).where(jobs.c.state == "failed")))
    return [job for job in failed if job.role != "owner"]


def stage_of(db: Database) -> Stage:
    return _STAGE.get(db, "") or Stage()


def _change_stage(connection: Connection, change: Callable[[Stage], Stage], by: str) -> None:
    body = _locked(connection, _STAGE.kind, "")
    stage = from_json(Stage, body) if body else Stage()
    _STAGE.put_within(connection, "", change(stage).but(revision=stage.revision + 1), by, replace=True)


def change_stage(db: Database, change: Callable[[Stage], Stage], by: str) -> None:
    with db.write() as connection:
        _change_stage(connection, change, by)


@dataclass(frozen=True)
class HeldVote:
    """A vote that nobody else can change meanwhile, so that a ballot is either counted or refused."""

    vote: Vote
    _connection: Connection

    def ballots(self) -> list[Ballot]:
        """Earliest first."""
        bodies = self._connection.execute(select(documents.c.body).where(_in_box(self.vote))).scalars()
        return sorted((from_json(Ballot, body) for body in bodies), key=lambda ballot: ballot.created_at)

    def take(self, ballot: Ballot) -> None:
        name = box_of(self.vote) + ballot.person
        BALLOTS.remove_within(self._connection, name)  # So that a replaced one has a new time, and counts as a change.
        BALLOTS.put_within(self._connection, name, ballot, ballot.person, replace=False)

    def become(self, vote: Vote, by: str, labels: Sequence[Label] = ()) -> Vote:
        for label in labels:
            insert_label(self._connection, label)
        VOTES.put_within(self._connection, vote.id, vote, by, replace=True)
        _change_stage(self._connection, lambda stage: stage, by)
        return vote


@contextmanager
def holding(db: Database, vote_id: str) -> Iterator[HeldVote]:
    with db.write() as connection:
        if (body := _locked(connection, VOTES.kind, vote_id)) is None:
            raise NoSuchVote
        yield HeldVote(from_json(Vote, body), connection)
