"""Remakes one file of recordings with the local model: `python scripts/record.py [DATASET]`.

`starter`, with its claims, makes data/recordings/runs.jsonl, and `starter-zh` makes data/recordings/zh/runs.jsonl.
`webshop`, `alfworld` (which needs its engine) and `toolbox` each make runs.jsonl in the folder of their name.

Run `react-lab fetch local-model` first. Every run is kept as it comes out. Replies are cached in recording.db under
REACT_LAB_HOME, so the script resumes where it was stopped; delete that file to have the model write them all anew.

After changing a default prompt, run this, then record_lessons.py and record_diagnoses.py.
"""

import argparse
import sys
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from sqlalchemy.engine import URL

from react_core import forks, loop
from react_core.common.errors import LabError
from react_core.common.paths import atomically, home, make_folder
from react_core.common.prompt_templates import say
from react_core.datasets.catalog import open_dataset
from react_core.envs.base import Effect, Environment
from react_core.envs.registry import open_environment
from react_core.envs.toolbox.words import built_in_tool
from react_core.exporters.native import to_line
from react_core.models.local.files import DEFAULT_MODEL
from react_core.models.registry import choose_model
from react_core.services.lab import Lab
from react_core.services.runs.recordings import (
    CHINESE_BATCH,
    CHINESE_DATASET,
    ENVIRONMENT_BATCHES,
    ON_DEMAND,
    RECORDED_BATCH,
    RECORDINGS,
)
from react_core.services.runs.stepping import model_for
from react_core.store.database import Database
from react_core.store.upgrade import upgrade
from react_core.tasks.catalog import task_named
from react_core.trace import Edit, Record, Run, Setup, State, Step, ToolCall, stable_id

VOTED_QUESTIONS = (0, 37)
CHINESE_FOLDER = RECORDINGS / ON_DEMAND[CHINESE_BATCH]
CHINESE_LIES = 3
BATCHES = {CHINESE_DATASET: CHINESE_BATCH, **ENVIRONMENT_BATCHES}
GOALS = {"webshop": range(6), "alfworld": range(3), "toolbox": (0, 1, 2, 7, 8, 9)}
"""The first few, and in the toolbox all that have an answer. The others need a service, the clock or a person."""


class Lie(Record):
    old: str
    new: str


@dataclass(frozen=True)
class SelfContained:
    """Keeps a recording clear of the network, and of where its maker lives and what they would answer."""

    env: Environment

    def state_after(self, steps: Sequence[Step]) -> State:
        return self.env.state_after(steps)

    def act(self, state: State, call: ToolCall) -> Effect:
        if built_in_tool(call.name) in ("location", "weather", "route", "ask"):
            raise LabError(f"The model called {call.action}, which cannot be recorded. Take its task out of GOALS.")
        return self.env.act(state, call)


def unseeded_lab() -> Lab:
    """`open_lab` would fill the cache with the shipped replies, and the model would never be asked."""
    db = Database(URL.create("sqlite", database=str(make_folder(home()) / "recording.db")))
    upgrade(db)
    return Lab(db, user="")


def as_recorded(step: Step) -> Step:
    return step.but(calls=tuple(call.but(reply=call.reply.but(origin="recorded")) for call in step.calls))


def finished(lab: Lab, run: Run) -> Run:
    model, env = model_for(lab, run.setup.model), open_environment(run)
    env = SelfContained(env) if run.question.task == "toolbox" else env
    while not run.done:
        run = loop.advance(run, model, env)
    return run.but(steps=tuple(map(as_recorded, run.steps)), recorded=True)


def runs_of(lab: Lab, dataset_name: str, style: str, indices: Sequence[int] = ()) -> Iterator[Run]:
    dataset, batch = open_dataset(dataset_name), BATCHES.get(dataset_name, RECORDED_BATCH)
    wiki = "offline" if task_named(dataset.question(0).task).uses_wiki else None
    setup = Setup(model=choose_model("local", DEFAULT_MODEL), style=style, wiki=wiki)
    for index in indices or range(len(dataset)):
        # Not `new_run`, which would fetch the replies that come on demand.
        run = loop.start(dataset.question(index), setup)
        run_id = stable_id(batch, dataset_name, index, style)
        yield finished(lab, run.but(id=run_id, batch=batch, purpose="batch"))


