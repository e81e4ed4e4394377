"""When a difference between a repair and its control counts. docs/diagnosis.md gives the reasons.

The test is an e-process on pairs of forks (Turner, Ly and Grünwald, 2024), so it holds whenever sampling stops.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from math import prod

from react_core.diagnosis.records import ArmName, Cell, TrialArm

LEVEL = 0.05
FEWEST_SAMPLES = 3
_LEAD = 1 / 3
_BETS = {(0.97, 0.03): 0.4, (0.75, 0.03): 0.3, (0.45, 0.02): 0.15, (0.95, 0.45): 0.15}
"""How often a repair and its control might succeed, and the stake on each guess."""


def _chance(rate: float, right: bool) -> float:
    return rate if right else 1 - rate


@lru_cache(maxsize=1024)
def _evidence(pairs: tuple[tuple[bool, bool], ...]) -> float:
    """The most that the stakes have grown to. Unless the first succeeds more often, they reach x once in x at most."""
    stakes, most = dict(_BETS), 1.0
    for pair in pairs:
        for rates in stakes:
            stakes[rates] *= prod(map(_chance, rates, pair)) / prod(_chance(sum(rates) / 2, each) for each in pair)
        most = max(most, sum(stakes.values()))
    return most


def _outcomes(arm: TrialArm) -> Iterable[bool]:
    """An arm that asks no model would end the same way in every sample."""
    return repeat(arm.k > 0) if arm.deterministic else (trial.right for trial in arm.trials)


def _pair(cell: Cell, other: ArmName) -> tuple[TrialArm, TrialArm]:
    pair = cell.arm("repair"), cell.arm(other)
    return pair[::-1] if cell.repair.kind == "corrupt" else pair


def _p(cell: Cell, other: ArmName) -> float:
    ahead, behind = _pair(cell, other)
    if cell.fixed_p is not None:
        return cell.fixed_p
    if ahead.deterministic and behind.deterministic:
        return float(ahead.k <= behind.k)
    pairs = tuple(zip(_outcomes(ahead), _outcomes(behind), strict=False))
    return min(1.0, 1 / (_evidence(pairs) * cell.weight))


def beats(cell: Cell, other: ArmName) -> bool:
    return _p(cell, other) <= LEVEL


def rivals(cell: Cell) -> tuple[ArmName, ...]:
    return ("control", "placebo") if cell.repair.placebo else ("control",)


def p_value(cell: Cell) -> float | None:
    """Against the stronger of the control and the placebo, and corrected for the other repairs."""
    return max(_p(cell, other) for other in rivals(cell)) if cell.arm("control").n else None


def confirmed(cell: Cell) -> bool:
    return all(beats(cell, other) for other in rivals(cell))


def leads(cell: Cell) -> bool:
    pairs = (_pair(cell, other) for other in rivals(cell) if cell.arm(other).n or other == "control")
    return all(high.share - low.share >= _LEAD - 1e-9 for high, low in pairs)


def is_known(arm: TrialArm) -> bool:
    return arm.deterministic or arm.n >= FEWEST_SAMPLES


def futile(cell: Cell) -> bool:
    """It rescued nothing, or its control or placebo does as well."""
    tried = cell.arm("repair")
    if cell.repair.kind != "corrupt" and is_known(tried) and not tried.k:
        return True
    pairs = (_pair(cell, other) for other in rivals(cell))
    return any(is_known(high) and is_known(low) and low.share >= high.share for high, low in pairs)


def sound_until(cells: Sequence[Cell]) -> Cell | None:
    """The latest cell whose control nearly always succeeds: nothing decisive had gone wrong by then."""
    sound = (cell for cell in cells if is_known(cell.arm("control")) and cell.arm("control").share >= 0.8)
    return max(sound, key=lambda cell: cell.repair.position, default=None)


def ruled_out(cell: Cell, cells: Sequence[Cell]) -> bool:
    sound = sound_until(cells) if cell.repair.kind != "corrupt" else None
    return not confirmed(cell) and (futile(cell) or bool(sound and cell.repair.position <= sound.repair.position))


def promise(cell: Cell) -> float:
    """A guess at the repair's lead. A sign in the trace counts as most of one rescue."""
    tried, control = cell.arm("repair"), cell.arm("control")
    if control.n and control.k == control.n and not is_known(control):
        return 1.0  # If that holds up, it clears every earlier suspect.
    return (tried.k + (0.9 if cell.sign else 0.35)) / (tried.n + 1) - control.k / (control.n + 1)
