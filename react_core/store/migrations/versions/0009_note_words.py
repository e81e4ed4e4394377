"""The words of a label's notes, to search by. Only the revisions that stand are ever searched."""

import json

import sqlalchemy as sa
from alembic import op

from react_core.store.search import words_to_find

revision = "0009"
down_revision = "0008"

_NOTED = sa.text("note_words IS NOT NULL")
_STANDING = sa.text("""SELECT seq, body FROM labels WHERE "current" AND body NOT LIKE '%"note"_""%'""")
_FILL = sa.text("UPDATE labels SET note_words = :words, noted = TRUE WHERE seq = :seq")


def upgrade() -> None:
    op.add_column("labels", sa.Column("note_words", sa.Text()))
    op.add_column("labels", sa.Column("noted", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.drop_index("ix_labels_study", "labels")
    counted = ["study", "annotator", "current", "adjudication", "skipped", "label", "run_id", "noted"]
    op.create_index("ix_labels_study", "labels", counted)
    op.create_index("ix_labels_noted", "labels", ["run_id"], sqlite_where=_NOTED, postgresql_where=_NOTED)
    connection = op.get_bind()
    for seq, body in connection.execute(_STANDING).all():
        if note := json.loads(body).get("note", "").strip():
            connection.execute(_FILL, {"seq": seq, "words": words_to_find(note)})
