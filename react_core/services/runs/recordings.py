"""Real runs that ship with the app. Their replies also fill the cache, so the same request gets them at once."""

import hashlib
import json
from functools import cache, lru_cache
from pathlib import Path

from react_core.common.language import CHINESE, N_, _, current_language
from react_core.common.paths import DATA
from react_core.diagnosis.records import Diagnosis, name_of
from react_core.exporters.native import unpack
from react_core.records.filters import RunFilter
from react_core.store.database import Database
from react_core.store.diagnoses import DIAGNOSES
from react_core.store.documents import DocumentCollection
from react_core.store.listing import list_runs
from react_core.store.replies import insert_reply
from react_core.store.runs import find_run, insert_run, load_runs
from react_core.styles.requests import request_of
from react_core.trace import Question, Record, Run, Step, stable_id

RECORDINGS = DATA / "recordings"
RECORDED_BATCH = "recorded-3b"
DIAGNOSES_FILE = RECORDINGS / "diagnoses.jsonl"
SMOLLM2_BATCH = "recorded"
"""The recordings of SmolLM2-1.7B, which people's lessons, labels and links name. A new lab gets them on demand."""
CHINESE_DATASET = "starter-zh"
CHINESE_BATCH = "recorded-zh"
"""A lab gets these on demand too, so that they stay out of the lists and counts of those who read no Chinese."""
ENVIRONMENT_BATCHES = {dataset: f"recorded-{dataset}" for dataset in ("webshop", "alfworld", "toolbox")}
"""By dataset. Each holds ReAct on a few of its goals, and comes on demand."""
TUNED_BATCH = "recorded-tuned"
"""SmolLM2-135M, prompted and fine-tuned."""
ON_DEMAND = {TUNED_BATCH: "tuned", SMOLLM2_BATCH: "smollm2", CHINESE_BATCH: "zh"}
"""Each batch's folder."""
ON_DEMAND |= {batch: dataset for dataset, batch in ENVIRONMENT_BATCHES.items()}
SHIPPED_BATCHES = (RECORDED_BATCH, *ON_DEMAND)
TELLING_PAIR = tuple(stable_id(RECORDED_BATCH, "starter", 0, style) for style in ("cot", "react"))
"""CoT invents a fact, and ReAct finds it."""
CHINESE_TELLING_PAIR = tuple(stable_id(CHINESE_BATCH, CHINESE_DATASET, 0, style) for style in ("cot", "react"))
_EDIT_TITLES = {"lie": N_("The search lies"), "nothing": N_("The search finds nothing")}
"""A recorded fork's id is made from its parent's and one of these keys."""


class _Seeded(Record):
    digest: str


_SEEDED = DocumentCollection("seeded", _Seeded)


def seed_runs(db: Database, file: Path) -> None:
    with db.write() as connection:
        for line in file.read_bytes().splitlines():
            run = unpack(json.loads(line)).run
            insert_run(connection, run)
            # A diagnosis resumes from its stored forks, and needs no cached reply.
            for position, step in enumerate(run.steps if run.purpose != "diagnosis" else ()):
                for call in step.calls:
                    key = request_of(run, position, call).key(call.model)
                    insert_reply(connection, key, call.reply.but(origin="recorded"))


def _seed_diagnoses(db: Database, file: Path) -> None:
    for diagnosis in map(Diagnosis.model_validate_json, file.read_bytes().splitlines()):
        DIAGNOSES.put(db, name_of(diagnosis), diagnosis, by="", replace=False)


def _seed_folder(db: Database, folder: Path) -> None:
    for file in sorted(folder.glob("*.jsonl")):
        name = file.relative_to(RECORDINGS).as_posix()
        seeded = _Seeded(digest=hashlib.sha256(file.read_bytes()).hexdigest())
        if _SEEDED.get(db, name) != seeded:
            (_seed_diagnoses if file.name == DIAGNOSES_FILE.name else seed_runs)(db, file)
            _SEEDED.put(db, name, seeded, by="")
            _recorded_forks.cache_clear()


