"""How often a diagnosis finds a planted fault, beside the read-only rules: `python -m benchmarks.diagnosis`.

It needs `react-lab fetch local-model` and about an hour. Forks are kept in diagnosis-benchmark.db under REACT_LAB_HOME,
so it resumes where it was stopped.
"""

import os
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from benchmarks.planted_faults import Case, Fault
from react_core.analysis import rules
from react_core.analysis.intervals import wilson
from react_core.common.paths import home, make_folder
from react_core.common.progress import SILENT
from react_core.diagnosis.procedure import plan
from react_core.diagnosis.records import LABEL_OF, DiagnosisRequest, Kind
from react_core.diagnosis.verdict import Verdict, verdict
from react_core.records.labels import Suggestion
from react_core.services.diagnosis.diagnosing import TrialRunner, diagnose
from react_core.services.lab import Lab, open_lab
from react_core.services.runs.recordings import RECORDED_BATCH
from react_core.services.runs.stepping import model_for
from react_core.store.runs import add_run, load_run
from react_core.trace import Run, stable_id

BUDGET = 30
MENDED_BY: dict[str, tuple[Kind, ...]] = {
    "missing_page": ("page",),
    "loop": ("nudge",),
    "misspelling": ("tolerant",),
    "false_observation": ("correct", "withhold"),
    "misleading_observation": ("correct", "withhold"),
    "wrong_thought": ("rethink",),
}


@dataclass(frozen=True)
class Result:
    fault: Fault
    ruled: Suggestion
    planned: Verdict
    found: Verdict
    calls: int

    def named_by(self, found: Verdict) -> bool:
        """It has to name the very repair, where the rules need only its label."""
        repair = found.cell and found.cell.repair
        return bool(repair and repair.kind in MENDED_BY[self.fault.kind] and found.step == self.fault.turn)

    @property
    def by_rules(self) -> bool:
        return (self.ruled.label, self.ruled.step) == (LABEL_OF[MENDED_BY[self.fault.kind][0]], self.fault.turn)


def _failing(lab: Lab, faults: Sequence[Fault]) -> Iterator[tuple[Case, Run]]:
    for fault in faults:
        original = load_run(lab.db, stable_id(RECORDED_BATCH, "starter", fault.question, "react"))
        case = Case(original, fault, model_for(lab, original.setup.model))
        if (run := case.planted_run()).outcome == "wrong":
            yield case, run
        else:
            print(f"Question {fault.question} survived {fault.kind}.", flush=True)


def planted_cases(lab: Lab) -> Iterator[tuple[Case, Run]]:
    """The kinds take turns, so that a part of the benchmark is balanced too."""
    kinds = tomllib.loads(Path(__file__).with_name("planted_faults.toml").read_text("utf-8"))
    groups = (
        islice(_failing(lab, [Fault(kind=kind, **each) for each in group["cases"]]), group["needed"])
        for kind, group in kinds.items()
    )
    return (each for row in zip_longest(*groups) for each in row if each)


def measure(lab: Lab, case: Case, run: Run) -> Result:
    add_run(lab.db, run)
    runner = TrialRunner(lab, SILENT, case, BUDGET)
    runner.open_environment = lambda _: case
    request = DiagnosisRequest(model=case.spec, budget=BUDGET)
    diagnosis = diagnose(lab, run.id, request, runner=runner)
    found, fault = verdict(diagnosis), case.fault
    print(f"{fault.kind} at turn {fault.turn} of question {fault.question}, {diagnosis.calls} calls:")
    print(f"  {found.account} ({found.forks}) {found.sentence}", flush=True)
    return Result(fault, rules.suggest(run), verdict(plan(run, request)), found, diagnosis.calls)


def summarise(results: list[Result]) -> None:
    def row(name: str, hit: Callable[[Result], bool], said: Callable[[Result], object]) -> None:
        kinds = [[hit(each) for each in results if each.fault.kind == kind] for kind in MENDED_BY]
        hits, cases = sum(map(sum, kinds)), sum(map(len, kinds))
        low, high = wilson(hits, cases)
        slips = [bool(said(each)) for each in results if each.fault.kind not in MENDED_BY]
        wrong = sum(bool(said(each)) and not hit(each) for each in results if each.fault.kind in MENDED_BY)
        cells = [*(f"{sum(each)}/{len(each)}" for each in kinds), f"{hits}/{cases} ({low:.0%} to {high:.0%})"]
        print(f"| {name} | {' | '.join(cells)} | {wrong} | {sum(slips)}/{len(slips)} |")

    print(f"| Kind and turn | {' | '.join(MENDED_BY)} | All | Wrong | False alarms |")
    row("Rules", lambda each: each.by_rules, lambda each: each.ruled.label)
    row("Before any fork", lambda each: each.named_by(each.planned), lambda each: each.planned.step)
    row("Diagnosis", lambda each: each.named_by(each.found), lambda each: each.found.step)
    row("Confirmed", lambda each: bool(each.found.causes) and each.named_by(each.found), lambda each: each.found.causes)
    calls = [each.calls for each in results]
    print(f"{sum(calls) / len(calls):.1f} calls a case, and {max(calls)} at most.")


def main() -> None:
    os.environ["REACT_LAB_DB"] = f"sqlite:///{make_folder(home()) / 'diagnosis-benchmark.db'}"
    lab = open_lab()
    summarise([measure(lab, case, run) for case, run in planted_cases(lab)])


if __name__ == "__main__":
    main()
