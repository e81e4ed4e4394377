"""Renames and deletes studies."""

from react_core.common.errors import LabError
from react_core.records.studies import Study
from react_core.services.lab import Lab, check_name
from react_core.services.workshop.limits import REVEALED
from react_core.store.jobs import active_jobs
from react_core.store.study_changes import move_study, remove_study


def _check_idle(lab: Lab, name: str, action: str) -> None:
    lab.require_owner(f"{action} a study")
    if any(job.payload.get("study") == name for job in active_jobs(lab.db)):
        raise LabError(f"A judge or the rules are still reading this study. Cancel that, then {action} it.")


def rename_study(lab: Lab, study: Study, name: str) -> Study:
    """Addresses, sheets and unsent labels that have the old name still find it."""
    _check_idle(lab, study.name, "rename")
    if study.is_built_in:
        raise LabError("The app finds this study by its name, so it cannot be renamed. Make one of your own.")
    name = check_name(name, "A study")
    return study if name == study.name else move_study(lab.db, study.name, name, (REVEALED.kind,))


def delete_study(lab: Lab, name: str) -> None:
    """With its label set, and everyone's labels and notes in it."""
    _check_idle(lab, name, "delete")
    remove_study(lab.db, name, (REVEALED.kind,))
