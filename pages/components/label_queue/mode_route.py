"""The route that adds a mode in the middle of a study, and gives it to the runs of some notes."""

from pydantic import Field

from pages.components.label_queue.saving import as_annotator
from pages.components.label_queue.view import offered_modes
from pages.components.trace.records import ModeView
from react_core.records.label_set import Fits
from react_core.services.lab import Lab
from react_core.services.labels.label_sets import add_mode
from react_core.services.labels.notes import MOST_NOTES, NotePlace, label_from_notes
from react_core.services.labels.studies import study_named
from react_core.trace import Record


class MakeMode(Record):
    """Sending it again changes nothing."""

    study: str
    annotator: str
    mode: str = ""
    """One that the study has, in place of a new one."""
    title: str = ""
    definition: str = ""
    fits: Fits = "wrong"
    notes: list[NotePlace] = Field(default=[], max_length=MOST_NOTES)


class ModeMade(Record):
    mode: str
    modes: dict[str, list[ModeView]]
    revision: int


REQUEST, RESPONSE = MakeMode, ModeMade


def respond(lab: Lab, request: MakeMode) -> ModeMade:
    lab, name = as_annotator(lab, request.annotator), study_named(lab, request.study).name
    mode = request.mode or add_mode(lab, name, request.title, request.definition, fits=request.fits).id
    study = study_named(lab, name)
    label_from_notes(lab, study, mode, request.notes)
    return ModeMade(mode=mode, modes=offered_modes(study), revision=study.revision)
