"""Repairs that a person supplies: a typed text, a page, or the edit of a fork."""

from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.datasets.wiki import Wiki
from react_core.diagnosis.records import Kind, Repair
from react_core.diagnosis.repairs import opened, supplied
from react_core.styles.catalog import CLOSED_BOOK
from react_core.trace import Run

LONGEST_REPAIR = 20_000

Place = tuple[int, int]
"""A turn, and one of its tool calls."""


def is_closed_book(run: Run, turn: int) -> bool:
    return run.steps[turn - 1].phase in CLOSED_BOOK


def places_in(run: Run) -> list[Place]:
    """Each observation that the model went on from, and each turn that it took with no tools."""
    places = []
    for turn, step in enumerate(run.steps, 1):
        if is_closed_book(run, turn):
            places.append((turn, 0))
        elif turn < len(run.steps):
            places += [(turn, number) for number, call in enumerate(step.tool_calls) if call.observation is not None]
    return places


def check_own(run: Run, repair: Repair) -> Repair:
    if run.outcome != "wrong":
        raise LabError(_("Only a failed run can be repaired. Edit this one in Step."))
    if repair.kind not in ("own", "page", "facts"):
        raise LabError(_("A repair of your own is a text or a page. Supply one of those."))
    places = places_in(run)
    if (repair.turn, repair.call) not in places:
        turns = one_line(", ".join(dict.fromkeys(str(turn) for turn, _unused in places)), 80)
        cure = _("Choose from turns {turns}.", turns=turns) if places else _("Edit the run in Step.")
        raise LabError(
            _(
                "Turn {turn} has no such observation that the model went on from. {our_cure}",
                turn=repair.turn,
                our_cure=cure,
            )
        )
    if not repair.text.strip() or len(repair.text) > LONGEST_REPAIR:
        raise LabError(
            _(
                "A repair needs 1 to {longest_repair:,} characters. Type what the model should have seen.",
                longest_repair=LONGEST_REPAIR,
            )
        )
    return repair


def typed_repair(run: Run, place: Place, text: str) -> Repair:
    return check_own(run, supplied(run, "own", place[0], text.strip(), place[1]))


def page_repair(run: Run, place: Place, wiki: Wiki, title: str) -> Repair:
    """The opening of a page. It can blame the search only if the run never opened that page."""
    if not (title := " ".join(title.split())):
        raise LabError(_("The title is empty. Type the title of a page."))
    turn, call = place
    typed_repair(run, place, title)  # A wrong place is refused before the wiki is asked.
    page = wiki.page(title)
    if page is None or page.disambiguation or not page.sentences:
        similar = [each for each in wiki.similar(title) if each != title]
        cure = (
            _("Try: {names}.", names=one_line("; ".join(similar), 200))
            if similar
            else _("Try another title, or type the repair.")
        )
        raise LabError(_("The wiki has no article “{title}”. {our_cure}", title=one_line(title, 80), our_cure=cure))
    kind: Kind = "facts" if is_closed_book(run, turn) else "own" if opened(run, page.title) else "page"
    text = " ".join(page.opening)
    return check_own(run, supplied(run, kind, turn, text, call, page.title))


def repair_from(run: Run, fork: Run) -> Repair | None:
    """The fork's edit as a repair that can be given a control, if it changed one of this run's observations."""
    branch = fork.branch
    if branch is None or (branch.parent_id, branch.field, run.outcome) != (run.id, "observation", "wrong"):
        return None
    pairs = zip(run.steps[branch.turn - 1].tool_calls, fork.steps[branch.turn - 1].tool_calls, strict=False)
    for call, (old, new) in enumerate(pairs):
        if old.observation != new.observation and (branch.turn, call) in places_in(run):
            return supplied(run, "own", branch.turn, (new.observation or "").strip(), call)
    return None
