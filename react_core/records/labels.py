"""What people, rules and judges say about a run."""

from typing import NamedTuple

from pydantic import Field

from react_core.common.language import reworded
from react_core.trace import Record, new_id, now


class Suggestion(Record):
    """What a rule or a judge makes of a run. It is never a person's label."""

    run_id: str
    source: str
    """`rules`, or `judge:` and the model's name."""
    label: str | None
    """None is an abstention."""
    step: int | None = None
    evidence: str = ""

    @property
    def shown_evidence(self) -> str:
        """The rules' words are ours, and so is the reason why our judge's answer was dropped. A judge's own stay."""
        is_ours = self.source == "rules" or (self.label is None and "#" in self.source)
        return reworded(self.evidence) if is_ours else self.evidence


class TurnNote(Record):
    """A note on one turn, or on some of its words."""

    id: str = Field(default_factory=new_id, min_length=1, max_length=64)
    turn: int
    quote: str = Field(default="", max_length=1000)
    occurrence: int = Field(default=0, ge=0)
    """How often the quote stands earlier in the turn."""
    text: str


class Note(NamedTuple):
    """A note of either kind."""

    id: str
    turn: int | None
    quote: str
    text: str


class Label(Record):
    """One revision of one person's view of a run. A later revision outranks it; none is erased.

    A new field needs a default. To type it in the app, add it to `LabelView`, shared/labels.js and label_queue/rail.js.
    """

    id: str = Field(default_factory=new_id)
    run_id: str
    annotator: str
    label: str | None
    """None takes the previous label back, or records a skip."""
    step: int | None = None
    note: str = ""
    """On the whole run."""
    secondary: tuple[str, ...] = ()
    study: str = ""
    """Empty for a label made in passing."""
    skipped: bool = False
    adjudication: bool = False
    assisted: bool = False
    """Made after seeing a suggestion, a diagnosis or others' labels, and so left out of agreement."""
    evidence: tuple[str, ...] = ()
    """Forks that test this label."""
    turn_notes: tuple[TurnNote, ...] = ()
    set_revision: int = 0
    """The revision of its study's label set under which it was chosen. 0 where that is not known."""
    created_at: str = Field(default_factory=now)

    @property
    def notes(self) -> list[Note]:
        """That on the whole run is first, and counts as on the turn at fault."""
        on_turns = sorted(self.turn_notes, key=lambda each: each.turn)
        notes = [Note("", self.step, "", self.note), *(Note(one.id, one.turn, one.quote, one.text) for one in on_turns)]
        return [each for each in notes if each.text.strip()]


def _label_fields(*but: str) -> tuple[str, ...]:
    return tuple(name for name in Label.model_fields if name not in ("id", "set_revision", "created_at", *but))


# Sheets, exports and pages take their fields from these, so a new field of Label needs only a default.
SHEET_FIELDS = _label_fields()
EDITABLE_FIELDS = _label_fields("run_id", "annotator", "study", "adjudication")
"""The others say whose label it is, and where it belongs."""
TYPED_FIELDS = tuple(name for name in EDITABLE_FIELDS if name not in ("assisted", "evidence"))
"""What a person chooses or types."""
