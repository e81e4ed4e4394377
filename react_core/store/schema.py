"""The tables. A record's `body` is its whole truth; the other columns are copies, for filtering and counting.

Every change here needs a migration in migrations/versions; a test compares the two.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    column,
    false,
)

metadata = MetaData()

_SETUP = ("batch", "dataset", "style", "model", "variant", "settings")
_NOTED = column("note_words").is_not(None)


def _run_id(*, primary_key: bool = False) -> Column[str]:
    return Column("run_id", Text, ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, primary_key=primary_key)


runs = Table(
    "runs",
    metadata,
    Column("seq", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("revision", Integer, nullable=False),
    Column("batch", Text),
    Column("purpose", Text, nullable=False),
    Column("dataset", Text, nullable=False),
    Column("task", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("question_index", Integer),
    Column("question_key", Text, nullable=False, index=True),
    Column("style", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("variant", Text, nullable=False),
    Column("repeat", Integer, nullable=False),
    Column("status", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("f1", Float),
    Column("reward", Float),
    Column("turns", Integer, nullable=False),
    Column("calls", Integer, nullable=False),
    Column("format_errors", Integer, nullable=False),
    Column("input_tokens", BigInteger),
    Column("cached_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger),
    Column("seconds", Float, nullable=False),
    Column("parent_id", Text),
    Column("root_id", Text, nullable=False, index=True),
    Column("fork_turn", Integer),
    Column("fork_field", Text),
    Column("touched", Boolean, nullable=False),
    Column("recorded", Boolean, nullable=False),
    Column("imported", Boolean, nullable=False),
    Column("label", Text),
    Column("label_step", Integer),
    Column("settled", Text),
    Column("created_by", Text, nullable=False),
    Column("created_at", Text, nullable=False),
    Column("question", Text, nullable=False),
    Column("gold", Text),
    Column("answer", Text),
    Column("body", Text, nullable=False),
    Column("requirements", Text),
    # Its labels' revisions, with no ids, notes or times, so that runs which were labelled alike are counted together.
    Column("history", Text),
    Column("settings", Text, nullable=False, server_default="{}"),
    # Tells apart questions that read alike and have different answers.
    Column("gold_key", Text, nullable=False, server_default=""),
    Column("scorer", Text),
    # Whether the source's verdict differs from our scorer's.
    Column("overruled", Boolean, nullable=False, server_default=false()),
    # How many of its replies were cached or recorded.
    Column("reused", Integer, nullable=False, server_default="0"),
    Column("hidden_thinking", Boolean, nullable=False, server_default=false()),
    Index("ix_runs_batch", "batch", "seq"),
    # Holds all that the pages count, so that counting never reads a run.
    Index(
        "ix_runs_tally",
        *(*_SETUP, "outcome", "label", "settled", "label_step", "purpose", "touched", "recorded"),
        *("question_key", "gold_key", "scorer", "id"),
    ),
    # The same for an experiment's results and the paired tests, in the order in which they group runs.
    Index(
        "ix_runs_results",
        *(*_SETUP, "kind", "question_key", "gold_key", "question_index", "purpose", "touched", "recorded"),
        *("settled", "outcome", "status", "f1", "reward", "turns", "calls", "format_errors", "input_tokens"),
        *("cached_tokens", "output_tokens", "seconds", "scorer", "overruled", "reused", "hidden_thinking", "id"),
    ),
)

steps = Table(
    "steps",
    metadata,
    _run_id(primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("body", Text, nullable=False),
)

run_metadata = Table(
    "run_metadata",
    metadata,
    _run_id(primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Index("ix_run_metadata_value", "key", "value"),
    sqlite_with_rowid=False,
)

# Thousands of runs share one prompt.
prompts = Table("prompts", metadata, Column("digest", Text, primary_key=True), Column("body", Text, nullable=False))

labels = Table(
    "labels",
    metadata,
    Column("seq", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    _run_id(),
    Column("annotator", Text, nullable=False),
    Column("study", Text, nullable=False),
    Column("label", Text),
    Column("skipped", Boolean, nullable=False),
    Column("adjudication", Boolean, nullable=False),
    Column("assisted", Boolean, nullable=False),
    Column("current", Boolean, nullable=False),
    Column("created_at", Text, nullable=False),
    Column("body", Text, nullable=False),
    # Null for a label with no note.
    Column("note_words", Text),
    # Whether there are any, so that counting needs only the index.
    Column("noted", Boolean, nullable=False, server_default=false()),
    Index("ix_labels_run", "run_id"),
    Index("ix_labels_noted", "run_id", sqlite_where=_NOTED, postgresql_where=_NOTED),
    Index("ix_labels_study", "study", "annotator", "current", "adjudication", "skipped", "label", "run_id", "noted"),
)

# `person` is `names.person_key` of the name, here and in `hints`. `labels.annotator` is always one of these names.
annotators = Table(
    "annotators", metadata, Column("person", Text, primary_key=True), Column("name", Text, nullable=False)
)

# What rules or a judge make of a run. A null label is an abstention. These are never counted as people's labels.
suggestions = Table(
    "suggestions",
    metadata,
    _run_id(primary_key=True),
    Column("source", Text, primary_key=True),
    Column("label", Text),
    Column("step", Integer),
    Column("evidence", Text, nullable=False),
)

# Who has seen a suggestion, a diagnosis or others' labels for a run. Their later labels on it are not independent.
hints = Table("hints", metadata, _run_id(primary_key=True), Column("person", Text, primary_key=True))

study_runs = Table(
    "study_runs",
    metadata,
    Column("study", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    _run_id(),
    Column("stratum", Integer, nullable=False),
    Index("ix_study_runs_run", "run_id"),
)

replies = Table("replies", metadata, Column("key", Text, primary_key=True), Column("body", Text, nullable=False))

jobs = Table(
    "jobs",
    metadata,
    Column("key", Text, primary_key=True),
    Column("state", Text, nullable=False, index=True),
    Column("stop_asked", Boolean, nullable=False),
    Column("body", Text, nullable=False),
)

leases = Table(
    "leases",
    metadata,
    Column("key", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("expires", Float, nullable=False),
)

budgets = Table(
    "budgets",
    metadata,
    Column("key", Text, primary_key=True),
    Column("spent", BigInteger, nullable=False),
    Column("held", BigInteger, nullable=False),
)

# Small named records: saved prompts, plans, settings.
documents = Table(
    "documents",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("created_by", Text, nullable=False),
    Column("created_at", Text, nullable=False),
    Column("body", Text, nullable=False),
)
