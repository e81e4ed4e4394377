"""Which runs are meant, and a run in brief."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from react_core.common.language import pgettext

ENDED = ("right", "wrong", "unscored")
METADATA = "metadata:"
"""Before a key of the metadata, it names that key wherever runs are counted or grouped by a column."""
Metadata = Sequence[tuple[str, str]]
"""Keys and values. A run must have one of the values given for each key."""


@dataclass(frozen=True)
class RunFilter:
    """An empty field lets everything through. In `batch` and `label`, None stands for having none."""

    id: Sequence[str] = ()
    batch: Sequence[str | None] = ()
    dataset: Sequence[str] = ()
    style: Sequence[str] = ()
    model: Sequence[str] = ()
    variant: Sequence[str] = ()
    settings: Sequence[str] = ()
    status: Sequence[str] = ()
    outcome: Sequence[str] = ()
    label: Sequence[str | None] = ()
    question_key: Sequence[str] = ()
    root_id: Sequence[str] = ()
    created_by: Sequence[str] = ()
    purpose: Sequence[str] = ("batch", "interactive", "fork")
    """A diagnosis makes dozens of forks, which are seen only when asked for."""
    touched: bool | None = None
    recorded: bool | None = None
    text: str = ""
    metadata: Metadata = ()
    study: str = ""
    """Only the runs that this study drew."""
    drawn_by: str = ""
    """This study's runs pass what depends on labels and notes, since they did when it drew them."""
    idle_recordings: bool = True
    """False leaves out the shipped recordings that nobody has labelled."""
    blind: bool = False
    """Finds, lists and counts runs as if nobody had labelled them."""
    viewer: str = ""
    """Finds, lists and counts runs with no trace of anyone else's labels."""
    searcher: str = ""
    """Whose notes `text` finds even when `blind`."""


@dataclass(frozen=True, slots=True)
class RunRow:
    """A run in brief. Long texts are cut short."""

    seq: int
    id: str
    revision: int
    batch: str | None
    purpose: str
    dataset: str
    task: str
    kind: str
    question_index: int | None
    question_key: str
    question: str
    gold: str | None
    answer: str | None
    style: str
    model: str
    variant: str
    settings: str
    repeat: int
    status: str
    outcome: str
    f1: float | None
    reward: float | None
    scorer: str | None
    """None for a run that only its label can score."""
    turns: int
    calls: int
    format_errors: int
    input_tokens: int | None
    cached_tokens: int
    output_tokens: int | None
    seconds: float
    parent_id: str | None
    root_id: str
    fork_turn: int | None
    fork_field: str | None
    touched: bool
    recorded: bool
    imported: bool
    label: str | None
    """What its labels come to; `settled` says how."""
    label_step: int | None
    settled: str | None
    created_by: str
    created_at: str


def metadata_title(key: str, value: str) -> str:
    """The value is empty for runs that have none."""
    return f"{key}: {value}" if value else pgettext("metadata", "No {key}", key=key)


def scored(only: RunFilter) -> RunFilter:
    return replace(only, outcome=("right", "wrong"), touched=False)
