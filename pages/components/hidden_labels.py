"""The switch that shows others' labels. It is off on every visit, and no link turns it on."""

from collections.abc import Sequence

import streamlit as st

from pages.components.history.view import EndOfPage
from pages.components.links import LABEL
from react_core.common.language import N_, _, ngettext
from react_core.common.names import person_key
from react_core.records.filters import RunFilter
from react_core.services.lab import Lab
from react_core.services.labels.blindness import hidden_runs, judged_by_others, note_seen, runs_ahead

_COST = N_("A label that you give to a run after seeing others' is left out of agreement.")


def _key(lab: Lab, place: str) -> str:
    return f"show labels:{place}:{person_key(lab.user)}"  # not translated


def asks_to_see(lab: Lab, place: str = "list") -> bool:
    return st.toggle(_("Show others' labels"), key=_key(lab, place), help=_(_COST))


def _asks_despite(lab: Lab, place: str, reason: str) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        asked = asks_to_see(lab, place)
        st.caption(_(_COST) if asked else f"{reason} {_(_COST)}", width="stretch")
    return asked


def stop_if_still_labelling(lab: Lab, only: RunFilter) -> None:
    """Figures name no run, but would steer someone who is part of the way through a study."""
    if ahead := runs_ahead(lab, only):
        reason = ngettext(
            "Hidden until you finish your study: others have labelled {n:,} run ahead of you.",
            "Hidden until you finish your study: others have labelled {n:,} runs ahead of you.",
            len(ahead),
        )
        if not _asks_despite(lab, "figures", reason):
            LABEL.link(_("Go on labelling"), {"study": only.study or None}, icon="arrow_forward")
            raise EndOfPage
        note_seen(lab, sorted(ahead))


def verdicts_visible(lab: Lab, run_ids: Sequence[str]) -> bool:
    """For a page that calls these runs right or wrong, which gives away the label of a run that nothing else scores."""
    only = RunFilter(id=run_ids, purpose=())
    telling = judged_by_others(lab, only)
    shown = visible(lab, only, telling) == telling
    note_seen(lab, telling if shown else [])
    return shown


def visible(lab: Lab, only: RunFilter, run_ids: Sequence[str]) -> list[str]:
    """Those of the runs whose labels may be shown. Whoever shows one has to note the hint."""
    hidden = set() if st.session_state.get(_key(lab, "figures")) else hidden_runs(lab, only).intersection(run_ids)
    if hidden and _asks_despite(
        lab,
        "list",
        ngettext(
            "Hidden, as you have not labelled them: {n:,} run.",
            "Hidden, as you have not labelled them: {n:,} runs.",
            len(hidden),
        ),
    ):
        return list(run_ids)
    return [each for each in run_ids if each not in hidden]
