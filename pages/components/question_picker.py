"""Chooses a dataset and a question: by search, at random, or typed."""

import random
from collections.abc import Sequence
from typing import Literal

import streamlit as st

from pages.components.address import (
    choice,
    number_in_address,
    on_this_page,
    parameter,
    replace_address,
    set_address,
    text_box,
)
from pages.components.session import current_lab, literal
from pages.components.shop_picker import NoGoal, dataset_titles, goal_picker
from react_core.common.errors import one_line
from react_core.common.language import _
from react_core.datasets.catalog import Dataset, DatasetInfo, datasets, open_dataset
from react_core.envs.webshop.server import server_named_in
from react_core.services.runs.recordings import recording_of
from react_core.tasks.catalog import SERVER_DATASET, TASKS
from react_core.trace import Question

_OWN = "custom"
_OWN_FOR = {f"{_OWN}:{task.name}": task for task in TASKS.values() if task.own_question}
_LISTED = 200
_LONGEST_TYPED = 2000


def _is_listed(question: Question) -> bool:
    if question.index is None or not any(info.name == question.dataset and info.ready for info in datasets()):
        return False
    dataset = open_dataset(question.dataset)
    return 0 <= question.index < len(dataset) and dataset.question(question.index).key == question.key


def point_address_at(question: Question) -> None:
    """Makes the pickers show the question of a stored run."""
    if server_named_in(question):
        replace_address(dataset=SERVER_DATASET, q=question.index, text=None, gold=None)
    elif _is_listed(question):
        replace_address(dataset=question.dataset, q=question.index, text=None, gold=None)
    else:
        own = next((name for name, task in _OWN_FOR.items() if task.name == question.task), _OWN)
        replace_address(dataset=own, q=None, text=question.text[:_LONGEST_TYPED], gold=question.gold)


def _typed(clears: Sequence[str]) -> Question | None:
    def box(name: str, label: str, width: int | Literal["stretch"]) -> str:
        return text_box(label, name, clears, max_chars=_LONGEST_TYPED, placeholder=label, width=width).strip()

    text, gold = (
        box("text", _("Type a question, then press Enter"), "stretch"),
        box("gold", _("Gold answer (optional)"), 180),
    )
    return Question(text=text, gold=gold or None) if text else None


def _caption(question: Question) -> str:
    """The mark comes first, since a narrow list cuts the end off."""
    text = one_line(question.text, 160)
    return f"{question.index}. {_('(recorded) {text}', text=text) if recording_of(question) else text}"


def _listed(dataset: Dataset, clears: Sequence[str]) -> Question:
    index = min(number_in_address("q"), len(dataset) - 1)
    current, words = dataset.question(index), ""

    def show_first_match() -> None:
        if not (words := st.session_state[key].strip()):
            return
        found = dataset.search(words, _LISTED + 1)
        if found:
            set_address(**dict.fromkeys(clears), q=found[0].index)
        if len(found) > _LISTED:
            st.toast(_("More than {n} found. The question list holds them.", n=_LISTED))
        elif found:
            st.toast(_("{n} found. The question list holds them.", n=len(found)))
        else:
            st.toast(_("No question holds {words}.", words=literal(words)))

    if len(dataset) > _LISTED:
        key, hint = f"search:{dataset.name}", _("Search {n:,}", n=len(dataset))
        words = st.text_input(
            _("Search"),
            placeholder=hint,
            label_visibility="collapsed",
            width=150,
            key=key,
            on_change=on_this_page(show_first_match),
        )
    found = dataset.search(words, _LISTED)
    options = {str(each.index): _caption(each) for each in (*found, current)}
    choice(
        _("Question"),
        "q",
        options,
        default=str(index),
        clears=clears,
        label_visibility="collapsed",
        filter_mode="contains",
    )

    def draw() -> None:
        set_address(**dict.fromkeys(clears), q=(index + random.randrange(1, max(len(dataset), 2))) % len(dataset))

    st.button(_("Random"), icon=":material/casino:", on_click=draw)
    return current


def question_picker(clears: Sequence[str], stored: Question | None) -> Question | DatasetInfo | NoGoal | None:
    """The question; or the dataset, if that has yet to be fetched; or None until one is typed.

    A new choice removes the parameters of the address that `clears` names. `stored` is that of the run on show.
    """
    infos = {info.name: info for info in datasets()}
    options = dataset_titles(infos.values()) | {_OWN: _("Your own question")}
    options |= {name: _(task.own_question) for name, task in _OWN_FOR.items()}
    # Wider only for a long title, since on a phone the room costs a row.
    width = 240 if len(options.get(parameter("dataset"), "")) > 20 else 180
    name = choice(
        _("Dataset"),
        "dataset",
        options,
        clears=(*clears, "q", "text", "gold"),
        label_visibility="collapsed",
        width=width,
    )
    if name == SERVER_DATASET:
        return goal_picker(current_lab(), clears, stored)
    if name == _OWN:
        return _typed(clears)
    if task := _OWN_FOR.get(name):
        typed = _typed(clears)
        return typed and typed.but(task=task.name, dataset=task.name)
    return _listed(open_dataset(name), clears) if infos[name].ready else infos[name]
