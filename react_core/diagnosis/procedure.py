"""The order of a diagnosis: name the suspects, then spend each fork on the most promising one that is still in doubt.

A near miss of the gold answer is reported without any call. A continuation that needs no model runs once, and counts as
certain. A control is paid for only once its repair has rescued a run, and a placebo once the control is beaten.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from react_core.analysis import rules
from react_core.analysis.near_miss import near_miss
from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.diagnosis.own import check_own
from react_core.diagnosis.records import ArmName, Cell, Diagnosis, DiagnosisRequest, Repair, Trial
from react_core.diagnosis.repairs import repairs_for
from react_core.diagnosis.testing import FEWEST_SAMPLES, beats, confirmed, leads, promise, ruled_out
from react_core.diagnosis.trials import EXTRA_TURNS, Attempt
from react_core.envs.logged import log_of
from react_core.envs.registry import check_wiki
from react_core.models.local.tuned import was_trained_on
from react_core.styles.catalog import CLOSED_BOOK
from react_core.tasks.catalog import TASKS
from react_core.trace import Run, Setup

MOST_SAMPLES = 50
_WHILE_LEADING = 3
"""A repair that leads may have this many times the samples."""
_FIRST_WEIGHT = 0.6
"""The first suspect's share of the 5%. It lets three rescues against three failures confirm it."""
_TRAINED_ON = N_("The model was fine-tuned on this question, so no repair can be scored. Choose another run or model.")

Play = Callable[[Sequence[Attempt]], list[Trial]]


def obstacle(run: Run) -> str | None:
    """Why the run cannot be diagnosed."""
    if not run.done or not run.steps:
        return _("This run has not ended. Run it to the end, then diagnose it.")
    if log_of(run):
        return _(
            "This run is another agent's. A diagnosis plays a run many times with nobody there, and a "
            "log cannot stand in for that agent's tools and user. Fork it by hand in Step, where it "
            "keeps its own prompt and tools."
        )
    if run.trained_on:
        return _(_TRAINED_ON)
    if run.question.gold is None and (run.reward is None or run.imported):
        return _("This run has no gold answer, so a rescue could not be told from a failure. Pick a scored run.")
    if run.tools or ((task := TASKS.get(run.question.task)) and not task.repeatable):
        return _(
            "This run's tools can read the clock, the network or a person, which do not repeat. Edit a turn by hand."
        )
    return None


def check_request(request: DiagnosisRequest) -> None:
    if not FEWEST_SAMPLES <= request.samples <= MOST_SAMPLES:
        raise LabError(
            _(
                "A diagnosis needs {fewest_samples} to {most_samples} samples a cell. Choose a number between.",
                fewest_samples=FEWEST_SAMPLES,
                most_samples=MOST_SAMPLES,
            )
        )
    if request.budget < 1:
        raise LabError(_("The budget must be at least one call. Raise it."))
    check_wiki(request.wiki)


def plan(run: Run, request: DiagnosisRequest) -> Diagnosis:
    """What would be tried. No model is called."""
    if reason := obstacle(run):
        raise LabError(reason)
    if was_trained_on(request.model, run.question):
        raise LabError(_(_TRAINED_ON))
    check_request(request)
    for repair in request.own:
        check_own(run, repair)
    close = near_miss(run.answer, run.question.gold, run.question.text) if run.answer and run.question.gold else None
    suggested = rules.suggest(run)
    found, not_tried = ([], []) if close else repairs_for(run, suggested)
    found = [cell for cell in found if cell.repair not in request.own]
    if rest := found[1:]:
        weight = (1 - _FIRST_WEIGHT) / len(rest)
        found = [found[0].but(weight=_FIRST_WEIGHT), *(cell.but(weight=weight) for cell in rest)]
    cells = (*(Cell(repair=repair) for repair in dict.fromkeys(request.own)), *found)
    return Diagnosis(
        run_id=run.id,
        order=request,
        cells=cells,
        not_tried=tuple(not_tried),
        suggested=suggested if suggested.label and run.outcome != "right" else None,
        near_miss=close,
        reverse=run.outcome == "right",
        original_model="" if request.model.name == run.setup.model.name else run.setup.model.name,
        state="planned" if cells else "complete",
    )


def calls_per_trial(run: Run, repair: Repair) -> int:
    """If a fork takes as long as the original did."""
    if repair.kind == "turns":
        return EXTRA_TURNS
    if run.steps[repair.turn - 1].phase in CLOSED_BOOK:
        return run.setup.samples if run.steps[repair.turn - 1].phase == "cot-sc" else 1
    return max(len(run.steps) - repair.turn + (repair.kind == "rethink"), 1)


def expected_calls(run: Run, planned: Diagnosis) -> int:
    """For confirming the person's own repairs and the first suspect. It takes more if that one is innocent."""
    repairs = [cell.repair for cell in planned.cells[: len(planned.order.own) + 1]]
    costs = [calls_per_trial(run, each) * (2 + bool(each.placebo) - (each.kind == "turns")) for each in repairs]
    return min(FEWEST_SAMPLES * sum(costs), planned.order.budget)


@dataclass(frozen=True)
class Sampler:
    run: Run
    setup: Setup
    play: Play

    def grown(self, cell: Cell, name: ArmName, samples: int) -> Cell:
        """With that many forks in the arm. The first goes alone, since it may turn out to need no model."""
        arm = cell.arm(name)
        while arm.n < samples and not arm.deterministic:
            draws = range(arm.n, samples if arm.n else 1)
            arm = arm.plus(self.play([Attempt(self.run, self.setup, cell.repair, name, draw) for draw in draws]))
        return cell.but(arms=cell.arms | {name: arm})


def _next_arm(cell: Cell) -> ArmName:
    tried = cell.arm("repair")
    name: ArmName = "placebo" if beats(cell, "control") else "control"
    other = cell.arm(name)
    worth_comparing = tried.k > 0 or cell.repair.kind == "corrupt"
    behind = not other.deterministic and (other.n < tried.n or tried.deterministic)
    return name if worth_comparing and behind else "repair"


def _in_doubt(cell: Cell, cells: Sequence[Cell], request: DiagnosisRequest) -> bool:
    arm, is_own = cell.arm(_next_arm(cell)), cell.repair in request.own
    # A corrupted run that is right all the same may have looked the answer up again, so it gets all its samples.
    settled = cell.repair.kind != "corrupt" and ruled_out(cell, [cell] if is_own else cells)
    if confirmed(cell) or settled or arm.deterministic:
        return False
    causes = (each.repair.position for each in cells if confirmed(each) and each.repair not in request.own)
    if not is_own and any(position <= cell.repair.position or not cell.sign for position in causes):
        return False
    return arm.n < request.samples * (_WHILE_LEADING if leads(cell) else 1)


def carry_out(planned: Diagnosis, sampler: Sampler) -> Iterator[Diagnosis]:
    """The diagnosis after each fork. Once a cause is confirmed, only an earlier suspect is still pursued."""
    cells, request = list(planned.cells), planned.order
    while places := [place for place, cell in enumerate(cells) if _in_doubt(cell, cells, request)]:
        place = max(places, key=lambda at: (cells[at].repair in request.own, promise(cells[at])))
        name = _next_arm(cell := cells[place])
        cells[place] = sampler.grown(cell, name, cell.arm(name).n + 1)
        yield planned.but(cells=tuple(cells), state="running")
    yield planned.but(cells=tuple(cells), state="complete")
