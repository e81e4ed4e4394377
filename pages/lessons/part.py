"""One part of a lesson: the way to the others, what to read and do, and the check."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal

import streamlit as st

from pages.components.address import on_this_page, parameter
from pages.components.captions import distinct
from pages.components.session import literal, reported
from pages.components.vote.view import ask_the_room
from pages.lessons.contents import go_to, show_problems
from pages.lessons.stages import INTERACTIVE, show_stage
from react_core.common.errors import LabError
from react_core.common.language import _, pgettext
from react_core.lessons.files import Course
from react_core.lessons.records import Lesson, Part
from react_core.records.room import VoteKind
from react_core.services.lab import Lab
from react_core.services.lessons import lesson_progress
from react_core.services.lessons.lesson_progress import Answer, RunMissing

_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}</style>"


def _note_goal(lab: Lab, lesson: Lesson, part: Part) -> None:
    """A run that meets the goal counts, whether or not anybody asks for it to be checked."""
    if part.goal and (run_id := parameter("run")):
        with suppress(LabError):
            lesson_progress.reach_goal(lab, lesson, part, run_id)


def _leave(lab: Lab, lesson: Lesson, part: Part, target: str | None = None, number: int | None = None) -> None:
    _note_goal(lab, lesson, part)
    go_to(target, number)


def _next_button(lab: Lab, course: Course, lesson: Lesson, number: int, *, done: bool, key: str) -> None:
    ids, part = list(course.lessons), lesson.parts[number - 1]
    later = ids[ids.index(lesson.id) + 1 :]
    target: tuple[str, int] | tuple[()] = (lesson.id, number + 1)
    caption = _("Next part")
    if number == len(lesson.parts):
        caption, target = (_("Next lesson"), (later[0], 1)) if later else (pgettext("lessons", "Finish"), ())
    leads = (done or not part.checked) and not (part.runs and part.show in INTERACTIVE)
    kind: Literal["primary", "secondary"] = "primary" if leads else "secondary"
    st.button(caption, key=key, type=kind, on_click=_leave, args=(lab, lesson, part, *target))


def _bar(lab: Lab, course: Course, lesson: Lesson, number: int, answers: dict[int, Answer]) -> None:
    place, leave = list(course.lessons).index(lesson.id), partial(_leave, lab, lesson, lesson.parts[number - 1])
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-bar"):
        st.button(_("All lessons"), icon=":material/arrow_back:", type="tertiary", on_click=leave)
        st.markdown(f"**{literal(f'{place + 1}. {lesson.wording().title}')}**", width="content")
        st.session_state["lesson:part"] = number
        parts = {each: f"{each} ✓" if each in answers else str(each) for each in range(1, len(lesson.parts) + 1)}
        st.segmented_control(
            pgettext("lesson", "Part"),
            list(parts),
            format_func=distinct(parts),
            key="lesson:part",
            required=True,
            label_visibility="collapsed",
            on_change=on_this_page(lambda: leave(lesson.id, st.session_state["lesson:part"])),
        )
        st.space("stretch")
        if any(lesson.parts[each - 1].show != "label" for each in answers):
            hint = _("Forgets your answers in this lesson. Runs and labels stay.")
            st.button(_("Start over"), type="tertiary", help=hint, on_click=_start_over, args=(lab, lesson))
        _next_button(lab, course, lesson, number, done=number in answers, key="lesson-next")


def _start_over(lab: Lab, lesson: Lesson) -> None:
    lesson_progress.start_over(lab, lesson)
    go_to(lesson.id, 1)


def _result(part: Part, answer: Answer) -> None:
    check = part.wording()
    if answer.right:
        verdict = _("**Right: {answer}**", answer=literal(check.answer))
        st.success(f"{verdict}\n\n{check.why}", icon=":material/check_circle:")
    else:
        verdict = _(
            "You said: {given}  \n**The answer: {answer}**",
            given=literal(part.caption(answer.given)),
            answer=literal(check.answer),
        )
        st.warning(f"{verdict}\n\n{check.why}", icon=":material/lightbulb:")


def _ask(lab: Lab, lesson: Lesson, part: Part, key: str) -> None:
    check = part.wording()
    with st.form(key, border=False):
        if check.choices:
            choices = {choice: literal(caption) for choice, caption in check.choices}
            given = st.radio(
                literal(check.question), list(choices), None, distinct(choices), label_visibility="collapsed"
            )
        else:
            given = st.text_input(literal(check.question), label_visibility="collapsed", autocomplete="off")
        asked = st.form_submit_button(
            pgettext("an answer", "Check"), type="secondary" if part.runs and part.show in INTERACTIVE else "primary"
        )
    if asked:
        with reported():
            lesson_progress.answer_check(lab, lesson, part, given)
            st.rerun()


def _goal(lab: Lab, lesson: Lesson, part: Part, answer: Answer | None) -> None:
    if answer:
        st.success(_("**Done.** Your run reached the right answer."), icon=":material/check_circle:")
    elif st.button(_("Check the run")):
        with reported():
            shown = "" if part.show == "play" else lesson_progress.run_named(lab, part.runs[0]).id
            lesson_progress.reach_goal(lab, lesson, part, parameter("run", shown))
            st.rerun()


def _checking(lab: Lab, lesson: Lesson, number: int, answer: Answer | None) -> None:
    part = lesson.parts[number - 1]
    if part.check:
        with st.container(border=True):
            st.markdown(f"**{literal(part.wording().question)}**")
            if answer:
                _result(part, answer)
            else:
                _ask(lab, lesson, part, f"check:{lesson.id}:{number}")
    if part.goal:
        _goal(lab, lesson, part, answer)
    if part.vote:
        # The stage says so when the run is missing.
        with suppress(RunMissing):
            kind: VoteKind = "edit" if part.vote == "thought" else part.vote
            ask_the_room(lab, kind, lesson_progress.run_named(lab, part.runs[0]), part.vote_turn)


def _stage(lab: Lab, lesson: Lesson, number: int, *, answered: bool) -> None:
    try:
        with st.container(key=f"stage:{lesson.id}:{number}"):
            show_stage(lab, lesson, lesson.parts[number - 1], answered=answered)
    except RunMissing as error:
        if lab.role == "owner":
            st.error(literal(error), icon=":material/error:")
            st.button(_("Restore the recordings"), on_click=lesson_progress.restore_recordings, args=(lab,))
        else:
            st.error(
                _("This part's run is missing. Tell the host, and go on to the next part."), icon=":material/error:"
            )


def show_part(lab: Lab, course: Course, lesson: Lesson, number: int) -> None:
    part = lesson.parts[number - 1]
    words = part.wording()
    _note_goal(lab, lesson, part)
    answers = lesson_progress.my_answers(lab, lesson)
    st.html(_STYLE)
    _bar(lab, course, lesson, number, answers)
    # The same containers whatever they hold, so that the run view keeps its state as messages come and go.
    with st.container(key="lesson-part"):
        with (reading := st.container(key="lesson-text")):
            show_problems(lab, course, lesson)
            st.header(literal(words.title), anchor=False)
            st.markdown(words.text)
        beside = st.container(key="lesson-task")
        if words.do:
            (reading if part.check else beside).info(words.do, icon=":material/touch_app:")
        with st.container(key="lesson-check"):
            _checking(lab, lesson, number, answers.get(number))
        with st.container(key="lesson-stage"):
            _stage(lab, lesson, number, answered=number in answers)
    with st.container(key="lesson-foot", horizontal_alignment="right"):
        _next_button(lab, course, lesson, number, done=number in answers, key="lesson-next-below")
