"""What a run's labels come to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from react_core.analysis.agreement import Revision
from react_core.common.language import N_
from react_core.records.labels import Label

WAYS = {
    "adjudicated": N_("by adjudication"),
    "unanimous": N_("by everyone who labelled them"),
    "majority": N_("by the most votes"),
    "single": N_("by one person alone"),
    "tied": N_("tied"),
}


@dataclass(frozen=True)
class Settled:
    label: str | None = None
    step: int | None = None
    how: str | None = None
    """A key of WAYS; None when there is no label."""


def marked_turn(labels: Sequence[Label | Revision], label: str | None) -> int | None:
    """The earliest turn that an annotator named with this label."""
    marked = (each.step for each in labels if each.label == label and not each.adjudication)
    return min((step for step in marked if step is not None), default=None)


def settle(labels: Sequence[Label | Revision]) -> Settled:
    """`labels` are the revisions that stand, oldest first. A person has one vote, however many studies they are in."""
    given = [label for label in labels if label.label is not None]
    if rulings := [label for label in given if label.adjudication]:
        last = rulings[-1]
        return Settled(last.label, marked_turn(given, last.label) if last.step is None else last.step, "adjudicated")
    votes = list({label.annotator: label for label in given}.values())
    ranked = Counter(label.label for label in votes).most_common()
    if not ranked:
        return Settled()
    if len(ranked) > 1 and ranked[0][1] == ranked[1][1]:
        return Settled(how="tied")
    winner = ranked[0][0]
    step = marked_turn(votes, winner)
    return Settled(winner, step, "single" if len(votes) == 1 else "unanimous" if len(ranked) == 1 else "majority")
