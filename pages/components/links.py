"""Every page's path and parameters. A link that names any other parameter fails the type check, here or in tsc."""

from collections.abc import Mapping
from functools import cached_property
from typing import Generic, Literal, TypeVar, get_args
from urllib.parse import urlencode

import streamlit as st

from react_core.common.language import NP_, pgettext
from react_core.trace import Record

Name = TypeVar("Name", bound=str)


class AppPage(Record, Generic[Name]):
    path: str
    title: str
    folder: str
    reads: Name | None = None
    """Holds no value. It carries the parameters' names from the type to run time."""

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return get_args(get_args(type(self).model_fields["reads"].annotation)[0])

    @property
    def shown_title(self) -> str:
        return pgettext("page", self.title)

    @property
    def script(self) -> str:
        return f"pages/{self.folder}/page.py"

    def href(self, parameters: Mapping[Name, object] | None = None) -> str:
        """Relative to any page."""
        return f"./{'' if self is STEP else self.path}?{urlencode(_given(parameters), doseq=True)}".removesuffix("?")

    def link(
        self, label: str, parameters: Mapping[Name, object] | None = None, *, icon: str = "", primary: bool = False
    ) -> None:
        """Use it in place of `st.switch_page`, which first writes the new parameters into the old page's history."""
        place = st.container(key=f"primary-link-{self.path}", width="content") if primary else st
        symbol = f":material/{icon}:" if icon else None
        place.page_link(self.script, label=label, icon=symbol, query_params=_given(parameters))


def _given(parameters: Mapping[Name, object] | None) -> dict[str, str | list[str]]:
    """A list repeats its parameter."""
    given = ((name, value) for name, value in (parameters or {}).items() if value is not None)
    return {name: value if isinstance(value, list) else str(value) for name, value in given}


_Setup = Literal["dataset", "q", "text", "gold", "prompt", "turns", "samples", "without"]
_Paired = Literal["batch", "sides", "pair", "cell", "of", "band", "at", "forks"]
_Plan = Literal["dataset", "preset", "styles", "prompts", "models", "n", "seed", "repeats", "samples", "concurrency"]

STEP = AppPage[Literal["run", "style", _Setup]](path="step", title=NP_("page", "Step"), folder="step")
COMPARE = AppPage[Literal["view", "runs", "styles", _Setup, _Paired]](
    path="compare", title=NP_("page", "Compare"), folder="compare"
)
EXPERIMENTS = AppPage[Literal["batch", "result", "on", "by", "cost", _Plan]](
    path="experiments", title=NP_("page", "Experiments"), folder="experiments"
)
LABEL = AppPage[Literal["study", "view", "review", "batch", "new", "judge", "cell", "page"]](
    path="label", title=NP_("page", "Label"), folder="label"
)
FAILURE_MODES = AppPage[Literal["of", "from", "view", "by", "bar", "page", "judge"]](
    path="failure-modes", title=NP_("page", "Failure modes"), folder="failure_modes"
)
AGREEMENT = AppPage[Literal["of", "view", "pair", "cell", "run", "page", "judge"]](
    path="agreement", title=NP_("page", "Agreement"), folder="agreement"
)
DIAGNOSE = AppPage[Literal["run", "diagnosis", "batch"]](
    path="diagnose", title=NP_("page", "Diagnose"), folder="diagnose"
)
LESSONS = AppPage[Literal["lesson", "part", "run", "run2", "run3", "run4"]](
    path="lessons", title=NP_("page", "Lessons"), folder="lessons"
)
ROOM = AppPage[Literal["view", "show", "vote", "run", "lesson", "page"]](
    path="room", title=NP_("page", "Room"), folder="room"
)
LIBRARY = AppPage[Literal["batch", "find", "style", "model", "outcome", "label", "where", "page"]](
    path="library", title=NP_("page", "Library"), folder="library"
)
IMPORT = AppPage[Literal["what"]](path="import", title=NP_("page", "Import"), folder="importing")

PAGES = (STEP, COMPARE, EXPERIMENTS, LABEL, FAILURE_MODES, AGREEMENT, DIAGNOSE, LESSONS, ROOM, LIBRARY, IMPORT)
