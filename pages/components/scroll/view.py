"""Streamlit keeps the scroll position when a page's content is replaced."""

import streamlit as st

from pages.components.mount import mount


def begin_at_top(place: str) -> None:
    """Scrolls to the top whenever `place` is another than in the last run."""
    with st.container(key="unseen-scroll"):
        mount("scroll", "scroll", place)