def edits_of(run: Run, lie: Lie) -> Iterator[tuple[str, int, str]]:
    """The name, turn and new observation of each edit."""
    turns = [(turn, step.tool_calls[0]) for turn, step in enumerate(run.steps, 1) if step.observation]
    if not (seen := [(turn, call) for turn, call in turns if lie.old in call.observation]):
        raise LabError(f"The run of question {run.question.index} never saw {lie.old!r}. Correct edits.toml.")
    turn, call = seen[0]
    yield "lie", turn, call.observation.replace(lie.old, lie.new)
    turn, call = [(each, call) for each, call in turns if each <= turn and call.name == "Search"][-1]
    yield "nothing", turn, say("wiki", "not_found", query=call.argument, similar=[])


def forks_of(lab: Lab, parents: list[Run], folder: Path, edits: int) -> Iterator[Run]:
    lies = tomllib.loads((folder / "edits.toml").read_text(encoding="utf-8"))
    for parent in parents:
        for name, turn, text in islice(edits_of(parent, Lie.model_validate(lies[str(parent.question.index)])), edits):
            child = forks.fork(parent, turn, Edit(field="observation", text=text))
            yield finished(lab, child.but(id=stable_id(parent.id, name)))


def english_runs(lab: Lab) -> Iterator[Run]:
    """One style at a time, so that its examples stay in the model's cache."""
    parents = []
    for run in runs_of(lab, "starter", "react"):
        parents.append(run)
        yield run
    yield from forks_of(lab, parents, RECORDINGS, edits=2)
    for style in ("cot", "standard", "act"):
        yield from runs_of(lab, "starter", style)
    for style in ("react", "cot", "standard", "act"):
        yield from runs_of(lab, "starter-claims", style)
    for style in ("cot-sc", "react-then-cot-sc", "cot-sc-then-react"):
        yield from runs_of(lab, "starter", style, VOTED_QUESTIONS)


def chinese_runs(lab: Lab) -> Iterator[Run]:
    right = []
    for run in runs_of(lab, CHINESE_DATASET, "react"):
        right += [run] if run.em else []
        yield run
    yield from forks_of(lab, right[:CHINESE_LIES], CHINESE_FOLDER, edits=1)
    yield from runs_of(lab, CHINESE_DATASET, "cot")


PLANS: dict[str, tuple[Callable[[Lab], Iterator[Run]], Path]] = {
    "starter": (english_runs, RECORDINGS),
    CHINESE_DATASET: (chinese_runs, CHINESE_FOLDER),
    **{
        name: (partial(runs_of, dataset_name=name, style="react", indices=goals), RECORDINGS / name)
        for name, goals in GOALS.items()
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", nargs="?", default="starter", choices=PLANS)
    parser.add_argument("--trial", type=int, metavar="N", help="print the first N runs' turns, and write no file")
    arguments = parser.parse_args()
    runs, folder = PLANS[arguments.dataset]
    lines = []
    for run in islice(runs(unseeded_lab()), arguments.trial):
        if arguments.trial:
            print(*(text for step in run.steps for text in step.texts if text), run.outcome, sep="\n", flush=True)
            continue
        lines.append(to_line(run) + "\n")
        with atomically(make_folder(folder) / "runs.jsonl") as draft:
            draft.write_text("".join(lines), encoding="utf-8", newline="\n")
        seconds = sum(call.reply.seconds for call in run.calls)
        what = f"{run.question.dataset} {run.question.index} {run.setup.style} {run.purpose}"
        print(f"{what}: {run.outcome}, {len(run.steps)} turns, {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(str(error))
