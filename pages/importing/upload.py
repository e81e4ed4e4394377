"""What the Import page's parts share: the file, its preview and the job that stores it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import streamlit as st

from pages.components.downloads import job_progress
from pages.components.session import literal
from react_core.common.language import _
from react_core.files.problems import Problems
from react_core.services.jobs import job_status
from react_core.services.lab import Lab
from react_core.services.transfer.uploads import Kind, on_disk, start_import, upload_key

T = TypeVar("T")


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    content: bytes


def uploaded(kind: str, label: str) -> Upload | None:
    hint = _("A larger file goes through the command line: `react-lab import {kind} PATH`.", kind=kind)
    file = st.file_uploader(label, key=f"upload:{kind}", help=hint)
    return Upload(file.file_id, file.name, file.getvalue()) if file else None


def pasted(text: str) -> Upload | None:
    content = text.encode(errors="replace")
    return Upload(hashlib.sha256(content).hexdigest(), "pasted", content) if text.strip() else None


def previewed(lab: Lab, upload: Upload, read: Callable[[Path], T], *settings: object, kept_as: str = "preview") -> T:
    """The file is read once, not on every click."""
    if st.session_state.get(f"{kept_as}:of") != (upload.id, *settings):
        with st.spinner(_("Reading the file…")), on_disk(lab, upload.name, upload.content) as path:
            st.session_state[kept_as] = read(path)
        st.session_state[f"{kept_as}:of"] = (upload.id, *settings)
    found: T = st.session_state[kept_as]
    return found


def show_problems(problems: Problems) -> None:
    if problems:
        with st.expander(_("Left out, for being unreadable: {n:,}", n=problems.count), True, icon=":material/warning:"):
            st.text("\n".join(problems.lines(20)))


def import_button(lab: Lab, kind: Kind, upload: Upload, name: str | None, *, all_trials: bool = False) -> None:
    job = job_status(lab, upload_key(kind))
    caption = _("Import the runs") if kind == "runs" else _("Import the questions")
    if st.button(caption, type="primary", disabled=bool(job and job.active)):
        start_import(lab, kind, upload.name, upload.content, name, all_trials=all_trials)
        st.session_state[f"started:{kind}"] = upload.id
        st.rerun()


def show_outcome(lab: Lab, kind: Kind, upload: Upload | None) -> bool:
    """True once this very file has been imported. A job that is under way shows even after a refresh."""
    job = job_status(lab, upload_key(kind))
    is_mine = upload is not None and st.session_state.get(f"started:{kind}") == upload.id
    if job is None or not (job.active or is_mine) or job_progress(lab, job.key):
        return False
    if job.state == "stopped":
        st.warning(_("The import was stopped. Import again to add what is missing."))
    elif job.state == "done":
        st.success(literal(job.note), icon=":material/check:")
    return job.state == "done"
