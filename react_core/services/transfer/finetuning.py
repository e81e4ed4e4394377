"""Chooses the runs to fine-tune on, and says what was left out."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from react_core.common.chunks import chunks
from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.datasets.catalog import BUILT_IN, datasets, open_dataset
from react_core.exporters.finetune import chats_of, completions_of, is_valid, with_object_arguments
from react_core.records.filters import RunFilter, RunRow
from react_core.services.lab import Lab
from react_core.services.labels.label_sets import lab_set
from react_core.services.transfer.exports import in_batch
from react_core.store.listing import each_run
from react_core.store.runs import load_runs
from react_core.styles.catalog import style_named
from react_core.trace import NO_QUESTION, Question, Run, stable_id

FEWEST_FOR_OPENAI = 10


@dataclass(frozen=True)
class FinetuneOptions:
    batch: str | None = None
    styles: tuple[str, ...] = ()
    false_positives: bool = True
    repaired: bool = False
    held_out: float = 0.0
    """The share of the questions that go to validation."""
    by_turn: bool = False
    for_openai: bool = False
    """A call's arguments are a JSON text, in place of an object."""


@dataclass
class ExportSummary:
    """Filled in as the lines are made."""

    lines: Counter[str] = field(default_factory=Counter)
    """By part: `train` or `validation`."""
    left_out: Counter[str] = field(default_factory=Counter)
    questions: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The dataset and task of each training question, by its key."""


def part_of(question: Question, held_out: float) -> str:
    """By the question alone, so that it stays on its side in every style and in every later export."""
    return "validation" if int(stable_id("split", question.split_key), 16) / 16**16 < held_out else "train"


def _repaired(lab: Lab, only: RunFilter, batch: RunFilter) -> Iterator[RunRow]:
    """A fork is in no batch, so it goes by the run that it came from. The shipped ones are no one's repairs."""
    for some in chunks(each_run(lab.db, replace(only, batch=(), touched=True, recorded=False))):
        roots = {row.id for row in each_run(lab.db, replace(batch, id=[row.root_id for row in some]))}
        yield from (row for row in some if not batch.batch or row.root_id in roots or row.batch in batch.batch)


def _chosen(lab: Lab, options: FinetuneOptions, batch: RunFilter, summary: ExportSummary) -> Iterator[Run]:
    only = replace(batch, outcome=["right"], style=options.styles, idle_recordings=options.batch is not None)
    rows = each_run(lab.db, replace(only, touched=False))
    label_set = lab_set(lab)

    def wanted(row: RunRow) -> bool:
        unsound = label_set.mode(row.label or "").paper == "false_positive" and not options.false_positives
        # not translated
        summary.left_out["false positives"] += unsound
        return not unsound

    repaired = _repaired(lab, only, batch) if options.repaired else ()
    return load_runs(lab.db, (row.id for row in chain(rows, repaired) if wanted(row)))


def _lines(runs: Iterator[Run], options: FinetuneOptions, summary: ExportSummary) -> Iterator[tuple[str, str]]:
    seen: set[str] = set()
    for run in runs:
        if run.question.text.startswith(NO_QUESTION) or not (chats := chats_of(run)):
            # not translated
            summary.left_out["runs with no question or no answer"] += 1
            continue
        chats = chats if options.for_openai else list(map(with_object_arguments, chats))
        part, before = part_of(run.question, options.held_out), len(seen)
        for example in chain.from_iterable(map(completions_of, chats)) if options.by_turn else chats:
            line = json.dumps(example) + "\n"
            if (digest := stable_id(line)) in seen:
                summary.left_out["duplicates"] += 1
                continue
            seen.add(digest)
            summary.lines[part] += 1
            yield part, line
        if len(seen) > before:
            # not translated
            summary.left_out["turns with an invalid action"] += sum(not is_valid(step) for step in run.steps)
        if part == "train":
            summary.questions[run.question.key] = run.question.dataset, run.question.task
    if not summary.lines["train"]:
        cure = (
            _("Hold out a smaller share.") if summary.lines else _("Make some with `react-lab run`, or name a batch.")
        )
        raise LabError(_("There is no right run to train on. {our_cure}", our_cure=cure))


def right_runs(lab: Lab, options: FinetuneOptions, summary: ExportSummary) -> Iterator[Run]:
    lab.require_owner(N_("export runs"))
    if not 0 <= options.held_out < 1:
        raise LabError(_("The share that is held out must be at least 0 and below 1, such as 0.1."))
    for style in options.styles:
        style_named(style)
    batch = RunFilter() if options.batch is None else in_batch(lab, options.batch)
    return _chosen(lab, options, batch, summary)


def finetune_lines(lab: Lab, options: FinetuneOptions, summary: ExportSummary) -> Iterator[tuple[str, str]]:
    """Each line, newline included, after the name of its part."""
    return _lines(right_runs(lab, options, summary), options, summary)


def _evaluation_sets(summary: ExportSummary) -> Counter[str]:
    """Every built-in dataset is one. An imported question is known by its text."""
    found, unknown = Counter[str](), dict[str, str]()
    for key, (dataset, task) in summary.questions.items():
        if dataset in BUILT_IN:
            found[dataset] += 1
        else:
            unknown[key] = task
    for info in datasets():
        if info.name in BUILT_IN and info.ready and info.task in unknown.values():
            known = open_dataset(info.name)
            found[info.name] += sum(bool(unknown.pop(each.key, "")) for each in known.search("", len(known)))
    return +found


# not translated
def finetune_warnings(summary: ExportSummary, options: FinetuneOptions) -> list[str]:
    said = [
        f"{name} is an evaluation set, and {count:,} of the training questions come from it. "
        "Do not report the tuned model's score on them."
        for name, count in _evaluation_sets(summary).items()
    ]
    if summary.lines["train"] < FEWEST_FOR_OPENAI and options.for_openai:
        said.append(f"OpenAI's fine-tuning needs at least {FEWEST_FOR_OPENAI} training examples.")
    if options.held_out and not summary.lines["validation"]:
        said.append("No question fell into the validation file. Hold out a larger share.")
    return said
