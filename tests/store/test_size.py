"""What keeps a large lab quick, as query plans and counts. benchmarks/size.py has the timings."""

import tracemalloc
from contextlib import contextmanager

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import event, select

from pages.components.trace.view import run_view
from react_core.forks import fork
from react_core.records.filters import RunFilter
from react_core.services.diagnosis.batch_repairs import count_outcomes
from react_core.services.lab import open_lab
from react_core.services.labels.agreement import adjudicate, ballots
from react_core.services.labels.failure_modes import count_labels, scope_named
from react_core.services.labels.judge_checks import compare_with_people
from react_core.services.labels.studies import whole_batch_study
from react_core.services.reports.comparing import compare, sides_of
from react_core.services.reports.results import gather
from react_core.store import steps
from react_core.store.database import Database, configured_url
from react_core.store.housekeeping import remove_runs
from react_core.store.listing import each_run
from react_core.store.runs import add_run, load_run, save_progress
from react_core.store.schema import runs
from react_core.store.studies import marks_of, members, progress_by_annotator
from react_core.store.upgrade import MIGRATIONS, upgrade
from react_core.trace import Edit
from tests.labelled_study import add_batch, give, labelled_study
from tests.made_runs import NOBEL, made_run

MINE = RunFilter(batch=["mine"])


@pytest.fixture
def sqlite_lab(no_recordings):
    return open_lab("ada")


@contextmanager
def statements(db):
    heard = []

    def hear(connection, cursor, statement, parameters, *_):
        heard.append((statement, parameters))

    event.listen(db.engine, "before_cursor_execute", hear)
    yield heard
    event.remove(db.engine, "before_cursor_execute", hear)


def plans(db, action, among=""):
    """The lines of SQLite's plans for the queries that hold `among`. With no statistics, size does not change them."""
    with statements(db) as heard:
        action()
    with db.read() as connection:
        explained = (connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {q}", given) for q, given in heard if among in q)
        return [row.detail for plan in explained for row in plan]


def test_counting_reads_no_run_and_no_label(sqlite_lab):
    lab, db = sqlite_lab, sqlite_lab.db
    labelled_study(lab)
    other = made_run(NOBEL, batch="other", purpose="batch")
    add_run(db, other)
    for count, among in (
        (lambda: gather(lab, MINE), "count("),
        (lambda: compare(lab, list(sides_of(lab, RunFilter()))), ""),
        (lambda: count_labels(lab, scope_named(lab)), ""),
        (lambda: count_outcomes(lab, "mine"), ""),
        (lambda: (marks_of(db, "Pilot", "first"), progress_by_annotator(db, "Pilot")), ""),
    ):
        reads = [line for line in plans(db, count, among) if line.split()[1] in ("runs", "labels")]
        assert reads and all("COVERING INDEX" in line for line in reads), reads


def test_paging_through_a_batch_sorts_nothing(sqlite_lab):
    scored = RunFilter(batch=["mine"], outcome=["right", "wrong"], touched=False)
    for only in (RunFilter(), MINE, scored):
        found = plans(sqlite_lab.db, lambda only=only: list(each_run(sqlite_lab.db, only)))
        assert found and not any("TEMP B-TREE" in line for line in found), found


def test_agreement_and_a_studys_shares_need_only_the_runs_histories(sqlite_lab):
    lab = sqlite_lab
    labelled_study(lab)
    with statements(lab.db) as heard:
        scope = scope_named(lab, study="Pilot")
        assert len(ballots(lab, scope)) == 6 and count_labels(lab, scope).labelled == 4
        compare_with_people(lab, scope, "rules")
    assert not [statement for statement, _ in heard if "labels" in statement]


def test_the_migration_gives_old_runs_their_histories(lab):
    run_ids = labelled_study(lab)
    give(lab, "first", run_ids[0], None, skipped=True)
    give(lab, "third", run_ids[0], "search_error", assisted=True, created_at="2020-01-01T00:00:00.000000+00:00")
    adjudicate(lab, scope_named(lab), run_ids[1], "search_error", step=1)
    add_batch(lab, wrong=1, right=0)
    histories = select(runs.c.history).order_by(runs.c.seq)
    with lab.db.write() as connection:
        written = connection.execute(histories).scalars().all()
        connection.exec_driver_sql("ALTER TABLE runs DROP COLUMN history")
        connection.exec_driver_sql("DROP INDEX ix_runs_results")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.stamp(config, "0003")
        command.upgrade(config, "0004")
        assert connection.execute(histories).scalars().all() == written
    assert all(written[:6]) and written[6] is None


def test_a_whole_batch_is_drawn_again_only_when_it_has_changed(sqlite_lab):
    lab = sqlite_lab
    run_ids = add_batch(lab)
    study = whole_batch_study(lab, "mine")
    with statements(lab.db) as heard:
        assert whole_batch_study(lab, "mine") == study
    assert not [statement for statement, _ in heard if "INTO study_runs" in statement]
    remove_runs(lab.db, RunFilter(id=run_ids[:1]))
    [new] = add_batch(lab, wrong=1, right=0)
    whole_batch_study(lab, "mine")
    assert members(lab.db, study.name)[-1][0] == new


def long_run(word="river", turns=30, **fields):
    page = f"The {word} flows on. " * (steps.LONG // 300)
    return made_run(*((f"Search[{number}]", f"{number}. {page}\n") for number in range(turns)), **fields)


def test_a_long_run_is_read_once_and_shares_its_turns_with_a_fork(lab):
    run = long_run()
    begun = run.but(steps=run.steps[:-1], status="running")
    add_run(lab.db, begun)
    first = load_run(lab.db, run.id)
    save_progress(lab.db, begun, run)
    second = load_run(lab.db, run.id)
    assert (first, second) == (begun, run) and second.steps[0] is first.steps[0]
    add_run(lab.db, child := fork(run, 29, Edit(field="observation", text="A lake.")))
    forked = load_run(lab.db, child.id)
    assert forked == child and forked.steps[27] is first.steps[27]


def test_a_long_run_is_not_taken_for_another_of_its_id(sqlite_lab, tmp_path):
    db, run = sqlite_lab.db, long_run()
    other = run.but(steps=long_run("brook").steps)
    upgrade(elsewhere := Database(configured_url().set(database=str(tmp_path / "elsewhere.db"))))
    add_run(elsewhere, other)
    add_run(db, run)
    assert [load_run(each, run.id) for each in (elsewhere, db)] == [other, run]
    remove_runs(db, RunFilter(id=[run.id]))
    add_run(db, other)
    assert load_run(db, run.id) == other


def test_a_long_run_is_drawn_without_copying_or_sending_it():
    run = long_run(turns=100)
    size = sum(len(step.observation) for step in run.steps)
    run_view(made_run(NOBEL))
    tracemalloc.start()
    view = run_view(run)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(view.turns) == 100 and len(str(view)) < size / 20 and peak < size / 4
