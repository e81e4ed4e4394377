"""The columns of the run view, as the data that the browser draws."""

from collections.abc import Collection, Sequence
from typing import cast

from pages.components.model_picker import model_caption
from pages.components.run_view.actions import choices_of, run_of
from pages.components.run_view.records import (
    BranchView,
    ColumnSource,
    ColumnView,
    DownloadView,
    LabelSlotView,
    MoveView,
    RecordedEdit,
)
from pages.components.run_view.related_runs import parting_of, turns_in_common
from pages.components.trace.view import label_view, model_name, modes_view, run_view, turn_name
from react_core.common.language import _, reworded
from react_core.envs.logged import log_of
from react_core.envs.registry import own_wikis
from react_core.envs.scene import choices_in
from react_core.envs.webshop.server import server_named_in
from react_core.forks import can_continue
from react_core.loop import current_phase, waits_for_user
from react_core.models.local.files import known_models, needs_download
from react_core.models.local.hub import size_in_words
from react_core.models.registry import PERSON
from react_core.records.filters import RunFilter
from react_core.records.set_revisions import default_set
from react_core.records.studies import study_title
from react_core.services.changes import States, current_states
from react_core.services.lab import Lab
from react_core.services.labels.labelling import LabelSlot, places_for
from react_core.services.runs import stepping
from react_core.services.runs.queries import list_runs
from react_core.services.runs.recordings import recorded_edits
from react_core.services.transfer.downloads import download_key
from react_core.services.workshop.limits import as_seen_by
from react_core.services.workshop.troubles import error_for_participant
from react_core.styles.catalog import CLOSED_BOOK, STYLES
from react_core.styles.notation import has_thought
from react_core.styles.prompts import built_in_prompt
from react_core.styles.requests import turns_in
from react_core.tasks.plugins import missing_for
from react_core.trace import ModelSpec, Outcome, Question, Run

_MOST_BRANCHES = 40


def _download_view(lab: Lab, model: ModelSpec) -> DownloadView | None:
    if not needs_download(model):
        return None
    size = size_in_words(known_models()[model.name].download_bytes)
    topic = f"job:{download_key(model.name)}" if lab.role == "owner" else None
    return DownloadView(name=model.name, size=size, topic=topic)


def _family(lab: Lab, run: Run) -> list[BranchView]:
    rows = list_runs(lab, as_seen_by(lab, RunFilter(root_id=[run.root_id])), _MOST_BRANCHES, newest=True)
    return [
        BranchView(
            id=row.id,
            parent=row.parent_id,
            field=row.fork_field,
            turn=turn_name(row.style, row.fork_turn) if row.fork_turn else "",
            outcome=cast(Outcome, row.outcome),
            answer=row.answer,
            model=model_name(row.model),
        )
        for row in reversed(rows)
    ]


def _move_view(run: Run) -> MoveView | None:
    """None where only a model can take the next turn."""
    if run.done or (phase := current_phase(run)) == "cot-sc":
        return None
    if log_of(run):
        return MoveView(
            thinks=True, actions=[_("Your message"), *(f"{tool.name}[…]" for tool in run.tools)], choices=[]
        )
    prompt = run.prompts.get(phase) or built_in_prompt(run.question.task, phase)
    thinks = has_thought(phase, prompt, len(turns_in(phase, run.steps)) + 1)
    # An action of several words is a command that is typed as it stands.
    forms = [name if " " in name else f"{name}[…]" for name in prompt.actions if phase not in CLOSED_BOOK]
    return MoveView(thinks=thinks, actions=forms, choices=list(choices_in(run)))


def _wiki_caption(run: Run) -> str:
    if not run.setup.wiki or all(phase in CLOSED_BOOK for phase in run.prompts):
        return ""
    if run.setup.wiki == "offline":
        return _("offline wiki")
    return _("{name} wiki", name=run.setup.wiki) if run.setup.wiki in own_wikis() else _("live wiki")


def _logged_reply(run: Run) -> str:
    given = sum(step.role == "user" for step in run.main_steps)
    said = [step.message for step in run.log if step.role == "user" and step.caller is None]
    return said[given] if given < len(said) else ""


def _slot_view(run: Run, slot: LabelSlot) -> LabelSlotView:
    modes = modes_view(run.outcome, (slot.study or default_set()).modes)
    return LabelSlotView(study=slot.name, title=study_title(slot.name), modes=modes, mine=label_view(slot.mine))


def _outage(lab: Lab, run: Run) -> str | None:
    """A run keeps the service's own words, and not their kind."""
    if not run.outage:
        return None
    if lab.role == "owner":
        return reworded(run.outage)
    if server_named_in(run.question):
        return _("The room's model or the WebShop server did not answer. Try again when the host says.")
    return error_for_participant("Outage", run.outage)  # not translated: the kind


def _is_another(question: Question, first: Question) -> bool:
    """A server's goal keeps its key when its price cap changes."""
    return question.key != first.key or bool(server_named_in(question) and question.text != first.text)


def _job_topic(run_id: str) -> str:
    return f"job:{stepping.job_key(run_id)}"


def _column_view(
    lab: Lab, model: ModelSpec, states: States, run: Run, runs: Sequence[Run], whole: Collection[str]
) -> ColumnView:
    slots = places_for(lab, run.id) if run.done else []
    mine = slots[0].mine if slots else None
    edits = recorded_edits(lab.db, run) if run.steps else []
    download = _download_view(lab, model)
    view, topics = run_view(run, whole), [download.topic] if download and download.topic else []
    if run.outage and lab.role != "owner":
        topics.append("stage")  # It changes when the host chooses another model.
        if view.asking:  # That names the tool's server.
            view = view.but(asking=_("The tool's service is not answering. Try again, or type the observation."))
    return ColumnView(
        run=view,
        root=run.root_id,
        states=states | current_states(lab, topics),
        job_topic=_job_topic(run.id),
        outage=_outage(lab, run),
        missing=missing_for(run.question.task),
        person=model == PERSON,
        move=_move_view(run) if model == PERSON else None,
        from_log=bool(log_of(run)),
        logged_reply=_logged_reply(run) if waits_for_user(run) else None,
        can_continue=run.done and can_continue(run),
        model=model_caption(model),
        wiki=_wiki_caption(run),
        download=download,
        family=_family(lab, run) if run.id else [],
        recorded_edits=[RecordedEdit(turn=turn, title=title, text=text) for turn, title, text in edits],
        label_slots=[_slot_view(run, slot) for slot in slots],
        label_title=(slots[0].study or default_set()).mode(mine.label).shown_title
        if mine and mine.label and len(runs) > 1
        else "",
        summary=_(STYLES[run.setup.style].summary) if run.setup.style in STYLES else "",
        own_question=_is_another(run.question, runs[0].question),
        shared=turns_in_common(run, runs),
        parting=parting_of(run, runs),
    )


def column_views(lab: Lab, sources: Sequence[ColumnSource], whole: Collection[str] = ()) -> list[ColumnView]:
    models = [choices_of(lab, source).model for source in sources]
    # The states are read first: if a job has ended, the run that is read next holds all its work.
    states = [current_states(lab, [_job_topic(each.run), f"run:{each.run}"] if each.run else []) for each in sources]
    runs = [run_of(lab, source) for source in sources]
    return [_column_view(lab, *column, runs, whole) for column in zip(models, states, runs, strict=True)]
