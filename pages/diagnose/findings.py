"""The account, what the forks made of it, and the button that turns it into a label."""

import streamlit as st

from pages.components.captions import distinct
from pages.components.model_picker import model_caption
from pages.components.session import literal, reported
from react_core.analysis.rules import translated
from react_core.common.language import N_, _
from react_core.diagnosis.records import LABEL_OF, Cell, Diagnosis
from react_core.diagnosis.verdict import account_of, describe, verdict
from react_core.records.label_set import modes_for
from react_core.records.set_revisions import LabelSet
from react_core.services.diagnosis.evidence import accept, backing, label_set_for
from react_core.services.lab import Lab
from react_core.services.labels.labelling import places_for

_BADGES = {
    "near_miss": N_(":blue-badge[Near miss]"),
    "luck": N_(":blue-badge[Right when tried again]"),
    "untested": N_(":gray-badge[First account, not yet tested]"),
    "confirmed": N_(":green-badge[✓ Confirmed by forks]"),
    "contradicted": N_(":red-badge[✗ Contradicted by forks]"),
    "open": N_(":orange-badge[Left open by forks]"),
}
"""By finding, or else by what the forks made of the account."""


def label_picker(label_set: LabelSet, outcome: str, key: str, chosen: str | None = None) -> str | None:
    titles = {
        mode.id: mode.shown_title for mode in modes_for(outcome, label_set.modes) if mode.fits in (outcome, "any")
    }
    start = list(titles).index(chosen) if chosen in titles else None
    label: str | None = st.selectbox(
        _("Label"),
        list(titles),
        start,
        distinct(titles),
        key,
        placeholder=_("Choose a label"),
        label_visibility="collapsed",
        width=200,
    )
    return label


def _offer(lab: Lab, diagnosis: Diagnosis, shipped: str | None, cause: Cell | None, place: int) -> None:
    (study, mine), label_set = places_for(lab, diagnosis.run_id)[0], label_set_for(lab, diagnosis.run_id)
    label, forks = translated(shipped, label_set.modes), set(backing(diagnosis, cause))
    backed = mine.label if mine and forks <= set(mine.evidence) else None
    another = ""
    if cause and place:
        another = (
            _(
                "Also confirmed: {account} {evidence}",
                account=literal(account_of(cause)),
                evidence=literal(describe(cause)),
            )
            + " "
        )
    reading = (
        _("This is consistent with **{title}**.", title=literal(label_set.mode(label).shown_title))
        if label
        else _("Which mode is that?")
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(another + reading, width="stretch")
        outcome = "right" if diagnosis.reverse else "wrong"
        label = label or label_picker(label_set, outcome, f"label:{diagnosis.run_id}:{place}", backed)
        if label and label == backed:
            saved = (
                _("✓ Saved as your label, with {count} forks as evidence", count=len(forks))
                if forks
                else _("✓ Saved as your label")
            )
            st.markdown(f":green-badge[{saved}]", width="content")
            return
        replaced = label_set.mode(mine.label).shown_title if mine and mine.label and mine.label != label else None
        caption = (
            _("Accept in place of {replaced}", replaced=literal(replaced)) if replaced else _("Accept as my label")
        )
        first = place == 0 and diagnosis.state == "complete"
        pressed = st.button(
            caption,
            help=_("It counts in {name}.", name=literal(study.shown_name)) if study else None,
            key=f"accept:{place}",
            type="primary" if first else "secondary",
            disabled=not label,
        )
    if pressed:
        with reported():
            accept(lab, diagnosis, cause, label)
            st.rerun()


def show_verdict(lab: Lab, diagnosis: Diagnosis) -> None:
    found = verdict(diagnosis)
    badges = [_(_BADGES.get(found.finding) or _BADGES[found.forks])]
    badges += [_(":violet-badge[Recorded]")] if diagnosis.recorded else []
    badges += [_(":gray-badge[Unfinished]")] if diagnosis.state in ("running", "out_of_budget") else []
    spent = (
        _("{calls:,} calls to {model}", calls=diagnosis.calls, model=model_caption(diagnosis.order.model))
        if diagnosis.calls
        else ""
    )
    with st.container(border=True, key="verdict", gap="xsmall"):
        st.markdown(" ".join([*badges, f":gray[{literal(spent)}]" if spent else ""]))
        st.header(literal(found.account), anchor=False)
        st.markdown(literal(found.sentence))
        for caution in found.cautions:
            st.markdown(f":orange[:material/warning:] {literal(caution)}")
        if found.causes or (found.label and found.forks != "contradicted" and diagnosis.state != "planned"):
            _offer(lab, diagnosis, found.label, next(iter(found.causes), None), 0)
        for place, cause in enumerate(found.causes[1:], 1):
            _offer(lab, diagnosis, LABEL_OF.get(cause.repair.kind), cause, place)
