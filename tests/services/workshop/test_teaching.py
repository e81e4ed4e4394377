"""What the host sees of the class, how the room follows them, and what each side is told."""

import pytest

from react_core.common.errors import LabError, NotAllowed
from react_core.lessons.files import course
from react_core.records.room import AnswerChart, Destination, Lead, Place
from react_core.services import jobs
from react_core.services.changes import current_states
from react_core.services.lessons.lesson_progress import answer_check, start_over
from react_core.services.runs import stepping
from react_core.services.runs.settings import set_model
from react_core.services.workshop import access, joining, room_stage, room_votes, troubles
from react_core.services.workshop.class_progress import AnswerCount, class_progress, note_place
from react_core.store.runs import add_run
from react_core.trace import Setup
from tests.made_runs import DEATH, NOBEL, made_run
from tests.stub_server import Fault


@pytest.fixture
def seated(lab, server):
    set_model(lab, server.spec())
    access.open_room(lab)
    return [joining.admit(lab, name)[0] for name in ("first", "second", "third", "fourth")]


def test_the_class_is_counted_by_part_and_every_change_is_news(lab, seated):
    lesson, (first, second, third, _) = course().lessons["6-votes"], seated
    typed, heard = lesson.parts[2], []

    def changed():
        heard.append(current_states(lab, ["progress"])["progress"])
        return heard[-1] not in heard[-2:-1]

    for person, given in zip(seated, ("11 votes", "11", "Ten.", "ten"), strict=True):
        answer_check(person, lesson, typed, given)
        assert changed()
    for part in lesson.parts:
        answer_check(first, lesson, part, part.check.answer)
    for person, part in ((second, 1), (second, 3), (third, 99)):
        note_place(person, Place(lesson=lesson.id, part=part))
        assert changed()
    note_place(third, Place(lesson=lesson.id, part=99))
    assert not changed()
    progress = class_progress(lab, lesson)
    assert [part.here for part in progress.parts] == [[], [], ["second"], ["third"]]
    assert (progress.finished, progress.elsewhere) == (["first"], ["fourth"])
    assert progress.parts[2].answers == [AnswerCount("11", 2, True), AnswerCount("Ten.", 2, False)]
    assert [(each.count, each.right) for each in progress.parts[0].answers] == [(0, False), (1, True), (0, False)]
    start_over(first, lesson)
    assert changed() and class_progress(lab, lesson).finished == []
    with pytest.raises(LabError, match="no such part"):
        room_stage.project(lab, AnswerChart(id=lesson.id, part=9))


def test_the_lead_keeps_to_one_family_and_never_takes_an_open_vote_off_the_wall(lab, seated, server):
    run, other = made_run(NOBEL, DEATH, answer="Oslo"), made_run(NOBEL, answer="Oslo")
    add_run(lab.db, run), add_run(lab.db, other)
    fork = stepping.store_fork(lab, run, 2, stepping.ModelAndWiki(server.spec()))
    room_stage.send_everyone(lab, Destination(kind="run", id=run.id))
    before = room_stage.current_stage(lab)
    room_stage.lead_to(lab, other.id, 1)
    assert room_stage.current_stage(lab) == before
    room_stage.lead_to(lab, fork.id, None)
    stage = room_stage.current_stage(lab)
    assert (stage.sent_to.id, stage.projected.id, stage.sendings) == (fork.id, fork.id, 1)

    vote = room_votes.open_vote(lab, "label", run.id)
    room_stage.lead_to(lab, run.id, 1)
    assert current_states(seated[0], ["lead"]) == {"lead": Lead(sending=1, root=run.id, run=run.id, turns=1)}
    assert room_stage.current_stage(lab).projected.id == vote.id
    room_votes.cast(seated[0], vote.id, "other")
    room_votes.reveal(lab, vote.id)
    room_stage.lead_to(lab, run.id, 2)
    stage = room_stage.current_stage(lab)
    assert (stage.sent_to.id, stage.projected.id, stage.projected_turns) == (vote.id, run.id, 2)
    room_stage.send_everyone(lab, Destination(kind="lesson", id="1-loop"))
    assert room_stage.current_stage(lab).lead is None


def test_only_the_host_reads_why_the_model_failed(lab, seated, server, question):
    server.answer = Fault(401, {"error": {"message": "No key."}})
    for person in (lab, *seated[:2]):
        run = stepping.begin(person, question, Setup(model=server.spec()))
        stepping.go(person, run, until=1)
        key = stepping.job_key(run.id)
        assert "127.0.0.1" in jobs.job_status(lab, key, wait=60).error
        for told in (jobs.job_status(seated[0], key), current_states(seated[0], [f"job:{key}"])[f"job:{key}"]):
            assert told.error.startswith("The room's model is not answering") and "127.0.0.1" not in told.error
    [trouble] = troubles.room_troubles(lab)
    assert trouble.people == ["first", "second"] and "127.0.0.1" in trouble.error
    troubles.dismiss_troubles(lab)
    assert troubles.room_troubles(lab) == []


def test_a_name_comes_back_only_with_the_code_and_the_hosts_word(lab):
    code, (first, lost) = access.open_room(lab).code, joining.admit(lab, "First")
    mine, other = joining.new_ticket(), joining.new_ticket()
    for wrong in (("WRONG", "first"), (code, lab.user), (code, "nobody")):
        with pytest.raises(LabError):
            joining.claim_name(lab, mine, *wrong, "here")
    assert joining.as_claimant(lab, mine) is None
    for ticket in (mine, other):
        joining.claim_name(lab, ticket, code, " first", "here")
        assert joining.identify(lab, ticket) is None
    with pytest.raises(NotAllowed):
        current_states(joining.as_claimant(lab, mine), ["claims", "stage"])
    granted, refused = joining.waiting_claims(lab)
    joining.settle_claim(lab, refused, granted=False)
    for claim in (granted, granted, refused):
        joining.settle_claim(lab, claim, granted=True)
    assert [joining.identify(lab, ticket) for ticket in (mine, other, lost)] == [first, None, None]
    assert joining.claim_of(lab, other).refused and not joining.waiting_claims(lab)
