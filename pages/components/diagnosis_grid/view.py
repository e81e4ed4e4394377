"""Turns against repairs, as the data that diagnosis_grid/main.js draws."""

from typing import Literal

from pages.components.links import COMPARE
from pages.components.mount import TRACE_STYLES, mount
from react_core.common.errors import one_line
from react_core.common.language import N_, _, reworded
from react_core.diagnosis.records import LABEL_OF, TITLE_OF, ArmName, Cell, Diagnosis, Kind, Trial, TrialArm
from react_core.diagnosis.testing import confirmed, p_value, ruled_out
from react_core.records.label_set import shipped_modes
from react_core.trace import Record, Run

_State = Literal["proven", "cleared", "tried", "waiting", "spared"]
_ARMS: tuple[ArmName, ...] = ("repair", "control", "placebo")
_ARM_TITLES = {"repair": N_("Repair"), "control": N_("Control"), "placebo": N_("Placebo")}
_TESTS: dict[Kind, str] = {
    "turns": N_("The turn limit"),
    "own": N_("Your own idea"),
    "corrupt": N_("Reliance on what it read"),
}


class ForkView(Record):
    right: bool
    link: str


class ArmView(Record):
    name: str
    k: int
    n: int
    once: bool
    forks: list[ForkView]


class CellView(Record):
    kind: Kind
    turn: int
    page: str
    text: str
    placebo: str
    holds_answer: bool
    sign: str
    state: _State
    p: float | None
    arms: list[ArmView]
    link: str | None


class RepairColumn(Record):
    kind: Kind
    title: str
    tests: str
    colour: str | None


class OriginalTurn(Record):
    action: str
    observation: str


class DiagnosisGridProps(Record):
    turns: list[OriginalTurn]
    columns: list[RepairColumn]
    cells: list[CellView]


def _typical(arm: TrialArm) -> Trial:
    """A fork that ended as most did, and not the most flattering one."""
    return next(trial for trial in arm.trials if trial.right == (2 * arm.k > arm.n))


def _beside(run: Run, cell: Cell, chosen: dict[ArmName, Trial]) -> str:
    """The original, a repaired fork and a control. Typical ones stand in for those that are not chosen."""
    forks = {name: _typical(arm) for name in _ARMS[:2] if (arm := cell.arm(name)).n}
    forks |= {"repair" if name == "placebo" else name: trial for name, trial in chosen.items()}
    return COMPARE.href({"runs": ",".join([run.id, *(trial.run_id for trial in forks.values())])})


def _arm_view(run: Run, cell: Cell, name: ArmName) -> ArmView:
    arm = cell.arm(name)
    return ArmView(
        name=_("Corrupted") if (cell.repair.kind, name) == ("corrupt", "repair") else _(_ARM_TITLES[name]),
        k=arm.k,
        n=arm.n,
        once=arm.deterministic,
        forks=[ForkView(right=trial.right, link=_beside(run, cell, {name: trial})) for trial in arm.trials],
    )


def _state(cell: Cell, diagnosis: Diagnosis) -> _State:
    if not cell.trials:
        return "spared" if diagnosis.state == "complete" else "waiting"
    return "proven" if confirmed(cell) else "cleared" if ruled_out(cell, diagnosis.cells) else "tried"


def _cell_view(run: Run, cell: Cell, diagnosis: Diagnosis) -> CellView:
    repair = cell.repair
    return CellView(
        kind=repair.kind,
        turn=repair.turn,
        page=repair.title,
        text=repair.text[:3000],
        placebo=(repair.placebo or "")[:3000],
        holds_answer=repair.holds_answer,
        sign=reworded(cell.sign),
        state=_state(cell, diagnosis),
        p=p_value(cell),
        arms=[_arm_view(run, cell, name) for name in _ARMS if cell.arm(name).n],
        link=_beside(run, cell, {}) if cell.trials else None,
    )


def _column_view(kind: Kind) -> RepairColumn:
    mode = shipped_modes().get(LABEL_OF.get(kind, ""))
    tests = mode.shown_title if mode else _(_TESTS[kind])
    return RepairColumn(kind=kind, title=_(TITLE_OF[kind]), tests=tests, colour=mode.colour if mode else None)


def show_grid(run: Run, diagnosis: Diagnosis) -> None:
    if not diagnosis.cells:
        return
    turns = [
        OriginalTurn(
            action=one_line(step.action or step.thought, 120), observation=one_line(step.observation or "", 200)
        )
        for step in run.steps
    ]
    kinds = dict.fromkeys(cell.repair.kind for cell in diagnosis.cells)
    if "turns" in kinds:
        turns.append(OriginalTurn(action="", observation=_("Past the turn limit")))
    cells = [_cell_view(run, cell, diagnosis) for cell in diagnosis.cells]
    props = DiagnosisGridProps(turns=turns, columns=list(map(_column_view, kinds)), cells=cells)
    mount("diagnosis_grid", "diagnosis", props, (*TRACE_STYLES, "diagnosis_grid/style.css"))
