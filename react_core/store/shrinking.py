"""Keeps studies true to the runs that are left after others have been deleted."""

from collections import Counter
from collections.abc import Collection

from sqlalchemy import Connection, and_, case, func, select, update

from react_core.records.studies import Stratum, Study
from react_core.store.database import Database, from_json
from react_core.store.listing import conditions_of
from react_core.store.schema import documents, runs, study_runs
from react_core.store.studies import STUDIES

# A person's verdict changes such a run's outcome, and must not change its stratum.
_UNSCORED = and_(runs.c.gold.is_(None), runs.c.reward.is_(None), runs.c.scorer.is_(None))
_OUTCOME = case((_UNSCORED, "unscored"), else_=runs.c.outcome).label("stratum_outcome")


def _pools(
    db: Database, connection: Connection, study: Study, made_at: str
) -> tuple[Counter[tuple[str, str]], set[str]]:
    """What is left of the runs that it was drawn from, by style and outcome, and the batches that hold them."""
    drawn_from = (*conditions_of(study.population, db), runs.c.created_at <= made_at)
    groups = (runs.c.batch, runs.c.style, _OUTCOME)
    pools, batches = Counter[tuple[str, str]](), set()
    for batch, style, outcome, count in connection.execute(
        select(*groups, func.count()).where(*drawn_from).group_by(*groups)
    ):
        pools[style, outcome] += count
        batches.add(batch)
    return pools, batches


def _recount(db: Database, connection: Connection, study: Study, made_at: str) -> None:
    own = study_runs.c.study == study.name
    sampled, batches = Counter[int](), set()
    groups = (study_runs.c.stratum, runs.c.batch)
    counts = select(*groups, func.count()).join_from(study_runs, runs).where(own).group_by(*groups)
    for place, batch, count in connection.execute(counts):
        sampled[place] += count
        batches.add(batch)
    if not sampled:
        STUDIES.remove_within(connection, study.name)
        return
    # With no size it holds every run that it stands for.
    pools, pooled = _pools(db, connection, study, made_at) if study.size else (Counter[tuple[str, str]](), set[str]())
    population = sum(stratum.population for stratum in study.strata)
    if sampled.total() == study.sampled and (not study.size or pools.total() >= population):
        return
    strata: list[Stratum] = []
    for place, stratum in enumerate(study.strata):
        left = max(sampled[place], min(stratum.population, pools[stratum.style, stratum.outcome]))
        if left:
            connection.execute(update(study_runs).where(own, study_runs.c.stratum == place).values(stratum=len(strata)))
            strata.append(stratum.but(population=left, sampled=sampled[place]))
    kept = tuple(batch for batch in study.batches if batch in batches | pooled)
    STUDIES.put_within(connection, study.name, study.but(strata=tuple(strata), batches=kept), "", replace=True)


def recount_studies(db: Database, connection: Connection, names: Collection[str] | None = None) -> None:
    """What is left of a random sample is a random sample of what is left. A study with no run left is removed."""
    stored = select(documents.c.body, documents.c.created_at).where(documents.c.kind == STUDIES.kind)
    if names is not None:
        stored = stored.where(documents.c.name.in_(names))
    for body, made_at in connection.execute(stored.with_for_update()).all():
        _recount(db, connection, from_json(Study, body), made_at)
