"""What a participant may spend, reach and see. Owners pass every check here."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace

from react_core.common.errors import LabError, NotAllowed, OverBudget
from react_core.common.language import N_, _
from react_core.common.progress import SILENT, Watcher
from react_core.models.base import Request
from react_core.models.registry import open_model
from react_core.records.filters import RunFilter
from react_core.services.lab import Lab
from react_core.services.runs.settings import chosen_model, chosen_wiki
from react_core.services.workshop.access import ROOM_CALLS, budgets_of, calls_key
from react_core.store import budgets
from react_core.store.blindness import others_have_labelled
from react_core.store.documents import DocumentCollection
from react_core.trace import ModelSpec, Record, Reply, Run

LONGEST_REQUEST = 100_000
"""In characters. Budgets count calls, so the size of a call needs a bound too."""

_one_each: dict[str, threading.Lock] = {}


@contextmanager
def _one_place_in_line(name: str, watcher: Watcher) -> Iterator[None]:
    """The local model serves in order of arrival. With one place for each person, that is turn and turn about."""
    place = _one_each.setdefault(name, threading.Lock())
    while not place.acquire(timeout=0.2):
        watcher.check()
        watcher.on_note(_("Waiting for your earlier request to the local model"))
    try:
        yield
    finally:
        place.release()


@dataclass(frozen=True)
class BudgetedModel:
    """The model as a participant calls it. It sits behind the cache, so that stored replies are free to all."""

    lab: Lab
    spec: ModelSpec

    def complete(self, request: Request, watcher: Watcher = SILENT) -> Reply:
        require_rooms_model(self.lab, self.spec)
        if len(request.model_dump_json()) > LONGEST_REQUEST:
            raise NotAllowed(
                _(
                    "Only the host can send over {longest_request:,} characters at once. Shorten the text.",
                    longest_request=LONGEST_REQUEST,
                )
            )
        in_line = _one_place_in_line(self.lab.user, watcher) if self.spec.backend == "local" else nullcontext()
        with self._one_call(), in_line:
            return open_model(self.spec).complete(request, watcher)

    @contextmanager
    def _one_call(self) -> Iterator[None]:
        """A call that fails or is cancelled is given back."""
        db, mine = self.lab.db, calls_key(self.lab.user)
        limits, call = budgets_of(db), {mine: 1, ROOM_CALLS: 1}
        if full := budgets.reserve(db, call, {mine: limits.person, ROOM_CALLS: limits.room}):
            if full == mine:
                raise OverBudget(
                    _(
                        "Your budget of {n:,} model calls is spent. Ask the host for more. Recorded runs are still "
                        "free.",
                        n=limits.person,
                    )
                )
            raise OverBudget(
                _(
                    "The room's budget of {n:,} model calls is spent. Ask the host for more. Recorded runs are still "
                    "free.",
                    n=limits.room,
                )
            )
        try:
            yield
        except BaseException:
            budgets.settle(db, call, {})
            raise
        budgets.settle(db, call, call)


def require_rooms_model(lab: Lab, model: ModelSpec) -> None:
    if lab.role != "owner" and model != chosen_model(lab):
        raise NotAllowed(_("Only the host can choose the model. Try again, to go on with the room's."))


def require_rooms_wiki(lab: Lab, wiki: str | None) -> None:
    if lab.role != "owner" and wiki not in (None, "offline", chosen_wiki(lab).wiki or "live"):
        lab.require_owner(N_("choose the wiki"))


def require_own(lab: Lab, run: Run) -> None:
    if run.created_by != lab.user:
        lab.require_owner(N_("add to someone else's run"))


def as_seen_by(lab: Lab, only: RunFilter) -> RunFilter:
    """The runs without others' labels. For a participant, as they would be if nobody had labelled them."""
    if lab.role != "owner":
        return replace(only, blind=True)
    return replace(only, viewer=lab.user) if others_have_labelled(lab.db, lab.user) else only


class _Revealed(Record):
    pass


# not translated
REVEALED = DocumentCollection("revealed study", _Revealed)


def reveal_study(lab: Lab, study: str, *, shown: bool = True) -> None:
    """Lets participants see what this study's labels come to. Who gave which stays with the host."""
    lab.require_owner(N_("reveal labels"))
    if not study:
        raise LabError(_("Only a study's labels can be revealed. Choose a study."))
    if shown:
        REVEALED.put(lab.db, study, _Revealed(), lab.user)
    else:
        REVEALED.remove(lab.db, study)


def revealed_studies(lab: Lab) -> list[str]:
    return list(REVEALED.all(lab.db))


def require_revealed(lab: Lab, study: str | None) -> None:
    if lab.role != "owner" and study not in revealed_studies(lab):
        lab.require_owner(N_("see others' labels before they are revealed"))
