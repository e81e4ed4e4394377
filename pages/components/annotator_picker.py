"""Asks an owner under which name they label."""

import streamlit as st

from pages.components.session import go_by, has_given_name, literal, reported, ticket
from react_core.common.language import _, ngettext, pgettext
from react_core.records.studies import Study
from react_core.services.lab import Lab, open_lab
from react_core.services.labels.studies import STARTER_STUDY
from react_core.services.workshop.joining import unnamed_work


def _ask_whose(name: str, account: str, labelled: int, hinted: int) -> None:
    actions = [ngettext("labelled {n:,} run", "labelled {n:,} runs", labelled)] if labelled else []
    actions += (
        [
            ngettext(
                "seen a suggestion, a diagnosis or others' labels for {n:,} run",
                "seen a suggestion, a diagnosis or others' labels for {n:,} runs",
                hinted,
            )
        ]
        if hinted
        else []
    )
    done = (
        pgettext("actions", "{one} and {other}", one=actions[0], other=actions[1]) if len(actions) > 1 else actions[0]
    )
    st.markdown(_("Without typing a name, someone has {done}, as **{account}**.", done=done, account=literal(account)))
    st.caption(
        literal(_("If it was you, all that passes to {name} for good, so that you count as one person.", name=name))
    )
    with st.container(horizontal=True), reported():
        mine = st.button(_("That was me"))
        if st.button(_("That was someone else")) or mine:
            go_by(name, with_unnamed_work=mine)
            st.rerun()


def annotator_picker(lab: Lab, study: Study) -> Lab | None:
    """The lab under the annotator's name. A sample is for several people, so there nobody's name is assumed."""
    if lab.role != "owner":
        return lab
    named = lab if study.whole_batch or study.name == STARTER_STUDY or has_given_name() else None
    key, asking = "label:name", "label:whose"
    st.session_state[key] = named.user if named else None
    if question := st.session_state.pop(asking, None):
        st.dialog(_("Was that you?"))(_ask_whose)(*question)

    def changed() -> None:
        if typed := st.session_state[key]:
            with reported():
                own = open_lab()
                if any(work := unnamed_work(own, ticket(), typed)):
                    st.session_state[asking] = typed, own.user, *work
                else:
                    go_by(typed)

    st.selectbox(
        _("Your name"),
        sorted(lab.names),
        index=None,
        key=key,
        on_change=changed,
        accept_new_options=True,
        placeholder=_("Type your name"),
        label_visibility="collapsed",
        width="stretch",
    )
    return named
