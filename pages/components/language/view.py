"""The switch between languages, and all else that a language changes around the pages."""

import streamlit as st

from pages.components.mount import mount


def language_switch() -> None:
    with st.container(key="unseen-language"):
        mount("language", "language", None)
