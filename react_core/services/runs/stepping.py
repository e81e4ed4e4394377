"""Starts, steps and forks stored runs."""

from dataclasses import dataclass

from react_core import forks, loop
from react_core.common.errors import LabError, Outage
from react_core.common.language import _, in_english, reworded
from react_core.common.progress import SILENT, Watcher
from react_core.envs.base import Environment
from react_core.envs.logged import log_of
from react_core.envs.registry import check_wiki, default_wiki
from react_core.models.base import Model, Request
from react_core.models.registry import PERSON, open_model
from react_core.services.jobs import submit
from react_core.services.lab import Lab
from react_core.services.runs.calls import CachedModel
from react_core.services.runs.recordings import seed_for_dataset
from react_core.services.runs.saved_prompts import SavedPrompt, prompts_for
from react_core.services.runs.settings import environment_in
from react_core.services.workshop.limits import BudgetedModel, require_own, require_rooms_wiki
from react_core.store.runs import add_run, load_run, save_progress
from react_core.tasks.catalog import task_named
from react_core.trace import Edit, ModelSpec, Question, Reply, Run, Setup, new_id


@dataclass(frozen=True)
class ModelAndWiki:
    """What the user has chosen to go on with. A stored run may come from anywhere, so its own URLs are never used."""

    model: ModelSpec
    wiki: str | None = None


class _PersonAsModel:
    spec = PERSON

    def complete(self, request: Request, watcher: Watcher = SILENT) -> Reply:
        raise LabError(_("You are the model in this run. Type the next turn, or choose a model to go on with."))


def model_for(lab: Lab, spec: ModelSpec, retries: int = 2) -> Model:
    if spec == PERSON:
        return _PersonAsModel()
    return CachedModel(lab, open_model(spec) if lab.role == "owner" else BudgetedModel(lab, spec), retries)


def job_key(run_id: str) -> str:
    return f"run:{run_id}"


def new_run(lab: Lab, question: Question, setup: Setup, saved: SavedPrompt | None = None) -> Run:
    """A run with no turns, not yet stored."""
    loop.check_setup(setup, question.task)
    check_wiki(setup.wiki)
    require_rooms_wiki(lab, setup.wiki)
    seed_for_dataset(lab.db, question.dataset)
    setup = setup.but(wiki=(setup.wiki or default_wiki(question)) if task_named(question.task).uses_wiki else None)
    return loop.start(question, setup, prompts_for(lab, question.task, setup, question, saved)).but(created_by=lab.user)


def _stored(lab: Lab, run: Run, run_id: str | None) -> Run:
    """A page names the id beforehand, so that a click that arrives twice makes one run."""
    run = run.but(id=run_id or run.id, created_by=lab.user)
    return run if add_run(lab.db, run) else load_run(lab.db, run.id)


def begin(lab: Lab, question: Question, setup: Setup, run_id: str | None = None) -> Run:
    return _stored(lab, new_run(lab, question, setup), run_id)


def setup_with(run: Run, model_and_wiki: ModelAndWiki) -> Setup:
    check_wiki(model_and_wiki.wiki)
    if log_of(run) or not task_named(run.question.task).uses_wiki:
        return run.setup.but(model=model_and_wiki.model, wiki=None)
    kept = None if "://" in (run.setup.wiki or "") else run.setup.wiki
    return run.setup.but(model=model_and_wiki.model, wiki=model_and_wiki.wiki or kept)


def store_fork(
    lab: Lab, run: Run, turn: int, model_and_wiki: ModelAndWiki, edit: Edit | None = None, run_id: str | None = None
) -> Run:
    """A stored fork. With no edit and the same model, the turn gets a fresh reply in place of the cached one."""
    require_rooms_wiki(lab, model_and_wiki.wiki)
    setup = setup_with(run, model_and_wiki)
    if edit is None and turn <= len(run.steps) and setup.model == run.setup.model:
        setup = setup.but(salt=new_id())
    return _stored(lab, forks.fork(run, turn, edit).but(setup=setup), run_id)


def own_or_fork(lab: Lab, run: Run, model_and_wiki: ModelAndWiki, run_id: str | None = None) -> Run:
    """The run itself if this user may add to it with this model and wiki, or else a fork at its end."""
    require_rooms_wiki(lab, model_and_wiki.wiki)
    mine = run.created_by in lab.names and run.purpose in ("interactive", "fork") and not (run.recorded or run.imported)
    if mine and setup_with(run, model_and_wiki) == run.setup:
        return run
    if mine and not run.steps:
        changed = run.but(setup=setup_with(run, model_and_wiki))
        save_progress(lab.db, run, changed)
        return load_run(lab.db, run.id)
    return store_fork(lab, run, len(run.steps) + 1, model_and_wiki, run_id=run_id)


def take_turn(lab: Lab, run: Run, model: Model, env: Environment, watcher: Watcher = SILENT) -> Run:
    """Advance a stored run and store the turn. An Outage pauses the run, and is raised again."""
    try:
        after = loop.advance(loop.tried_again(run), model, env, watcher)
    except Outage as outage:
        save_progress(lab.db, run, loop.tried_again(run).but(status="paused", outage=str(outage)))
        raise
    return after if save_progress(lab.db, run, after) else load_run(lab.db, run.id)


def run_on(lab: Lab, watcher: Watcher, run_id: str, until: int | None = None) -> Run:
    """Take turns until the run has `until` of them, ends or needs input."""
    run = load_run(lab.db, run_id)
    require_own(lab, run)
    model, env = model_for(lab, run.setup.model), environment_in(lab, run)
    while not run.done and (until is None or len(run.steps) < until):
        watcher.check()
        watcher.on_text("")
        watcher.on_note("")
        run = take_turn(lab, run, model, env, watcher)
        if run.status == "needs_input":
            break
    return run


def go(lab: Lab, run: Run, *, until: int | None) -> None:
    """`run_on`, in the background. `run` comes from `begin`, `store_fork` or `own_or_fork`."""
    if not run.done and not loop.waits_for_user(run) and (until is None or len(run.steps) < until):
        require_own(lab, run)
        submit(lab, job_key(run.id), "run", run_id=run.id, until=until)


def supply(lab: Lab, run: Run, text: str) -> Run:
    """A person types what the run waits for. A result completes its turn, and a message is answered by the agent."""
    require_own(lab, run)
    supplied = loop.supply(run, text)
    if supplied.pending:
        # This is no job, and yet the turn and any outage are stored.
        try:
            with in_english():
                return take_turn(lab, supplied, model_for(lab, run.setup.model), environment_in(lab, run))
        except LabError as error:
            error.args = (reworded(str(error)),)
            raise
    if save_progress(lab.db, run, supplied) and run.setup.model != PERSON:
        go(lab, supplied, until=len(supplied.steps) + 1)
    return load_run(lab.db, run.id)


def end(lab: Lab, run: Run) -> None:
    require_own(lab, run)
    save_progress(lab.db, run, loop.end(run))


def play(lab: Lab, run: Run, thought: str, action: str) -> None:
    """A person takes the turn, and the action is carried out in the background."""
    require_own(lab, run)
    played = forks.play(run, thought, action)
    if save_progress(lab.db, run, played):
        go(lab, played, until=len(run.steps) + 1)
