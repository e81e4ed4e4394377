"""Keeps an uploaded file for as long as a job needs it, and imports it in the background."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.common.paths import home, make_folder
from react_core.common.progress import Watcher
from react_core.services.jobs import submit
from react_core.services.lab import Lab
from react_core.services.transfer.importing import import_runs
from react_core.services.transfer.question_sheets import import_questions

Kind = Literal["runs", "questions"]


def _keep(file_name: str, content: bytes) -> Path:
    """The name comes from the browser. It is kept, tamed, because messages quote it."""
    name = "".join(each if each.isalnum() or each in " .-_()" else "_" for each in file_name)[-60:].strip(" .")
    path = Path(tempfile.mkdtemp(dir=make_folder(home() / "uploads"))) / (name or "upload")
    path.write_bytes(content)
    return path


@contextmanager
def on_disk(lab: Lab, file_name: str, content: bytes) -> Iterator[Path]:
    lab.require_owner(N_("upload a file"))
    path = _keep(file_name, content)
    try:
        yield path
    finally:
        shutil.rmtree(path.parent, ignore_errors=True)


def upload_key(kind: Kind) -> str:
    return f"upload:{kind}"


def import_upload(lab: Lab, watcher: Watcher, kind: Kind, place: str, name: str | None, all_trials: bool) -> None:
    """The job's last note says what was done. After a crash the file is still there, for the next process."""
    path = home() / "uploads" / place
    try:
        if kind == "questions":
            watcher.on_note(import_questions(lab, path, name, watcher).summary, 1)
        else:
            watcher.on_note(import_runs(lab, path, name, watcher, all_trials=all_trials).summary, 1)
    except Exception:
        shutil.rmtree(path.parent, ignore_errors=True)
        raise
    shutil.rmtree(path.parent, ignore_errors=True)


def start_import(
    lab: Lab, kind: Kind, file_name: str, content: bytes, name: str | None, *, all_trials: bool = False
) -> None:
    lab.require_owner(N_("import runs") if kind == "runs" else N_("import questions"))
    path = _keep(file_name, content)
    place = f"{path.parent.name}/{path.name}"
    if not submit(lab, upload_key(kind), "import", kind=kind, place=place, name=name, all_trials=all_trials):
        shutil.rmtree(path.parent, ignore_errors=True)
        raise LabError(_("Another import is under way. Wait for it to end."))
