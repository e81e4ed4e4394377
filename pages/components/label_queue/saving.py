"""The route that stores what is typed in the label queue."""

import time
from datetime import UTC, datetime
from typing import Any

from pydantic import Field, create_model

from pages.components.outbox import Action, carry_out
from react_core.common.names import same_person
from react_core.records.labels import TYPED_FIELDS, Label
from react_core.services.lab import Lab
from react_core.services.labels.labelling import amend_label
from react_core.services.labels.studies import study_named
from react_core.trace import Record

_OPTIONAL: dict[str, Any] = {name: (Label.model_fields[name].annotation, None) for name in TYPED_FIELDS}
_LabelChanges: Any = create_model("LabelChanges", __base__=Action, **_OPTIONAL)


class LabelAction(_LabelChanges):  # type: ignore[misc]
    """What it leaves out stays as it is. It names its study and annotator, since the page may have moved on."""

    run: str
    study: str = Field(min_length=1)
    annotator: str
    set_revision: int | None = None
    """That of the label set on the page, when a label is chosen."""


class SaveLabels(Record):
    actions: list[LabelAction] = Field(max_length=100)


class LabelsSaved(Record):
    refusals: dict[str, str]


REQUEST, RESPONSE = SaveLabels, LabelsSaved


def as_annotator(lab: Lab, name: str) -> Lab:
    """Only an owner can go by another name."""
    return lab if same_person(name, lab.user) else lab.as_user(name)


def respond(lab: Lab, request: SaveLabels) -> LabelsSaved:
    def save(action: LabelAction) -> None:
        annotator = as_annotator(lab, action.annotator)
        made = datetime.fromtimestamp(min(action.time, time.time() * 1000) / 1000, UTC)
        changes, made_at = action.model_dump(exclude_unset=True), made.isoformat(timespec="microseconds")
        study = study_named(lab, action.study).name
        amend_label(annotator, action.record_id(annotator), action.run, study, changes, made_at)

    return LabelsSaved(refusals=carry_out(request.actions, save))
