"""The workshop's room: its code, its links, its model and its budgets. All of it is stored, so replicas share it."""

import secrets

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.services.lab import Lab
from react_core.services.runs.settings import chosen_model
from react_core.store.budgets import balance, totals
from react_core.store.database import Database
from react_core.store.documents import DocumentCollection
from react_core.store.room import change_stage
from react_core.trace import ModelSpec, Record

CODE_LETTERS = "ACDEFHJKMNPRTUVWXY3479"
"""None that can be mistaken for another from the back of a room."""
CODE_LENGTH = 8
MOST_CALLS = 1_000_000
ROOM_CALLS = "calls:room"


class Budgets(Record):
    """How many requests participants may send to the model. Replies that are already stored cost nothing."""

    person: int = 150
    room: int = 2000


class Room(Record):
    """What everyone in the room may know."""

    code: str
    address: str
    model: ModelSpec
    budgets: Budgets


class Person(Record):
    name: str
    joined_at: str


class CallsUsed(Record):
    """In calls, with those that are under way."""

    used: int
    limit: int

    @property
    def left(self) -> int:
        return max(self.limit - self.used, 0)


class RoomAccess(Record):
    code: str
    host_secret: str
    address: str


ROOM_ACCESS = DocumentCollection("door", RoomAccess)
PEOPLE = DocumentCollection("person", Person)
# not translated
_BUDGETS = DocumentCollection("room budgets", Budgets)

# Kept by the process and not stored, so that a command on the same database can neither open nor end the workshop.
_hosted: set[Database] = set()


def _fresh_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _unused in range(CODE_LENGTH))


def open_room(lab: Lab, address: str = "http://127.0.0.1:8501") -> Room:
    """From now on this process serves a workshop at `address`. A restart keeps the code, the links and the people."""
    lab.require_owner(N_("open the room"))
    fresh = RoomAccess(code=_fresh_code(), host_secret=secrets.token_urlsafe(24), address=address)
    ROOM_ACCESS.put(lab.db, "", fresh, lab.user, replace=False)
    ROOM_ACCESS.put(lab.db, "", room_access(lab.db).but(address=address.rstrip("/")), lab.user)
    _hosted.add(lab.db)
    return _room(lab)


def in_workshop(db: Database) -> bool:
    return db in _hosted


def room_access(db: Database) -> RoomAccess:
    if (stored_access := ROOM_ACCESS.get(db, "")) is None:
        raise LabError(_("No workshop is open. Start one with: react-lab serve --workshop"))
    return stored_access


def budgets_of(db: Database) -> Budgets:
    return _BUDGETS.get(db, "") or Budgets()


def _room(lab: Lab) -> Room:
    stored_access = room_access(lab.db)
    return Room(
        code=stored_access.code, address=stored_access.address, model=chosen_model(lab), budgets=budgets_of(lab.db)
    )


def current_room(lab: Lab) -> Room | None:
    """None outside a workshop."""
    return _room(lab) if in_workshop(lab.db) else None


def join_link(lab: Lab) -> str:
    stored_access = room_access(lab.db)
    return f"{stored_access.address}/?code={stored_access.code}"


def host_link(lab: Lab) -> str:
    """A secret: whoever opens it is the host."""
    lab.require_owner(N_("see the host's link"))
    stored_access = room_access(lab.db)
    return f"{stored_access.address}/?host={stored_access.host_secret}"


def change_code(lab: Lab) -> None:
    """Those who have joined stay in."""
    lab.require_owner(N_("change the code"))
    ROOM_ACCESS.put(lab.db, "", room_access(lab.db).but(code=_fresh_code()), lab.user)
    change_stage(lab.db, lambda stage: stage, lab.user)  # The projector may be showing the old one.


def people(lab: Lab) -> list[Person]:
    """The participants, in the order they joined."""
    return list(PEOPLE.all(lab.db).values())


def set_budgets(lab: Lab, budgets: Budgets) -> None:
    lab.require_owner(N_("set the budgets"))
    if not all(0 <= calls <= MOST_CALLS for calls in (budgets.person, budgets.room)):
        raise LabError(_("A budget must be between 0 and {most_calls:,} calls.", most_calls=MOST_CALLS))
    _BUDGETS.put(lab.db, "", budgets, lab.user)


def calls_key(name: str) -> str:
    return f"calls:person:{name}"


def spending(lab: Lab, name: str | None = None) -> CallsUsed:
    """One participant's, or with no name the whole room's. The host's own calls are not counted."""
    if name not in (None, lab.user):
        lab.require_owner(N_("see what others have spent"))
    budgets = budgets_of(lab.db)
    key, limit = (ROOM_CALLS, budgets.room) if name is None else (calls_key(name), budgets.person)
    used = balance(lab.db, key)
    return CallsUsed(used=used.spent + used.held, limit=limit)


def everyones_spending(lab: Lab) -> dict[str, CallsUsed]:
    """By name, in the order they joined."""
    lab.require_owner(N_("see what others have spent"))
    used, limit = totals(lab.db, calls_key("")), budgets_of(lab.db).person
    return {each.name: CallsUsed(used=used.get(calls_key(each.name), 0), limit=limit) for each in people(lab)}
