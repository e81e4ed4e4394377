"""Runs side by side, or one alone, with the controls that step, edit and label them.

The page only says what to show at first. From then on main.js talks to route.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from pages.components.address import listed
from pages.components.mount import TRACE_STYLES, mount
from pages.components.run_view.columns import column_views
from pages.components.run_view.records import Choices, ColumnSource, ColumnView, Draft
from pages.components.session import current_lab, reported
from react_core.common.language import _
from react_core.models.local.model import preload
from react_core.records.label_set import RULE
from react_core.services.lab import Lab
from react_core.services.runs.stepping import ModelAndWiki
from react_core.services.signing import sign
from react_core.services.workshop.access import in_workshop
from react_core.trace import Question, Record, Setup, new_id


@dataclass(frozen=True)
class Column:
    parameter: str
    """The part of the page's address that holds this column's run."""
    model_and_wiki: ModelAndWiki
    draft: tuple[Question, Setup] | None = None
    """What to start while the address names no run."""
    run_id: str | None = None
    """What to show while the address names no run, in place of a draft."""
    place: int = 0
    """Columns can share a parameter, which then lists their runs."""

    def source(self, lab: Lab) -> ColumnSource:
        run = dict(enumerate(listed(self.parameter))).get(self.place) or self.run_id or ""
        draft = sign(lab, Draft(question=self.draft[0], setup=self.draft[1])) if self.draft and not run else ""
        choices = Choices(model=self.model_and_wiki.model, wiki=self.model_and_wiki.wiki)
        return ColumnSource(run=run, draft=draft, choices=sign(lab, choices))


class RunViewProps(Record):
    sources: list[ColumnSource]
    parameters: list[tuple[str, int]]
    """For each column, where the address names its run."""
    columns: list[ColumnView]
    rule: str
    role: Literal["alone", "host", "participant"]
    has_pickers: bool
    """Whether the page lets one choose the model."""
    gold_at_end: bool
    """Keeps the gold answer back until the run has ended."""
    replayed: str
    """The id of a stored run that opens before its first turn."""
    nonce: str = Field(default_factory=new_id)
    """Streamlit passes on only data that differs, and Back can bring the very same after the browser has moved on."""


def _role(lab: Lab) -> Literal["alone", "host", "participant"]:
    return "participant" if lab.role != "owner" else "host" if in_workshop(lab.db) else "alone"


def show_runs(
    columns: Sequence[Column],
    key: str = "run-view",
    *,
    has_pickers: bool = True,
    gold_at_end: bool = False,
    replayed: str = "",
) -> None:
    """Under another `key` the view starts afresh, where it would otherwise scroll to the new run's end."""
    with reported():
        lab = current_lab()
        sources = [column.source(lab) for column in columns]
        parameters = [(column.parameter, column.place) for column in columns]
        props = RunViewProps(
            sources=sources,
            parameters=parameters,
            columns=column_views(lab, sources),
            rule=_(RULE),
            role=_role(lab),
            has_pickers=has_pickers,
            gold_at_end=gold_at_end,
            replayed=replayed,
        )
        mount("run_view", key, props, (*TRACE_STYLES, "run_view/style.css"))
        for model in {column.model_and_wiki.model for column in columns}:
            if model.backend == "local":
                preload(model.name)
