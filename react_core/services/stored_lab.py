"""The stored lab, as a program or a notebook sees it."""

# not translated: the whole file, since the Python API is English.

import json
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic_core import PydanticSerializationError, to_json

from react_core.common.chunks import chunks
from react_core.common.errors import LabError, one_line
from react_core.common.progress import SILENT
from react_core.common.storable import as_json, plain
from react_core.exporters.label_rows import HEADINGS
from react_core.records.filters import RunFilter, RunRow
from react_core.records.label_set import added_modes
from react_core.records.labels import Label
from react_core.records.set_revisions import default_set, own_id
from react_core.services import lab as labs
from react_core.services.batches.plans import BATCHES, check_batch_name
from react_core.services.labels.labelling import places_for, save_labels
from react_core.services.transfer.exports import in_batch
from react_core.services.transfer.import_preview import RunsPreview, read_runs
from react_core.services.transfer.importing import import_runs
from react_core.services.transfer.label_sheets import label_lines
from react_core.store import runs as stored
from react_core.store.listing import each_run
from react_core.trace import Run, stable_id

if TYPE_CHECKING:
    from pandas import DataFrame

DEFAULT_BATCH = "python"
_OF_ROW: tuple[str, ...] = ("batch", "dataset", "style", "model", "variant", "repeat", "status", "outcome", "f1")
_OF_ROW += ("reward", "turns", "input_tokens", "output_tokens", "seconds", "label", "label_step", "parent_id")
_OF_ROW += ("touched", "created_at")
_COLUMNS = ("id", "question", "gold", "answer", "em", *_OF_ROW, "source_id", "metadata")
_COUNTS = ("input_tokens", "output_tokens", "label_step", "step", "final_step")


def _frame(rows: list[dict[str, Any]], columns: tuple[str, ...]) -> "DataFrame":
    """It has its columns even when it is empty, and a missing value does not turn counts into fractions."""
    from pandas import DataFrame

    types = dict.fromkeys(_COUNTS, "Int64") | {"em": "boolean", "f1": "float", "reward": "float"}
    return DataFrame(rows, columns=list(columns)).astype({name: types[name] for name in columns if name in types})


def _row(row: RunRow, run: Run) -> dict[str, Any]:
    """The listing cuts long texts, and alone knows an outcome that rests on a label."""
    whole = {"id": run.id, "question": run.question.text, "gold": run.question.gold, "answer": run.answer}
    whole |= {name: getattr(row, name) for name in _OF_ROW} | {"label": own_id(row.label)}
    em = {"right": True, "wrong": False}.get(row.outcome)
    return whole | {"em": em, "source_id": run.source_id, "metadata": run.metadata}


def _contradicts(run: Run, here: Run) -> bool:
    """Neither is the other at an earlier time."""
    turns = min(len(run.steps), len(here.steps))
    fields = {"question", "system", "metadata", "steps"} | ({"answer", "reward"} if run.done and here.done else set())
    others = Run.model_fields.keys() - fields
    return len({as_json(each.but(steps=each.steps[:turns]), exclude=others) for each in (run, here)}) > 1


@contextmanager
def _as_file(record: object) -> Iterator[Path]:
    if isinstance(record, Path):
        yield record
        return
    try:
        text = as_json(record) if isinstance(record, Run) else record
        text = text.decode("utf-8-sig") if isinstance(text, bytes) else text
        content = plain(text).encode() if isinstance(text, str) else to_json(text, inf_nan_mode="null")
    except (PydanticSerializationError, UnicodeDecodeError) as error:
        raise LabError(f"The record cannot be written as JSON ({one_line(error, 120)}). Give plain values.") from error
    with tempfile.TemporaryDirectory() as folder:
        # The mark spares a guess at its encoding.
        (file := Path(folder) / "the record").write_bytes(b"\xef\xbb\xbf" + content)
        yield file


