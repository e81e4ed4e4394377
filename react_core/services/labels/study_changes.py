"""Renames and deletes studies."""

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.records.studies import Study
from react_core.services.lab import Lab, check_name
from react_core.services.workshop.limits import REVEALED
from react_core.store.jobs import active_jobs
from react_core.store.study_changes import move_study, remove_study


def _check_idle(lab: Lab, name: str, action: str, refusal: str) -> None:
    lab.require_owner(action)
    if any(job.payload.get("study") == name for job in active_jobs(lab.db)):
        raise LabError(refusal)


def rename_study(lab: Lab, study: Study, name: str) -> Study:
    """Addresses, sheets and unsent labels that have the old name still find it."""
    refusal = _("A judge or the rules are still reading this study. Cancel that, then rename it.")
    _check_idle(lab, study.name, N_("rename a study"), refusal)
    if study.is_built_in:
        raise LabError(_("The app finds this study by its name, so it cannot be renamed. Make one of your own."))
    name = check_name(name, N_("A study"))
    return study if name == study.name else move_study(lab.db, study.name, name, (REVEALED.kind,))


def delete_study(lab: Lab, name: str) -> None:
    """With its label set, and everyone's labels and notes in it."""
    refusal = _("A judge or the rules are still reading this study. Cancel that, then delete it.")
    _check_idle(lab, name, N_("delete a study"), refusal)
    remove_study(lab.db, name, (REVEALED.kind,))
