"""A person's own repairs, and their edits as evidence."""

import streamlit as st

from pages.components.address import set_address
from pages.components.captions import distinct
from pages.components.links import STEP
from pages.components.session import reported
from pages.diagnose.findings import label_picker
from react_core.common.errors import one_line
from react_core.common.language import N_, NP_, _, pgettext
from react_core.diagnosis import own
from react_core.diagnosis.records import DiagnosisRequest, Repair, key_of
from react_core.envs.registry import open_wiki
from react_core.services.diagnosis.diagnosing import prepare
from react_core.services.diagnosis.evidence import attach, edits_of, label_set_for
from react_core.services.lab import Lab
from react_core.services.labels.labelling import places_for
from react_core.services.runs.stepping import ModelAndWiki, setup_with
from react_core.services.workshop.limits import require_rooms_wiki
from react_core.tasks.plugins import plugin_for
from react_core.trace import Run

_SIGNS = {"right": N_("✓ Right"), "wrong": N_("✗ Wrong")}
_PICK, _TYPE = N_("Pick a page"), N_("Type a text")
_EDITED = {
    "thought": NP_("edited", "thought {turn}"),
    "action": NP_("edited", "action {turn}"),
    "observation": NP_("edited", "observation {turn}"),
    "message": NP_("edited", "message {turn}"),
    "system": NP_("edited", "system {turn}"),
}


def _add(lab: Lab, run: Run, order: DiagnosisRequest, repair: Repair) -> None:
    order = order.but(own=tuple(dict.fromkeys([*order.own, repair])))
    prepare(lab, run.id, order)
    set_address(diagnosis=key_of(order))
    st.rerun()


def own_repair(lab: Lab, run: Run, order: DiagnosisRequest) -> None:
    places = own.places_in(run)
    if run.outcome != "wrong" or not places:
        return

    def caption(place: own.Place) -> str:
        turn, call = place
        if own.is_closed_book(run, turn):
            return _("Turn {turn}: given with the question", turn=turn)
        return _(
            "Turn {turn}: in answer to {action}",
            turn=turn,
            action=one_line(run.steps[turn - 1].tool_calls[call].action, 60),
        )

    with st.expander(_("Try a repair of your own"), expanded=not run.question.facts), reported():
        ways = [_TYPE] if plugin_for(run.question.task) else [_PICK, _TYPE]
        way = st.segmented_control(
            _("Repair"),
            ways,
            default=ways[0],
            format_func=distinct({each: _(each) for each in ways}),
            required=True,
            label_visibility="collapsed",
        )
        with st.form("own", border=False):
            place = st.selectbox(
                pgettext("turn", "Where"), places, format_func=distinct({each: caption(each) for each in places})
            )
            by_page = way == _PICK
            text = (
                st.text_input(_("Title of the page")) if by_page else st.text_area(_("What the model should have seen"))
            )
            if not st.form_submit_button(_("Add to the grid")):
                return
        if not by_page:
            _add(lab, run, order, own.typed_repair(run, place, text))
        require_rooms_wiki(lab, order.wiki)
        wiki = open_wiki(run, setup_with(run, ModelAndWiki(order.model, order.wiki)).wiki)
        _add(lab, run, order, own.page_repair(run, place, wiki, text))


def _edit_caption(fork: Run) -> str:
    changes = [fork.changes, *(step.changes for step in fork.steps)]
    edited = (
        pgettext("edited", _EDITED[change.field], turn=turn) for turn, made in enumerate(changes) for change in made
    )
    outcome = _(_SIGNS[fork.outcome]) if fork.outcome in _SIGNS else _("Unscored")
    return _(
        "{outcome} · edited {parts} · {answer}",
        outcome=outcome,
        parts=_(", ").join(edited),
        answer=one_line(fork.answer or "", 40),
    )


def own_edits(lab: Lab, run: Run, order: DiagnosisRequest) -> None:
    forks = {fork.id: fork for fork in edits_of(lab, run)}
    if not forks:
        return
    mine = places_for(lab, run.id)[0].mine
    with st.expander(_("Attach an edit as evidence ({count})", count=len(forks))), reported():
        captions = {fork.id: _edit_caption(fork) for fork in forks.values()}
        fork = forks[st.selectbox(_("Edit"), list(forks), format_func=distinct(captions))]
        with st.container(horizontal=True, vertical_alignment="center"):
            label = label_picker(
                label_set_for(lab, run.id), run.outcome, f"attach:{run.id}", mine.label if mine else None
            )
            attached = mine is not None and mine.label == label and fork.id in mine.evidence
            attaching = st.button(_("Attached") if attached else _("Attach"), disabled=attached or not label)
            repair = own.repair_from(run, fork)
            testing = repair is not None and st.button(_("Test it with controls"))
            STEP.link(pgettext("verb", "Open"), {"run": fork.id})
        st.caption(_("One fork has no control, so it is counted apart from a diagnosis."))
        if attaching and label:
            attach(lab, run.id, fork.id, label)
            st.rerun()
        if testing and repair:
            _add(lab, run, order, repair)
