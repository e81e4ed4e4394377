"""Goes through every service as a participant. A new one has to refuse them, or be named in OPEN."""

import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from unittest.mock import MagicMock

import pytest

import react_core.services
from react_core.common.errors import NotAllowed
from react_core.common.progress import SILENT
from react_core.diagnosis.records import DiagnosisRequest
from react_core.models.base import Request
from react_core.records.filters import RunFilter
from react_core.records.jobs import Job
from react_core.records.labels import Label
from react_core.services import jobs
from react_core.services.diagnosis import diagnosing
from react_core.services.lab import open_lab
from react_core.services.labels import agreement, failure_modes, labelling
from react_core.services.labels.failure_modes import Scope
from react_core.services.labels.studies import create_study
from react_core.services.reports import comparing
from react_core.services.runs import stepping
from react_core.services.runs.settings import chosen_model, set_model
from react_core.services.workshop import access
from react_core.services.workshop.joining import admit
from react_core.services.workshop.limits import LONGEST_REQUEST, as_seen_by, reveal_study
from react_core.store.jobs import open_job
from react_core.store.listing import count_by, list_runs
from react_core.store.runs import add_run
from react_core.trace import ModelSpec, Setup
from tests.made_runs import NOBEL, made_run, missing

# Each of these shows a participant nothing of others' labels and writes only what is their own, or checks its
# arguments as the tests below show.
OPEN = {
    "access": "current_room join_link people spending",
    "joining": "own_name identify admit_host join claim_name claim_of withdraw_claim as_claimant",
    "class_progress": "note_place",
    "troubles": "job_as_told_to",
    "limits": "as_seen_by revealed_studies",
    "agreement": "adjudicate",
    "blindness": "is_shared hidden_runs runs_ahead judged_by_others note_seen",
    "caps": "check_cap spending_of",
    "comparing": "compare sides_of suggested_sides runs_in_cell",
    "diagnosing": "find_diagnosis run_diagnoses recent_diagnoses subject",
    "evidence": "accept edits_of attach label_set_for standings",
    "experiments": "experiment_names first_experiment progress_of paused_runs",
    "exports": "in_batch",
    "failure_modes": "kind_maker scope_named reveal",
    "jobs": "submit job_status stop",
    "judges": "sources_for judge_title outdated_judges suggestions_under",
    "label_merge": "find_run_row",
    "label_sets": "lab_set my_counts runs_to_review waiting_reviews",
    "labelling": """check_label save_labels save_study_label amend_label places_for my_labels my_marks
        reveal_suggestions""",
    "lesson_labels": "lesson_study labels_shown gathered",
    "lesson_scores": "recorded_scores",
    "lesson_progress": "run_named is_newcomer my_answers note_answer answer_check reach_goal start_over",
    "metadata": "metadata_keys metadata_values check_grouping conditions_in",
    "mode_naming": "proposal_for groups_to_name naming_key",
    "notes": "notes_on grouped_notes label_from_notes my_saturation",
    "prices": "price_of",
    "changes": "check_topics current_states subscribe",
    "queries": "allowed find_run load_run load_runs list_runs count_runs count_by batch_names results_version",
    "effort_tables": "cost_table",
    "requirement_tables": "requirements_table",
    "room_stage": "current_stage sendings_followed note_followed",
    "room_votes": "find_vote load_vote all_votes cast propose my_choice handed_in winning_fork room_agreement",
    "saved_prompts": "prompt_names prompts_for saved_prompt",
    "settings": "chosen_model chosen_wiki set_playing task_settings environment_in",
    "shop_server": "chosen_shop server_goal",
    "signing": "sign read_signed",
    "stepping": "model_for new_run begin take_turn run_on go",
    "studies": "opening_study study_run_ids studies study_named batch_sizes progress drawable drawn_in_words",
    "suggesting": "reasons_given runs_left_for rule_suggestions",
}


@pytest.fixture
def lab(no_recordings, server):
    lab = open_lab("host")
    set_model(lab, server.spec())
    access.open_room(lab)
    return lab


@pytest.fixture
def first(lab):
    return admit(lab, "first")[0]


def services():
    for found in pkgutil.walk_packages(react_core.services.__path__, "react_core.services."):
        module = importlib.import_module(found.name)
        for name, function in inspect.getmembers(module, inspect.isfunction):
            own = function.__module__ == module.__name__ and not name.startswith("_")
            if own and next(iter(inspect.signature(function).parameters), None) == "lab":
                yield found.name.rpartition(".")[2], name, function


def refuses(function, person):
    """Whether it does so before it looks at its arguments."""
    _, *parameters = inspect.signature(function).parameters.values()
    try:
        result = function(person, **{each.name: MagicMock() for each in parameters if each.default is each.empty})
        if isinstance(result, AbstractContextManager):
            result.__enter__()
        elif isinstance(result, Iterator):
            next(result)
    except Exception as error:
        return isinstance(error, NotAllowed)
    return False


