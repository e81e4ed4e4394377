"""The Library's downloads. Each file is made when its button is pressed."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from itertools import chain

import streamlit as st

from pages.components.chart.figures import file_stem
from pages.components.session import literal
from react_core.common.language import _, in_english
from react_core.exporters.inspect_log import json_pieces
from react_core.records.filters import RunFilter
from react_core.services.lab import Lab
from react_core.services.runs.queries import count_runs, list_runs
from react_core.services.transfer.exports import run_lines
from react_core.services.transfer.finetuning import ExportSummary, FinetuneOptions, finetune_lines
from react_core.services.transfer.inspect_export import inspect_log
from react_core.services.transfer.label_sheets import label_lines

_MOST_DOWNLOADED = 20_000
"""Runs. A download is held in memory, and the command line streams."""


def data_file(lines: Callable[[], Iterable[str]]) -> bytes:
    """The same for every reader, since programs read it."""
    with in_english():
        return "".join(lines()).encode(errors="replace")


def export_menu(lab: Lab, batch: str | None) -> None:
    stamp = f"{datetime.now():%Y-%m-%dT%H-%M-%S}_"  # Inspect lists a JSON log only under a name that starts with one.

    def offer(caption: str, ending: str, lines: Callable[[], Iterable[str]], *, disabled: bool = False) -> None:
        st.download_button(
            caption,
            lambda: data_file(lines),
            f"{stamp * (ending == 'inspect.json')}{file_stem(batch or 'react-lab')}-{ending}",
            "text/csv" if ending.endswith(".csv") else "application/json",
            on_click="ignore",
            disabled=disabled,
            width="stretch",
        )

    def chats() -> Iterable[str]:
        return (line for _unused, line in finetune_lines(lab, FinetuneOptions(batch), ExportSummary()))

    batches = [batch] if batch else []
    too_many = count_runs(lab, RunFilter(batch=batches)) > _MOST_DOWNLOADED
    ended = RunFilter(batch=batches, outcome=("right", "wrong", "unscored"), touched=False, idle_recordings=bool(batch))
    with st.popover(_("Export"), icon=":material/download:"):
        st.caption(
            _("All of **{batch}**.", batch=literal(batch))
            if batch
            else _("Every batch, apart from unlabelled recordings.")
        )
        offer(_("Labels, as CSV"), "labels.csv", lambda: chain("\ufeff", label_lines(lab, batch)))
        offer(_("Labels, as JSON Lines"), "labels.jsonl", lambda: label_lines(lab, batch, "jsonl"))
        offer(_("Runs, labels and studies"), "runs.jsonl", lambda: run_lines(lab, batch), disabled=too_many)
        no_log = too_many or not count_runs(lab, ended)
        offer(_("A log for Inspect"), "inspect.json", lambda: json_pieces(*inspect_log(lab, batch)), disabled=no_log)
        no_chats = too_many or not list_runs(lab, replace(ended, outcome=["right"]), 1)
        offer(_("Right runs, for fine-tuning"), "finetune.jsonl", chats, disabled=no_chats)
        if not no_chats:
            st.caption(_("The built-in datasets are test sets. Do not tune and score on the same one."))
        if too_many:
            st.caption(_("For more than {most:,} runs, use `react-lab export`.", most=_MOST_DOWNLOADED))
