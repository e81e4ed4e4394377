"""The route that gives the label queue its next traces. Nobody else's labels are ever among them."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

from pydantic import Field

from pages.components.label_queue.saving import as_annotator
from pages.components.trace.records import LabelView, RunView
from pages.components.trace.view import label_view, run_view
from react_core.common.language import current_language
from react_core.common.names import same_person
from react_core.records.filters import RunFilter, RunRow
from react_core.records.labels import Suggestion
from react_core.services.lab import Lab
from react_core.services.labels.labelling import my_labels, reveal_suggestions
from react_core.services.labels.studies import progress, study_named
from react_core.services.runs.facts import with_known_facts
from react_core.services.runs.queries import find_run, list_runs
from react_core.trace import Record


class ReadQueue(Record):
    study: str
    annotator: str
    runs: list[str] = Field(default=[], max_length=32)
    whole: tuple[str, ...] = ()
    """The keys of long fields to send in full."""
    suggest: str | None = None
    """A run whose suggestion was asked for."""
    others: bool = False
    """Whether to say how far the others have come."""


class QueueCard(Record):
    run: RunView
    mine: LabelView | None
    suggestion: Suggestion | None
    """Only in a study that shows them from the start."""


class QueueReading(Record):
    cards: list[QueueCard]
    """A run that is left out is not in the study, or has been deleted."""
    suggestion: Suggestion | None
    others: list[tuple[str, int]]


REQUEST, RESPONSE = ReadQueue, QueueReading


def _trace(lab: Lab, run_id: str, whole: Collection[str] = ()) -> RunView | None:
    run = find_run(lab, run_id)
    return run_view(run.but(question=with_known_facts(run.question)), whole) if run else None


@lru_cache(maxsize=256)
def _folded_trace(lab: Lab, run_id: str, *version: object) -> RunView | None:
    """Kept, since a room reads the same runs at the same time. `version` differs with the run and the language."""
    return _trace(lab, run_id)


def _shown(suggestion: Suggestion | None) -> Suggestion | None:
    return suggestion and suggestion.but(evidence=suggestion.shown_evidence)


def respond(lab: Lab, request: ReadQueue) -> QueueReading:
    lab, study = as_annotator(lab, request.annotator), study_named(lab, request.study)

    def trace_of(row: RunRow) -> RunView | None:
        if any(key.startswith(f"{row.id}/") for key in request.whole):
            return _trace(lab, row.id, request.whole)
        return _folded_trace(replace(lab, user=""), row.id, row.seq, row.revision, row.created_at, current_language())

    def members(ids: list[str]) -> dict[str, RunRow]:
        only = RunFilter(id=ids, study=study.name, purpose=())
        return {row.id: row for row in list_runs(lab, only, len(ids))} if ids else {}

    rows = members(request.runs)
    mine = my_labels(lab, list(rows), study.name)
    shown = reveal_suggestions(lab, study, list(rows)) if study.show_suggestions else {}
    cards = [
        QueueCard(run=trace, mine=label_view(mine.get(row.id)), suggestion=_shown(shown.get(row.id)))
        for row in rows.values()
        if (trace := trace_of(row))
    ]
    asked = reveal_suggestions(lab, study, list(members([request.suggest]))) if request.suggest else {}
    everyone = progress(lab, study) if request.others else {}
    others = [(name, done.labelled) for name, done in everyone.items() if not same_person(name, lab.user)]
    return QueueReading(cards=cards, suggestion=_shown(next(iter(asked.values()), None)), others=others)
