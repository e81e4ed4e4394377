"""Trains a model in a folder. The folder holds all that a resume needs, so the lab's runs may change meanwhile."""

# not translated: the whole file, which only the command reaches.

import importlib.util
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from react_core.common.errors import LabError
from react_core.common.language import N_
from react_core.common.paths import atomically
from react_core.common.progress import Watcher
from react_core.models.local import layout
from react_core.models.local.files import canonical_name, checkpoint_of
from react_core.models.local.tuned import (
    TRAINING_FILE,
    Training,
    TrainingOptions,
    is_finished,
    read_training,
    tuning_of,
)
from react_core.services.lab import Lab
from react_core.services.training.data import Examples, chosen_runs, prepare
from react_core.services.training.tuned_models import remember
from react_core.services.transfer.finetuning import ExportSummary
from react_core.styles.tuned import TRAINABLE
from react_core.trace import Record
from react_core.training.schedule import MOST_STEPS, steps_a_pass

if TYPE_CHECKING:
    from react_core.training.lora import LoraTrainer

_WORK, _EXAMPLES_FILE, _LOCK_FILE = "in-progress", "examples.json", ".lock"


@dataclass(frozen=True)
class TrainingEstimate:
    training: Training
    steps_done: int
    seconds: float
    device: str


class TrainingWatcher(Watcher):
    def on_estimate(self, estimate: TrainingEstimate) -> None:
        """Before the first step."""

    def on_step(self, step: int, loss: float) -> None:
        """Counted from 1."""

    def on_found_done(self) -> None:
        """The folder already holds this training, so there is no step."""


def _checked(lab: Lab, options: TrainingOptions, folder: Path) -> TrainingOptions:
    lab.require_owner(N_("train a model"))
    if options.style not in TRAINABLE:
        raise LabError(f"The style {options.style!r} cannot be trained. Choose from: {', '.join(TRAINABLE)}.")
    if options.steps is not None and not 1 <= options.steps <= MOST_STEPS:
        raise LabError(f"The number of steps must be between 1 and {MOST_STEPS:,}.")
    options = options.but(base=canonical_name(options.base))
    tuning_of(options.base)  # Refuses a base whose own training has not ended.
    begun = read_training(folder)
    if begun and begun.options != options:
        other = ", ".join(f"{name} {value}" for name, value in begun.options if value != getattr(options, name))
        raise LabError(f"{folder} holds a training with other settings ({other}). Repeat those, or change --out.")
    if not begun and folder.exists() and (folder.is_file() or not all(map(_is_ours, folder.iterdir()))):
        raise LabError(f"{folder} is not an empty folder. Choose another --out.")
    if not all(map(importlib.util.find_spec, ("trl", "peft"))):
        raise LabError("Training needs the extra `train`. In the project's folder, run: pip install '.[train]'")
    return options


def _is_ours(path: Path) -> bool:
    """What a kill can leave before the first step."""
    return path.name in (_WORK, _LOCK_FILE) or path.name.startswith(".partial-")


def _write(file: Path, record: Record) -> None:
    with atomically(file) as draft:
        draft.write_text(record.model_dump_json(), encoding="utf-8")


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / _LOCK_FILE, timeout=0):
            yield
    except Timeout:
        raise LabError(f"Another process is training in {folder}. Wait for it, or choose another --out.") from None


def _planned(lab: Lab, options: TrainingOptions, folder: Path, watcher: Watcher) -> tuple[Training, Examples, Path]:
    if begun := read_training(folder):
        examples = Examples.model_validate_json((folder / _WORK / _EXAMPLES_FILE).read_bytes())
        return begun, examples, checkpoint_of(options.base, watcher)
    summary = ExportSummary()
    runs = chosen_runs(lab, options, summary)
    base = checkpoint_of(options.base, watcher)
    return *prepare(runs, options, base, summary.left_out), base


def _ready(training: Training, examples: Examples, base: Path, work: Path, watcher: TrainingWatcher) -> "LoraTrainer":
    watcher.on_note("Loading the model, and timing it")
    from react_core.training.lora import LoraTrainer

    trainer = LoraTrainer(base, work, examples.train, training.steps, examples.end)
    passes = (training.steps - trainer.steps_done) / steps_a_pass(len(examples.train))
    # An example that is held out is read twice, each time for about half the cost of learning it.
    seconds = trainer.seconds_an_example() * (passes * len(examples.train) + len(examples.validation))
    watcher.on_estimate(TrainingEstimate(training, trainer.steps_done, seconds, trainer.device))
    return trainer


def estimate_training(lab: Lab, watcher: TrainingWatcher, options: TrainingOptions, folder: Path) -> None:
    """Tells the watcher, and writes nothing into the folder."""
    options = _checked(lab, options, folder)
    if is_finished(folder):
        raise LabError(f"The training in {folder} has ended. Choose another --out.")
    with TemporaryDirectory() as scratch:
        work = folder / _WORK if (folder / _WORK).is_dir() else Path(scratch)
        _ready(*_planned(lab, options, folder, watcher), work, watcher)


def _train(training: Training, examples: Examples, base: Path, folder: Path, watcher: TrainingWatcher) -> Training:
    (work := folder / _WORK).mkdir(exist_ok=True)
    # First, so that a base which cannot be trained leaves the folder free for another.
    trainer = _ready(training, examples, base, work, watcher)
    _write(work / _EXAMPLES_FILE, examples)
    _write(folder / TRAINING_FILE, training)
    training = training.but(losses=tuple(trainer.train(watcher.on_step)))
    if examples.validation:
        watcher.on_note("Measuring the loss on the runs that were held out")
        training = training.but(held_out_loss=trainer.losses_on(examples.validation))
    watcher.on_note("Saving the model")
    trainer.save(folder)
    _write(folder / TRAINING_FILE, training)
    with atomically(folder / layout.CONFIG_FILE) as draft:
        shutil.copyfile(base / layout.CONFIG_FILE, draft)
    return training


def train(lab: Lab, watcher: TrainingWatcher, options: TrainingOptions, folder: Path) -> Training:
    """The same options and folder resume a training, or give one that has ended."""
    options = _checked(lab, options, folder)
    planned = None if is_finished(folder) else _planned(lab, options, folder, watcher)
    with _alone_in(folder):
        training = read_training(folder)
        if training is None or not is_finished(folder):
            if planned is None or (training and training.tuning != planned[0].tuning):
                raise LabError(f"Another process has changed {folder}. Run the command again.")
            training = _train(*planned, folder, watcher)
        else:
            watcher.on_found_done()
        shutil.rmtree(folder / _WORK, ignore_errors=True)
    remember(lab, folder)
    return training
