"""A diagnosis's best account of a run, and what the forks make of it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from react_core.analysis.rules import translated
from react_core.common.language import N_, _, pgettext, reworded
from react_core.diagnosis.records import LABEL_OF, Cell, Diagnosis, Kind, TrialArm
from react_core.diagnosis.testing import confirmed, is_known, leads, promise, ruled_out, sound_until
from react_core.diagnosis.trials import EXTRA_TURNS
from react_core.records.label_set import Mode

Finding = Literal["near_miss", "cause", "luck", "inconclusive", "unexplained", "untested", "depends", "independent"]
Standing = Literal["supported", "contradicted", "untested"]

_WORDS: dict[Kind, tuple[str, str]] = {
    "page": (N_("The search at turn {at} missed what the answer needs."), N_("With the right page at turn {turn}")),
    "correct": (N_("The observation at turn {at} was false or misleading."), N_("With observation {turn} corrected")),
    "withhold": (N_("The observation at turn {at} misled it."), N_("With observation {turn} withheld")),
    "rethink": (N_("The thought at turn {at} was wrong."), N_("With thought {turn} taken again")),
    "remind": (N_("At turn {at} it misused what it had read."), N_("With the facts and the question shown again")),
    "verify": (N_("At turn {at} it guessed, where it could have looked."), N_("Told not to guess")),
    "nudge": (N_("It got stuck in a loop at turn {at}."), N_("With a nudge in place of the repeat at turn {turn}")),
    "facts": (N_("It lacked the facts, or made them up."), N_("With the supporting facts")),
    "tolerant": (
        N_("Its action at turn {at} was rejected for its form."),
        N_("With actions read tolerantly from turn {turn}"),
    ),
    "turns": (N_("It ran out of turns."), N_("With {extra} more turns")),
    "own": (N_("It lacked what your repair gives it at turn {at}."), N_("With your repair at turn {turn}")),
    "corrupt": (N_("The answer depends on observation {at}."), N_("With the observation at turn {turn} corrupted")),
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
        return _("the one possible run succeeded") if arm.k else _("the one possible run failed")
    return pgettext("successes", "{k} of {n}", k=arm.k, n=arm.n)


def account_of(cell: Cell) -> str:
    return _(_WORDS[cell.repair.kind][0], at=cell.repair.turn_at_fault)


def step_of(cell: Cell) -> int | None:
    return None if cell.repair.kind == "turns" else cell.repair.turn_at_fault


def describe(cell: Cell) -> str:
    kind, tried = cell.repair.kind, cell.arm("repair")
    if not tried.n:
        return " ".join([reworded(cell.sign), _("No fork has tested this.")]).strip()
    opening = _(_WORDS[kind][1], turn=cell.repair.turn, extra=EXTRA_TURNS)
    results = [(opening, count(tried) if tried.deterministic else _("{k} of {n} runs succeeded", k=tried.k, n=tried.n))]
    other = {"corrupt": _("left as it was"), "rethink": _("with it kept")}.get(kind, _("without it"))
    rivals = ((other, cell.arm("control")), (_("with an irrelevant paragraph"), cell.arm("placebo")))
    results += [(words, count(arm)) for words, arm in rivals if arm.n]
    parts = (pgettext("forks", "{condition}, {result}", condition=words, result=result) for words, result in results)
    return _("{sentence}.", sentence=_("; ").join(parts))


def _of_cell(finding: Finding, cell: Cell, more: str = "") -> Verdict:
    sentence, label = f"{describe(cell)} {more}".strip(), LABEL_OF.get(cell.repair.kind)
    return Verdict(finding, account_of(cell), sentence, label=label, step=step_of(cell), cell=cell)


def _reversed(cell: Cell) -> Verdict:
    tried, claim = cell.arm("repair"), replace(_of_cell("inconclusive", cell), step=None)
    if confirmed(cell):
        return replace(claim, finding="depends", forks="confirmed", label="true_positive")
    unaided = sum(trial.right and not trial.saw_answer for trial in tried.trials)
    if is_known(tried) and 2 * unaided > tried.n and tried.share >= cell.arm("control").share:
        sentence = " ".join([claim.sentence, _("The model gets there without that observation.")])
        return replace(claim, finding="independent", forks="contradicted", sentence=sentence)
    again = [_("Some forks looked the answer up again.")] if unaided < tried.k else []
    return replace(
        claim, finding="inconclusive" if tried.n else "untested", sentence=" ".join([claim.sentence, *again])
    )


def _unconfirmed(diagnosis: Diagnosis) -> Verdict:
    cells, ruled = diagnosis.cells, diagnosis.suggested
    state: Finding = "inconclusive" if any(cell.trials for cell in cells) else "untested"
    standing = [cell for cell in cells if not ruled_out(cell, cells)]
    if leading := [cell for cell in standing if cell.arm("control").n and leads(cell)]:
        return _of_cell(state, max(leading, key=promise), _("A difference of this size could be chance."))
    sound = sound_until(cells)
    suspects = [cell for cell in standing if cell.sign]
    if sound and not suspects:
        account = _("The change of model explains it.") if diagnosis.original_model else _("It was bad luck.")
        turn, result = sound.repair.turn, count(sound.arm("control"))
        if sound.repair.kind == "rethink":
            sentence = _(
                "Going on from thought {turn} with nothing repaired, {result} runs succeeded.", turn=turn, result=result
            )
        else:
            sentence = _(
                "Going on from turn {turn} with nothing repaired, {result} runs succeeded.", turn=turn, result=result
            )
        return Verdict("luck", _("No lasting fault shows. {account}", account=account), sentence)
    if ruled and not sound and not any(LABEL_OF.get(cell.repair.kind) == ruled.label for cell in cells):
        first = next(iter(suspects), None)
        if first is None or first.repair.position >= (ruled.step or 0, 1):
            sentence = _("The rules suggest this, and no repair can test it.")
            return Verdict(state, ruled.shown_evidence, sentence, label=ruled.label, step=ruled.step)
    if suspects:
        return _of_cell(state, suspects[0])
    if not cells:
        return Verdict(
            "untested", _("Nothing in the trace points to a cause."), _("None of the repairs fits this run.")
        )
    if standing and (diagnosis.state != "complete" or any(cell.arm("repair").k for cell in standing)):
        return _of_cell(state, max(reversed(standing), key=promise), _("It is only a guess."))
    rescued = any(trial.right for cell in cells for trial in cell.trials)
    found = _of_cell(state if rescued else "unexplained", cells[0], _("No other repair explains the failure either."))
    return replace(found, forks="contradicted")


def _cautions(diagnosis: Diagnosis, found: Verdict) -> tuple[str, ...]:
    cautions, cells = [], diagnosis.cells
    first = next((cell for cell in cells if cell.sign), None)
    if first and first is not found.cell and ruled_out(first, cells):
        cautions.append(_("The forks contradicted the first account: “{first}”", first=account_of(first)))
    if found.cell and found.cell.repair.holds_answer and found.cell.arm("repair").k:
        cautions.append(
            _("This repair contains the gold answer, so it could rescue a run that failed for another reason.")
        )
    if diagnosis.original_model and diagnosis.calls:
        model, original = diagnosis.order.model.name, diagnosis.original_model
        cautions.append(
            _(
                "The forks were continued by {model}, not by {original}, which made the run.",
                model=model,
                original=original,
            )
        )
    if diagnosis.state == "out_of_budget":
        cautions.append(_("The budget of {budget} calls ran out. Raise it to go on.", budget=diagnosis.order.budget))
    return tuple(cautions)


def _account(diagnosis: Diagnosis) -> Verdict:
    cells = diagnosis.cells
    if diagnosis.near_miss and not any(cell.trials for cell in cells):
        sentence = _(
            "It is a near miss of the gold answer ({our_reason}), so no call was spent.", our_reason=diagnosis.near_miss
        )
        return Verdict("near_miss", _("The answer is right in substance."), sentence, label="label_ambiguity")
    if diagnosis.reverse:
        return (
            _reversed(cells[0])
            if cells
            else Verdict("untested", _("It rests on no observation."), _("Nothing to test."))
        )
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
