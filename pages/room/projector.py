"""The view for the wall: large type, no controls, and nothing of the host's settings."""

from html import escape

import streamlit as st

from pages.components.class_count import CLASS_TOPICS, REST, count_done
from pages.components.session import literal, reported
from pages.components.trace.reader import show_trace
from pages.components.vote.view import show_vote
from pages.components.watch.view import rerun_on
from pages.room import charts
from pages.room.joining import code_in_large, qr_code
from react_core.common.language import _
from react_core.lessons.files import course
from react_core.lessons.records import Lesson
from react_core.records.room import AnswerChart, Destination, Stage
from react_core.services.lab import Lab
from react_core.services.lessons.lesson_labels import gathered, labels_shown
from react_core.services.runs.queries import find_run
from react_core.services.workshop.access import Room, current_room, people
from react_core.services.workshop.class_progress import ClassProgress, PartProgress, class_progress
from react_core.services.workshop.room_choices import first_turns
from react_core.services.workshop.room_stage import current_stage
from react_core.trace import Run

_STYLE = """<style>
html { font-size: max(16px, 1.55vw) !important; }
[data-testid="stHeader"] { display: none; }
[data-testid="stMainBlockContainer"] { padding: 1rem 2rem; }
</style>"""


@st.fragment
def _joined(lab: Lab) -> None:
    rerun_on(lab, "joined", "people", rest=1)
    st.markdown(_("**{n}** joined", n=len(people(lab))))


def _how_to_join(lab: Lab, room: Room) -> None:
    picture, words = st.columns(2, gap="large", vertical_alignment="center")
    picture.html(qr_code(lab, "min(100%, 85vh)"))
    with words:
        st.title(_("Join the room"), anchor=False)
        address = f"<b style='font-size: 1.5rem; overflow-wrap: anywhere'>{escape(room.address)}</b>"
        code = code_in_large(room, "3.4rem")
        st.html(_("Scan the picture, or go to<br>{address}<br><br>and type{code}", address=address, code=code))
        _joined(lab)


def _run(lab: Lab, run: Run, stage: Stage) -> None:
    remarks = []
    if run.branch and not run.recorded and run.created_by not in lab.names:
        name, turn = literal(run.created_by), run.branch.turn
        remarks.append(
            {
                "thought": _("Fork by **{name}**, with the thought of turn {turn} edited", name=name, turn=turn),
                "action": _("Fork by **{name}**, with the action of turn {turn} edited", name=name, turn=turn),
                "observation": _(
                    "Fork by **{name}**, with the observation of turn {turn} edited", name=name, turn=turn
                ),
                None: _("Fork by **{name}**, from turn {turn}", name=name, turn=turn),
            }.get(run.branch.field, _("Fork by **{name}**, with an edit", name=name))
        )
    if run.outage:
        remarks.append(f":orange-badge[{_('The model could not go on, so the run is paused.')}]")
    if remarks:
        st.markdown(" ".join(remarks))
    st.html(f"<style>:root {{ --around: {5 if remarks else 2.2}rem }}</style>")
    shown = run if stage.projected_turns is None else first_turns(run, stage.projected_turns)
    show_trace(shown, "projected", on_wall=True, gold_hidden=stage.gold_hidden)


def _chart(progress: PartProgress, everyone: int, *, solved: bool) -> None:
    st.title(literal(progress.part.wording().question or progress.part.wording().title), anchor=False)
    st.markdown(count_done(progress, everyone))
    st.html(f'<div style="font-size: 1.15rem">{charts.answer_bars(progress, solved=solved)}</div>')


def _progress(lesson: Lesson, progress: ClassProgress) -> None:
    """Counts alone, so that nobody is shown up on the wall."""
    everyone = len(progress.everyone)
    st.title(literal(lesson.wording().title), anchor=False)
    st.markdown(literal(lesson.wording().summary))
    for each in progress.parts:
        title, here, done = st.columns([4, 2, 4], vertical_alignment="center")
        title.markdown(f"**{literal(f'{each.number}. {each.part.wording().title}')}**")
        here.markdown(_("Here now: {count}", count=len(each.here)))
        if each.part.checked:
            done.progress(len(each.done) / max(everyone, 1), count_done(each, everyone))
    st.markdown(_("**{done} of {everyone} have finished**", done=len(progress.finished), everyone=everyone))


@st.fragment
def _class(lab: Lab, lesson: Lesson, place: Destination | AnswerChart) -> None:
    rerun_on(lab, "class", *CLASS_TOPICS, "revealed", rest=REST)
    number = min(place.part or 0, len(lesson.parts))
    if isinstance(place, AnswerChart):
        progress = class_progress(lab, lesson)
        _chart(progress.parts[number - 1], len(progress.everyone), solved=place.solved)
    elif number and lesson.parts[number - 1].show == "labels" and labels_shown(lab, lesson):
        st.title(_("Everyone's labels"), anchor=False)
        with reported():
            st.html(charts.label_bars(gathered(lab, lesson)[0]))
    else:
        _progress(lesson, class_progress(lab, lesson))


def projector(lab: Lab) -> None:
    rerun_on(lab, "stage", "stage", rest=0.05)
    st.html(_STYLE + charts.STYLE)
    stage = current_stage(lab)
    place = stage.projected
    if place and place.kind == "run":
        rerun_on(lab, "projected", f"run:{place.id}")  # Its owner may step it further while it is on the wall.
    if place and place.kind == "vote":
        show_vote(place.id, projected=True)
    elif place and place.kind == "run" and (run := find_run(lab, place.id)):
        _run(lab, run, stage)
    elif place and place.kind in ("lesson", "chart") and (lesson := course().lessons.get(place.id)):
        _class(lab, lesson, place)
    elif room := current_room(lab):
        _how_to_join(lab, room)
