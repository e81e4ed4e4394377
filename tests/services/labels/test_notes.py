from dataclasses import replace

import pytest

from react_core.common.errors import LabError
from react_core.records.filters import RunFilter
from react_core.records.labels import TurnNote
from react_core.records.set_revisions import LabelSet
from react_core.services.lab import open_lab
from react_core.services.labels import mode_naming
from react_core.services.labels.label_sets import add_mode, merge_modes, undo_merge
from react_core.services.labels.labelling import amend_label, my_labels, my_marks
from react_core.services.labels.notes import NotePlace, grouped_notes, label_from_notes, my_saturation, notes_on
from react_core.services.labels.studies import create_study, study_named
from react_core.services.runs.queries import list_runs
from react_core.services.transfer.exports import run_lines
from react_core.services.transfer.importing import import_runs
from react_core.services.transfer.label_sheets import import_labels, label_lines
from react_core.services.workshop.limits import as_seen_by
from react_core.store.hints import hinted_runs
from react_core.trace import new_id
from tests.labelled_study import add_batch
from tests.stub_server import StubServer, prompt_of
from tests.support import wait_for


def begun(lab):
    run_ids = add_batch(lab, wrong=4, right=0)
    create_study(lab, "Pilot", ["mine"], label_set=LabelSet(modes=()))
    return run_ids


def write(lab, run_id, note=None, *on_turns, **more):
    notes = [{"id": name, "turn": turn, "text": text} for name, turn, text in on_turns]
    amend_label(lab, new_id(), run_id, "Pilot", {"turn_notes": notes} | ({} if note is None else {"note": note}) | more)


def found(lab, text, seen=None):
    return {row.id for row in list_runs(lab, replace(seen or as_seen_by(lab, RunFilter()), text=text), 10)}


@pytest.fixture
def alone(no_recordings):
    return open_lab("ada")


def test_notes_need_no_label_and_are_found_by_those_who_may_see_them(lab):
    first, second, third, _ = begun(lab)
    guest = replace(lab, user="guest", role="participant")
    write(lab, first, "Gave up\nat the café", ("a", 2, "100% 重复搜索"))
    write(lab, first, None, ("b", 1, "misread"), ("c", 3, "dropped"))
    write(lab, first, None, ("c", 3, " "))
    write(guest, second, "gave up too")
    write(lab, third, "gave up")
    write(lab, third, "")

    [mine] = notes_on(lab, [first, second, third])
    assert [(each.turn, each.text[:7]) for each in mine.notes] == [(None, "Gave up"), (1, "misread"), (2, "100% 重复")]
    assert my_marks(lab, study_named(lab, "Pilot")) == {first: "noted"}
    for text in ("GAVE up", "cafe misread", "重复", "100%"):
        assert found(lab, text) == {first}
    for text in ("dropped", "gav", "too", "%", "复重"):
        assert not found(lab, text)
    assert found(lab, "gave", RunFilter()) == {first, second}
    assert found(guest, "gave", RunFilter()) == {second}

    assert [each.run_id for each in notes_on(guest, [first, second], others=True)] == [second]
    assert not hinted_runs(lab.db, lab.user, [first, second])
    assert len(notes_on(lab, [first, second], others=True)) == 2
    assert hinted_runs(lab.db, lab.user, [first, second]) == {second}
    with pytest.raises(LabError, match="no turn 9"):
        write(lab, first, None, ("d", 9, "nowhere"))


