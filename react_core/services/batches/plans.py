"""Runs many questions under one name. Running the same plan again resumes it, and adds nothing twice."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import count, product
from typing import Self

from pydantic import Field

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.common.progress import Watcher
from react_core.datasets.catalog import open_dataset
from react_core.envs.webshop.server import ShopServer
from react_core.models.local.tuned import was_trained_on
from react_core.services.batches.batch_runner import Runner
from react_core.services.batches.batch_score import BatchScore
from react_core.services.batches.caps import Cap, SpendingMeter, check_cap
from react_core.services.lab import Lab, check_name
from react_core.services.runs.recordings import SHIPPED_BATCHES
from react_core.services.runs.saved_prompts import SavedPrompt, saved_prompt
from react_core.services.runs.shop_server import batch_run_id
from react_core.services.runs.stepping import new_run
from react_core.services.threads import each_in_order
from react_core.store.documents import DocumentCollection
from react_core.store.listing import batch_names
from react_core.store.runs import load_runs
from react_core.tasks.plugins import missing_for
from react_core.trace import ModelSpec, Question, Record, Run, Setup, new_id, stable_id

MOST_AT_ONCE = 256
MOST_REPEATS = 100
_DOUBLE_CLICK_SECONDS = 5


class Plan(Record):
    """Every question, in every setup."""

    name: str
    dataset: str = "starter"
    indices: tuple[int, ...] = ()
    typed: tuple[Question, ...] = ()
    """Questions that are in no dataset."""
    setups: tuple[Setup, ...]
    concurrency: int = 1
    fresh: bool = False
    """Takes no reply that was recorded, or cached outside this batch."""
    repeats: int = 1
    cap: Cap = Cap()
    """A limit that is left unset stays as the batch had it. One that is set to None is lifted."""
    preset: str | None = None
    shop: str | None = None
    """The WebShop server whose goals `indices` names. The batch stays with it, whichever the lab has by then."""

    @property
    def runs_per_setup(self) -> int:
        return (len(self.indices) + len(self.typed)) * self.repeats

    @property
    def size(self) -> int:
        return self.runs_per_setup * len(self.setups)

    @property
    def stem(self) -> str:
        """The start of a name for it."""
        styles = {setup.style for setup in self.setups}
        return f"{self.dataset}-{self.preset or (styles.pop() if len(styles) == 1 else 'styles')}"

    def questions(self) -> Iterator[Question]:
        if self.indices:
            yield from map(
                ShopServer(self.shop).goal if self.shop else open_dataset(self.dataset).question, self.indices
            )
        yield from self.typed

    def without_trained(self) -> Self:
        """Less the questions that any of its models was trained on, so that all its set-ups still get the same."""
        tuned = {setup.model for setup in self.setups if setup.model.tuning}

        def is_new(question: Question) -> bool:
            return not any(was_trained_on(model, question) for model in tuned)

        if not tuned or not self.size:
            return self
        indices = tuple(index for index, each in zip(self.indices, self.questions(), strict=False) if is_new(each))
        left = self.but(indices=indices, typed=tuple(filter(is_new, self.typed)))
        if not left.size:
            raise LabError(
                _("The model was fine-tuned on all these questions, so it cannot be scored on them. Choose others.")
            )
        return left


class Batch(Record):
    uid: str
    """Run ids derive from this and not from the name, which can then be changed or used again."""
    plan: Plan | None = None
    """The latest. Its name is out of date once the batch has been renamed."""
    complete: bool = False
    prompts: dict[str, SavedPrompt] = Field(default_factory=dict)
    """The saved prompts as they were when it first used them, by task and name."""
    started_at: float = 0.0


BATCHES = DocumentCollection("batch", Batch)


def check_batch_name(name: str) -> str:
    name = check_name(name, N_("A batch"))
    if name.casefold() in SHIPPED_BATCHES:
        raise LabError(
            _("The name {name!r} is kept for the runs that ship with the app. Choose another.", name=name.casefold())
        )
    return name


def usual_concurrency(models: Iterable[ModelSpec]) -> int:
    return 1 if all(model.backend == "local" for model in models) else 4


def _cap_of(lab: Lab, plan: Plan) -> Cap:
    batch = BATCHES.get(lab.db, check_batch_name(plan.name))
    return (batch.plan if batch and batch.plan else plan).cap.but(**plan.cap.model_dump(exclude_unset=True))


def check_plan(lab: Lab, plan: Plan) -> None:
    """Finds what is wrong with a plan before any of it is stored."""
    lab.require_owner(N_("run a batch"))
    check_batch_name(plan.name)
    if not 1 <= plan.concurrency <= MOST_AT_ONCE:
        raise LabError(_("The concurrency must be between 1 and {most_at_once}.", most_at_once=MOST_AT_ONCE))
    if not 1 <= plan.repeats <= MOST_REPEATS:
        raise LabError(_("The number of repeats must be between 1 and {most_repeats}.", most_repeats=MOST_REPEATS))
    check_cap(lab, _cap_of(lab, plan), {setup.model for setup in plan.setups})
    for setup in plan.setups:
        if setup.style == "react-tools" and setup.model.backend == "local":
            raise LabError(_("The local model has no native tool calls. Choose another model, or another style."))
    if not plan.size:
        raise LabError(_("The batch is empty. Choose at least one question and one style."))
    extremes = (min(plan.indices), max(plan.indices)) if plan.indices else ()
    for question in plan.but(indices=extremes).questions():
        for setup in plan.setups:
            new_run(lab, question, setup)
        if cure := missing_for(question.task):
            raise LabError(cure)


def claim_name(lab: Lab, plan: Plan, *, once: bool = False) -> str:
    """The plan's stem with a number that makes it new, even when two processes ask at once.

    With `once`, the same plan twice within seconds gets the same name.
    """
    lab.require_owner(N_("run a batch"))
    with_runs = set(batch_names(lab.db))
    for name in (f"{plan.stem[:70]}-{number}" for number in count(1)):
        batch = Batch(uid=new_id(), plan=plan.but(name=name), started_at=time.time())
        if name not in with_runs and BATCHES.put(lab.db, name, batch, lab.user, replace=False):
            break
        first = BATCHES.get(lab.db, name) if once else None
        if first and first.plan == batch.plan and batch.started_at - first.started_at < _DOUBLE_CLICK_SECONDS:
            break
    return name


def store_plan(lab: Lab, plan: Plan) -> tuple[Batch, Plan]:
    """Stores the plan, so that any process can resume it. Gives the batch, and the plan with its cap."""
    check_plan(lab, plan)
    plan, name = plan.without_trained(), check_batch_name(plan.name)
    BATCHES.put(lab.db, name, Batch(uid=new_id()), lab.user, replace=False)
    batch = BATCHES.get(lab.db, name)
    if batch is None:
        raise LabError(_("The batch {name} has just been deleted. Start it again.", name=name))
    plan = plan.but(name=name, cap=_cap_of(lab, plan))
    task = next(plan.questions()).task
    prompts = {
        f"{task}/{each.prompt}": saved for each in plan.setups if (saved := saved_prompt(lab, task, each.prompt))
    }
    batch = batch.but(plan=plan, complete=False, prompts=prompts | batch.prompts)
    BATCHES.put(lab.db, name, batch, lab.user)
    return batch, plan


def _planned_runs(lab: Lab, plan: Plan, batch: Batch) -> Iterator[Run]:
    """One setup at a time, so that its examples stay in the model's prompt cache."""
    for repeat, setup in product(range(plan.repeats), plan.setups):
        for question in plan.questions():
            saved = batch.prompts.get(f"{question.task}/{setup.prompt}")
            run = new_run(lab, question, setup.but(repeat=setup.repeat + repeat), saved)
            # Without defaults, so that a setting which a later release adds changes no id.
            settings = run.setup.model_dump_json(exclude_defaults=True)
            run_id = stable_id(batch.uid, question.dataset, question.index, question.text, question.gold, settings)
            if plan.shop:
                run_id = batch_run_id(lab.db, stable_id(batch.uid, plan.shop, question.index, settings), question)
            salted = run.setup.but(salt=batch.uid) if plan.fresh else run.setup
            yield run.but(id=run_id, setup=salted, batch=plan.name, purpose="batch")


