"""Who a browser is. It proves that with a ticket, a random text kept in a cookie, and never with a name."""

import hashlib
import re
import secrets
import time
from dataclasses import replace

from react_core.common.errors import LabError, NotAllowed
from react_core.common.language import N_, _
from react_core.common.names import person_key, same_person
from react_core.models.registry import PERSON
from react_core.services.lab import Lab, check_name
from react_core.services.runs.settings import chosen_model, set_playing
from react_core.services.workshop.access import PEOPLE, Person, in_workshop, room_access
from react_core.store import budgets
from react_core.store.annotators import known_as
from react_core.store.documents import DocumentCollection
from react_core.store.people import join_names, labelled_and_hinted, names_in_use
from react_core.trace import Record, now

TICKET_COOKIE = "react_lab_ticket"
WRONG_CODES_A_MINUTE = 10
CLAIMANT = "claimant"
"""The role of a stranger who waits for the host's word. It may hear that the word has come, and nothing else."""


class NameTaken(LabError):
    """By a participant, so the host can give it back to them."""


class Claim(Record):
    """A browser's request for the name of someone who has joined."""

    name: str
    number: str
    """On both screens, so that the host can tell this browser from another that asks for the same name."""
    refused: bool = False


class _Holder(Record):
    name: str
    role: str


class _Name(Record):
    name: str
    earlier: tuple[str, ...] = ()


_TICKETS = DocumentCollection("ticket", _Holder)
# not translated
_OWN_NAMES = DocumentCollection("own name", _Name)
CLAIMS = DocumentCollection("claim", Claim)


def new_ticket() -> str:
    return secrets.token_urlsafe(24)


def is_ticket(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(r"[\w-]{32}", text, re.ASCII))


def _digest(ticket: str) -> str:
    """Tickets are stored as digests, so that a copy of the database is nobody's identity."""
    return hashlib.sha256(ticket.encode(errors="replace")).hexdigest()


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(_digest(given), _digest(secret))


def _is_participant(lab: Lab, name: str) -> bool:
    return PEOPLE.get(lab.db, person_key(name)) is not None


def _typed(lab: Lab, ticket: str | None) -> _Name | None:
    """The first release let a host take a participant's name."""
    typed = _OWN_NAMES.get(lab.db, _digest(ticket)) if ticket else None
    return typed if typed and not _is_participant(lab, typed.name) else None


def own_name(lab: Lab, ticket: str | None) -> str | None:
    """The name that an owner has typed in this browser."""
    typed = _typed(lab, ticket)
    return typed.name if typed else None


def _as_owner(lab: Lab, typed: _Name | None) -> Lab:
    return replace(lab.as_user(typed.name), went_by=(lab.user, *typed.earlier)) if typed else lab


def _owners_names(lab: Lab) -> list[str]:
    return [lab.user, *(name for typed in _OWN_NAMES.all(lab.db).values() for name in (typed.name, *typed.earlier))]


def _checked(lab: Lab, name: str) -> str:
    """As the lab already spells it."""
    name = known_as(lab.db, lab.as_user(name).user)
    if _is_participant(lab, name):
        raise LabError(_("{name} has joined the room, and that name is theirs alone. Type another.", name=name))
    return next((known for known in _owners_names(lab) if same_person(known, name)), name)


def unnamed_work(lab: Lab, ticket: str | None, name: str) -> tuple[int, int]:
    """How many runs were labelled, and how many hinted at, under the account's name that this browser would leave.

    Every browser without a name shares that one, so only the person can say whether the work is theirs.
    """
    name, now_called = _checked(lab, name), own_name(lab, ticket) or lab.user
    leaves = same_person(now_called, lab.user) and not same_person(name, lab.user)
    return labelled_and_hinted(lab.db, lab.user) if leaves else (0, 0)


def keep_name(lab: Lab, ticket: str | None, name: str, *, with_unnamed_work: bool = False) -> Lab:
    """`lab` is the server's own. The browser keeps its runs, its lesson answers and whether it plays the model."""
    name, before = _checked(lab, name), _as_owner(lab, _typed(lab, ticket))
    if with_unnamed_work:
        join_names(lab.db, lab.user, name)
    typed = _Name(name=name, earlier=before.names)
    if ticket:
        _OWN_NAMES.put(lab.db, _digest(ticket), typed, name)
    named = _as_owner(lab, typed)
    set_playing(named, on=chosen_model(before, person=True) == PERSON)
    return named


def identify(lab: Lab, ticket: str | None) -> Lab | None:
    """The lab as this browser may use it. None for a stranger at a workshop. `lab` is the server's own."""
    if in_workshop(lab.db):
        holder = _TICKETS.get(lab.db, _digest(ticket)) if ticket else None
        if holder is None:
            return None
        if holder.role != "owner":
            return Lab(lab.db, holder.name, holder.role)
    return _as_owner(lab, _typed(lab, ticket))


