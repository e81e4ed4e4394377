"""Compares batches on their common questions, and finds where related runs part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from react_core.analysis.paired import CELLS, LEVEL, Paired, holm, paired
from react_core.common.errors import LabError
from react_core.common.language import N_, _, ngettext
from react_core.records.filters import Metadata, RunFilter
from react_core.records.setups import Arm
from react_core.services.batches.presets import arm_title
from react_core.services.lab import Lab
from react_core.services.reports.arms import variants_among
from react_core.store.pairs import arms_in, pair_in_cell, partners_of, shared_questions
from react_core.styles.catalog import STYLES
from react_core.trace import Run

MOST_SIDES = 24
_SUGGESTIONS_TRIED = 12


def side_names(sides: Sequence[Arm]) -> dict[Arm, str]:
    """Short names, which say only what tells these sides apart."""
    variants = variants_among(sides)
    parts = {side: [arm_title(side.style, variants[side])] for side in sides}
    for field in ("model", "batch", "dataset"):
        groups: dict[tuple[str, ...], set[str]] = {}
        for side in sides:
            groups.setdefault(tuple(parts[side]), set()).add(getattr(side, field))
        models_differ = field == "model" and len({side.model for side in sides}) > 1
        if models_differ or any(len(values) > 1 for values in groups.values()):
            for side in sides:
                parts[side].append(getattr(side, field))
    return {side: " · ".join(filter(None, name)) for side, name in parts.items()}


def p_value(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else f"{p:.4f}"


def significance(significant: bool) -> str:
    return _("significant") if significant else _("not significant")


def points(share: float) -> str:
    return f"{100 * share:+z.1f}".replace("-", "−").replace("+0.0", "0.0")


def points_range(interval: Sequence[float]) -> str:
    return _("{low} to {high}", low=points(interval[0]), high=points(interval[1]))


@dataclass(frozen=True)
class Comparison:
    sides: tuple[Arm, Arm]
    result: Paired
    unpaired: tuple[int, int]
    """Questions that only the first, and only the second, has a scored run for."""
    p_holm: float
    family: int
    """How many comparisons Holm's correction was made for."""

    @property
    def id(self) -> str:
        return "-".join(side.id for side in self.sides)

    @property
    def names(self) -> tuple[str, str]:
        names = side_names(self.sides)
        return names[self.sides[0]], names[self.sides[1]]

    @property
    def significant(self) -> bool:
        return self.p_holm < LEVEL

    @property
    def test(self) -> str:
        return _("sign-flip test") if self.result.repeated else _("exact McNemar test")

    @property
    def leader_first(self) -> tuple[str, str, tuple[float, float]]:
        """The two names, and the interval of the first one's lead."""
        (first, second), (low, high) = self.names, self.result.interval
        return (second, first, (-high, -low)) if self.result.difference < 0 else (first, second, (low, high))

    @property
    def conclusion(self) -> str:
        result, (first, second, interval) = self.result, self.leader_first
        evidence = f"p {'= ' * (result.p >= 0.0001)}{p_value(result.p)}"
        if self.family > 1:
            evidence = _("{evidence}; {p_holm} after Holm's correction", evidence=evidence, p_holm=p_value(self.p_holm))
        questions = ngettext("{n:,} common question", "{n:,} common questions", result.questions)
        lead, span = 100 * abs(result.difference), points_range(interval)
        if self.significant:
            return _(
                "{first} leads {second} by {lead:.1f} points on {questions}, and the lead is significant "
                "({evidence}): the true lead is likely to be from {span} points.",
                first=first,
                second=second,
                lead=lead,
                questions=questions,
                evidence=evidence,
                span=span,
            )
        if result.difference:
            return _(
                "{first} leads {second} by {lead:.1f} points on {questions}, but the lead is not significant "
                "({evidence}), which does not mean that they are equal: the true difference could be anywhere "
                "from {span} points.",
                first=first,
                second=second,
                lead=lead,
                questions=questions,
                evidence=evidence,
                span=span,
            )
        return _(
            "{first} and {second} score the same on {questions}, so the difference is not significant "
            "({evidence}), which does not mean that they are equal: the true difference could be anywhere "
            "from {span} points.",
            first=first,
            second=second,
            questions=questions,
            evidence=evidence,
            span=span,
        )


def compare(lab: Lab, sides: Sequence[Arm], metadata: Metadata = ()) -> list[Comparison]:
    """Every pair that has a question in common. Together they are the family that Holm's correction is made for."""
    if len(sides) > MOST_SIDES:
        raise LabError(_("At most {most_sides} set-ups can be compared at once. Choose fewer.", most_sides=MOST_SIDES))
    if lab.role != "owner" and not sides_of(lab, RunFilter()).keys() >= set(sides):
        lab.require_owner(N_("compare runs that are scored by people's labels"))
    shared = shared_questions(lab.db, list(dict.fromkeys(sides)), metadata)
    results = [paired(each.joint) for each in shared.values()]
    corrected = holm([result.p for result in results])
    return [
        Comparison(pair, result, (ours - result.questions, theirs - result.questions), p, len(results))
        for pair, result, p in zip(shared, results, corrected, strict=True)
        for ours, theirs in [shared[pair].questions]
    ]


def sides_of(lab: Lab, only: RunFilter) -> dict[Arm, int]:
    """With their numbers of runs. The newest batch comes first, and its styles in the paper's order."""
    found, styles = arms_in(lab.db, only), {style: place for place, style in enumerate(STYLES)}
    if lab.role != "owner":
        # A run with no gold answer is scored by its label, which is not a participant's to see.
        by_gold = arms_in(lab.db, replace(only, outcome=("right", "wrong"), blind=True))
        found = {side: count for side, count in found.items() if by_gold.get(side) == count}
    batches = list(dict.fromkeys(side.batch for side in found))[::-1]
    ages = {batch: place for place, batch in enumerate(batches)}
    order = sorted(found, key=lambda side: (ages[side.batch], side.dataset, styles.get(side.style, len(styles)), side))
    return {side: found[side] for side in order}


def suggested_sides(lab: Lab, sides: Sequence[Arm]) -> list[Arm]:
    """Two to begin with, from the newest batch that has a partner: CoT and ReAct, where it has them."""
    batches = [side.batch for side in sides]
    for side in sorted(sides, key=lambda each: (batches.index(each.batch), each.style != "react"))[:_SUGGESTIONS_TRIED]:
        unlikeness = {
            other: (other.batch != side.batch, other.model != side.model, other.style != "cot")
            for other in reversed(partners_of(lab.db, side))
        }
        if unlikeness:
            return [min(unlikeness, key=unlikeness.__getitem__), side]
    return []


def runs_in_cell(lab: Lab, comparison: Comparison, cell: str, place: int) -> list[str]:
    """The ids of two runs on the cell's question at `place`, which counts from 0."""
    return pair_in_cell(lab.db, comparison.sides, CELLS[cell], place)


def shared_turns(one: Run, other: Run) -> int | None:
    """How many turns two branches of one run have in common. None for runs that are not related."""
    if one.id == other.id or one.root_id != other.root_id:
        return None
    return len(list(takewhile(lambda steps: steps[0] == steps[1], zip(one.steps, other.steps, strict=False))))
