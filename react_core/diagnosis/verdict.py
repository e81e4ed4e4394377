"""A diagnosis's best account of a run, and what the forks make of it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from react_core.analysis.rules import translated
from react_core.diagnosis.records import LABEL_OF, Cell, Diagnosis, Kind, TrialArm
from react_core.diagnosis.testing import confirmed, is_known, leads, promise, ruled_out, sound_until
from react_core.diagnosis.trials import EXTRA_TURNS
from react_core.records.label_set import Mode

Finding = Literal["near_miss", "cause", "luck", "inconclusive", "unexplained", "untested", "depends", "independent"]
Standing = Literal["supported", "contradicted", "untested"]

_WORDS: dict[Kind, tuple[str, str]] = {
    "page": ("The search at turn {at} missed what the answer needs.", "With the right page at turn {turn}"),
    "correct": ("The observation at turn {at} was false or misleading.", "With observation {turn} corrected"),
    "withhold": ("The observation at turn {at} misled it.", "With observation {turn} withheld"),
    "rethink": ("The thought at turn {at} was wrong.", "With thought {turn} taken again"),
    "remind": ("At turn {at} it misused what it had read.", "With the facts and the question shown again"),
    "verify": ("At turn {at} it guessed, where it could have looked.", "Told not to guess"),
    "nudge": ("It got stuck in a loop at turn {at}.", "With a nudge in place of the repeat at turn {turn}"),
    "facts": ("It lacked the facts, or made them up.", "With the supporting facts"),
    "tolerant": ("Its action at turn {at} was rejected for its form.", "With actions read tolerantly from turn {turn}"),
    "turns": ("It ran out of turns.", f"With {EXTRA_TURNS} more turns"),
    "own": ("It lacked what your repair gives it at turn {at}.", "With your repair at turn {turn}"),
    "corrupt": ("The answer depends on observation {at}.", "With the observation at turn {turn} corrupted"),
}
"""The account that a repair stands for, and the opening of a sentence on its forks."""


@dataclass(frozen=True)
class Verdict:
    finding: Finding
    account: str
    sentence: str
    """The evidence."""
    forks: Literal["confirmed", "contradicted", "open"] = "open"
    """What they make of the account."""
    label: str | None = None
    step: int | None = None
    cell: Cell | None = None
    """The one that tests the account."""
    causes: tuple[Cell, ...] = ()
    """The confirmed cells, the most telling first."""
    cautions: tuple[str, ...] = ()


def count(arm: TrialArm) -> str:
    if arm.deterministic:
        return f"the one possible run {'succeeded' if arm.k else 'failed'}"
    return f"{arm.k} of {arm.n}"


def account_of(cell: Cell) -> str:
    return _WORDS[cell.repair.kind][0].format(at=cell.repair.turn_at_fault)


def step_of(cell: Cell) -> int | None:
    return None if cell.repair.kind == "turns" else cell.repair.turn_at_fault


def describe(cell: Cell) -> str:
    kind, tried = cell.repair.kind, cell.arm("repair")
    if not tried.n:
        return f"{cell.sign} No fork has tested this.".strip()
    runs = "" if tried.deterministic else " runs succeeded"
    parts = [f"{_WORDS[kind][1].format(turn=cell.repair.turn)}, {count(tried)}{runs}"]
    other = {"corrupt": "left as it was", "rethink": "with it kept"}.get(kind, "without it")
    rivals = ((other, cell.arm("control")), ("with an irrelevant paragraph", cell.arm("placebo")))
    return "; ".join([*parts, *(f"{words}, {count(arm)}" for words, arm in rivals if arm.n)]) + "."


def _of_cell(finding: Finding, cell: Cell, more: str = "") -> Verdict:
    sentence, label = f"{describe(cell)} {more}".strip(), LABEL_OF.get(cell.repair.kind)
    return Verdict(finding, account_of(cell), sentence, label=label, step=step_of(cell), cell=cell)


def _reversed(cell: Cell) -> Verdict:
    tried, claim = cell.arm("repair"), replace(_of_cell("inconclusive", cell), step=None)
    if confirmed(cell):
        return replace(claim, finding="depends", forks="confirmed", label="true_positive")
    unaided = sum(trial.right and not trial.saw_answer for trial in tried.trials)
    if is_known(tried) and 2 * unaided > tried.n and tried.share >= cell.arm("control").share:
        sentence = f"{claim.sentence} The model gets there without that observation."
        return replace(claim, finding="independent", forks="contradicted", sentence=sentence)
    again = " Some forks looked the answer up again." if unaided < tried.k else ""
    return replace(claim, finding="inconclusive" if tried.n else "untested", sentence=claim.sentence + again)


def _unconfirmed(diagnosis: Diagnosis) -> Verdict:
    cells, ruled = diagnosis.cells, diagnosis.suggested
    state: Finding = "inconclusive" if any(cell.trials for cell in cells) else "untested"
    standing = [cell for cell in cells if not ruled_out(cell, cells)]
    if leading := [cell for cell in standing if cell.arm("control").n and leads(cell)]:
        return _of_cell(state, max(leading, key=promise), "A difference of this size could be chance.")
    sound = sound_until(cells)
    suspects = [cell for cell in standing if cell.sign]
    if sound and not suspects:
        account = "The change of model explains it." if diagnosis.original_model else "It was bad luck."
        kept = f"thought {sound.repair.turn}" if sound.repair.kind == "rethink" else f"turn {sound.repair.turn}"
        sentence = f"Going on from {kept} with nothing repaired, {count(sound.arm('control'))} runs succeeded."
        return Verdict("luck", f"No lasting fault shows. {account}", sentence)
    if ruled and not sound and not any(LABEL_OF.get(cell.repair.kind) == ruled.label for cell in cells):
        first = next(iter(suspects), None)
        if first is None or first.repair.position >= (ruled.step or 0, 1):
            sentence = "The rules suggest this, and no repair can test it."
            return Verdict(state, ruled.evidence, sentence, label=ruled.label, step=ruled.step)
    if suspects:
        return _of_cell(state, suspects[0])
    if not cells:
        return Verdict("untested", "Nothing in the trace points to a cause.", "None of the repairs fits this run.")
    if standing and (diagnosis.state != "complete" or any(cell.arm("repair").k for cell in standing)):
        return _of_cell(state, max(reversed(standing), key=promise), "It is only a guess.")
    rescued = any(trial.right for cell in cells for trial in cell.trials)
    found = _of_cell(state if rescued else "unexplained", cells[0], "No other repair explains the failure either.")
    return replace(found, forks="contradicted")


def _cautions(diagnosis: Diagnosis, found: Verdict) -> tuple[str, ...]:
    cautions, cells = [], diagnosis.cells
    first = next((cell for cell in cells if cell.sign), None)
    if first and first is not found.cell and ruled_out(first, cells):
        cautions.append(f"The forks contradicted the first account: “{account_of(first)}”")
    if found.cell and found.cell.repair.holds_answer and found.cell.arm("repair").k:
        cautions.append(
            "This repair contains the gold answer, so it could rescue a run that failed for another reason."
        )
    if diagnosis.original_model and diagnosis.calls:
        models = f"{diagnosis.order.model.name}, not by {diagnosis.original_model}"
        cautions.append(f"The forks were continued by {models}, which made the run.")
    if diagnosis.state == "out_of_budget":
        cautions.append(f"The budget of {diagnosis.order.budget} calls ran out. Raise it to go on.")
    return tuple(cautions)


def _account(diagnosis: Diagnosis) -> Verdict:
    cells = diagnosis.cells
    if diagnosis.near_miss and not any(cell.trials for cell in cells):
        sentence = f"It is a near miss of the gold answer ({diagnosis.near_miss}), so no call was spent."
        return Verdict("near_miss", "The answer is right in substance.", sentence, label="label_ambiguity")
    if diagnosis.reverse:
        return _reversed(cells[0]) if cells else Verdict("untested", "It rests on no observation.", "Nothing to test.")
    causes = sorted(
        filter(confirmed, cells),
        key=lambda cell: (cell.repair.position, cell.repair.holds_answer, len(cell.repair.text)),
    )
    if causes:
        return replace(_of_cell("cause", causes[0]), forks="confirmed", causes=tuple(causes))
    return _unconfirmed(diagnosis)


def verdict(diagnosis: Diagnosis) -> Verdict:
    found = _account(diagnosis)
    return replace(found, cautions=_cautions(diagnosis, found))


def standing(label: str, diagnosis: Diagnosis, modes: Collection[Mode]) -> Standing:
    """A label is contradicted when the forks have ruled out every repair for it."""
    found = verdict(diagnosis)
    cells = [cell for cell in diagnosis.cells if translated(LABEL_OF.get(cell.repair.kind), modes) == label]
    named = found.finding in ("near_miss", "depends") and translated(found.label, modes) == label
    if named or any(map(confirmed, cells)):
        return "supported"
    # A page that a person picked may simply be the wrong one.
    cells = [cell for cell in cells if cell.repair not in diagnosis.order.own]
    return "contradicted" if cells and all(ruled_out(cell, diagnosis.cells) for cell in cells) else "untested"
