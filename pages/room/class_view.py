"""The class in a lesson, live: who is on which part, who has finished, and each check's answers."""

from collections.abc import Callable

import streamlit as st

from pages.components.address import choice, replace_address
from pages.components.class_count import CLASS_TOPICS, REST, count_done
from pages.components.session import literal, reported
from pages.components.watch.view import rerun_on
from pages.room import charts
from pages.room.destinations import link_to
from react_core.common.language import _
from react_core.lessons.files import course
from react_core.lessons.records import Lesson
from react_core.records.room import AnswerChart, Destination
from react_core.services.lab import Lab
from react_core.services.lessons.lesson_labels import labels_shown, show_labels
from react_core.services.workshop.class_progress import ClassProgress, PartProgress, class_progress
from react_core.services.workshop.room_stage import current_stage, project, send_everyone


def _button(caption: str, key: str, action: Callable[..., None], *arguments: object, main: bool = False) -> None:
    st.button(caption, key=key, type="primary" if main else "secondary", on_click=reported()(action), args=arguments)


def _names(names: list[str]) -> str:
    return literal(_(", ").join(names))


def _check(lab: Lab, lesson: Lesson, progress: PartProgress, question: str) -> None:
    """The right answer is marked only when the wall has it too, since the host's screen may be the wall."""
    chart = AnswerChart(id=lesson.id, part=progress.number)
    solved, projected = chart.but(solved=True), current_stage(lab).projected
    st.markdown(literal(question))
    st.html(charts.answer_bars(progress, solved=projected == solved))
    if projected == chart:
        _button(_("Show the right answer"), f"solve:{progress.number}", project, lab, solved)
    elif projected == solved:
        _button(_("Hide the right answer"), f"unsolve:{progress.number}", project, lab, chart)
    else:
        _button(_("Project the answers"), f"chart:{progress.number}", project, lab, chart)


def _part(lab: Lab, lesson: Lesson, whole: ClassProgress, progress: PartProgress) -> None:
    part, number = progress.part, progress.number
    with st.container(border=True, key=f"class-part-{number}"):
        people, answers = st.columns([2, 3], gap="medium")
    with people, st.container(gap="xsmall"):
        st.markdown(f"**{literal(f'{number}. {part.wording().title}')}**")
        if part.checked:
            everyone = len(whole.everyone)
            st.progress(len(progress.done) / max(everyone, 1), count_done(progress, everyone))
        here = _("Here now ({n}): {names}", n=len(progress.here), names=_names(progress.here))
        st.caption(here if progress.here else _("Nobody is here."))
        place = Destination(kind="lesson", id=lesson.id, part=number)
        _button(_("Send everyone to this part"), f"send:{number}", send_everyone, lab, place)
    with answers, st.container(gap="xsmall"):
        if part.check:
            _check(lab, lesson, progress, part.wording().question)
        elif part.checked and (left := [name for name in whole.everyone if name not in progress.done]):
            st.caption(_("Still to do it ({n}): {names}", n=len(left), names=_names(left)))
        if part.show == "label":
            shown = labels_shown(lab, lesson)
            caption = _("Hide everyone's labels") if shown else _("Show everyone's labels")
            _button(caption, "labels", show_labels, lab, lesson, not shown)


@st.fragment
def _live(lab: Lab, lesson: Lesson) -> None:
    rerun_on(lab, "class", *CLASS_TOPICS, "stage", "revealed", rest=REST)
    progress, place = class_progress(lab, lesson), Destination(kind="lesson", id=lesson.id)
    with st.container(horizontal=True, vertical_alignment="center"):
        _button(_("Send everyone"), "send", send_everyone, lab, place, main=True)
        _button(_("Project the progress"), "project", project, lab, place)
        link_to(place, _("Open the lesson"))
        st.space("stretch")
        finished = _(
            "**{done} of {everyone} have finished**", done=len(progress.finished), everyone=len(progress.everyone)
        )
        st.markdown(finished, width="content")
    for part in progress.parts:
        _part(lab, lesson, progress, part)
    if progress.finished:
        st.caption(_("Finished ({n}): {names}", n=len(progress.finished), names=_names(progress.finished)))
    if progress.elsewhere:
        st.caption(_("Not in this lesson ({n}): {names}", n=len(progress.elsewhere), names=_names(progress.elsewhere)))


def with_lesson(lab: Lab) -> None:
    lessons = course().lessons
    titles = {lesson.id: f"{number}. {lesson.wording().title}" for number, lesson in enumerate(lessons.values(), 1)}
    lesson_id = choice(_("Lesson"), "lesson", titles, default=current_stage(lab).lesson, label_visibility="collapsed")
    replace_address(lesson=lesson_id)
    st.html(charts.STYLE)
    _live(lab, lessons[lesson_id])
