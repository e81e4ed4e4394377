"""How a run in the run view is related to those beside it."""

from collections.abc import Sequence

from pages.components.run_view.records import Parting
from react_core.common.language import _
from react_core.services.reports.comparing import shared_turns
from react_core.services.workshop.room_choices import field_word
from react_core.trace import Run


def turns_in_common(run: Run, runs: Sequence[Run]) -> int:
    return min((shared_turns(run, other) or 0 for other in runs if other is not run), default=0)


def parting_of(run: Run, runs: Sequence[Run]) -> Parting | None:
    place = next(place for place, other in enumerate(runs) if other is run)
    parents = [other for other in runs if run.branch and other.id == run.branch.parent_id]
    earlier = parents or [other for n, other in enumerate(runs) if n < place and not _is_child(other, run)]
    related = [(turns, other) for other in earlier if run.branch and (turns := shared_turns(run, other)) is not None]
    if not (related and run.branch):
        return None
    turns, other = max(related, key=lambda each: each[0])
    whom = _("its parent") if parents else _("column {n}", n=runs.index(other) + 1)
    text = _("Parts from {whom} here", whom=whom)
    if run.branch.field and run.branch.turn == turns + 1:
        text = _("Parts from {whom} here: {field} edited", whom=whom, field=field_word(run.branch.field))
    return Parting(turn=turns + 1, text=text)


def _is_child(run: Run, of: Run) -> bool:
    return run.branch is not None and run.branch.parent_id == of.id
