"""The figures are those that the sources themselves printed."""

import hashlib
import json
import re
from collections import Counter

import pytest

from react_core.common.progress import SILENT
from react_core.files.packs import packs
from react_core.records.filters import RunFilter
from react_core.records.label_set import modes
from react_core.services.lab import open_lab
from react_core.services.labels.failure_modes import scope_named
from react_core.services.labels.label_sets import lab_set
from react_core.services.labels.studies import study_named
from react_core.services.reports.report import WRITERS, build_report
from react_core.services.transfer.downloads import fetch_pack
from react_core.services.transfer.importing import preview_runs
from react_core.store.labels import labels_of
from react_core.store.listing import count_by, each_run
from react_core.store.runs import load_runs
from tests.importers.trace_files import runs_in

VERDICT = re.compile(r"reward ?=|Episode finished|Answer is (IN)?CORRECT|Correct answer:")


@pytest.fixture
def fetched(no_recordings, mirror):
    def fetch(name):
        lab = open_lab()
        assert not any(report.found.problems for report in fetch_pack(lab, SILENT, name))
        runs = list(load_runs(lab.db, [row.id for row in each_run(lab.db, RunFilter(batch=[name]))]))
        assert not any(VERDICT.search(run.model_dump_json()) for run in runs)
        assert sum(count_by(lab.db, RunFilter(), "batch").values()) == len(runs)
        return runs

    return fetch


def right_by_style(runs):
    return Counter(run.setup.style for run in runs if run.em)


def test_hotpotqa_runs(fetched):
    runs = fetched("hotpotqa-runs")
    assert (len(runs), right_by_style(runs)) == (1500, {"standard": 147, "cot": 174, "react": 160})
    cot = {run.question.key: run.em for run in runs if run.setup.style == "cot"}
    react = [run for run in runs if run.setup.style == "react"]
    pairs = Counter((cot[run.question.key], run.em) for run in react)
    assert pairs == {(True, True): 108, (True, False): 66, (False, True): 52, (False, False): 274}
    assert sum(run.status == "limit" for run in react) == 78
    assert sum(cot[run.question.key] if run.status == "limit" else run.em for run in react) == 176
    assert {run.setup.model.name for run in runs} == {"gpt-3.5-turbo-instruct"}


@pytest.mark.parametrize(("pack", "right"), [("hotpotqa-runs", [147, 174, 160]), ("reflexion-runs", [32, 34])])
def test_the_figures_stand_as_plain_imports_too(shared, pack, right):
    files = [shared / "reference/mirror" / file.source for file in packs()[pack].files]
    assert [preview_runs(file).outcomes["right"] for file in files] == right


def test_reflexion_runs(fetched):
    runs = fetched("reflexion-runs")
    assert (len(runs), right_by_style(runs)) == (200, {"cot": 32, "react": 34})
    assert all(run.question.facts and run.question.dataset == "hotpotqa-offline" for run in runs)


def calls_in(runs):
    return [call for run in runs for step in run.steps for call in step.tool_calls]


def test_tau_airline_runs_give_the_published_figures(fetched):
    runs = fetched("tau-airline-runs")
    assert (len(runs), sum(run.em for run in runs), len({run.question.key for run in runs})) == (200, 84, 50)
    said = sum(1 + sum(step.role == "user" for step in run.steps) for run in runs)
    assert (len(calls_in(runs)), said) == (1164, 1490)
    assert all(call.tool and call.observation is not None for call in calls_in(runs))
    assert all(run.system.startswith("# Airline Agent Policy") for run in runs)
    lab = open_lab()
    repeats = json.loads(WRITERS["json"](build_report(lab, scope_named(lab, ["tau-airline-runs"]))))["repeats"]
    assert [round(row["pass_hat_k"], 3) for row in repeats] == [0.420, 0.273, 0.220, 0.200]


def test_tau_retail_failures_bring_their_authors_labels(fetched, shared):
    runs = {run.id: run for run in fetched("tau-retail-failures")}
    assert (len(runs), len(calls_in(runs.values())), {run.outcome for run in runs.values()}) == (29, 284, {"wrong"})
    lab = open_lab()
    [again] = fetch_pack(lab, SILENT, "tau-retail-failures")
    assert (again.added, again.updated, again.labels_added) == (0, 0, 0)
    labels = [each for given in labels_of(lab.db, list(runs), history=True).values() for each in given]
    assert {(each.annotator, each.study) for each in labels} == {("AgentRx authors", "AgentRx root causes")}
    titles = {mode.id: mode.title for mode in study_named(lab, "AgentRx root causes").modes}
    assert Counter(titles[each.label] for each in labels) == {
        "Underspecified User Intent": 8,
        "Misinterpretation of Tool Output": 7,
        "Intent Plan Misalignment": 7,
        "Instruction Adherence Failure": 3,
        "Intent Not Supported": 2,
        "Invalid Invocation": 1,
        "System Failure": 1,
    }
    assert not titles.keys() & modes().keys() and lab_set(lab).mode("system_failure").title == "System Failure"

    log = shared / "reference/mirror" / packs()["tau-retail-failures"].files[0].source
    logged = {str(each["task_id"]): each["traj"] for each in json.loads(log.read_bytes())}
    faults = [(each, *fault) for each in labels for fault in re.findall(r"Turn (\d+) \(their step (\d+)", each.note)]
    assert len(faults) == 39 and all((each, str(each.step)) in [fault[:2] for fault in faults] for each in labels)
    for label, turn, number in faults:
        run = runs[label.run_id]
        step, [message] = run.steps[int(turn) - 1], [m for m in logged[run.source_id] if m["index"] == int(number)]
        assert step.written == (message["content"] or "").strip()
        assert [call.id for call in step.tool_calls] == [call["id"] for call in message.get("tool_calls") or ()]


def test_paper_fever_runs(fetched, shared, tmp_path, monkeypatch):
    """The reference data holds the notebook without its code, so that copy stands in for the download."""
    content = (shared / "reference/traces/FEVER.outputs.ipynb").read_bytes()
    pack = packs()["paper-fever-runs"]
    file = pack.files[0].but(sha256=hashlib.sha256(content).hexdigest())
    (tmp_path / file.source).parent.mkdir(parents=True)
    (tmp_path / file.source).write_bytes(content)
    monkeypatch.setitem(packs(), pack.name, pack.but(files=(file,)))
    monkeypatch.setenv("REACT_LAB_MIRROR", str(tmp_path))
    runs = fetched(pack.name)
    assert (len(runs), right_by_style(runs), sum(run.answer is None for run in runs)) == (500, {"react": 270}, 9)
    repeating = [run.question.index for run in runs if len({step.action for step in run.steps}) < len(run.steps)]
    assert sorted(repeating) == [565, 1114, 1781, 2498, 2817, 3522, 3983, 4551, 5074, 5376, 5962, 6055, 6837]
    broken = {run.question.index for run in runs if any(step.broke_format for step in run.steps)}
    assert broken >= {3522, 5074}


@pytest.mark.parametrize(
    ("name", "outcomes"),
    [
        ("fireact_gpt35_messages.json", {"right": 200, "wrong": 265}),
        ("qwen_langchain_verbose.txt", {"unscored": 4}),
        ("anthropic_tool_use.json", {"unscored": 1}),
    ],
)
def test_other_tools_real_files(shared, name, outcomes):
    runs = runs_in(shared / "reference/traces" / name)
    assert Counter(run.outcome for run in runs) == outcomes
    assert not any(VERDICT.search(run.model_dump_json()) for run in runs)