def test_a_mode_made_of_notes_labels_their_runs_at_the_earliest_fault(alone):
    lab, (first, second, third, fourth) = alone, begun(alone)
    write(lab, first, "loops on the lookup", step=2)
    write(lab, second, None, ("a", 3, "the lookup loops"), ("b", 1, "misread the question"))
    write(lab, third, "misreads question")
    write(lab, fourth, label=None, skipped=True)

    def make(title):
        mode = add_mode(lab, "Pilot", title)
        study = study_named(lab, "Pilot")
        [group] = (each for each in grouped_notes(lab, study) if any(title.startswith(w[:4]) for w in each.words))
        places = [NotePlace(run_id=each.label.run_id, turn=each.note.turn) for each in group.notes]
        label_from_notes(lab, study, mode.id, [*places, NotePlace(run_id="deleted", turn=None)])
        mine = my_labels(lab, [first, second, third], "Pilot")
        return [(mine[each].label, mine[each].step, mine[each].secondary) for each in (first, second, third)]

    assert make("loop") == [("loop", 2, ()), ("loop", 3, ()), (None, None, ())]
    assert my_saturation(lab, study_named(lab, "Pilot")) == ([1, 1, 1], 1, 1)
    both = [("loop", 2, ()), ("misread", 1, ("loop",)), ("misread", None, ())]
    assert make("misread") == make("loop") == both
    assert my_saturation(lab, study_named(lab, "Pilot")) == ([1, 2, 2], 1, 0)

    [merge] = merge_modes(lab, "Pilot", ["misread", "loop"]).merges
    label_from_notes(lab, study_named(lab, "Pilot"), "misread", [NotePlace(run_id=first, turn=1)])
    undo_merge(lab, "Pilot", merge.id)
    kept = my_labels(lab, [first], "Pilot")[first]
    assert (kept.label, kept.step) == ("loop", 1)


@pytest.mark.parametrize("form", ["csv", "jsonl", "runs"])
def test_notes_travel(alone, form, tmp_path, monkeypatch):
    first, *_ = begun(alone)
    (bare := tmp_path / "bare.jsonl").write_text("".join(run_lines(alone)), "utf-8")
    on_words = TurnNote(turn=2, quote='No "more"', occurrence=1, text="=1;\n二\x85")
    amend_label(alone, new_id(), first, "Pilot", {"note": "a\nb", "turn_notes": [on_words]})
    lines = run_lines(alone) if form == "runs" else label_lines(alone, "mine", form)
    (file := tmp_path / "out").write_text("".join(lines), "utf-8", newline="")
    monkeypatch.setenv("REACT_LAB_HOME", str(tmp_path / "other"))
    import_runs(other := open_lab("ada"), file if form == "runs" else bare)
    if form != "runs":
        assert import_labels(other, file).outcomes == {"new": 1}
        assert import_labels(alone, file).outcomes == {"same": 1}
    [arrived] = notes_on(other, [first])
    assert (arrived.note, arrived.turn_notes, found(other, "二")) == ("a\nb", (on_words,), {first})


def test_a_sheet_of_notes_alone_keeps_the_labels(alone, tmp_path):
    first, second, _, _ = begun(alone)
    write(alone, first, label=add_mode(alone, "Pilot", "Loop").id)
    (file := tmp_path / "notes.csv").write_text(f"run_id,label,note\n{first},,again\n{second},,lost\n")
    import_labels(alone, file)
    mine = my_labels(alone, [first, second], "Pilot")
    assert [(mine[each].label, mine[each].note) for each in (first, second)] == [("loop", "again"), (None, "lost")]
    file.write_text(f"run_id,label,turn_notes\n{first},loop,turn two\n")
    with pytest.raises(LabError, match="not a list such as"):
        import_labels(alone, file)


def test_a_model_proposes_names_and_labels_nothing(alone):
    run_ids = begun(alone)
    for run_id, note in zip(run_ids, ("loops forever", "it loops", "wrong page", "wrong page again"), strict=True):
        write(alone, run_id, note)
    groups = sorted(grouped_notes(alone, study_named(alone, "Pilot")), key=lambda group: group.words)

    def answer(body):
        return ' **"Looping"**\n**Definition:** It repeats.' if "- it loops" in prompt_of(body) else "I cannot say."

    with StubServer(answer) as server:
        mode_naming.start_naming(alone, "Pilot", groups, server.spec())
        wait_for(lambda: len(server.requests) == 2)
    assert mode_naming.proposal_for(alone, groups[0]).model_dump() == {
        "title": "Looping",
        "definition": "It repeats.",
        "model": server.spec().name,
    }
    assert mode_naming.groups_to_name(alone, groups, server.spec()) == groups[1:]
    assert not study_named(alone, "Pilot").modes
