"""The models that were fine-tuned in this lab, for the app to offer."""

from contextlib import suppress
from pathlib import Path

from react_core.common.errors import LabError
from react_core.common.language import N_
from react_core.models.registry import choose_model
from react_core.services.lab import Lab
from react_core.store.documents import DocumentCollection
from react_core.trace import ModelSpec, Record, stable_id


class _TunedFolder(Record):
    path: str


_FOLDERS = DocumentCollection("tuned-model", _TunedFolder)


def remember(lab: Lab, folder: Path) -> None:
    lab.require_owner(N_("train a model"))
    path = str(folder.resolve())
    _FOLDERS.put(lab.db, stable_id(path), _TunedFolder(path=path), lab.user)


def tuned_models(lab: Lab) -> list[ModelSpec]:
    """Those whose folders are still there."""
    lab.require_owner(N_("choose the model"))
    found = []
    for path in sorted(each.path for each in _FOLDERS.all(lab.db).values()):
        with suppress(LabError):
            found.append(choose_model("local", path))
    return [spec for spec in found if spec.tuning]
