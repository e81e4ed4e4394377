"""An export carries all that a report rests on, and an import takes nothing away."""

import json
import random

import pytest

from react_core.common.errors import LabError
from react_core.common.paths import home
from react_core.records.filters import RunFilter
from react_core.records.label_set import modes
from react_core.records.labels import Label, Suggestion
from react_core.services.diagnosis.batch_repairs import EFFECTS
from react_core.services.lab import open_lab
from react_core.services.labels.failure_modes import scope_named
from react_core.services.labels.studies import create_study, whole_batch_study
from react_core.services.reports.report import WRITERS, build_report
from react_core.services.transfer.exports import run_lines
from react_core.services.transfer.importing import import_runs
from react_core.services.workshop.room_export import room_archive
from react_core.store.diagnoses import diagnoses_of
from react_core.store.hints import hinted_runs, note_hints
from react_core.store.labels import add_labels, labels_of
from react_core.store.listing import each_run
from react_core.store.runs import add_run, load_run, load_runs, save_progress
from react_core.store.studies import STUDIES, members
from react_core.store.suggestions import save_suggestions
from react_core.trace import Branch
from tests.cli.commands import cli
from tests.faults.full_lab import FullLab
from tests.importers.trace_files import json_lines, saved
from tests.labelled_study import give, labelled_study
from tests.made_runs import DEATH, NOBEL, made_run


def define(name, **fields):
    with (home() / "labels.toml").open("a", encoding="utf-8") as file:
        file.write(f'[[label]]\nid = "{name}"\n' + "".join(f"{k} = {json.dumps(v)}\n" for k, v in fields.items()))


def exported(lab, *scope):
    return saved("".join(run_lines(lab, *scope)), "export.jsonl")


def report(lab, batch=None, study=None):
    return json.loads(WRITERS["json"](build_report(lab, scope_named(lab, [batch] if batch else [], study))))


def fill_at_random(lab, rng):
    define("fine", title='Fine "é" \\ \x7f', fits="right")
    define("search_error", definition="Reworded.")
    ids = []
    for batch in ("a", "b") * rng.randint(4, 8):
        gold, answer = rng.choice(["Sanremo", None]), rng.choice(["Sanremo", "Rome", None])
        run = made_run(NOBEL, answer=answer, gold=gold, text=f"Q{rng.randrange(4)}?", batch=batch, purpose="batch")
        run = run.but(setup=run.setup.but(style=rng.choice(["react", "act"])))
        fork = made_run(NOBEL, DEATH, purpose="fork", branch=Branch(parent_id=run.id, root_id=run.id, turn=2))
        ids += [each.id for each in (run, fork)[: rng.randint(1, 2)] if add_run(lab.db, each)]
    create_study(lab, "Pilot", rng.choice([["a"], ["a", "b"]]), size=rng.randint(1, 3), seed=rng.randrange(99))
    names = ["fine", "search_error", "other", "true_positive", None]
    for _ in range(50):
        study = rng.choice(["Pilot", ""])
        run_id = rng.choice([run_id for run_id, _ in members(lab.db, study)] or ids)
        marks = {"adjudication": rng.random() < 0.15, "assisted": rng.random() < 0.15, "step": rng.choice([1, None])}
        who, label = rng.choice(["first", "second", "third"]), rng.choice(names)
        add_labels(lab.db, [Label(run_id=run_id, annotator=who, label=label, study=study, **marks)])
    save_suggestions(lab.db, [Suggestion(run_id=each, source="judge:m", label=rng.choice(names)) for each in ids[::2]])


@pytest.mark.parametrize("seed", range(6))
def test_export_then_import_gives_the_same_report(laptop, seed):
    fill_at_random(lab := laptop("here"), random.Random(seed))
    scope = [(None, None), ("a", None), (None, "Pilot")][seed % 3]
    scopes = [scope] if any(scope) else [scope, ("b", None), (None, "Pilot")]
    reports, file = [report(lab, *each) for each in scopes], exported(lab, *scope)
    lines = file.read_text("utf-8")
    for _ in range(2):
        assert not import_runs(other := laptop("there"), file).found.problems
        assert [report(other, *each) for each in scopes] == reports
        assert "".join(run_lines(other, *scope)) == lines


@pytest.mark.parametrize("way", ["workshop", "batch"])
def test_diagnoses_prices_and_hints_travel(laptop, lab, way, monkeypatch):
    home().mkdir(exist_ok=True)
    full = FullLab(lab).fill()
    note_hints(lab.db, "fourth", [full.failed.id])

    def held(lab):
        family = each_run(lab.db, RunFilter(root_id=[full.failed.id], purpose=()))
        runs = sorted(load_runs(lab.db, [row.id for row in family]), key=lambda run: run.id)
        work = (
            diagnoses_of(lab.db, full.failed.id),
            EFFECTS.all(lab.db),
            hinted_runs(lab.db, "fourth", [full.failed.id]),
        )
        return runs, work, report(lab, study="study")

    before = held(full.lab)
    file = saved(room_archive(full.lab), "workshop.zip") if way == "workshop" else exported(full.lab, "batch")
    assert len(before[0]) > 3 and all(before[1])
    assert import_runs(full.lab, file).added == 0
    assert held(full.lab) == before
    monkeypatch.delenv("REACT_LAB_DB", raising=False)
    assert not import_runs(other := laptop("there"), file).found.problems
    assert held(other) == before


