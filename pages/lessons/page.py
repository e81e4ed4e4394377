"""Lessons: short, guided and checked, on recorded runs."""

import streamlit as st

from pages.components.address import number_in_address, parameter, parameters, replace_address
from pages.components.scroll.view import begin_at_top
from pages.components.session import current_lab
from pages.lessons.contents import contents
from pages.lessons.part import show_part
from react_core.common.language import _
from react_core.lessons.files import course

lab = current_lab()
found = course()
lesson = found.lessons.get(parameter("lesson"))
number = min(max(number_in_address("part", 1), 1), len(lesson.parts)) if lesson else 0
begin_at_top(f"{lesson and lesson.id}/{number}")
if lesson:
    show_part(lab, found, lesson, number)
else:
    if parameters("lesson"):
        replace_address(lesson=None, part=None)
        st.warning(_("That lesson is not in this lab. Choose one below."))
    contents(lab, found)