@dataclass(frozen=True)
class StoredLab:
    _lab: labs.Lab

    def __repr__(self) -> str:
        return f"<The lab, opened by {self._lab.user}>"

    def runs(self, batch: str | None = None) -> "DataFrame":
        """A row a run. With no batch: all but the shipped recordings that nobody has labelled."""
        only = RunFilter(idle_recordings=False) if batch is None else in_batch(self._lab, batch)
        rows = []
        for some in chunks(each_run(self._lab.db, only)):
            listed = {row.id: row for row in some}
            rows += [_row(listed[run.id], run) for run in stored.load_runs(self._lab.db, listed)]
        return _frame(rows, _COLUMNS)

    def labels(self, batch: str | None = None) -> "DataFrame":
        """A row for each person's standing label, with the columns of a label sheet."""
        rows = map(json.loads, label_lines(self._lab, batch, "jsonl"))
        return _frame(
            [row for row in rows if row["label"] or row["note"] or row["turn_notes"] or row["step"]], HEADINGS
        )

    def run(self, id: str) -> Run:
        return stored.load_run(self._lab.db, id)

    def add_run(self, run_or_record: object, batch: str | None = None) -> Run:
        """Stores a Run, or one run in any form that an importer reads: a record, messages, text, or a file's Path.

        Adding the same to the same batch again stores nothing new, though a Run that has gone on since is updated.
        """
        batch = None if batch is None else check_batch_name(batch)
        if isinstance(run := run_or_record, Run):
            here = stored.find_run(self._lab.db, run.id)
            if here and batch not in (None, here.batch):
                run = run.but(id=stable_id(run.id, batch))
                here = stored.find_run(self._lab.db, run.id)
            if here and _contradicts(run, here):
                raise LabError(f"Another run is stored as {run.id}, and stays. Fork it, or use run.but(id=…).")
            purpose = "batch" if batch and not run.branch else run.purpose
            run_or_record = run.but(
                batch=batch or run.batch, purpose=purpose, created_by=run.created_by or self._lab.user
            )
        elif isinstance(run, str) and len(run) < 250 and run.isprintable() and Path(run).is_file():
            run_or_record = Path(run)
        with _as_file(run_or_record) as file, read_runs(file, preview := RunsPreview(), SILENT, False) as read:
            found, *others = read
            if others or preview.problems:
                cause = preview.problems.kept[0] if preview.problems else f"This holds {len(others) + 1:,} runs."
                raise LabError(f"{cause} Add one run at a time, or a file with `react-lab import runs`.")
            if found.packed:
                added = self.run(import_runs(self._lab, file, batch).found.first[0].id)
                is_placed = batch in (None, added.batch) or isinstance(run, Run)
                return added if is_placed else self.add_run(found.run, batch)
        if BATCHES.get(self._lab.db, batch := batch or DEFAULT_BATCH):
            raise LabError(f"The batch {batch!r} was made by running a model. Choose another name.")
        if preview.left_out:
            warnings.warn(f"Left out of the run: {'; '.join(preview.left_out)}.", stacklevel=2)
        # In the form of an import's ids. The same trace in another batch is another run.
        tag = stable_id(found.digest, found.run.source_verdict, found.run.reward, batch)[:8]
        run = found.run.but(id=f"{found.run.id}-{tag}", batch=batch, created_by=self._lab.user)
        stored.add_run(self._lab.db, run)
        return self.run(run.id)

    def add_label(
        self, run_id: str, label: str | None, annotator: str | None = None, step: int | None = None, note: str = ""
    ) -> Label:
        """It outranks this annotator's earlier label, and counts in the study where one made in the app would."""
        lab = self._lab if annotator is None else self._lab.as_user(annotator)
        places = places_for(lab, run_id)
        knowing = (each for each in places if label in (None, *added_modes(), *(each.study or default_set()).known))
        study = next(knowing, places[0]).name
        made = Label(run_id=run_id, annotator=lab.user, label=label, step=step, note=note, study=study)
        save_labels(lab, [made])
        return made


def open_lab() -> StoredLab:
    """The lab that REACT_LAB_HOME or REACT_LAB_DB names, which the app and the commands use too."""
    return StoredLab(labs.open_lab())
