"""Packs and the local model, fetched now or in the background."""

from functools import partial
from pathlib import Path

from react_core.common.language import N_, _
from react_core.common.progress import Watcher
from react_core.files import packs
from react_core.models.base import Request
from react_core.models.local.files import ModelMissing, known_models, prepare
from react_core.models.local.model import LocalModel
from react_core.records.jobs import Job
from react_core.services.jobs import submit
from react_core.services.lab import Lab
from react_core.services.transfer.importing import ImportReport, import_runs
from react_core.services.transfer.pack_labels import add_pack_labels
from react_core.store.jobs import failed_jobs, open_job
from react_core.store.runs import find_run
from react_core.styles.prompts import built_in_prompt
from react_core.trace import ModelSpec, Run


def _as_in(pack: packs.Pack, run: Run) -> Run:
    model = run.setup.model.but(name=pack.model or run.setup.model.name)
    question = run.question.but(dataset=pack.dataset or run.question.dataset)
    return run.but(setup=run.setup.but(model=model), question=question)


def fetch_pack(lab: Lab, watcher: Watcher, name: str) -> list[ImportReport]:
    """A pack of runs also becomes a batch of the same name, with a report for each of its files."""
    lab.require_owner(N_("download a pack"))
    pack = packs.pack_named(name)
    for each in (*pack.needs, name):
        packs.fetch(each, watcher)
    logs = [file for file in pack.files if pack.kind == "runs" and not (pack.labels and pack.labels.file == file.name)]
    amend = partial(_as_in, pack)
    reports = [import_runs(lab, packs.pack_file(name, file.name), name, watcher, amend=amend) for file in logs]
    if pack.labels:
        report = reports[-1]
        report.found.labels, report.labels_added = add_pack_labels(lab, pack, pack.labels, report.batches[0])
        report.notes.append(
            _(
                "The labels are by {annotator}, in the study {study}.",
                annotator=pack.labels.annotator,
                study=pack.labels.study,
            )
        )
    return reports


def _read_examples(name: str, watcher: Watcher) -> None:
    """The engine keeps what it has read on disk, which spares every later start its slowest turn."""
    model = LocalModel(ModelSpec(backend="local", name=name))
    for style in ("react", "cot", "standard", "act"):
        prompt = built_in_prompt("qa", style)
        # not translated
        model.complete(
            Request(instruction=prompt.instruction, examples=prompt.examples, question="Question", max_tokens=1),
            watcher,
        )


def fetch_model(lab: Lab, watcher: Watcher, name: str) -> Path:
    """The edits and turns that waited for it then go on, in whichever process serves the app."""
    lab.require_owner(N_("download a model"))
    folder = prepare(name, watcher)
    for job in failed_jobs(lab.db, ModelMissing.__name__):
        run = find_run(lab.db, job.payload["run_id"]) if job.handler == "run" else None
        if run and run.setup.model.name == name:
            open_job(lab.db, Job(**job.model_dump(include={"key", "handler", "payload", "created_by", "role"})))
    if name in known_models():
        _read_examples(name, watcher)
    return folder


def download_key(name: str) -> str:
    return f"download:{name}"


def start_download(lab: Lab, name: str) -> None:
    """`name` is a pack or a local model."""
    lab.require_owner(N_("start a download"))
    # not translated
    submit(lab, download_key(name), "pack download" if name in packs.packs() else "model download", name=name)
