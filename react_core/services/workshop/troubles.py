"""When a service fails in a room: the host gets the cause and the cure, and participants only what concerns them."""

from collections.abc import Iterator
from dataclasses import dataclass

from react_core.common.language import N_, _, reworded
from react_core.records.jobs import Job
from react_core.services.lab import Lab
from react_core.services.runs.settings import chosen_model
from react_core.store.jobs import open_job
from react_core.store.room import TROUBLES_SEEN, TroublesSeen, participants_failures
from react_core.store.runs import find_run
from react_core.trace import now

# not translated
_HOSTS_TO_CURE = ("ModelMissing", "Outage", "WikiOutage", "ShopOutage", "OverBudget")


def error_for_participant(kind: str, error: str) -> str:
    """A service's own message names addresses, commands and variables that only the host can use."""
    match kind:
        case "ModelMissing":
            return _("No recording goes this way, and the room has no model yet. Only the host can set one up.")
        case "Outage":  # not translated
            return _("The room's model is not answering. Only the host can put that right, so try again when they say.")
        case "WikiOutage":
            return _("The live wiki is not answering. Go on with the offline one, or try again later.")
        case "ShopOutage":
            return _(
                "The WebShop server is not answering. Only the host can put that right, so try again when they say."
            )
        case "RunOutage":
            return _("The room's model could not take this turn. Try again, or go back and make another edit.")
    return reworded(error)


def job_as_told_to(lab: Lab, job: Job) -> Job:
    if lab.role == "owner":
        return job.but(error=reworded(job.error), note=reworded(job.note))
    # While the host's job waits out a failure, its note quotes that.
    note = "" if job.role == "owner" else reworded(job.note)
    return job.but(error=error_for_participant(job.error_kind, job.error), note=note)


@dataclass(frozen=True)
class Trouble:
    kind: str
    error: str
    """The latest, as the service gave it."""
    people: list[str]


def _unseen(lab: Lab) -> Iterator[Job]:
    """Oldest first."""
    seen = TROUBLES_SEEN.get(lab.db, "")
    for job in sorted(participants_failures(lab.db), key=lambda job: job.created_at):
        if job.error_kind in _HOSTS_TO_CURE and (seen is None or job.created_at > seen.at):
            yield job


def room_troubles(lab: Lab) -> list[Trouble]:
    """What has stopped participants' work since the host last dealt with it."""
    lab.require_owner(N_("see what the room is stuck on"))
    by_kind: dict[str, list[Job]] = {}
    for job in _unseen(lab):
        by_kind.setdefault(job.error_kind, []).append(job)
    return [
        Trouble(kind, reworded(jobs[-1].error), list(dict.fromkeys(job.created_by for job in jobs)))
        for kind, jobs in by_kind.items()
    ]


def dismiss_troubles(lab: Lab) -> None:
    lab.require_owner(N_("dismiss what the room is stuck on"))
    TROUBLES_SEEN.put(lab.db, "", TroublesSeen(at=now()), lab.user)


def retry_troubles(lab: Lab) -> None:
    """Each person's latest run goes on. One that has another model than the room's is its owner's to take up."""
    lab.require_owner(N_("try the room's runs again"))
    latest = {job.created_by: job for job in _unseen(lab) if job.handler == "run"}
    dismiss_troubles(lab)
    model = chosen_model(lab)
    for job in latest.values():
        if (run := find_run(lab.db, job.payload["run_id"])) and run.setup.model == model:
            open_job(lab.db, Job(**job.model_dump(include={"key", "handler", "payload", "created_by", "role"})))
