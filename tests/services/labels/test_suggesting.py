from dataclasses import replace

import pytest

from react_core.analysis.judge_scores import score_judge
from react_core.common.errors import Cancelled, NotAllowed
from react_core.common.progress import SILENT, Watcher
from react_core.records.filters import RunFilter
from react_core.records.labels import Label
from react_core.services.jobs import job_status
from react_core.services.labels.failure_modes import Scope
from react_core.services.labels.judge_checks import compare_with_people
from react_core.services.labels.labelling import save_labels
from react_core.services.labels.suggesting import (
    judge_for,
    rule_suggestions,
    start_suggesting,
    suggest_runs,
)
from react_core.store.hints import note_hints
from react_core.store.labels import labels_of
from react_core.store.listing import count_by
from react_core.store.runs import add_run
from react_core.store.suggestions import count_suggestions, suggestion_sources, suggestions_for
from tests.made_runs import NOBEL, made_run
from tests.stub_server import StubServer

ALL = RunFilter()


@pytest.fixture
def runs(lab):
    made = [
        made_run(NOBEL, NOBEL, NOBEL, id="loop", batch="a"),
        made_run(NOBEL, answer="Sanremo, Italy", id="near", batch="a"),
        made_run(NOBEL, answer="Stockholm", id="unclear", batch="b"),
        made_run(NOBEL, id="open", batch="b", status="running"),
    ]
    for run in made:
        add_run(lab.db, run)
    return made


@pytest.fixture
def judge():
    with StubServer(lambda body: "Label: reasoning_error\nTurn: 1\nQuote: born in Stockholm") as server:
        yield server


def test_each_ended_run_is_read_once_and_gets_no_label(lab, runs):
    assert [suggest_runs(lab, SILENT, batches) for batches in (["a"], [], [])] == [2, 1, 0]
    made = [(each.label, each.step) for run in runs[:3] for each in suggestions_for(lab.db, [run.id])[run.id]]
    assert made == [("reasoning_loop", 2), ("label_ambiguity", 2), (None, None)]
    assert count_suggestions(lab.db, ALL, "rules") == {"reasoning_loop": 1, "label_ambiguity": 1, None: 1}
    assert labels_of(lab.db, [run.id for run in runs]) == {}
    assert count_by(lab.db, ALL, "label") == {(None,): 4}


def test_rules_on_demand_pass_over_open_and_deleted_runs(lab, runs):
    found = rule_suggestions(lab, [runs[0], runs[3], runs[1].but(id="deleted")])
    assert list(found) == ["loop", "deleted"]
    assert suggestions_for(lab.db, ["loop", "open", "deleted"]) == {"loop": [found["loop"]]}


def test_a_stopped_judge_resumes_as_a_job_and_pays_once_a_run(lab, runs, judge):
    class Impatient(Watcher):
        def on_note(self, note, share=None):
            if share:
                raise Cancelled

    with pytest.raises(Cancelled):
        suggest_runs(lab, Impatient(), [], judge.spec())
    assert job_status(lab, start_suggesting(lab, [], judge.spec()), wait=60).state == "done"
    suggest_runs(lab, SILENT, [])
    source = judge_for(lab, judge.spec()).source
    assert len(judge.requests) == 3
    assert suggestion_sources(lab.db, ALL) == ["rules", source]
    assert count_suggestions(lab.db, ALL, source) == {"reasoning_error": 3}


def test_only_the_host_can_ask_a_judge(lab, runs, judge):
    with pytest.raises(NotAllowed):
        start_suggesting(replace(lab, role="participant"), [], judge.spec())


def test_agreement_counts_what_each_person_chose_before_any_hint(lab, runs):
    def choose(person, run_id, label, **more):
        save_labels(lab.as_user(person), [Label(run_id=run_id, annotator=person, label=label, **more)])

    suggest_runs(lab, SILENT, [])
    assert not compare_with_people(lab, Scope(), "rules").verdicts
    choose("ada", "loop", "reasoning_loop")
    choose("ada", "loop", "reasoning_loop", study="second look")
    choose("ada", "near", "unsure")
    choose("ada", "unclear", "reasoning_error")
    choose("bo", "loop", "search_error")
    note_hints(lab.db, "bo", ["loop", "near"])
    choose("bo", "loop", "reasoning_loop")
    choose("bo", "near", "label_ambiguity")
    choose("cy", "near", "other")
    choose("cy", "near", None)
    choose("cy", "loop", "reasoning_loop", adjudication=True)
    score = score_judge(compare_with_people(lab, Scope(), "rules").verdicts)
    assert (score.agreed.of, score.agreed.count, score.abstained.count) == (2, 1, 1)