def _ignore(run: Run) -> None:
    pass


def run_batch(
    lab: Lab,
    watcher: Watcher,
    plan: Plan,
    *,
    on_turn: Callable[[Run], None] = _ignore,
    on_run: Callable[[Run], None] = _ignore,
) -> BatchScore:
    """An outage that may pass pauses one run, which is tried again at the end. One that will not stops all.

    `on_turn` hears of each new turn, on any thread. `on_run` gets each run once, when it has ended or stays paused,
    on this thread and in the plan's order, apart from the runs that were tried again.
    """
    batch, plan = store_plan(lab, plan)
    runner = Runner(
        lab,
        batch.uid,
        SpendingMeter(lab, batch.uid, plan.cap),
        {setup.model for setup in plan.setups},
        on_turn,
        plan.shop,
    )
    score = BatchScore()
    again: list[str] = []

    def take(result: tuple[Run, bool]) -> None:
        run, found_done = result
        score.add(run)
        score.found_done += found_done
        on_run(run)
        watcher.on_note(_("{n} of {total:d} runs", n=score.settled, total=plan.size), score.settled / plan.size)

    def take_or_keep(result: tuple[Run, bool]) -> None:
        return again.append(result[0].id) if result[0].status == "paused" else take(result)

    threads = min(plan.concurrency, plan.size)
    each_in_order(_planned_runs(lab, plan, batch), runner.settle, take_or_keep, threads, watcher)
    each_in_order(load_runs(lab.db, again), runner.settle, take, min(threads, len(again)), watcher)
    latest = BATCHES.get(lab.db, plan.name)
    if latest and latest.plan == plan and not score.paused:
        BATCHES.put(lab.db, plan.name, latest.but(complete=True), lab.user)
    return score