def seed_recordings(db: Database) -> None:
    _seed_folder(db, RECORDINGS)


def seed_batch(db: Database, batch: str) -> None:
    """Does nothing unless the batch is one that comes on demand."""
    if batch in ON_DEMAND:
        _seed_folder(db, RECORDINGS / ON_DEMAND[batch])


def seed_for_dataset(db: Database, dataset: str) -> None:
    if dataset == CHINESE_DATASET:
        seed_batch(db, CHINESE_BATCH)
    elif dataset in ENVIRONMENT_BATCHES:
        seed_batch(db, ENVIRONMENT_BATCHES[dataset])


@cache
def _runs_by_question(folder: Path) -> dict[str, Run]:
    lines = (line for file in folder.glob("*.jsonl") for line in file.read_bytes().splitlines())
    return {run.question.key: run for run in (unpack(json.loads(line)).run for line in lines)}


def recording_of(question: Question) -> Run | None:
    """The shipped run of a goal in one of the environments, of which only a few are recorded. It stores nothing."""
    if question.dataset not in ENVIRONMENT_BATCHES or question.index is None:
        return None
    return _runs_by_question(RECORDINGS / question.dataset).get(question.key)


@cache
def _run_ids(folder: Path) -> frozenset[str]:
    files = (file for file in folder.glob("*.jsonl") if file.name != DIAGNOSES_FILE.name)
    return frozenset(json.loads(line)["id"] for file in files for line in file.read_bytes().splitlines())


def find_stored_or_shipped(db: Database, run_id: str) -> Run | None:
    if (run := find_run(db, run_id)) is None and run_id:
        for batch, folder in ON_DEMAND.items():
            if run_id in _run_ids(RECORDINGS / folder):
                seed_batch(db, batch)
                return find_run(db, run_id)
    return run


def telling_pair() -> tuple[str, ...]:
    """In the reader's language."""
    return CHINESE_TELLING_PAIR if current_language() == CHINESE else TELLING_PAIR


def recording_id(name: str) -> str:
    """Of `[batch/]dataset/number/style[/edit]`. With no batch it is SmolLM2's, which a teacher's check may rest on."""
    parts = name.split("/")
    parts = parts if parts[0] in SHIPPED_BATCHES else [SMOLLM2_BATCH, *parts]
    return stable_id(stable_id(*parts[:4]), *parts[4:]) if parts[4:] else stable_id(*parts)


@lru_cache(maxsize=64)
def _recorded_forks(db: Database, question_key: str, style: str, model: str) -> tuple[Run, ...]:
    """Kept, since every click asks for them."""
    only = RunFilter(question_key=[question_key], style=[style], model=[model], purpose=["fork"], recorded=True)
    return tuple(load_runs(db, [row.id for row in list_runs(db, only, limit=10)]))


def _lead_up(steps: tuple[Step, ...]) -> list[str | None]:
    """All that was said and seen before the last observation."""
    return [text for step in steps for text in (step.thought, step.action, step.observation)][:-1]


def recorded_edits(db: Database, run: Run) -> list[tuple[int, str, str]]:
    """The turn, title and new observation of each edit of this run whose outcome was recorded."""
    edits = []
    for fork in _recorded_forks(db, run.question.key, run.setup.style, run.setup.model.title):
        if fork.branch is None or fork.branch.field != "observation":
            continue
        turn, parent = fork.branch.turn, fork.branch.parent_id
        ours, theirs = run.steps[:turn], fork.steps[:turn]
        # Anything else that reaches the model would make the edit a real call.
        same = (run.prompts, run.setup.salt, _lead_up(ours)) == (fork.prompts, fork.setup.salt, _lead_up(theirs))
        if same and ours[-1].observation != theirs[-1].observation:
            titles = (_(title) for key, title in _EDIT_TITLES.items() if stable_id(parent, key) == fork.id)
            edits.append((turn, next(titles, _("Another observation")), theirs[-1].observation or ""))
    return edits
