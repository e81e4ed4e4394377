"""Asks a model to name groups of notes. What it says is a proposal, until a person makes a mode of it."""

import re
from collections.abc import Sequence
from typing import Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _
from react_core.common.progress import Watcher
from react_core.common.prompt_templates import say
from react_core.models.base import Request
from react_core.models.registry import PERSON
from react_core.records.label_set import LONGEST_TITLE
from react_core.services.jobs import submit
from react_core.services.lab import Lab
from react_core.services.labels.notes import Group
from react_core.services.runs.stepping import model_for
from react_core.store.documents import DocumentCollection
from react_core.styles.tuned import require_prompted
from react_core.trace import ModelSpec, Record, stable_id

MOST_GROUPS = 20
_NOTES_SHOWN, _LONGEST_NOTE = 8, 300
_FIELD = re.compile(r"^[ \t>*_#`-]{0,8}(name|definition)[*_` ]{0,4}[:：](.*)", re.IGNORECASE | re.MULTILINE)


class Proposal(Record):
    title: str
    definition: str
    model: str


# A cache, by the notes that the model saw. It belongs to no study, and so follows none.
_PROPOSALS = DocumentCollection("proposed mode", Proposal)  # not translated


def _shown(group: Group) -> list[str]:
    """The most typical."""
    return sorted(one_line(each.note.text, _LONGEST_NOTE) for each in group.notes[:_NOTES_SHOWN])


def proposal_for(lab: Lab, group: Group) -> Proposal | None:
    return _PROPOSALS.get(lab.db, stable_id(*_shown(group))) if group.words else None


def groups_to_name(lab: Lab, groups: Sequence[Group], model: ModelSpec) -> list[Group]:
    """Those that still have a run with no label, and no proposal by this model."""
    open_groups = [group for group in groups if group.words and not all(each.label.label for each in group.notes)]
    return [group for group in open_groups if getattr(proposal_for(lab, group), "model", "") != model.name][
        :MOST_GROUPS
    ]


def _read(reply: str, model: str) -> Proposal | None:
    """A model that goes on from the cue leaves `Name:` out."""
    reply = reply.rpartition("</think>")[2].strip()
    said = {"name": reply.partition("\n")[0]} | {name.lower(): text for name, text in reversed(_FIELD.findall(reply))}
    title, definition = (said.get(name, "").strip(' \t\r*`"“”') for name in ("name", "definition"))
    if not title or not definition or _FIELD.match(title):
        return None
    return Proposal(
        title=one_line(title.rstrip(".。"), LONGEST_TITLE), definition=one_line(definition, 400), model=model
    )


def propose_modes(lab: Lab, watcher: Watcher, model: dict[str, Any], groups: list[list[str]]) -> None:
    """One call a group."""
    lab.require_owner(N_("ask a model to name modes"))
    spec, unread = ModelSpec.model_validate(model), 0
    for done, notes in enumerate(groups):
        watcher.check()
        watcher.on_note(_("Naming group {done} of {count}", done=done + 1, count=len(groups)), done / len(groups))
        question, cue = say("modes", "notes", notes=notes), say("modes", "cue")
        request = Request(instruction=say("modes", "instruction"), question=question, cue=cue, max_tokens=100)
        if proposal := _read(model_for(lab, spec).complete(request, watcher).text, spec.name):
            _PROPOSALS.put(lab.db, stable_id(*notes), proposal, lab.user)
        else:
            unread += 1
    if unread:
        raise LabError(
            _(
                "The model gave no name and definition for {unread} of {count} groups. Try another.",
                unread=unread,
                count=len(groups),
            )
        )


def naming_key(lab: Lab, study: str) -> str:
    return f"name modes:{stable_id(study, lab.user)}"  # not translated


def start_naming(lab: Lab, study: str, groups: Sequence[Group], model: ModelSpec) -> None:
    lab.require_owner(N_("ask a model to name modes"))
    if model == PERSON:
        raise LabError(_("Only a model can propose names. Choose one."))
    require_prompted(model)
    # not translated
    submit(lab, naming_key(lab, study), "mode names", model=model.model_dump(), groups=[*map(_shown, groups)])
