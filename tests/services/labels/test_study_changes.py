"""Studies that start from a filter, and are renamed or deleted."""

import pytest

from react_core.common.errors import LabError
from react_core.records.filters import RunFilter
from react_core.services.lab import Lab, open_lab
from react_core.services.labels.failure_modes import count_labels, scope_named
from react_core.services.labels.label_sets import add_mode, rename_mode
from react_core.services.labels.labelling import my_labels
from react_core.services.labels.studies import (
    create_study,
    draw_study,
    drawn_in_words,
    progress,
    studies,
    study_named,
    study_run_ids,
    whole_batch_study,
)
from react_core.services.labels.study_changes import delete_study, rename_study
from react_core.services.reports.mode_tables import share_of
from react_core.services.runs.library import delete_runs
from react_core.services.transfer.label_sheets import import_labels, label_lines
from react_core.services.workshop.limits import reveal_study, revealed_studies
from react_core.store.labels import labels_of
from react_core.store.listing import count_by, run_ids
from react_core.store.runs import add_run
from tests.labelled_study import give, labelled_study
from tests.made_runs import NOBEL, made_run


def add(lab, style, answer, count, batch="logs"):
    for number in range(count):
        name = f"{batch}-{style}-{answer}-{number}"
        run = made_run(NOBEL, answer=answer, text=f"{name}?", id=name, batch=batch)
        add_run(lab.db, run.but(setup=run.setup.but(style=style)))


def strata(study):
    return [(each.style, each.outcome, each.population, each.sampled) for each in study.strata]


def test_a_sample_within_a_filter_stands_for_those_runs_whatever_happens_to_them(lab):
    for kind in (("react", "Paris", 5), ("react", "Oslo", 2), ("react", "Sanremo", 2), ("react", "Paris", 1, None)):
        add(lab, *kind)
    study = draw_study(lab, "Pilot", RunFilter(text="paris", outcome=["wrong"], label=[None]), size=2)
    assert strata(study) == [("react", "wrong", 6, 2)]
    words = "From logs, runs in no batch (wrong, with no settled label, holding “paris”), with seed 233"
    assert drawn_in_words(lab, study) == words
    assert "(wrong)" in drawn_in_words(Lab(lab.db, "guest", "participant"), study)
    assert share_of(count_labels(lab, scope_named(lab, study="Pilot"))) == "Share of the filter's runs (wrong…)"
    drawn, population = study_run_ids(lab, study), set(run_ids(lab.db, study.population))
    assert len(population) == 6
    give(lab, "ada", drawn[0], "search_error")
    assert set(run_ids(lab.db, study.population)) == population
    delete_runs(lab, RunFilter(id=[min(population - set(drawn)), "logs-react-Oslo-0"]))
    assert strata(study_named(lab, "Pilot")) == [("react", "wrong", 5, 2)]
    with pytest.raises(LabError, match="None of these runs"):
        draw_study(lab, "Open", RunFilter(outcome=["open"]))


def test_standard_runs_come_only_when_asked_for(no_recordings):
    lab = open_lab()
    for kind in (("standard", "Paris", 2), ("cot", "Paris", 2), ("standard", "Paris", 1, "bare")):
        add(lab, *kind)
    for study in (create_study(lab, "Pilot", ["logs"]), whole_batch_study(lab, "logs"), whole_batch_study(lab, "logs")):
        assert count_by(lab.db, study.population, "style") == {("cot",): 2}
    assert len(studies(lab)) == 2
    assert whole_batch_study(lab, "bare").sampled == 1
    assert draw_study(lab, "Asked", RunFilter(batch=["logs"], style=["standard"])).sampled == 2

    add_mode(lab, "Pilot", "Mine")
    source = rename_mode(lab, "Pilot", "search_error", "Not found")
    picked = draw_study(lab, "Picked", RunFilter(id=["logs-standard-Paris-0", "logs-cot-Paris-0"]), label_set=source)
    assert (picked.picked, picked.modes, len(run_ids(lab.db, picked.population))) == (True, source.modes, 2)
    assert "not drawn at random" in drawn_in_words(lab, picked)


def test_all_that_names_a_study_follows_it_and_goes_with_it(lab, tmp_path):
    ids = labelled_study(lab)
    give(lab, "ada", ids[0], "hallucination", study="")
    add_mode(lab, "Pilot", "Mine")
    reveal_study(lab, "Pilot")
    create_study(lab, "Taken", ["mine"])
    before = study_named(lab, "Pilot")
    done, order = progress(lab, before), study_run_ids(lab, before)
    (sheet := tmp_path / "old.csv").write_text("".join(label_lines(lab, "mine")), "utf-8", newline="")
    with pytest.raises(LabError, match="already a study"):
        rename_study(lab, before, " Taken ")

    after = rename_study(lab, before, "Main")
    assert (list(studies(lab)), revealed_studies(lab), study_named(lab, "Pilot")) == (
        ["Main", "Taken"],
        ["Main"],
        after,
    )
    assert (progress(lab, after), study_run_ids(lab, after), after.changes) == (done, order, before.changes)
    assert len(my_labels(lab.as_user("first"), ids, "Main")) == 6
    assert import_labels(lab, sheet).outcomes == {"same": 13}

    delete_study(lab, "Main")
    assert (list(studies(lab)), revealed_studies(lab)) == (["Taken"], [])
    assert [each.label for given in labels_of(lab.db, ids, history=True).values() for each in given] == [
        "hallucination"
    ]
    assert count_by(lab.db, RunFilter(), "label") == {("hallucination",): 1, (None,): 5}
    with pytest.raises(LabError, match="no study 'Pilot'"):
        study_named(lab, "Pilot")
