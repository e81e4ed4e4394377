"""What deleting runs does to the studies that were drawn from them."""

import pytest
from sqlalchemy import delete

from react_core.records.filters import RunFilter
from react_core.services.labels.failure_modes import count_labels, scope_named
from react_core.services.labels.studies import create_study, studies, whole_batch_study
from react_core.services.runs.library import delete_batch, delete_runs, what_goes
from react_core.store import schema
from react_core.store.runs import add_run
from react_core.store.shrinking import recount_studies
from react_core.store.studies import members
from tests.labelled_study import give
from tests.made_runs import NOBEL, made_run


def add(lab, batch, wrong, right=0):
    for number in range(wrong + right):
        answer, name = "Paris" if number < wrong else "Sanremo", f"{batch}-{wrong}-{number}"
        add_run(lab.db, made_run(NOBEL, answer=answer, text=f"{name}?", id=name, batch=batch, purpose="batch"))


def strata(lab, name="Pilot"):
    return [(each.outcome, each.population, each.sampled) for each in studies(lab)[name].strata]


@pytest.fixture
def kept(lab):
    """The sampled runs of the batch that stays. All the right runs are in the other."""
    add(lab, "stays", 12)
    add(lab, "goes", 8, 4)
    create_study(lab, "Pilot", ["stays", "goes"], size=10)
    sample = [run_id for run_id, _ in members(lab.db, "Pilot")]
    for run_id in sample:
        give(lab, "first", run_id, "search_error")
    add(lab, "stays", 5)  # These came later, so the sample does not stand for them.
    return [run_id for run_id in sample if run_id.startswith("stays")]


def test_the_loss_is_told_beforehand_and_the_study_covers_what_is_left(lab, kept):
    give(lab, "second", "goes-8-0", "other", study=whole_batch_study(lab, "goes").name)
    loss, lost = what_goes(lab, RunFilter(batch=["goes"])), 14 - len(kept)
    assert (loss.runs, loss.labels) == (12, {"first": lost, "second": 1})
    told = [(each.study.name, each.runs, each.labels) for each in loss.studies]
    assert told == [("Pilot", lost, lost), ("All of goes", 12, 1)]

    delete_batch(lab, "goes")
    assert [(name, study.batches) for name, study in studies(lab).items()] == [("Pilot", ("stays",))]
    assert strata(lab) == [("wrong", 12, len(kept))]
    tally = count_labels(lab, scope_named(lab, study="Pilot")).tally
    assert [kind.outcome for kind, count in tally.items() for _ in range(count)] == ["wrong"] * len(kept)


def test_a_run_outside_the_sample_leaves_the_population(lab, kept):
    only = RunFilter(id=[next(name for number in range(12) if (name := f"stays-12-{number}") not in kept)])
    assert [(each.study.name, each.runs) for each in what_goes(lab, only).studies] == [("Pilot", 0)]
    delete_runs(lab, only)
    assert strata(lab) == [("right", 4, 4), ("wrong", 19, 10)]


def test_a_study_that_an_earlier_release_shrank_is_counted_anew(lab, kept):
    with lab.db.write() as connection:
        recount_studies(lab.db, connection)
    assert strata(lab) == [("right", 4, 4), ("wrong", 20, 10)]
    with lab.db.write() as connection:
        connection.execute(delete(schema.runs).where(schema.runs.c.batch == "goes"))
        recount_studies(lab.db, connection)
    assert strata(lab) == [("wrong", 12, len(kept))]
