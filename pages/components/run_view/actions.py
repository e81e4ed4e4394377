"""What a person can do in the run view. Each action says what it was done to, since the page may have moved on."""

from typing import Annotated, Literal

from pydantic import Field

from pages.components.outbox import Action
from pages.components.run_view.records import Choices, ColumnSource, Draft
from react_core import forks, loop
from react_core.models.registry import PERSON
from react_core.services import jobs
from react_core.services.lab import Lab
from react_core.services.labels.labelling import amend_label
from react_core.services.runs import stepping
from react_core.services.runs.queries import load_run
from react_core.services.runs.settings import chosen_model
from react_core.services.runs.stepping import ModelAndWiki
from react_core.services.signing import read_signed
from react_core.services.transfer.downloads import download_key, start_download
from react_core.services.workshop.room_stage import hide_gold, lead_to
from react_core.trace import Edit, ModelSpec, Run, stable_id


def _rooms(lab: Lab, model: ModelSpec) -> ModelSpec:
    """A participant's page may have been drawn before the host chose another model."""
    return model if lab.role == "owner" or model == PERSON else chosen_model(lab)


def choices_of(lab: Lab, source: ColumnSource) -> Choices:
    signed = read_signed(lab, Choices, source.choices)
    return signed.but(model=_rooms(lab, signed.model))


def run_of(lab: Lab, source: ColumnSource) -> Run:
    """A draft's has no id."""
    if source.run or not source.draft:
        return load_run(lab, source.run)
    draft = read_signed(lab, Draft, source.draft)
    return stepping.new_run(lab, draft.question, draft.setup.but(model=_rooms(lab, draft.setup.model))).but(id="")


class ColumnAction(Action):
    column: int
    source: ColumnSource
    visit: str
    """Changes whenever the column shows another run. Doing one thing twice in a visit makes one run."""

    def carry_out(self, lab: Lab) -> Run | None:
        """Returns the run that the column is to show from now on."""
        raise NotImplementedError

    def _new_id(self, lab: Lab, *parts: object) -> str:
        return stable_id(lab.user, self.visit, self.source, *parts)

    def _model_and_wiki(self, lab: Lab, run: Run, *, offline: bool = False) -> ModelAndWiki:
        """A run that is on the offline wiki stays there: it may have come to get away from the chosen one."""
        chosen = choices_of(lab, self.source)
        return ModelAndWiki(chosen.model, "offline" if offline or run.setup.wiki == "offline" else chosen.wiki)

    def _own(self, lab: Lab, run: Run, *, offline: bool = False) -> Run:
        """A stored run that this person may add to."""
        if run.id:
            return stepping.own_or_fork(lab, run, self._model_and_wiki(lab, run, offline=offline), self._new_id(lab))
        return stepping.begin(lab, run.question, run.setup, self._new_id(lab))

    def _fork(self, lab: Lab, run: Run, turn: int, edit: Edit | None, instead: ModelAndWiki | None = None) -> Run:
        chosen = instead or self._model_and_wiki(lab, run)
        return stepping.store_fork(lab, run, turn, chosen, edit, self._new_id(lab, turn, edit))


def _go(lab: Lab, run: Run, until: int | None) -> Run:
    if run.setup.model != PERSON or (run.pending and run.pending.ready):
        stepping.go(lab, run, until=until)
    return run


class Advance(ColumnAction):
    type: Literal["advance"]
    until: int | None
    """How many turns the run is to have. None runs it to the end."""
    offline: bool = False

    def carry_out(self, lab: Lab) -> Run:
        run = run_of(lab, self.source)
        return run if run.done else _go(lab, self._own(lab, run, offline=self.offline), self.until)


