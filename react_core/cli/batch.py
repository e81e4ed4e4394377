"""Runs a plan in a terminal: shows the runs as they come, then the score and any outages."""

import json
import shlex
from collections import defaultdict
from dataclasses import asdict
from statistics import fmean

from react_core.cli.progress import DownloadProgress, StatusLine
from react_core.cli.terminal import agrees, show, show_status, tell
from react_core.cli.traces import TracePrinter
from react_core.common.counts import count_of
from react_core.common.errors import Outage, OverBudget, one_line
from react_core.exporters.native import to_line
from react_core.models.local.files import ModelMissing, known_models
from react_core.models.local.hub import size_in_words
from react_core.records.filters import RunFilter
from react_core.services.batches.batch_score import BatchScore
from react_core.services.batches.estimates import estimate
from react_core.services.batches.plans import Plan, run_batch
from react_core.services.batches.presets import arm_title
from react_core.services.lab import Lab
from react_core.services.runs.queries import count_runs
from react_core.services.transfer.downloads import fetch_model
from react_core.trace import Run


class _Output:
    def __init__(self, plan: Plan, *, quiet: bool, as_json: bool) -> None:
        self._plan, self._quiet, self._as_json = plan, quiet, as_json
        self._traces = None if quiet or as_json else TracePrinter()
        self._seen: set[str] = set()
        self.by_setup: defaultdict[str, BatchScore] = defaultdict(BatchScore)

    def on_turn(self, run: Run) -> None:
        # The turns of several runs would interleave.
        if self._traces and self._plan.size == 1:
            self._traces.on_turn(run)

    def on_run(self, run: Run) -> None:
        if run.id in self._seen:  # After a download, the plan starts over.
            return
        self._seen.add(run.id)
        model = run.setup.model
        namesakes = any(each.model.title == model.title and each.model.name != model.name for each in self._plan.setups)
        name = model.name if namesakes else model.title
        self.by_setup[f"{arm_title(run.setup.style, run.setup.variant)}, {name}"].add(run)
        if self._traces:
            self._traces.on_run(run)
        if self._as_json:
            show_status("")
            print(to_line(run), flush=True)
            if not self._quiet:
                outcome = run.outcome if run.done else run.status.replace("_", " ")
                tell(f"{self._plan.name}: {len(self._seen)} of {self._plan.size}, {outcome}")


def _score_line(title: str, score: BatchScore) -> str:
    parts = []
    if score.rewards:
        parts.append(f"{score.right}/{score.scored} right, mean reward {fmean(score.rewards):.3f}")
    elif score.scored:
        em, f1 = score.right / score.scored, score.f1_sum / score.scored
        parts.append(f"{score.right}/{score.scored} right, EM {em:.3f}, F1 {f1:.3f}")
    if score.unscored:
        parts.append(f"{count_of(score.unscored, 'run')} with no gold answer")
    if score.paused:
        parts.append(f"{count_of(len(score.paused), 'run')} paused and not scored")
    if score.waiting:
        parts.append(f"{count_of(score.waiting, 'run')} needing input and not scored")
    return f"{title}: {'; '.join(parts)}"


def _how_to_resume(plan: Plan) -> str:
    return f"To resume, run the same command with --name {shlex.quote(plan.name)}"


def _report_outages(plan: Plan, score: BatchScore) -> None:
    by_cause = defaultdict(list)
    for paused in score.paused:
        by_cause[paused.outage].append(paused.run_id if paused.index is None else str(paused.index))
    for cause, questions in by_cause.items():
        tell(f"Paused, question {one_line(', '.join(questions), 120)}: {cause}")
    if by_cause:
        raise Outage(f"An outage paused {count_of(len(score.paused), 'run')}. {_how_to_resume(plan)}")


def _run_with_model(lab: Lab, plan: Plan, output: _Output) -> BatchScore:
    def attempt() -> BatchScore:
        status = StatusLine(with_text=plan.concurrency == 1 or plan.size == 1)
        return run_batch(lab, status, plan, on_turn=output.on_turn, on_run=output.on_run)

    try:
        return attempt()
    except ModelMissing as missing:
        name = missing.name
        size = size_in_words(known_models()[name].download_bytes)
        if not agrees(f"The next reply is not recorded. Download the local model {name} once ({size})?"):
            raise
    fetch_model(lab, DownloadProgress(), name)
    return attempt()


def show_estimate(lab: Lab, plan: Plan, *, as_json: bool) -> None:
    found = estimate(lab, plan)
    show(json.dumps(asdict(found)) if as_json else str(found))


def carry_out(lab: Lab, plan: Plan, *, quiet: bool, as_json: bool) -> None:
    def stored() -> int:
        return count_runs(lab, RunFilter(batch=[plan.name]))

    output = _Output(plan, quiet=quiet, as_json=as_json)
    if plan.size > 1:
        expected = estimate(lab, plan)
        if len(plan.setups) > 1 or plan.repeats > 1 or expected.wiki_is_slower:
            tell(str(expected))
    try:
        score = _run_with_model(lab, plan, output)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(_how_to_resume(plan)) from None
    except OverBudget as reached:
        raise OverBudget(f"{reached} {_how_to_resume(plan)} and a higher cap.") from reached
    except Outage as outage:
        raise Outage(f"{outage} {_how_to_resume(plan)}" if stored() else str(outage)) from outage
    if score.found_done:
        tell(f"The batch already had {score.found_done:,} of these runs. To make them anew, choose another --name.")
    if score.reused:
        tell(f"Replies reused from the recordings or the cache, with no call: {score.reused:,} of {score.replies:,}.")
    if (others := stored() - score.settled) > 0:
        tell(f"The score leaves out the batch's {count_of(others, 'run')} with other questions or settings.")
    if len(plan.setups) == 1:
        (tell if as_json else show)(_score_line(f"Batch {plan.name}", score))
    else:
        (tell if as_json else show)(f"Batch {plan.name}")
        for title, each in output.by_setup.items():
            (tell if as_json else show)(_score_line(title, each))
        tell(f"For intervals and tests: react-lab report --name {shlex.quote(plan.name)}")
    if score.waiting:
        tell("To type what a run waits for, open it from the app's Library.")
    _report_outages(plan, score)