def test_a_study_of_shipped_recordings_travels_with_its_suggestions(tmp_path, monkeypatch):
    create_study(lab := open_lab("first"), "Pilot", ["recorded-3b"], size=2)
    (first, _), (second, _), *_ = members(lab.db, "Pilot")
    give(lab, "first", first, "other")
    save_suggestions(lab.db, [Suggestion(run_id=second, source="rules", label="other")])
    before, file = report(lab, study="Pilot"), exported(lab)
    monkeypatch.setenv("REACT_LAB_HOME", str(tmp_path / "there"))
    assert import_runs(other := open_lab("first"), file).found.runs == 2
    assert report(other, study="Pilot") == before


def test_every_line_is_a_run_of_the_batch(laptop):
    full = FullLab(laptop("here")).fill()
    give(full.lab, "first", full.failed.id, "own", study="study", adjudication=True)
    give(full.lab, "first", full.failed.id, "other", study="", adjudication=True)
    lines = [json.loads(line) for line in cli("export", "runs", "--study", "study").stdout.splitlines()]
    assert [line["id"] for line in lines] == [run.id for run in full.runs]
    failed = next(line for line in lines if line["id"] == full.failed.id)
    assert (failed["format_version"], failed["scored_by"], failed["studies"]) == (2, "answer_match", ["study"])
    assert failed["final_label"] == "own" and full.fork.id in [fork["id"] for fork in failed["forks"]]


def test_a_study_and_a_label_of_the_same_name_both_stay(laptop):
    def made(name, fits):
        lab = laptop(name)
        define("odd", title="Odd", fits=fits)
        run_id = labelled_study(lab)[0]
        give(lab, "third", run_id, "odd")
        return lab, run_id

    def last_label(lab, run_id):
        label = labels_of(lab.db, [run_id])[run_id][-1]
        return label.label, modes()[label.label].fits, label.study

    theirs, their_run = made("there", "any")
    file, their_sample = exported(theirs), members(theirs.db, "Pilot")
    lab, our_run = made("here", "wrong")
    sample, definitions = members(lab.db, "Pilot"), (home() / "labels.toml").read_text()
    for _ in range(2):
        import_runs(lab, file)
        assert {name: members(lab.db, name) for name in STUDIES.all(lab.db)} == {
            "Pilot": sample,
            "Pilot (2)": their_sample,
        }
        assert last_label(lab, our_run) == ("odd", "wrong", "Pilot")
        assert last_label(lab, their_run) == ("odd-2", "any", "Pilot (2)")
    assert (home() / "labels.toml").read_text().startswith(definitions) and "odd-3" not in modes()

    give(lab, "fourth", their_run, "odd-2", study="Pilot (2)")
    file = exported(lab)
    import_runs(theirs := laptop("there"), file)
    assert last_label(theirs, their_run) == ("odd", "any", "Pilot")
    assert last_label(theirs, our_run)[1] == "wrong" and members(theirs.db, last_label(theirs, our_run)[2]) == sample


def test_two_labs_labels_meet_in_a_study_that_both_have(laptop):
    log = saved(json_lines(*({"question": f"Q{n}?", "traj": "Action 1: Finish[x]"} for n in range(3))), "mine")
    for name in ("there", "here"):
        import_runs(lab := laptop(name), log)
        study = whole_batch_study(lab, "mine").name
        give(lab, name, run_id := members(lab.db, study)[0][0], "other", study=study)
        saved("".join(run_lines(lab)), f"{name}.jsonl")
    import_runs(lab, "there.jsonl")
    assert list(STUDIES.all(lab.db)) == [study]
    assert [(each.annotator, each.study) for each in labels_of(lab.db, [run_id])[run_id]] == [
        ("there", study),
        ("here", study),
    ]


def test_a_study_follows_its_runs_to_another_name_and_never_arrives_in_part(laptop):
    labelled_study(lab := laptop("here"))
    lines = list(run_lines(lab))
    cut = import_runs(part := laptop("part"), saved("".join(lines[:-1])))
    assert not STUDIES.all(part.db) and "lacks some of its runs" in cut.summary
    import_runs(other := laptop("there"), saved("".join(lines)), "theirs")
    assert STUDIES.get(other.db, "Pilot").batches == ("theirs",)


def test_a_study_with_wrong_strata_is_refused_before_anything_is_stored(laptop):
    labelled_study(lab := laptop("here"))
    records = [json.loads(line) for line in run_lines(lab)]
    records[0]["records"]["studies"][0]["members"][0][1] = 9
    with pytest.raises(LabError, match="strata of the study 'Pilot'"):
        import_runs(other := laptop("there"), saved(json_lines(*records)))
    assert not list(each_run(other.db, RunFilter()))


def test_a_later_export_finishes_an_open_run_and_an_earlier_one_takes_nothing_back(laptop):
    lab, ended = laptop("here"), made_run(NOBEL, DEATH, answer="Sanremo", batch="mine")
    add_run(lab.db, begun := ended.but(steps=ended.steps[:1], status="running", answer=None))
    early = "".join(run_lines(lab))
    save_progress(lab.db, begun, ended)
    late, other = "".join(run_lines(lab)), laptop("there")
    assert [import_runs(other, saved(each)).updated for each in (early, late, early)] == [0, 1, 0]
    assert load_run(other.db, ended.id) == ended
    assert [row.outcome for row in each_run(other.db, RunFilter(text="villa"))] == ["right"]


def test_the_export_of_a_9_mb_run_opens(laptop):
    add_run((lab := laptop("here")).db, run := made_run(("Search[x]", "word " * 1_800_000), answer="Sanremo"))
    import_runs(other := laptop("there"), exported(lab))
    assert load_run(other.db, run.id) == run
