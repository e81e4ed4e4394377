"""What earlier releases saved opens whole. When this fails, mend the code and leave the files as they are.

releases/ holds each release's backup and exports. Add one with `python -m scripts.make_release_fixture`.
"""

import gc
import gzip
import importlib
import json
import pkgutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from pages.components.trace.view import run_view
from react_core import services, store
from react_core.common.run_json import FORMAT_VERSION
from react_core.datasets.catalog import open_dataset
from react_core.lessons.files import course
from react_core.records.filters import RunFilter
from react_core.records.label_set import modes
from react_core.services import jobs
from react_core.services.lab import open_lab
from react_core.services.labels.failure_modes import scope_named
from react_core.services.reports.report import WRITERS, build_report
from react_core.services.runs import stepping
from react_core.services.runs.saved_prompts import _collection as prompt_collection
from react_core.services.runs.settings import environment_in
from react_core.services.transfer.backups import restore
from react_core.services.transfer.exports import run_lines
from react_core.services.transfer.importing import import_runs
from react_core.services.transfer.label_sheets import import_labels
from react_core.store.documents import DocumentCollection
from react_core.store.listing import count_runs, each_run, list_runs
from react_core.store.replies import find_reply
from react_core.store.runs import load_run, load_runs
from react_core.store.studies import members
from react_core.styles.requests import request_of
from react_core.trace import Edit
from tests.faults.support import assert_sound, rows
from tests.scripted import ScriptedModel
from tests.support import wait_for

pytestmark = pytest.mark.parametrize(
    "release", sorted(Path(__file__).with_name("releases").iterdir()), ids=lambda folder: folder.name
)


def assert_holds(new, old, place=()):
    """A later release may add fields, and may lose or change none."""
    if isinstance(old, dict):
        for key in old:
            assert key in new, (*place, key)
            assert_holds(new[key], old[key], (*place, key))
    elif isinstance(old, list):
        for number, (ours, theirs) in enumerate(zip(new, old, strict=True)):
            assert_holds(ours, theirs, (*place, number))
    else:
        assert new == old, place


def with_rounds_joined(diagnosis):
    """A cell's two rounds of forks are now one list for each arm."""
    for cell in diagnosis["cells"]:
        rounds = [each for each in (cell.pop("screen"), cell.pop("fresh")) if each]
        names = ("repair", "control", "placebo") if rounds else ()
        cell["arms"] = {name: {"trials": [t for each in rounds for t in each[name]["trials"]]} for name in names}
    return diagnosis


def assert_exports_as_then(lab, release):
    then = list(map(json.loads, gzip.decompress((release / "runs.jsonl.gz").read_bytes()).splitlines()))
    assert {run["details"]["question"]["task"] for run in then} >= {"qa", "claim", "toolbox", "alfworld", "webshop"}
    assert_holds(list(map(json.loads, run_lines(lab))), [run | {"format_version": FORMAT_VERSION} for run in then])


def collections_by_kind():
    for package in (store, services):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    return {
        collection.kind: collection
        for collection in (prompt_collection("qa"), *gc.get_objects())
        if type(collection) is DocumentCollection
    }


def test_the_database_opens_whole(release, home):
    old = zipfile.ZipFile(release / "backup.zip").extract("lab.db", "old")
    contents = restore(release / "backup.zip").contents
    lab, known = open_lab("first"), collections_by_kind()
    assert_sound(home / "lab.db")
    assert_exports_as_then(lab, release)
    runs = list(load_runs(lab.db, [row.id for row in each_run(lab.db, RunFilter(purpose=()))]))
    assert len([run_view(run) for run in runs]) == contents.runs
    for kind, name, body in rows(old, "SELECT kind, name, body FROM documents"):
        then = with_rounds_joined(json.loads(body)) if kind == "diagnosis" else json.loads(body)
        assert_holds(known[kind].get(lab.db, name).model_dump(mode="json"), then, (kind, name))
    for run in (run for run in runs if run.batch == "batch"):
        assert find_reply(lab.db, request_of(run, 0, run.calls[0]).key(run.setup.model)), "it would be paid for again"
    assert not rows(home / "lab.db", "SELECT id FROM runs WHERE settings = '{}'")
    assert sorted(rows(home / "lab.db", "SELECT id, question_key FROM runs")) == sorted(
        (run.id, run.question.key) for run in runs
    )
    assert len(members(lab.db, "study")) == 6
    assert count_runs(lab.db, RunFilter(text="egg")) == 1
    noted = rows(old, "SELECT DISTINCT run_id FROM labels WHERE current AND body LIKE '%A note.%'")
    assert count_runs(lab.db, RunFilter(text="note", id=[run_id for (run_id,) in noted])) == len(noted) > 0
    assert "own" in modes() and "mine" in course().lessons
    assert open_dataset("mine").question(0).gold == "Odense"
    assert "Search error" in WRITERS["markdown"](build_report(lab, scope_named(lab, study="study")))


def test_an_old_run_can_be_forked_and_goes_on(release):
    restore(release / "backup.zip")
    lab = open_lab("first")
    run = load_run(lab.db, list_runs(lab.db, RunFilter(batch=["batch"], style=["react"]), 1)[0].id)
    fork = stepping.store_fork(
        lab, run, 2, stepping.ModelAndWiki(run.setup.model), Edit(field="action", text="Lookup[by]")
    )
    fork = stepping.take_turn(lab, fork, ScriptedModel([]), environment_in(lab, fork))
    assert fork.steps[1].observation == "(Result 1 / 1) It is by Hans Christian Andersen."


def test_the_exports_import_whole(release, lab, home):
    zipfile.ZipFile(release / "backup.zip").extract("labels.toml", home)
    assert not import_runs(lab, release / "runs.jsonl.gz").found.problems
    labels = import_labels(lab, release / "labels.csv")
    assert (list(labels.outcomes), labels.problems.count) == (["same"], 0)
    assert_exports_as_then(lab, release)


def test_a_job_that_was_left_unfinished_is_taken_up(release, home):
    zipfile.ZipFile(release / "backup.zip").extractall(home)
    job = {"key": "suggest:left", "handler": "suggesting:suggest_runs", "payload": {"batches": ["batch"]}}
    job |= {"created_by": "first", "role": "owner"}
    with closing(sqlite3.connect(home / "lab.db")) as old, old:
        old.execute("UPDATE jobs SET state = 'stopped'")
        old.execute("INSERT INTO jobs VALUES (?, 'active', 0, ?)", (job["key"], json.dumps(job)))
    lab = open_lab("first")
    jobs.keep_working(lab.db)
    wait_for(lambda: not jobs.job_status(lab, job["key"]).active)
    assert jobs.job_status(lab, job["key"]).state == "done"
    assert all(callable(pkgutil.resolve_name(path)) for path in jobs.HANDLERS.values())