def admit_host(lab: Lab, secret: str) -> str | None:
    """A new ticket, if the secret is right. It is too long to guess, so there is no limit to lock the host out."""
    if not _same(secret, room_access(lab.db).host_secret):
        return None
    ticket = new_ticket()
    _TICKETS.put(lab.db, _digest(ticket), _Holder(name=lab.user, role="owner"), lab.user)
    return ticket


def admit(lab: Lab, name: str, ticket: str | None = None) -> tuple[Lab, str]:
    """The new participant's lab, and their ticket. Labels and runs belong to names, so no name is given out twice."""
    lab.require_owner(N_("let someone in"))
    name, ticket = check_name(name, "A person"), ticket or new_ticket()
    taken = person_key(name) in map(person_key, {*_owners_names(lab), *names_in_use(lab.db)})
    if taken or not PEOPLE.put(lab.db, person_key(name), Person(name=name, joined_at=now()), name, replace=False):
        if _is_participant(lab, name):
            raise NameTaken(
                _("The name {name} is taken. Add an initial, or if it is yours, ask the host for it back.", name=name)
            )
        raise LabError(_("The name {name} is taken. Add an initial.", name=name))
    _TICKETS.put(lab.db, _digest(ticket), _Holder(name=name, role="participant"), name)
    return Lab(lab.db, name, "participant"), ticket


def _check_code(lab: Lab, code: str, source: str) -> None:
    """Only wrong codes count, since a whole room may share one address. Past the limit the right one fails too."""
    minute = int(time.time() // 60)
    # not translated
    key = f"wrong codes:{source}:{minute}"
    if _same(re.sub(r"[\s-]", "", person_key(code)), room_access(lab.db).code.casefold()):
        if budgets.balance(lab.db, key).held < WRONG_CODES_A_MINUTE:
            return
    elif budgets.reserve(lab.db, {key: 1}, {key: WRONG_CODES_A_MINUTE}) is None:
        # not translated
        budgets.clear(lab.db, f"wrong codes:{source}:{minute - 1}")
        raise NotAllowed(_("That is not this room's code. Check it against the host's screen."))
    raise NotAllowed(_("Too many wrong codes have come from your address. Wait a minute, then try again."))


def join(lab: Lab, ticket: str, code: str, name: str, source: str) -> Lab:
    """`source` is the browser's network address. The code comes first, so that strangers learn no names."""
    if known := identify(lab, ticket):
        return known
    _check_code(lab, code, source)
    joined = admit(lab, name, ticket)[0]
    if claim_of(lab, ticket):
        withdraw_claim(lab, ticket)
    return joined


def claim_name(lab: Lab, ticket: str, code: str, name: str, source: str) -> None:
    """For someone who has lost their cookie. It takes the room's code, and then the host's word."""
    _check_code(lab, code, source)
    if (person := PEOPLE.get(lab.db, person_key(check_name(name, "A person")))) is None:
        raise LabError(_("Nobody has joined under that name. Check its spelling, or join anew."))
    withdraw_claim(lab, ticket)
    CLAIMS.put(lab.db, _digest(ticket), Claim(name=person.name, number=f"{secrets.randbelow(10_000):04}"), person.name)


def claim_of(lab: Lab, ticket: str | None) -> Claim | None:
    return CLAIMS.get(lab.db, _digest(ticket)) if ticket else None


def withdraw_claim(lab: Lab, ticket: str) -> None:
    CLAIMS.remove(lab.db, _digest(ticket))


def as_claimant(lab: Lab, ticket: str | None) -> Lab | None:
    """None for a browser that has asked for no name."""
    return Lab(lab.db, "", CLAIMANT) if claim_of(lab, ticket) else None


def waiting_claims(lab: Lab) -> dict[str, Claim]:
    """By their ids, oldest first."""
    lab.require_owner(N_("see who asks for a name"))
    return {key: claim for key, claim in CLAIMS.all(lab.db).items() if not claim.refused}


def settle_claim(lab: Lab, claim_id: str, *, granted: bool) -> None:
    """A name has one browser, so the one that had it is signed out. That is also how a wrong grant is undone."""
    lab.require_owner(N_("give a name back"))
    with lab.db.write() as connection:
        if (claim := CLAIMS.get_within(connection, claim_id)) is None or claim.refused:
            return
        CLAIMS.remove_within(connection, claim_id)
        if not granted:
            CLAIMS.put_within(connection, claim_id, claim.but(refused=True), lab.user, replace=True)
            return
        holder = _Holder(name=claim.name, role="participant")
        for digest, other in _TICKETS.all_within(connection).items():
            if other == holder:
                _TICKETS.remove_within(connection, digest)
        _TICKETS.put_within(connection, claim_id, holder, claim.name, replace=True)
