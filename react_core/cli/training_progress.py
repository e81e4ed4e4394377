"""What `react-lab train` prints."""

import shlex
import time
from pathlib import Path
from statistics import mean

from react_core.cli.progress import DownloadProgress
from react_core.cli.terminal import show, show_status, tell
from react_core.common.counts import count_of
from react_core.models.local.tuned import Training
from react_core.services.batches.estimates import duration
from react_core.services.training.tuning import TrainingEstimate, TrainingWatcher
from react_core.styles.catalog import style_title

_LINES = 20


class TrainingProgress(DownloadProgress, TrainingWatcher):
    """The status line has every step, and a line that stays has the mean loss since the last."""

    def __init__(self, *, only_estimate: bool = False) -> None:
        super().__init__()
        self._say = show if only_estimate else tell
        self._losses: list[float] = []

    def on_estimate(self, estimate: TrainingEstimate) -> None:
        training, self._first, self._started = estimate.training, estimate.steps_done, time.monotonic()
        self._steps = training.steps
        source = ", which are ReAct's less the thoughts" if training.from_react else ""
        runs = count_of(training.runs, f"right {style_title(training.tuning.style)} run")
        self._say(f"To train on: {runs}{source}, of {training.tokens:,} tokens. Held out: {training.held_out_runs:,}.")
        for what, count in training.left_out.items():
            self._say(f"Left out, {what}: {count:,}")
        resumed = f"Resuming after step {estimate.steps_done:,}. " if estimate.steps_done else ""
        left = count_of(training.steps - estimate.steps_done, "step")
        self._say(f"{resumed}Estimate: {duration(estimate.seconds)} for {left} on {estimate.device}.")

    def on_found_done(self) -> None:
        tell("This training had already ended. To train on the batch as it is now, choose another --out.")

    def on_step(self, step: int, loss: float) -> None:
        self._losses.append(loss)
        seconds = (time.monotonic() - self._started) / (step - self._first) * (self._steps - step)
        left = f", {duration(seconds)} left" if step < self._steps else ""
        line = f"Step {step:,} of {self._steps:,}: loss {mean(self._losses):.3f}{left}"
        if step == self._first + 1 or step * _LINES // self._steps > (step - 1) * _LINES // self._steps:
            tell(line)
            self._losses.clear()
        else:
            show_status(line)


def show_result(training: Training, folder: Path) -> None:
    show(f"The tuned model is in {folder}.")
    if training.held_out_loss:
        before, after = training.held_out_loss
        show(f"Loss on the {count_of(training.held_out_runs, 'held-out run')}: {before:.3f} before, {after:.3f} after.")
    models = shlex.join(["--model", training.tuning.base, "--model", str(folder)])
    tell(f"To score it beside its base: react-lab run --backend local {models} --dataset NAME --n 100 --quiet")
