"""Puts the label queue on the page. From then on main.js reads through reading.py, and saves through saving.py."""

import time
from collections.abc import Sequence

from pages.components.mount import TRACE_STYLES, mount
from pages.components.trace.records import ModeView
from pages.components.trace.view import modes_view
from react_core.common.language import _
from react_core.records.filters import ENDED
from react_core.records.label_set import RULE
from react_core.records.studies import Study
from react_core.services.lab import Lab
from react_core.services.labels.labelling import my_marks
from react_core.trace import Record


class LabelQueueProps(Record):
    study: str
    annotator: str
    rule: str
    modes: dict[str, list[ModeView]]
    """By the outcome of the run."""
    revision: int
    """Of the label set."""
    may_add: bool
    again: bool
    """Whether these runs have labels that are to be looked at again."""
    in_lesson: bool
    """There the page is told when the last label is saved, and leads on by itself."""
    run_ids: list[str]
    marks: dict[str, str]
    """`labelled`, `skipped` or `noted`, for each run that this person has dealt with."""
    former: dict[str, str]
    """The titles of modes that labels still have, but that are no longer offered."""
    now: int
    """The server's clock, in milliseconds."""


def offered_modes(study: Study) -> dict[str, list[ModeView]]:
    return {outcome: modes_view(outcome, study.modes) for outcome in ENDED}


def show_label_queue(
    lab: Lab, study: Study, run_ids: Sequence[str], *, again: bool = False, in_lesson: bool = False
) -> None:
    props = LabelQueueProps(
        study=study.name,
        annotator=lab.user,
        rule=_(RULE),
        modes=offered_modes(study),
        revision=study.revision,
        may_add=lab.role == "owner",
        again=again,
        in_lesson=in_lesson,
        run_ids=list(run_ids),
        marks={} if again else my_marks(lab, study),
        former={name: mode.shown_title for name, mode in study.counted.items() if mode not in study.modes},
        now=round(time.time() * 1000),
    )
    key, styles = "review-queue" if again else "label-queue", (*TRACE_STYLES, "label_queue/style.css")
    mount("label_queue", key, props, styles, on_complete_change=lambda: None)
