"""The list of lessons, with this person's progress."""

import streamlit as st

from pages.components.address import set_address
from pages.components.links import LESSONS
from pages.components.session import literal
from react_core.common.language import ENGLISH, _, current_language
from react_core.lessons.files import SHIPPED_LESSONS, Course
from react_core.lessons.records import Lesson
from react_core.services.lab import Lab
from react_core.services.lessons.lesson_checks import faults
from react_core.services.lessons.lesson_progress import my_answers

_ACROSS = 3


def go_to(lesson: str | None = None, part: int | None = None) -> None:
    """The runs in the address belong to the part that is being left."""
    set_address(**dict.fromkeys(LESSONS.parameters) | {"lesson": lesson, "part": part})


def show_problems(lab: Lab, course: Course, lesson: Lesson | None = None) -> None:
    if lab.role != "owner":
        return
    unread = [problem for problem in course.problems if lesson is None or f"{lesson.id}.toml" in problem]
    checked = [lesson] if lesson else course.lessons.values()
    for problem in (*unread, *(fault for each in checked for fault in faults(lab, course, each))):
        st.error(literal(problem), icon=":material/error:")


def _card(lesson: Lesson, number: int, left: list[int], *, suggested: bool) -> None:
    checks = sum(part.checked for part in lesson.parts)
    begun = len(left) < checks
    with st.container(border=True, height="stretch", vertical_alignment="distribute"):
        with st.container(gap="xsmall"):
            st.subheader(literal(f"{number}. {lesson.wording().title}"), anchor=False)
            st.markdown(literal(lesson.wording().summary))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                _("Start") if not begun else _("Continue") if left else _("Open again"),
                key=f"open:{lesson.id}",
                type="primary" if suggested else "secondary",
                on_click=go_to,
                args=(lesson.id, left[0] if begun and left else 1),
            )
            done = _("{done} of {checks} checks done", done=checks - len(left), checks=checks) if checks else ""
            facts = [_("{n} minutes", n=lesson.minutes) if lesson.minutes else "", done if left else ""]
            st.caption(" · ".join(filter(None, facts)), width="content")
            if begun and not left:
                st.badge(_("Done"), color="green", icon=":material/check:")


def _own_lessons() -> None:
    example = min(SHIPPED_LESSONS.glob("*.toml"))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(_("To add a lesson, edit a copy and put it in `lessons` in the app's home folder."), width="content")
        st.download_button(
            _("Save a copy of lesson 1"),
            example.read_bytes,
            "my-lesson.toml",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )


def contents(lab: Lab, course: Course) -> None:
    with st.container(horizontal=True):
        st.title(LESSONS.shown_title, anchor=False)
    st.markdown(
        _("The ReAct paper, hands-on. The runs are real recordings of a small model, so no download is needed.")
    )
    if current_language() != ENGLISH:
        st.caption(_("The runs are in English. The translations that come with the app are model-written."))
    show_problems(lab, course)
    lessons, left = list(course.lessons.values()), {}
    for lesson in lessons:
        answered = my_answers(lab, lesson)
        left[lesson.id] = [n for n, part in enumerate(lesson.parts, 1) if part.checked and n not in answered]
    suggested = next((lesson for lesson in lessons if left[lesson.id]), None)
    for start in range(0, len(lessons), _ACROSS):
        for place, (column, lesson) in enumerate(zip(st.columns(_ACROSS), lessons[start:], strict=False)):
            with column:
                _card(lesson, start + place + 1, left[lesson.id], suggested=lesson is suggested)
    if lab.role == "owner":
        _own_lessons()
