"""Our own export: one run a line. The run is in its own JSON form, and its labels and forks stand beside it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ValidationError

from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.common.run_json import as_fields, version_problem
from react_core.common.storable import LARGEST_COUNT, as_json, plain
from react_core.records.labels import Label, Suggestion
from react_core.trace import Run, Step

WORKSHOP_RUNS = "runs.jsonl"
"""The export's name in a workshop's archive."""


@dataclass(frozen=True)
class ExportedRun:
    """A run with what travels with it. Every line is a run, so the rest is nested in one."""

    run: Run
    labels: Sequence[Label] = ()
    final_label: str | None = None
    studies: Sequence[str] = ()
    suggestions: Sequence[Suggestion] = ()
    hinted: Sequence[str] = ()
    """Who has seen a suggestion, a diagnosis or others' labels for it."""
    forks: Sequence["ExportedRun"] = ()
    """Those of its family that have no line of their own."""
    records: dict[str, Any] = field(default_factory=dict)
    """Diagnoses, studies, label definitions and prices, as JSON. Each stands on the first run that needs it."""


def _nested(fork: ExportedRun, holder: Run) -> dict[str, Any]:
    """Without the turns that it shares with the run that holds it, since a diagnosis makes dozens."""
    pairs = list(zip(fork.run.steps, holder.steps, strict=False))
    shared = next((n for n, (ours, theirs) in enumerate(pairs) if ours != theirs), len(pairs))
    return _record(replace(fork, run=fork.run.but(steps=fork.run.steps[shared:]))) | {"shared_turns": shared}


def _record(packed: ExportedRun) -> dict[str, Any]:
    run = packed.run
    return {
        **json.loads(as_json(run)),
        "labels": [json.loads(as_json(label)) for label in packed.labels],
        "final_label": packed.final_label,
        "studies": list(packed.studies),
        "suggestions": [json.loads(as_json(each, exclude={"run_id"})) for each in packed.suggestions],
        "hinted": list(packed.hinted),
        "forks": [_nested(fork, run) for fork in packed.forks],
        "records": packed.records,
    }


def to_line(run: Run, labels: Sequence[Label] = ()) -> str:
    return export_line(ExportedRun(run, labels))


def export_line(packed: ExportedRun) -> str:
    line = json.dumps(_record(packed), ensure_ascii=False)
    # Some readers split lines at these, and a terminal obeys the C1 controls.
    return line.translate(_ESCAPES)


_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


def _check_counts(run: Run, labels: Sequence[Label | Suggestion]) -> None:
    """These are stored in columns, or added up."""
    counts: list[tuple[str, float | None]] = [("index", run.question.index)]
    counts += [("turn", run.branch.turn)] if run.branch else []
    counts += [(name, getattr(run.setup, name)) for name in ("repeat", "samples", "max_steps")]
    for name in ("input_tokens", "output_tokens", "cached_tokens", "seconds"):
        counts += [(name, getattr(call.reply, name)) for call in run.calls]
    for name, count in (*counts, *(("step", label.step) for label in labels)):
        if not 0 <= (count or 0) <= LARGEST_COUNT:
            raise LabError(
                _("The field {name} is wrong: it should be from 0 to {most:,}.", name=name, most=LARGEST_COUNT)
            )


def _check_callers(run: Run) -> None:
    for turn, step in enumerate(run.steps, 1):
        if step.caller and not 1 <= step.caller.turn < turn:
            raise LabError(_("The field caller of turn {turn} is wrong: it should name an earlier turn.", turn=turn))


def _unpacked(record: dict[str, Any], shared: Sequence[Step] = ()) -> ExportedRun:
    fields = as_fields(record)
    run = Run.model_validate(fields | {"steps": [*shared, *fields["steps"]]})
    labels = [Label.model_validate(label).but(run_id=run.id) for label in record.get("labels", ())]
    suggestions = [Suggestion.model_validate(each | {"run_id": run.id}) for each in record.get("suggestions", ())]
    _check_counts(run, [*labels, *suggestions])
    _check_callers(run)
    hinted = [plain(person) for person in record.get("hinted", ())]
    return ExportedRun(run, labels, suggestions=suggestions, hinted=hinted, records=dict(record.get("records", {})))


@contextmanager
def checked() -> Iterator[None]:
    """Says in one line what is wrong with a record."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        raise LabError(_("The field {name} is wrong: {cause}.", name=name, cause=first["msg"])) from error
    except (KeyError, TypeError) as error:
        raise LabError(_("The record is not whole ({error}). Export it again.", error=one_line(error, 60))) from error


def unpack(record: dict[str, Any]) -> ExportedRun:
    """Version 1 is version 2 with fewer fields. What can be worked out again, such as `em`, is not read."""
    if "format_version" not in record:
        with checked():  # As `Run.model_dump()` gives it, and as `model_dump_json()` once did.
            record = json.loads(as_json(Run.model_validate(record)))
    if problem := version_problem(record):
        raise LabError(problem)
    with checked():
        packed = _unpacked(record)
        forks = [_unpacked(fork, packed.run.steps[: fork["shared_turns"]]) for fork in record.get("forks", ())]
    return replace(packed, forks=forks)
