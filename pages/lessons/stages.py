"""What stands under a part's text: the same run view, trace view and tables as on the other pages."""

import streamlit as st

from pages.components.address import parameter, parameters, replace_address, set_address
from pages.components.run_view.view import Column, show_runs
from pages.components.session import literal
from pages.components.tables import show_table
from pages.components.trace.reader import show_trace
from pages.components.tuning import show_tuning
from pages.lessons.labels import compare_labels, label_runs
from react_core.common.errors import one_line
from react_core.common.language import _, pgettext
from react_core.lessons.files import glossary
from react_core.lessons.records import Lesson, Part
from react_core.models.registry import PERSON
from react_core.services.lab import Lab
from react_core.services.lessons.lesson_progress import run_named
from react_core.services.lessons.lesson_scores import paper_scores, recorded_scores
from react_core.services.reports.tuning_tables import recorded_pairs
from react_core.services.runs.queries import find_run
from react_core.services.runs.settings import chosen_model
from react_core.services.runs.stepping import ModelAndWiki
from react_core.services.workshop.room_choices import field_word
from react_core.trace import Run, Setup, stable_id

INTERACTIVE = ("board", "play", "label")
"""These bring their own primary button."""


def _edit_in(fork: Run) -> str:
    if fork.branch is None or fork.branch.field is None or not 0 < fork.branch.turn <= len(fork.steps):
        return _("Another run")
    step, field = fork.steps[fork.branch.turn - 1], fork.branch.field
    text = one_line(getattr(step, field), 110)
    if gloss := glossary().get(getattr(step, field)):
        text = _("{text} (translation: {gloss})", text=text, gloss=one_line(gloss, 110))
    return pgettext(
        "field", "{field} {turn}: {text}", field=field_word(field).title(), turn=fork.branch.turn, text=text
    )


def _offer_forks(forks: list[Run]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption(_("Recorded edits") if all(fork.recorded for fork in forks) else _("Edits"), width="content")
        for fork in forks:
            st.button(
                literal(_edit_in(fork)), key=f"fork:{fork.id}", on_click=set_address, kwargs={"run": fork.id}, wrap=True
            )


def _parameter(lab: Lab, place: int) -> str:
    name = f"run{place + 1}" if place else "run"
    if parameters(name) and find_run(lab, parameter(name)) is None:
        replace_address(**{name: None})
    return name


def _unfinished(run: Run, turns: int) -> Run:
    """The first turns, with nothing that gives the rest away."""
    question = run.question.but(gold=None, aliases=(), facts=())
    return run.but(question=question, steps=run.steps[:turns], status="running", answer=None, handover=None)


def show_stage(lab: Lab, lesson: Lesson, part: Part, *, answered: bool) -> None:
    if part.show == "label":
        label_runs(lab, lesson, done=answered)
    elif part.show == "labels":
        compare_labels(lab, lesson)
    elif part.show in ("paper", "scores"):
        with st.container(width=1000):
            show_table(paper_scores() if part.show == "paper" else recorded_scores(lab), stacks=True)
    elif part.show == "tuning":
        with st.container(width=1000):
            show_tuning(recorded_pairs())
    elif runs := [run_named(lab, name) for name in part.runs]:
        _show_runs(lab, part, runs, answered=answered)


def _show_runs(lab: Lab, part: Part, runs: list[Run], *, answered: bool) -> None:
    first = runs[0]
    if part.show == "trace":
        with st.container(width=960):
            show_trace(_unfinished(first, part.turns) if part.turns and not answered else first)
        return
    key = f"run-view-{stable_id(part.title, part.show, part.runs)}"
    if part.forks:
        _offer_forks([run_named(lab, name) for name in part.forks])
    if part.show == "play":
        draft = first.question, Setup(model=PERSON, style=first.setup.style)
        show_runs(
            [Column(_parameter(lab, 0), ModelAndWiki(PERSON), draft=draft)], key, has_pickers=False, gold_at_end=True
        )
    else:
        model_and_wiki = ModelAndWiki(chosen_model(lab))
        columns = [Column(_parameter(lab, place), model_and_wiki, run_id=run.id) for place, run in enumerate(runs)]
        show_runs(columns, key, has_pickers=False)
