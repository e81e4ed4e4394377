"""What people, rules and judges say about a run."""

from pydantic import Field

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


class Label(Record):
    """One revision of one person's view of a run. A later revision outranks it; none is erased."""

    id: str = Field(default_factory=new_id)
    run_id: str
    annotator: str
    label: str | None
    """None takes the previous label back, or records a skip."""
    step: int | None = None
    note: str = ""
    secondary: tuple[str, ...] = ()
    study: str = ""
    """Empty for a label made in passing."""
    skipped: bool = False
    adjudication: bool = False
    assisted: bool = False
    """Made after seeing a suggestion, a diagnosis or others' labels, and so left out of agreement."""
    evidence: tuple[str, ...] = ()
    """Forks that test this label."""
    set_revision: int = 0
    """The revision of its study's label set under which it was chosen. 0 where that is not known."""
    created_at: str = Field(default_factory=now)


def _label_fields(*but: str) -> tuple[str, ...]:
    return tuple(name for name in Label.model_fields if name not in ("id", "set_revision", "created_at", *but))


# Sheets, exports and pages take their fields from these, so a new field of Label needs only a default.
SHEET_FIELDS = _label_fields()
EDITABLE_FIELDS = _label_fields("run_id", "annotator", "study", "adjudication")
"""The others say whose label it is, and where it belongs."""
TYPED_FIELDS = tuple(name for name in EDITABLE_FIELDS if name not in ("assisted", "evidence"))
"""What a person chooses or types."""