def test_every_service_refuses_a_participant_or_is_known_to_be_open(first):
    closed = {f"{module}.{name}": each for module, name, each in services() if name not in OPEN.get(module, "").split()}
    assert {"library.delete_runs", "settings.set_key", "importing.import_runs", "experiments.start"} <= closed.keys()
    assert [name for name, function in closed.items() if not refuses(function, first)] == []


def test_open_services_check_their_arguments(lab, first, server, question, tmp_path):
    ours, wiki = server.spec(), f"{server.base_url()}/w/api.php"
    hosts = stepping.begin(lab, question, Setup(model=ours))
    mine = stepping.begin(first, question, Setup(model=ours))
    failed = made_run(NOBEL, answer="Oslo")
    add_run(lab.db, failed)
    open_job(lab.db, Job(key="theirs", handler="", payload={}, created_by=lab.user, role="owner"))
    others = [ours.but(name="dearer"), ours.but(base_url=wiki), ModelSpec(backend="local", name=str(tmp_path))]
    set_model(lab, others[0], "column 2")

    def call(spec, text="Well?"):
        stepping.model_for(first, spec).complete(Request(instruction="", question=text))

    actions = [
        *(lambda spec=spec: call(spec) for spec in others),
        lambda: call(ours, "x" * LONGEST_REQUEST),
        lambda: stepping.run_on(first, SILENT, stepping.begin(first, question, Setup(model=others[1])).id),
        lambda: stepping.begin(first, question, Setup(model=ours, wiki=wiki)),
        lambda: stepping.own_or_fork(first, mine, stepping.ModelAndWiki(ours, wiki)),
        lambda: stepping.store_fork(first, failed, 1, stepping.ModelAndWiki(ours, wiki)),
        lambda: stepping.go(first, hosts, until=1),
        lambda: stepping.run_on(first, SILENT, hosts.id),
        lambda: stepping.play(first, hosts, "Mine now.", "Finish[Oslo]"),
        lambda: diagnosing.start_diagnosis(first, failed.id, DiagnosisRequest(model=ours, wiki=wiki)),
        lambda: diagnosing.diagnose(first, failed.id, DiagnosisRequest(model=ours, wiki=wiki)),
        lambda: jobs.stop(first, "theirs"),
        lambda: labelling.save_labels(first, [Label(run_id=failed.id, annotator="second", label="unsure")]),
        lambda: agreement.adjudicate(first, Scope(), failed.id, "unsure"),
        lambda: access.spending(first, "second"),
        lambda: first.as_user("second"),
    ]
    for action in actions:
        with pytest.raises(NotAllowed):
            action()
    assert not server.requests and chosen_model(first, "column 2") == ours


def test_a_diagnosis_counts_against_the_budget(lab, first, server, question):
    server.answer = " I know.\nAction 2: Finish[Sanremo]"
    access.set_budgets(lab, access.Budgets(person=2))
    failed = made_run(missing("Nobel"), answer="Oslo").but(question=question)
    failed = failed.but(prompts=stepping.new_run(lab, question, failed.setup).prompts)
    add_run(lab.db, failed)
    diagnosing.start_diagnosis(first, failed.id, DiagnosisRequest(model=server.spec(), wiki="offline"))
    job = jobs.job_status(first, diagnosing.job_key(failed.id), wait=60)
    assert "Your budget of 2" in job.error and len(server.requests) == 2


def test_others_labels_are_unseen_until_their_study_is_revealed(empty_store):
    lab = open_lab("host")
    first, second = (admit(lab, name)[0] for name in ("first", "second"))
    # With no gold answer, a run's outcome gives its label away.
    run = made_run(NOBEL, answer="Oslo", gold=None, batch="ours", purpose="batch")
    add_run(lab.db, run)
    study, later = (create_study(lab, name, ["ours"]) for name in ("now", "later"))
    labelling.save_study_label(second, Label(run_id=run.id, annotator="second", label="hallucination", study="now"))
    [row] = list_runs(lab.db, RunFilter(), 9)
    assert (row.outcome, row.label) == ("wrong", "hallucination")

    blind = replace(row, outcome="unscored", label=None, settled=None)
    assert list_runs(lab.db, as_seen_by(first, RunFilter()), 9) == failure_modes.reveal(first, [run.id]) == [blind]
    assert count_by(lab.db, as_seen_by(first, RunFilter()), "outcome", "label") == {("unscored", None): 1}
    for only in (RunFilter(outcome=["wrong"]), RunFilter(label=["hallucination"])):
        assert list_runs(lab.db, as_seen_by(first, only), 9) == []
    assert labelling.my_labels(first, [run.id], "now") == labelling.my_marks(first, study) == {}
    sides = list(comparing.sides_of(lab, RunFilter()))
    assert sides and not comparing.sides_of(first, RunFilter())
    with pytest.raises(NotAllowed):
        comparing.compare(first, sides)

    reveal_study(lab, "now")
    assert failure_modes.count_labels(first, Scope(study)).labelled == 1
    reveal_study(lab, "later")
    reveal_study(lab, "later", shown=False)
    for scope in (Scope(later), Scope(batches=("ours",)), Scope()):
        with pytest.raises(NotAllowed):
            failure_modes.count_labels(first, scope)
    lab.db.engine.dispose()
