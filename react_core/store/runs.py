"""Saves and loads whole runs. A stored turn is never rewritten."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from react_core.common.chunks import chunks
from react_core.common.errors import LabError, one_line
from react_core.common.language import _
from react_core.common.storable import as_json, plain
from react_core.store import schema
from react_core.store.database import DamagedRecord, Database, from_json, upsert
from react_core.store.run_metadata import add_metadata
from react_core.store.search import index_run
from react_core.store.setups import settings_of
from react_core.store.steps import append_steps, read_steps
from react_core.trace import Prompt, Run, stable_id

_RUNS, _PROMPTS = schema.runs, schema.prompts


class NoSuchRun(LabError):
    def __init__(self, run_id: str) -> None:
        super().__init__(
            _("There is no run {run_id!r}. It may have been deleted; pick another.", run_id=one_line(run_id, 40))
        )


def _total(counts: Sequence[int | None]) -> int | None:
    """Unknown as soon as one part is."""
    return None if not counts or None in counts else sum(count or 0 for count in counts)


def _kinds_met(run: Run) -> str | None:
    """For each kind of requirement, whether all were met. Runs that fared alike get the same text."""
    missed = {each.kind for each in run.requirements if not each.met}
    kinds = {each.kind: each.kind not in missed for each in run.requirements}
    return json.dumps(kinds, sort_keys=True) if kinds else None


def _columns(run: Run) -> dict[str, Any]:
    question, setup, branch = run.question, run.setup, run.branch
    replies = [call.reply for call in run.calls]
    body = json.loads(as_json(run, exclude={"steps", "prompts", "batch"}))
    body["prompts"] = {phase: stable_id(as_json(prompt)) for phase, prompt in run.prompts.items()}
    values = {
        "purpose": run.purpose,
        "dataset": question.dataset,
        "task": question.task,
        "kind": question.kind,
        "question_index": question.index,
        "question_key": question.key,
        "question": question.text[:2000],
        "gold": question.gold and question.gold[:500],
        "answer": run.answer and run.answer[:500],
        "style": setup.style,
        "model": setup.model.title,
        "variant": setup.variant,
        "settings": settings_of(run),
        "repeat": setup.repeat,
        "gold_key": "" if question.gold is None else stable_id(question.scorer.form(question.gold))[:8],
        # A run with no scorer would take its outcome from its label.
        "scorer": "trained" if run.trained_on else run.scored_by,
        "overruled": run.own_verdict not in (None, run.em),
        "hidden_thinking": any(reply.hidden_thinking for reply in replies),
        "reused": sum(reply.origin != "live" for reply in replies),
        "status": run.status,
        "outcome": run.outcome,
        "f1": run.f1,
        "reward": run.reward,
        "requirements": _kinds_met(run),
        "turns": len(run.steps),
        "calls": len(replies),
        "format_errors": sum(step.broke_format for step in run.steps),
        "input_tokens": _total([reply.input_tokens for reply in replies]),
        "cached_tokens": sum(reply.cached_tokens for reply in replies),
        "output_tokens": _total([reply.output_tokens for reply in replies]),
        "seconds": sum(reply.seconds for reply in replies),
        "parent_id": branch and branch.parent_id,
        "root_id": run.root_id,
        "fork_turn": branch and branch.turn,
        "fork_field": branch and branch.field,
        "touched": run.touched,
        "recorded": run.recorded,
        "imported": run.imported,
        "created_by": run.created_by,
        "created_at": run.created_at,
    }
    cleaned = {name: plain(value) if isinstance(value, str) else value for name, value in values.items()}
    return cleaned | {"body": json.dumps(body, ensure_ascii=False)}


def insert_run(connection: Connection, run: Run) -> bool:
    """False when a run with this id is already there."""
    statement = upsert(connection, _RUNS).on_conflict_do_nothing().returning(_RUNS.c.seq)
    row = _columns(run) | {"id": run.id, "batch": run.batch and plain(run.batch), "revision": 0}
    seq = connection.execute(statement, row).scalar()
    if seq is None:
        return False
    if bodies := [as_json(prompt) for prompt in run.prompts.values()]:
        rows = [{"digest": stable_id(body), "body": body} for body in bodies]
        connection.execute(upsert(connection, _PROMPTS).on_conflict_do_nothing(), rows)
    append_steps(connection, run, 0)
    add_metadata(connection, run)
    if run.purpose != "diagnosis":
        index_run(connection, seq, run)
    return True


def add_run(db: Database, run: Run) -> bool:
    with db.write() as connection:
        return insert_run(connection, run)


_GROW = (
    update(_RUNS)
    .where(_RUNS.c.id == bindparam("wanted"), _RUNS.c.turns == bindparam("stored"))
    .values(revision=_RUNS.c.revision + 1)
    .returning(_RUNS.c.seq)
)
_REFRESH = update(_RUNS).where(_RUNS.c.id == bindparam("wanted"))


def save_progress(db: Database, before: Run, after: Run) -> bool:
    """Store what `after` adds. False when the run was deleted, or someone else took that turn first."""
    row = _columns(after) | {"wanted": after.id, "stored": len(before.steps)}
    with db.write() as connection:
        seq = connection.execute(_GROW, row).scalar()
        if seq is None:
            return False
        append_steps(connection, after, len(before.steps))
        if after.purpose != "diagnosis" and (after.done or after.purpose != "batch"):
            index_run(connection, seq, after)
    return True


# Built once, since building a statement takes longer than running it, and every click loads its run.
_HEADS = select(*_RUNS.c["id", "seq", "created_at", "batch", "turns", "body"]).where(_RUNS.c.id.in_(bindparam("ids")))
_THEIR_PROMPTS = select(_PROMPTS).where(_PROMPTS.c.digest.in_(bindparam("digests")))


def _load(connection: Connection, ids: Sequence[str]) -> dict[str, Run]:
    heads = [(row, json.loads(row.body)) for row in connection.execute(_HEADS, {"ids": ids})]
    if not heads:
        return {}
    steps = read_steps(connection, [row for row, _unused in heads])
    digests = {digest for _unused, body in heads for digest in body["prompts"].values()}
    found = connection.execute(_THEIR_PROMPTS, {"digests": list(digests)})
    prompts = {row.digest: from_json(Prompt, row.body) for row in found}
    return {
        row.id: Run.model_validate(
            body
            | {
                "batch": row.batch,
                # A turn may have been added since the head was read.
                "steps": steps[row.id][: row.turns],
                "prompts": {phase: prompts[digest] for phase, digest in body["prompts"].items()},
            }
        )
        for row, body in heads
    }


def load_runs(db: Database, ids: Iterable[str]) -> Iterator[Run]:
    """In the order given, a few at a time. Ids that are not stored are passed over."""
    for some in chunks(map(plain, ids)):
        with db.read() as connection:
            try:
                found = _load(connection, some)
            except (ValueError, KeyError, TypeError) as error:
                raise DamagedRecord from error
        yield from (found[each] for each in some if each in found)


def find_run(db: Database, run_id: str) -> Run | None:
    return next(load_runs(db, [run_id]), None)


def load_run(db: Database, run_id: str) -> Run:
    if (run := find_run(db, run_id)) is None:
        raise NoSuchRun(run_id)
    return run


def refresh_columns(connection: Connection, ids: Sequence[str]) -> None:
    """Copies the columns anew from each run's body, after it or the way of scoring has changed."""
    for run_id in ids:
        try:
            run = _load(connection, [run_id])[run_id]
        except (ValueError, KeyError, TypeError, DamagedRecord):
            continue  # One damaged run must not lock the rest away. Opening it says what is wrong.
        row = _columns(run)
        del row["body"]
        if run.outcome == "unscored":
            del row["outcome"]  # Its label decides.
        connection.execute(_REFRESH, row | {"wanted": run_id})
