"""Reads a whole file of runs and says what it holds, before anything is stored.

Only copies with the same key and trial count once, or in a Reflexion log those with the same trial and text. If a key
stands on two different records, it is taken to name a question, and no copies are dropped.
"""

import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Generic, TypeVar

from react_core.common.errors import LabError
from react_core.common.language import N_, _, pgettext, reworded
from react_core.common.progress import SILENT, Watcher
from react_core.files.problems import Problem, Problems
from react_core.files.text import encoding_of
from react_core.importers.base import MESSAGE_FIELD, ImportedRun
from react_core.importers.detect import read_traces
from react_core.services.runs.facts import with_known_facts
from react_core.trace import Run, stable_id

_SHOWN, _MOST_KINDS = 3, 20
T = TypeVar("T")


class DiskList(Generic[T]):
    """A list on disk, in a nameless file that nobody else can write to."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.count = file, 0

    def add(self, item: T) -> None:
        pickle.dump(item, self._file)
        self.count += 1

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        return (pickle.load(self._file) for _unused in range(self.count))


def fact(heading: str, value: str) -> str:
    return pgettext("fact", "{heading}: {value}.", heading=heading, value=value)


def _counted(item: tuple[str, int]) -> str:
    what = reworded(item[0])
    return pgettext("counted", "{what} ({n:,})", what=what[:1].lower() + what[1:], n=item[1])


def _listed(heading: str, items: Iterable[str]) -> list[str]:
    listed = list(items)
    more = [_("and {n:,} more", n=len(listed) - _MOST_KINDS)] if len(listed) > _MOST_KINDS else []
    return [fact(heading, _("; ").join(listed[:_MOST_KINDS] + more))] if listed else []


@dataclass
class RunsPreview:
    """What a file holds."""

    formats: Counter[str] = field(default_factory=Counter)
    encoding: str = ""
    outcomes: Counter[str] = field(default_factory=Counter)
    styles: Counter[str] = field(default_factory=Counter)
    labels: int = 0
    first: list[Run] = field(default_factory=list)
    problems: Problems = field(default_factory=Problems)
    verdicts: int = 0
    """Runs that come with the source's own verdict."""
    overruled: int = 0
    """Those among them that our scorer would judge otherwise."""
    forks: int = 0
    """Those that are nested in another run's line."""
    repeated: int = 0
    """Runs that the source's own key shows to be printed twice."""
    later_trials: int = 0
    """Runs of a Reflexion log that were left out, for not being of its first trial."""
    off_scale: int = 0
    """Runs whose `score` was left out, since the file's scores do not run from 0 to 1."""
    parts: Counter[str] = field(default_factory=Counter)
    """What was recognised in the runs beyond the paper's thoughts, actions and observations."""
    left_out: Counter[str] = field(default_factory=Counter)

    @property
    def format(self) -> str:
        return _(" and ").join(reworded(name) for name, _count in self.formats.most_common())

    @property
    def runs(self) -> int:
        return self.formats.total()

    @property
    def notes(self) -> list[str]:
        """How the file was read, and what was left out on purpose, in sentences."""
        counts = {
            _("Forks that come with these runs"): self.forks,
            _("Runs that are printed twice under one key, and count once"): self.repeated,
            _("Runs of later trials, which repeat earlier ones and are left out"): self.later_trials,
            _("Scores that are not on a scale of 0 to 1, and are left out"): self.off_scale,
        }
        notes = [_("Read as {encoding}.", encoding=self.encoding)] if self.encoding else []
        if self.verdicts:
            notes += [
                _(
                    "Verdicts from the source, which stand: {verdicts:,}. Ours differs on {overruled:,}.",
                    verdicts=self.verdicts,
                    overruled=self.overruled,
                )
            ]
        fields = {what: count for what, count in self.left_out.items() if what.startswith(MESSAGE_FIELD)}
        notes += _listed(_("Recognised"), map(_counted, (+self.parts).items()))
        notes += _listed(_("Left out"), (_counted(each) for each in self.left_out.items() if each[0] not in fields))
        notes += _listed(
            _("Fields of messages that are left out"), (name.removeprefix(MESSAGE_FIELD) for name in fields)
        )
        return notes + [fact(what, f"{count:,}") for what, count in counts.items() if count]

    def count(self, found: ImportedRun) -> None:
        run = found.run
        self.formats[found.format] += 1
        self.outcomes[run.outcome] += 1
        self.styles[run.setup.style] += 1
        self.verdicts += run.source_verdict is not None
        self.overruled += run.source_verdict is not None and run.own_verdict not in (None, run.source_verdict)
        self.forks += len(found.packed.forks) if found.packed else 0
        self.first += [run][: _SHOWN - len(self.first)]
        self.left_out.update(found.left_out)
        self.parts.update(_parts(run))