class Fork(ColumnAction):
    type: Literal["fork"]
    turn: int
    edit: Edit | None
    """None takes the turn afresh."""
    until: int | None
    recorded: bool = False
    """A recorded edit goes on with the model that was recorded, whichever is chosen."""

    def carry_out(self, lab: Lab) -> Run:
        run = load_run(lab, self.source.run)
        # Only the local model was recorded. Any other would bring a stored URL into use.
        recorded = self.recorded and run.setup.model.backend == "local"
        instead = ModelAndWiki(run.setup.model, "offline") if recorded else None
        return _go(lab, self._fork(lab, run, self.turn, self.edit, instead), self.until)


class Play(ColumnAction):
    """A person takes the turn."""

    type: Literal["play"]
    seen: int
    """How many turns the run had."""
    thought: str
    action: str
    edit: Edit | None
    """Of the last observation. The turn is then taken in the fork that it makes."""

    def carry_out(self, lab: Lab) -> Run:
        run = run_of(lab, self.source)
        if len(run.steps) != self.seen:
            return run
        forks.play(run, self.thought, self.action)  # Refuses an empty action before any fork is made.
        run = self._fork(lab, run, self.seen, self.edit) if self.edit else self._own(lab, run)
        if len(run.steps) != self.seen or (run.pending and run.pending.ready):
            return _go(lab, run, self.seen + 1)
        stepping.play(lab, run, self.thought, self.action)
        return run


class Supply(ColumnAction):
    """A person types the observation or the message that the run waits for."""

    type: Literal["supply"]
    seen: int
    observed: int
    """How many observations the turn had. One turn can ask twice."""
    text: str

    def _is_awaited(self, run: Run) -> bool:
        observed = sum(call.observation is not None for call in run.pending.tool_calls) if run.pending else 0
        return (len(run.steps), observed) == (self.seen, self.observed)

    def carry_out(self, lab: Lab) -> Run:
        run = load_run(lab, self.source.run)
        if self._is_awaited(run):
            loop.supply(run, self.text)  # Refuses an empty reply before any fork is made.
            run = self._own(lab, run)
        return stepping.supply(lab, run, self.text) if self._is_awaited(run) else run


class EndRun(ColumnAction):
    """The user has no more to say."""

    type: Literal["end"]
    seen: int

    def carry_out(self, lab: Lab) -> Run:
        run = load_run(lab, self.source.run)
        if loop.waits_for_user(run) and len(run.steps) == self.seen:
            run = self._own(lab, run)
        if loop.waits_for_user(run) and len(run.steps) == self.seen:
            stepping.end(lab, run)
        return run


class StopRun(ColumnAction):
    type: Literal["stop"]

    def carry_out(self, lab: Lab) -> None:
        jobs.stop(lab, stepping.job_key(self.source.run))


class AmendLabel(ColumnAction):
    """What it does not name stays as it is."""

    type: Literal["label"]
    study: str
    label: str | None = None
    step: int | None = None
    note: str = ""

    def carry_out(self, lab: Lab) -> None:
        amend_label(lab, self.record_id(lab), self.source.run, self.study, self.model_dump(exclude_unset=True))


class DownloadModel(ColumnAction):
    type: Literal["download"]
    stop: bool

    def carry_out(self, lab: Lab) -> None:
        name = choices_of(lab, self.source).model.name
        if self.stop:
            jobs.stop(lab, download_key(name))
        else:
            start_download(lab, name)


class LeadRoom(ColumnAction):
    """The host has come to this run, and the room is to follow."""

    type: Literal["lead"]
    turns: int | None = Field(ge=0)
    """While replaying, how many are on show."""

    def carry_out(self, lab: Lab) -> None:
        lead_to(lab, self.source.run, self.turns)


class HideGold(ColumnAction):
    """The host's choice holds for the room."""

    type: Literal["gold"]
    hidden: bool

    def carry_out(self, lab: Lab) -> None:
        hide_gold(lab, hidden=self.hidden)


RunAction = Annotated[
    Advance | Fork | Play | Supply | EndRun | StopRun | AmendLabel | DownloadModel | LeadRoom | HideGold,
    Field(discriminator="type"),
]
