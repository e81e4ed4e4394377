"""The store, and who is using it. Every service takes a Lab, so that every write has an author."""

import getpass
import threading
from dataclasses import dataclass, field, replace
from functools import cache

from react_core.common.errors import LabError, NotAllowed
from react_core.common.language import N_, _
from react_core.files.restoring import finish_restoring
from react_core.services.runs.recordings import seed_recordings
from react_core.store.database import URL, Database, configured_url
from react_core.store.upgrade import upgrade

LONGEST_NAME = 80


def check_name(name: str, what: str) -> str:
    """A name for a person, a batch or the like, with its spaces tidied. `what` is marked with `N_`."""
    tidy = " ".join(name.split())
    if not tidy or len(tidy) > LONGEST_NAME or not tidy.isprintable():
        raise LabError(
            _(
                "{our_thing} needs a name of 1 to {most} printable characters. Type another.",
                our_thing=what,
                most=LONGEST_NAME,
            )
        )
    return tidy


@dataclass(frozen=True)
class Lab:
    db: Database
    user: str
    role: str = "owner"
    went_by: tuple[str, ...] = field(default=(), compare=False)
    """The earlier names of an owner's browser, starting with that of the computer's account."""

    @property
    def names(self) -> tuple[str, ...]:
        """Runs and lesson answers under any of these are this person's. Labels go by `user` alone."""
        return tuple(dict.fromkeys((*self.went_by, self.user)))

    def as_user(self, name: str) -> "Lab":
        self.require_owner(N_("act under another name"))
        return replace(self, user=check_name(name, N_("A person")), went_by=())

    def require_owner(self, action: str) -> None:
        """`action` is marked with `N_`."""
        if self.role != "owner":
            raise NotAllowed(_("Only the host can {our_action}.", our_action=action))


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "me"


@cache
def _database(url: URL) -> Database:
    finish_restoring()
    db = Database(url)
    upgrade(db)
    seed_recordings(db)
    return db


_OPENING = threading.Lock()


def open_lab(user: str | None = None) -> Lab:
    """Opens the store that REACT_LAB_HOME or REACT_LAB_DB names, creating it on first use."""
    with _OPENING:
        db = _database(configured_url())
    return Lab(db, check_name(user or _login_name(), N_("A person")))