def _parts(run: Run) -> dict[str, int]:
    steps = run.steps
    if not (run.system or run.tools or any(s.message or any(call.tool for call in s.tool_calls) for s in steps)):
        return {}
    calls = [call for step in steps for call in step.tool_calls]
    return {
        N_("System prompts"): bool(run.system) + sum(step.role == "system" for step in steps),
        N_("Tool schemas"): len(run.tools),
        N_("User messages"): (not run.question.details.get("apart")) + sum(step.role == "user" for step in steps),
        N_("Replies"): sum(step.role == "agent" and bool(step.message) for step in steps),
        N_("Thoughts"): sum(bool(step.thought) for step in steps),
        N_("Tool calls"): sum(bool(call.action) for call in calls),
        N_("Results"): sum(call.observation is not None for call in calls),
        N_("Turns of sub-agents"): sum(step.caller is not None for step in steps),
        N_("Metadata fields"): len(run.metadata),
    }


def _key(found: ImportedRun) -> str | None:
    """What the source calls the run, if anything."""
    run = found.run
    if found.packed or found.trial is not None:
        return run.id
    return stable_id(run.source_id, run.setup.repeat, run.setup.model.name, run.setup.style) if run.source_id else None


@dataclass
class _FileSummary:
    """What only the whole file can tell."""

    contents: dict[str, str] = field(default_factory=dict)
    keys_are_runs: bool = True
    """False once a key has stood on two different records. It then names a question or an experiment."""
    off_scale: bool = False

    def see(self, found: ImportedRun) -> None:
        if found.digest and (key := _key(found)):
            self.keys_are_runs &= self.contents.setdefault(key, found.digest) == found.digest
        self.off_scale |= found.rating is not None and not 0 <= found.rating <= 1


def _kept(
    spool: DiskList[ImportedRun], summary: _FileSummary, preview: RunsPreview, all_trials: bool
) -> Iterator[ImportedRun]:
    seen: set[str] = set()
    first_trial = None
    for found in spool:
        first_trial = found.trial if first_trial is None else first_trial
        key = _key(found) if summary.keys_are_runs or not found.digest else None
        preview.labels += sum(len(each.labels) for each in (found.packed, *found.packed.forks)) if found.packed else 0
        if key in seen:
            preview.repeated += 1
            # Two exports of one run may have been joined, each with its own labels.
            yield from [found] if found.packed else []
            continue
        seen.update([key] if key else [])
        if found.trial not in (None, first_trial) and not all_trials:
            preview.later_trials += 1
            continue
        kept = found
        if summary.off_scale and found.rating is not None:
            preview.off_scale += 1
            kept = replace(found, run=found.run.but(reward=None, source_verdict=None))
        preview.count(kept)
        yield kept


@contextmanager
def read_runs(
    path: Path, preview: RunsPreview, watcher: Watcher, all_trials: bool, amend: Callable[[Run], Run] = lambda run: run
) -> Iterator[Iterator[ImportedRun]]:
    """The file's runs, which `preview` counts as they pass. Raises LabError when it holds none."""
    with tempfile.TemporaryFile() as file:
        spool, summary = DiskList[ImportedRun](file), _FileSummary()
        for each, share in read_traces(path):
            watcher.check()
            if isinstance(each, Problem):
                preview.problems.add(each)
                continue
            if spool.count % 200 == 0:
                watcher.on_note(_("Reading the file"), share)
            summary.see(each)
            # Its dataset decides which scorer is ours.
            run = each.run if each.packed else amend(each.run)
            spool.add(each if each.packed else replace(each, run=run.but(question=with_known_facts(run.question))))
        if not spool.count:
            cause = _(
                "It has no lines such as Thought, Action or Answer. Choose a log, an export or a list of messages."
            )
            # A fault that ends a document is the last problem, and the cause of those before it.
            ends = {each.reason: each for each in (*preview.problems.kept[-1:], *preview.problems.kept[:1])}
            cause = " ".join(map(str, reversed(ends.values()))) or cause
            raise LabError(_("No run was found in {file}. {our_cause}", file=path.name, our_cause=cause))
        preview.encoding = encoding_of(path)
        yield _kept(spool, summary, preview, all_trials)


def preview_runs(path: Path | str, watcher: Watcher = SILENT, *, all_trials: bool = False) -> RunsPreview:
    """Reads the whole file and stores nothing. Raises LabError when it holds no run."""
    preview = RunsPreview()
    with read_runs(Path(path), preview, watcher, all_trials) as runs:
        for _unused in runs:
            watcher.check()
    return preview
