"""Pairs the runs of batches by question. Runs that someone edited or played take no part."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

from sqlalchemy import CTE, ColumnElement, and_, case, func, select

from react_core.analysis.paired import Score
from react_core.records.filters import Metadata, RunFilter, scored
from react_core.records.setups import Arm
from react_core.store.database import Database
from react_core.store.listing import column_of, conditions_of
from react_core.store.schema import runs
from react_core.store.setups import SETUP_COLUMNS

_SETUP = [runs.c[name] for name in SETUP_COLUMNS]


@dataclass(frozen=True)
class CommonQuestions:
    """What two sides have in common."""

    joint: dict[tuple[Score, Score], int]
    questions: tuple[int, int]
    """How many questions each side has in all."""


def _sides(db: Database, *conditions: ColumnElement[bool]) -> dict[Arm, int]:
    statement = select(*_SETUP, func.count(), func.min(runs.c.seq)).group_by(*_SETUP).order_by(func.min(runs.c.seq))
    found = db.rows(statement.where(runs.c.batch.is_not(None), *conditions_of(scored(RunFilter()), db), *conditions))
    return {Arm(*row[:-2]): row[-2] for row in found}


def arms_in(db: Database, only: RunFilter) -> dict[Arm, int]:
    """With their numbers of runs, oldest first."""
    return _sides(db, *conditions_of(only, db))


def partners_of(db: Database, side: Arm) -> list[Arm]:
    """The other sides that have a question of this one."""
    asked = select(runs.c.question_key).where(*conditions_of(side.runs, db)).correlate(None)
    return [other for other in _sides(db, runs.c.question_key.in_(asked)) if other != side]


def _scores(db: Database, sides: Sequence[Arm], metadata: Metadata = ()) -> CTE:
    """A row for each side, by its place in `sides`, and each of its questions."""
    places = [
        (and_(*(column == value for column, value in zip(_SETUP, side, strict=True))), place)
        for place, side in enumerate(sides)
    ]
    only = scored(RunFilter(batch=list({side.batch for side in sides}), metadata=metadata))
    columns = (case(*places).label("side"), *runs.c["question_key", "gold_key", "outcome", "seq"])
    placed = select(*columns).where(*conditions_of(only, db)).subquery().c
    won, asked = placed.outcome == "right", (placed.question_key, placed.side)
    each = (
        select(
            *(*asked, placed.gold_key, func.count().filter(won).label("won"), func.count().label("tried")),
            func.min(placed.seq).label("seq"),
            func.min(placed.seq).filter(won).label("first_right"),
            func.min(placed.seq).filter(~won).label("first_wrong"),
            func.count().over(partition_by=asked).label("namesakes"),
        )
        .where(placed.side.is_not(None))
        .group_by(*asked, placed.gold_key)
        .subquery()
    ).c
    # Files spell a gold answer differently, or lack it, so it counts only where one side has two for the same words.
    ambiguous = func.max(each.namesakes).over(partition_by=each.question_key) > 1
    key = case((ambiguous, each.question_key + each.gold_key), else_=each.question_key).label("question_key")
    return select(key, *each["side", "won", "tried", "seq", "first_right", "first_wrong"]).cte("scores")


def shared_questions(
    db: Database, sides: Sequence[Arm], metadata: Metadata = ()
) -> dict[tuple[Arm, Arm], CommonQuestions]:
    """For each pair of sides that has a question in common, in the order of `sides`."""
    if len(sides) < 2:
        return {}
    # Paired here, since SQLite joins the scores with themselves in quadratic time.
    questions: defaultdict[str, list[tuple[int, int, int]]] = defaultdict(list)
    for key, side, won, tried in db.rows(
        select(*_scores(db, sides, metadata).c["question_key", "side", "won", "tried"])
    ):
        questions[key].append((side, won, tried))
    counts = Counter[tuple[int, ...]]()
    for results, alike in Counter(tuple(sorted(each)) for each in questions.values()).items():
        # Each side is paired with itself too, which counts its questions.
        for first, second in combinations_with_replacement(results, 2):
            counts[first[0], second[0], *first[1:], *second[1:]] += alike
    joints: dict[tuple[int, int], dict[tuple[Score, Score], int]] = {}
    for row, count in sorted(counts.items()):
        joints.setdefault((row[0], row[1]), {})[Score(*row[2:4]), Score(*row[4:6])] = count
    sizes = {one: sum(joint.values()) for (one, other), joint in joints.items() if one == other}
    return {
        (sides[one], sides[other]): CommonQuestions(joint, (sizes[one], sizes[other]))
        for (one, other), joint in joints.items()
        if one != other
    }


def asked_runs(db: Database, side: Arm, metadata: Metadata = ()) -> Iterator[tuple[str, str, str, str]]:
    """Each ended run's id, question, gold answer and outcome before anyone labelled, unscored too. Oldest run first."""
    only = replace(side.runs, outcome=("right", "wrong", "unscored"), metadata=metadata, blind=True)
    statement = select(*runs.c["id", "question_key", "gold_key"], column_of(only, "outcome"))
    return db.rows(statement.where(*conditions_of(only, db)).order_by(runs.c.seq + 0))


def pair_in_cell(db: Database, sides: tuple[Arm, Arm], rights: tuple[bool, bool], place: int) -> list[str]:
    """Two runs' ids, for the question at `place` among those on which each side is mostly right or not.

    Of repeats, the first with that outcome.
    """
    scores = _scores(db, sides)
    fits = [
        and_(scores.c.side == side, 2 * scores.c.won > scores.c.tried if right else 2 * scores.c.won <= scores.c.tried)
        for side, right in enumerate(rights)
    ]
    firsts = [
        func.min(scores.c.first_right if right else scores.c.first_wrong).filter(scores.c.side == side)
        for side, right in enumerate(rights)
    ]
    statement = select(*firsts).where(fits[0] | fits[1]).group_by(scores.c.question_key)
    statement = statement.having(func.count() == 2).order_by(func.min(scores.c.seq)).offset(place).limit(1)
    with db.read() as connection:
        pair = connection.execute(statement).first() or ()
        return [connection.execute(select(runs.c.id).where(runs.c.seq == seq)).scalar_one() for seq in pair]
