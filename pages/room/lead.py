"""The host's ways to lead: with a run, a participant's fork or an earlier vote."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from pages.components.address import choice, parameter, replace_address, set_address
from pages.components.captions import distinct
from pages.components.run_list import pager, run_list
from pages.components.session import literal, reported
from pages.components.trace.reader import show_trace
from pages.components.vote.content import question_of
from pages.components.watch.view import rerun_on
from pages.room.destinations import link_to
from react_core.common.errors import one_line
from react_core.common.language import NP_, _, pgettext
from react_core.forks import editable_fields
from react_core.records.filters import RunFilter, RunRow
from react_core.records.room import Destination, VoteKind
from react_core.services.lab import Lab
from react_core.services.runs.queries import list_runs, load_run
from react_core.services.workshop import room_votes
from react_core.services.workshop.limits import as_seen_by
from react_core.services.workshop.room_choices import action_turns, field_word
from react_core.services.workshop.room_stage import participants_forks, project, send_everyone
from react_core.styles.catalog import style_title
from react_core.trace import EditableField, Run

_MOST_LISTED = 200
_MOST_FORKS = 50
_FIELDS: tuple[EditableField, ...] = ("thought", "action", "observation")
_OUTCOMES = {
    "right": NP_("outcome", "right"),
    "wrong": NP_("outcome", "wrong"),
    "unscored": NP_("outcome", "unscored"),
    "open": NP_("outcome", "open"),
}


def _do(action: Callable[..., object], *arguments: object) -> None:
    with reported():
        action(*arguments)
        st.rerun()


def _ask(lab: Lab, kind: VoteKind, run: Run, turn: int | None = None, field: EditableField = "thought") -> None:
    set_address(vote=room_votes.open_vote(lab, kind, run.id, turn, field).id)


def _caption(row: RunRow) -> str:
    """Whose it is comes first, since a long question would push that out of sight."""
    whose = _("recorded") if row.recorded else one_line(row.batch or row.created_by, 24)
    whose = _("{whose}, fork", whose=whose) if row.parent_id else whose
    outcome = pgettext("outcome", _OUTCOMES[row.outcome])
    return f"{whose} · {one_line(row.question, 70)} · {style_title(row.style)} · {outcome}"


def _pick_run(lab: Lab) -> Run | None:
    """The host's own latest runs come first, so that one just stepped is at hand."""
    finder, picker = st.columns([1, 3])
    words = finder.text_input(_("Search"), placeholder=_("Search all runs"), label_visibility="collapsed")
    found = as_seen_by(lab, RunFilter(text=words))
    rows = list_runs(lab, replace(found, created_by=lab.names, recorded=False), 20, newest=True)
    rows += list_runs(lab, replace(found, style=["react"], purpose=["batch"]), _MOST_LISTED)
    stepped = replace(found, purpose=["interactive", "fork"], recorded=False)
    rows += list_runs(lab, stepped, _MOST_LISTED, newest=True)
    rows += list_runs(lab, found, _MOST_LISTED)
    if (named := parameter("run")) and not words:
        rows += list_runs(lab, replace(found, id=[named]), 1)
    if not rows:
        st.info(_("No run has those words. Try others.") if words else _("There are no runs yet. Step one first."))
        return None
    with picker:
        run_id = choice(_("Run"), "run", {row.id: _caption(row) for row in rows}, label_visibility="collapsed")
    replace_address(run=run_id)  # The list changes as people work, and the buttons must mean the run that is shown.
    return load_run(lab, run_id)


def _vote_menus(lab: Lab, run: Run) -> None:
    if st.button(_("Vote on its label"), disabled=not run.done):
        _do(_ask, lab, "label", run)
    with st.popover(_("Predict an action"), disabled=not action_turns(run)):
        turn = st.selectbox(_("Turn"), action_turns(run), key=f"predict:{run.id}")
        st.caption(_("The room sees only the turns before it."))
        if st.button(_("Open the vote")):
            _do(_ask, lab, "action", run, turn)
    parts = {
        (position + 1, field): _("The {field} of turn {n}", field=field_word(field), n=position + 1)
        for position in range(len(run.steps))
        for field in _FIELDS
        if field in editable_fields(run, position)
    }
    with st.popover(_("Collect edits"), disabled=not parts):
        part = st.selectbox(_("Part to rewrite"), list(parts), format_func=distinct(parts), key=f"rewrite:{run.id}")
        st.caption(_("Everyone proposes an edit, the room votes, and the winner is run once."))
        if st.button(_("Ask for proposals")) and part:
            _do(_ask, lab, "edit", run, *part)


def with_run(lab: Lab) -> None:
    if (run := _pick_run(lab)) is None:
        return
    place = Destination(kind="run", id=run.id)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(_("Send everyone here"), type="primary"):
            _do(send_everyone, lab, place)
        if st.button(_("Project")):
            _do(project, lab, place)
        _vote_menus(lab, run)
        link_to(place, _("Step through it"))
    show_trace(run)


@st.fragment
def with_fork(lab: Lab) -> None:
    def beside(row: RunRow) -> None:
        change = _("from turn {n}", n=row.fork_turn)
        if row.fork_field:
            change = pgettext("field", "{field} {turn}", field=field_word(row.fork_field), turn=row.fork_turn)
        st.markdown(f"**{literal(one_line(row.created_by, 24))}** · {change}", width="content")
        if st.button(_("Project"), key=f"project:{row.id}"):
            _do(project, lab, Destination(kind="run", id=row.id))

    rerun_on(lab, "forks", "runs", rest=4)
    forks = participants_forks(lab, _MOST_FORKS)
    if not forks:
        st.info(_("No participant has edited a run yet. Send everyone to a run, and their forks appear here."))
    run_list(forks[pager(len(forks))], beside)


def earlier_votes(lab: Lab) -> None:
    votes = room_votes.all_votes(lab)[::-1]
    if not votes:
        st.info(_("There has been no vote yet. Open one under Runs."))
    for vote in votes[pager(len(votes))]:
        asked = list_runs(lab, RunFilter(id=[vote.run_id], purpose=()), 1)
        state = _("revealed, {total} voted", total=vote.total) if vote.tally else _("not yet revealed")
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                st.markdown(literal(one_line(asked[0].question, 160)) if asked else _("A deleted run"))
                st.caption(f"{question_of(vote)} · {state}")
            st.button(
                _("Open"), key=f"open:{vote.id}", on_click=set_address, kwargs={"vote": vote.id}, disabled=not asked
            )
